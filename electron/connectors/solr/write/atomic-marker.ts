import type { WriteMode } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { compileCopyRewriter } from './copy-rewriter.ts';
import type { EncoderOptions } from './encode-documents.ts';
import { listMappedNames } from './field-checks.ts';
import type { ExistingCollection } from './inspect-target.ts';

/** Update processors skip the value in a `set` object, so a chain that runs must get plain values. */
export const needsAtomicMarker = ({ chain }: ExistingCollection): boolean =>
  chain.kind === 'custom' || chain.kind === 'unreadable';

/**
 * Returns a JSON member that changes no value and makes a document an atomic update, if the schema has a suitable
 * field.
 */
export function findAtomicMarker(
  { schema, routing }: ExistingCollection,
  writeSchema: WriteSchema,
): string | undefined {
  const reservedNames = listMappedNames(writeSchema).union(
    new Set([schema.key, routing?.field, '_version_', '_root_', '_nest_path_', '_nest_parent_']),
  );
  const name = [
    ...schema.dynamicFields.map((field) => field.name.replace('*', 'forager_no_op')),
    ...schema.fields.keys(),
  ].find((name) => !reservedNames.has(name) && !schema.isExplicitCopyTarget(name));
  return name === undefined ? undefined : `${JSON.stringify(name)}:{"add":[]}`;
}

export const getEncoderOptions = (
  target: ExistingCollection,
  writeSchema: WriteSchema,
  mode: WriteMode,
  populatedFields?: Set<string>,
): EncoderOptions => ({
  key: target.schema.key!,
  routerField: target.routing?.field,
  atomicMarker: needsAtomicMarker(target) ? findAtomicMarker(target, writeSchema) : undefined,
  rewriteCopies: compileCopyRewriter(target.schema, writeSchema, mode, populatedFields),
});
