import { parseCellName } from '#shared/connectors/hbase/field-names.ts';
import { quoteIdentifier, quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { createNestedType, SCALARS } from '#shared/connectors/hive/types.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { HandlerTablePlan } from './handler-table-plan.ts';
import { CHECK_COLUMN } from './time-expressions.ts';

// SQL conditions that find the source data which a handler would omit or truncate without an error.

/** Escapes `text` for a Java regular expression. `\xNN` stays an escape, as it is in an HBase qualifier. */
const escapePattern = (text: string) =>
  text.replace(/\\(?!x[\dA-F]{2})|[^\\\p{L}\p{N}_]/gu, (character) => (character > '~' ? character : `\\${character}`));

const buildDocumentMatchTest = (pattern: string) => `${quoteIdentifier(CHECK_COLUMN)} RLIKE ${quoteLiteral(pattern)}`;

/**
 * Adds a document check for a fraction in the integer member `name`. Elasticsearch accepts a fraction with `coerce`,
 * and ES-Hadoop truncates the value.
 */
export function checkIntegerMember(tablePlan: HandlerTablePlan, field: string, name: string): void {
  const pattern = String.raw`"${escapePattern(name)}"\s*:\s*(\[[^\]]*?)?"?-?\d*(\.\d*[1-9]|[.\d]*[eE]-)`;
  tablePlan.documentChecks.push({ field, reason: 'handler.doubt.cast', condition: buildDocumentMatchTest(pattern) });
}

/** Returns the member names in `type` at every depth, with undefined for an object whose names are not declared. */
function listMemberNames(type: LogicalType): (string | undefined)[] {
  if (type.kind === 'array') return listMemberNames(type.element);
  if (type.kind === 'struct') return type.members.flatMap(({ name, type }) => [name, ...listMemberNames(type)]);
  if (type.kind === 'point') return ['lat', 'lon', 'type', 'coordinates'];
  return type.kind === 'map' || type.kind === 'json' ? [undefined] : [];
}

/**
 * Adds a document check for members that no column declares. ES-Hadoop omits such members, while a local run rejects
 * the row.
 */
export function checkUnknownMembers(tablePlan: HandlerTablePlan): void {
  const { source, readRequest } = tablePlan.context.mapping;
  if (!readRequest.includesUnknownFields) return;
  const members = source.fields.filter(({ metadata }) => !metadata);
  const names = [
    ...listMemberNames({ kind: 'struct', members }),
    ...(source.ignoredMembers ?? []),
    ...[...readRequest.fields, ...readRequest.skipped].flat(),
  ];
  if (names.includes(undefined)) {
    const fix = {
      label: { code: 'handler.fix.skip-unknown' as const },
      setting: { path: ['otherFields'], value: 'skip' },
    };
    return tablePlan.addUnsupportedFeature(undefined, 'handler.gap.unknown-fields', undefined, fix);
  }
  const knownNamesPattern = [...new Set(names as string[])].map(escapePattern).join('|');
  const condition = buildDocumentMatchTest(String.raw`[{,]\s*"(?!(?:${knownNamesPattern})"\s*:)[^"]*+"\s*:`);
  tablePlan.documentChecks.push({
    field: source.document ?? '_source',
    reason: 'handler.doubt.unknown-field',
    condition,
  });
}

/** Returns the check column that maps all cells of `family`, given as `name:`. The first call declares the column. */
export function declareFamilyMap(tablePlan: HandlerTablePlan, family: string): string {
  const column = tablePlan.columns.find(({ field, isCheckOnly }) => isCheckOnly && field === family);
  if (column) return quoteIdentifier(column.name);
  const type = createNestedType({ kind: 'map', key: SCALARS.STRING, value: SCALARS.STRING });
  return tablePlan.declareColumn(CHECK_COLUMN, { type, field: family, isCheckOnly: true });
}

/**
 * Adds a row check for qualifiers that no column declares. The HBase handler omits their cells, while a local run
 * rejects the row.
 */
export function checkUnknownQualifiers(tablePlan: HandlerTablePlan): void {
  const { source, readRequest } = tablePlan.context.mapping;
  if (!readRequest.includesUnknownFields) return;
  const optionalFieldNames = new Set(source.fields.filter((field) => field.optional).map(({ name }) => name));
  const cells = [
    ...readRequest.fields,
    ...readRequest.skipped.filter(([name]) => !optionalFieldNames.has(name!)),
  ].flatMap(([name]) => parseCellName(name!) ?? []);
  for (const { name } of source.patterns ?? []) {
    const field = name.slice(0, -1);
    const knownCells = cells.filter(({ family }) => `${family}:` === field);
    if (knownCells.some(({ isMap, qualifier }) => isMap && qualifier === '')) continue;
    const family = declareFamilyMap(tablePlan, field);
    const alternatives = knownCells.map(
      ({ qualifier, isMap }) => escapePattern(qualifier) + (isMap ? '' : String.raw`(\x01|$)`),
    );
    const pattern = String.raw`(^|\x01)(?!${alternatives.join('|') || '(?!)'})`;
    tablePlan.addRowCheck(
      field,
      'handler.doubt.unknown-field',
      `size(${family}) > 0 AND concat_ws('\\001', map_keys(${family})) RLIKE ${quoteLiteral(pattern)}`,
    );
  }
}
