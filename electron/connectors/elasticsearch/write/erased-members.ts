import type { TargetBatch } from '#shared/model/batch.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { compileDocumentEncoder, findMetadataColumnIndex, sendsNullInNewDocument } from './document-encoder.ts';
import type { ExistingTarget } from './inspect-target.ts';
import { forEachScalar, listAssignments, parseDocument } from './json-document.ts';
import { allowsUnmappedMembers, getOverwrittenNames, isCoveredBy, listMappedFields } from './mapped-fields.ts';

/**
 * Returns whether a keyed job with no `mode` may erase stored members that the plan cannot detect: members that a
 * `_source` column lacks, unmapped members, and members of documents that are not searchable before the next refresh.
 */
export function needsErasureCheck(
  { mode, isDefaultMode }: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  { kind, mappings, settings }: ExistingTarget,
): boolean {
  if (!isDefaultMode || mode !== 'append' || writeSchema.key.length === 0 || kind === 'stream') return false;
  if (findMetadataColumnIndex(writeSchema, '_source') >= 0 || allowsUnmappedMembers(mappings)) return true;
  if ((settings['index.refresh_interval'] ?? '1s') === '1s') return false;
  const overwrittenNames = getOverwrittenNames(writeSchema);
  return listMappedFields(mappings.properties).some(({ name }) => !isCoveredBy(overwrittenNames, name));
}

/**
 * Returns a function that finds the dotted name of a non-null member of `storedSources` which neither the row nor a
 * pipeline (`pipelineFields`) writes.
 */
export function compileErasureCheck(writeSchema: WriteSchema, { columns }: TargetBatch, pipelineFields: string[]) {
  const filledNames = new Set([...getOverwrittenNames(writeSchema), ...pipelineFields]);
  const encodeDocument = compileDocumentEncoder(writeSchema, { sendsNull: sendsNullInNewDocument, isReparsed: false });
  const buffer = new ByteWriter();
  return (row: number, storedSources: Uint8Array[]): string | undefined => {
    const unfilledNames = new Set<string>();
    for (const source of storedSources) {
      forEachScalar(parseDocument(source), '', (name, json) => {
        if (json !== 'null' && !isCoveredBy(filledNames, name)) unfilledNames.add(name);
      });
    }
    if (unfilledNames.size === 0) return undefined;
    buffer.length = 0;
    encodeDocument(columns, row, buffer);
    const document = parseDocument(buffer.getBytes());
    const rowNames = new Set(listAssignments(document, () => true).map(({ name }) => name));
    return unfilledNames.values().find((name) => !isCoveredBy(rowNames, name));
  };
}
