import { getCellText, type Column, ColumnBuilder, type RowProblem, VALUE } from '#shared/model/batch.ts';
import { formatPath, startsWithPath } from '#shared/model/path.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { forEachElement, forEachMember, readString } from '#shared/values/json-scan.ts';
import type { ReadRequest } from '#electron/connectors/api/connector.ts';
import type { ExternalField } from './external-fields.ts';
import { insertMember } from './insert-member.ts';
import type { Hits } from './scan-hits.ts';
import type { SearchOptions } from './search-body.ts';

/** The members of a hit that `completeDocuments` reads, in addition to `_source`. */
export const COMPLETION_MEMBERS = ['_index', 'fields'];

export function selectRequestedFields(fields: ExternalField[], request: ReadRequest): ExternalField[] {
  return fields.filter(
    ({ path }) =>
      request.fields.some((usedPath) => usedPath[0] === '_source' || startsWithPath(path, usedPath)) &&
      !request.skipped.some((skippedPath) => startsWithPath(path, skippedPath)),
  );
}

/** Returns the search options that make the server add the values of `fields` to each hit. */
export function createFetchOptions(fields: ExternalField[], sourceFilter: SearchOptions[string]): SearchOptions {
  const stored = fields.filter(({ origin }) => origin === 'storedField').map(({ path }) => formatPath(path));
  const docValues = fields
    .filter(({ origin }) => origin === 'docValues')
    .map(({ path, format }) => ({ field: formatPath(path), ...(format && { format }) }));
  return {
    // `stored_fields` turns `_source` off by default.
    _source: sourceFilter ?? (stored.length > 0 || undefined),
    stored_fields: stored.length > 0 ? stored : undefined,
    docvalue_fields: docValues.length > 0 ? docValues : undefined,
  };
}

/** Returns the values in a hit's `fields`, each as JSON text so that a 64-bit integer is not rounded. */
function readFetchedValues({ data, starts, states }: Column, row: number): Map<string, string[]> {
  const valuesByName = new Map<string, string[]>();
  if (states[row] !== VALUE) return valuesByName;
  forEachMember(data, starts[row]!, (keyStart, keyEnd, listStart) => {
    const values: string[] = [];
    forEachElement(data, listStart, (start, end) => values.push(decodeText(data, start, end)));
    valuesByName.set(readString(data, keyStart, keyEnd), values);
  });
  return valuesByName;
}

/**
 * Returns the `_source` column of `hits` with the values of `fields` inserted, and the rows whose values cannot be
 * inserted exactly.
 */
export function completeDocuments(
  { hitCount, columns }: Hits,
  fields: ExternalField[],
  acceptedLosses: readonly string[] = [],
): { documents: Column; problems: RowProblem[] } {
  const { data, starts, ends, states } = columns.get('_source')!;
  const builder = new ColumnBuilder(hitCount, data.length);
  const problems: RowProblem[] = [];
  for (let row = 0; row < hitCount; row++) {
    if (states[row] !== VALUE) continue;
    const index = JSON.parse(getCellText(columns.get('_index')!, row)!) as string;
    const fetched = readFetchedValues(columns.get('fields')!, row);
    let document = data.subarray(starts[row], ends[row]);
    for (const { path, indices, origin, constant } of fields) {
      const field = formatPath(path);
      const values = constant === undefined ? fetched.get(field) : [constant];
      if (!values?.length || !indices.includes(index)) continue;
      const completed = insertMember(document, path, values.length === 1 ? values[0]! : `[${values.join()}]`);
      document = completed ?? document;
      const isReordered = origin === 'docValues' && values.length > 1;
      if (!completed && origin !== 'mapping')
        problems.push({ row, field, reason: { code: 'es.read.valueInObjectArray' } });
      else if (isReordered && !acceptedLosses.includes('es.read.docValueOrder'))
        problems.push({ row, field, reason: { code: 'es.read.docValueOrder' } });
    }
    builder.out.writeBytes(document);
    builder.finishCell(row);
  }
  return { documents: builder.build('json'), problems };
}
