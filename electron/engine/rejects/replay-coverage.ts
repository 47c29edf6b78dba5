import { NULL, type SourceBatch, VALUE } from '#shared/model/batch.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import type { ReadRequest } from '#electron/connectors/api/connector.ts';

interface ColumnCounts {
  rowCount: number;
  /** Maps each column name to the number of rows in which it is present. */
  presentCounts: Map<string, number>;
}

export async function countColumns(pages: AsyncIterable<SourceBatch>): Promise<ColumnCounts> {
  const counts = { rowCount: 0, presentCounts: new Map<string, number>() };
  for await (const { rowCount, columns } of pages) {
    counts.rowCount += rowCount;
    for (const [name, { states }] of columns) {
      const presentCount = states.filter((state) => state === VALUE || state === NULL).length;
      counts.presentCounts.set(name, (counts.presentCounts.get(name) ?? 0) + presentCount);
    }
  }
  return counts;
}

/**
 * Returns a predicate that says whether rejects read with `originalRequest` contain a top-level field whenever their
 * source rows had it. An excluded field may not have been fetched, and is then indistinguishable from an absent field.
 */
export function compileReplayCoverage(
  { fields, document }: SourceSchema,
  originalRequest: ReadRequest,
  { rowCount, presentCounts }: ColumnCounts,
): (name: string) => boolean {
  const fieldsByName = new Map(fields.map((field) => [field.name, field]));
  const usedNames = new Set(originalRequest.fields.map(([name]) => name));
  const skippedNames = new Set(originalRequest.skipped.map(([name]) => name!).filter((name) => !usedNames.has(name)));
  const hasWholeDocument =
    usedNames.has(document) ||
    (originalRequest.includesUnknownFields && [...skippedNames].every((name) => fieldsByName.get(name)?.metadata));
  return (name) => {
    const field = fieldsByName.get(name);
    if (usedNames.has(name)) return true;
    if (name === document) return hasWholeDocument;
    if (document !== undefined && !field?.metadata)
      return hasWholeDocument || (originalRequest.includesUnknownFields && !skippedNames.has(name));
    // A column unknown to the plan was read with each row that contained the column. An optional column must be present
    // in every row.
    return field ? field.optional === true && presentCounts.get(name) === rowCount : presentCounts.has(name);
  };
}
