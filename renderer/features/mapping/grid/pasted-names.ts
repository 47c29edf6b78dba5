import type { MappedField } from '#shared/mapping/mapping.ts';

/**
 * Pairs the names in `text`, copied from a spreadsheet, with fields. Two columns are read as source and target names. A
 * single column or row is assigned to `orderedFields` by position, and a blank cell leaves its field unchanged.
 */
export function parsePastedNames(
  text: string,
  allFields: readonly MappedField[],
  orderedFields: readonly MappedField[],
): [MappedField, string][] {
  const lines = text
    .replace(/[\r\n]+$/, '')
    .split(/\r\n?|\n/)
    .map((line) => line.split('\t').map((cell) => cell.trim()));
  const fieldsByName = new Map(allFields.flatMap((field) => [[field.from.toLowerCase(), field] as const]));
  for (const field of allFields) fieldsByName.set(field.from, field);
  const findField = (from = '') => fieldsByName.get(from) ?? fieldsByName.get(from.toLowerCase());

  const isTable =
    lines.length > 1 ? lines.some((cells) => cells.length > 1) : lines[0]!.length === 2 && findField(lines[0]![0]);
  const pairs = isTable
    ? lines.map(([from, to]) => [findField(from), to] as const)
    : lines.flat().map((to, index) => [orderedFields[index], to] as const);
  return pairs.flatMap(([field, to]) => (field && to ? [[field, to] as [MappedField, string]] : []));
}
