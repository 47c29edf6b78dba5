import { applyAcceptedLosses, createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';
import { formatPath, type Path, toPathKey } from '#shared/model/path.ts';
import type { Sample } from '#shared/model/sample.ts';
import { listIdComparisons } from '../compared-fields.ts';
import { compileIdLeakFinder, ID_LEAK } from '../id-leaks.ts';
import type { Mapping } from '../mapping.ts';
import { SKIP_FIX } from '../resolve/field-resolution.ts';

const HASH_FIX: Fix = { label: { code: 'mapping.fix.hash' }, field: { transforms: [{ hash: 'sha256' }] } };

/** Whether `idPath` is written as a record id or a target setting's input, which a skip does not prevent. */
function isKeyOrInput({ columnPlans }: Mapping, idPath: Path): boolean {
  return [...columnPlans.key.filter(({ required }) => required), ...columnPlans.inputs].some(
    ({ source }) => source && toPathKey(source.path) === toPathKey(idPath),
  );
}

/** Returns a blocking finding for each cleartext id that exposes a hashed or skipped field in `sample`. */
export function checkIdLeaks(mapping: Mapping, sample: Sample): Finding[] {
  return listIdComparisons(mapping).flatMap((comparison) => {
    const [leak] = compileIdLeakFinder(mapping, [comparison])(sample.batches);
    if (!leak) return [];
    const finding: Finding = {
      ...createLossFinding(ID_LEAK, { name: formatPath(leak.fieldPath) }),
      field: formatPath(leak.idPath),
      fix: leak.protection === 'skipped' && !isKeyOrInput(mapping, leak.idPath) ? SKIP_FIX : HASH_FIX,
    };
    return [applyAcceptedLosses(finding, mapping.writeSchema.acceptedLosses)];
  });
}
