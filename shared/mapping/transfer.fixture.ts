import { listMappingMembers } from '../connectors/elasticsearch/field-types.ts';
import { parseHiveType } from '../connectors/hive/types.ts';
import { getCellText, createColumn } from '../model/batch.ts';
import { formatPath } from '../model/path.ts';
import { compileConverter } from './converter.ts';
import { mapFields } from './map-fields.ts';
import { profileSample } from './sample/profiler.ts';

export const parseHiveColumns = (columns) =>
  Object.entries(columns).map(([name, type]) => ({ name, type: parseHiveType(type) }));

/** Creates a Hive table source. Each of `rows` lists its cells as canonical text. */
export function createTableSource(columns, rows = [], schemaOverrides = {}) {
  const fields = parseHiveColumns(columns);
  const cells = fields.map(({ name }, columnIndex) => [name, createColumn(rows.map((row) => row[columnIndex]))]);
  return {
    schema: { store: 'hive', fields, findings: [], ...schemaOverrides },
    batch: { rowCount: rows.length, columns: new Map(cells) },
  };
}

/** Creates a search index source. Each of `documents` is JSON text, and the ids are d0, d1 and so on. */
export function createIndexSource(properties, documents = [], schemaOverrides = {}) {
  const metadata = [
    { name: '_id', type: { kind: 'string' }, metadata: true, portableName: 'doc_id' },
    { name: '_source', type: { kind: 'json' }, metadata: true, optional: true, portableName: 'doc' },
  ];
  const columns = new Map([
    ['_id', createColumn(documents.map((_, row) => `d${row}`))],
    ['_source', createColumn(documents, 'json')],
  ]);
  const fields = [...metadata, ...listMappingMembers(properties)];
  const schema = {
    store: 'elasticsearch',
    fields,
    document: '_source',
    key: ['_id'],
    findings: [],
    ...schemaOverrides,
  };
  return { schema, batch: { rowCount: documents.length, columns } };
}

/** Maps and converts a source for `store`, and returns the rows and types keyed by target field name. */
export function simulateTransfer({ schema, batch }, store, { to, target, sampled = true, ...settings } = {}) {
  const job = {
    from: { store: schema.store },
    to: { store, table: 't', index: 'i', mode: 'append', ...to },
    ...settings,
  };
  const sample = { batches: [batch] };
  const mapping = mapFields({
    job,
    source: schema,
    target: { store, exists: target !== undefined, fields: [], addsFields: true, findings: [], ...target },
    profile: sampled ? profileSample(schema, sample) : undefined,
  });
  const converted = compileConverter(mapping)(batch);
  const names = mapping.writeSchema.fields.map((field) => formatPath(field.path));
  const getRow = (row) =>
    Object.fromEntries(names.map((name, columnIndex) => [name, getCellText(converted.columns[columnIndex], row)]));
  return {
    mapping,
    sample,
    converted,
    types: Object.fromEntries(
      mapping.writeSchema.fields.map((field, columnIndex) => [names[columnIndex], field.type.native?.name]),
    ),
    rows: [...converted.rows].map(getRow),
    ids: converted.ids && [...converted.rows].map((row) => getCellText(converted.ids, row)),
    rejects: converted.problems.map(({ row, field, reason }) => [row, field, reason.code]),
    blocked: mapping.findings
      .filter(({ severity }) => severity === 'blocked')
      .map(({ field, message }) => [field, message.code]),
  };
}

/** Returns the Hive table that a `simulateTransfer` result describes, as a source. */
export function toTableSource({ mapping, rows, types }) {
  const origins = JSON.parse(JSON.stringify(mapping.writeSchema.origins));
  return createTableSource(
    types,
    rows.map((row) => Object.values(row).map((cell) => cell ?? null)),
    { origins },
  );
}
