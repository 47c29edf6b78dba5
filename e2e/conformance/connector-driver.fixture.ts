import { randomBytes } from 'node:crypto';
import { dialects } from '#shared/connectors/dialects.ts';
import { getNameKey } from '#shared/connectors/spec-settings.ts';
import { compileComparison } from '#shared/mapping/compare.ts';
import { compileConverter } from '#shared/mapping/converter.ts';
import { mapFields } from '#shared/mapping/map-fields.ts';
import { profileSample } from '#shared/mapping/sample/profiler.ts';
import { parseHiveColumns, createTableSource } from '#shared/mapping/transfer.fixture.ts';
import { applyAcceptedLosses } from '#shared/model/accepted-losses.ts';
import { getCellText, createColumn } from '#shared/model/batch.ts';
import { loadConnector } from '#electron/connectors/registry.ts';
import { parseWriterState, serializeWriterState } from '#electron/persistence/formats/writer-state.ts';
import { createTempDirectory } from '../support/forager.ts';

// Calls a connector in the order that the contract specifies, as the engine does.

const COLUMNS = { k: 'STRING', label: 'STRING', n: 'BIGINT', at: 'TIMESTAMP' };

export const createEndpoint = ({ label, store, url }) => ({ connection: { name: label, store, url }, secrets: {} });

export const createDatasetSpec = ({ store, url, formatName }, name) => ({
  store,
  connection: url,
  [getNameKey(store)]: formatName?.(name) ?? name,
});

export async function openClient(subject, signal = new AbortController().signal) {
  return (await loadConnector(subject.store)).openClient(createEndpoint(subject), { signal });
}

/** Maps rows of `[k, label, n, at]` to a target. The target is not modified until `open` is called. */
export async function prepareWrite(client, subject, name, mode, rows, { keyless = false } = {}) {
  const to = { ...createDatasetSpec(subject, name), ...subject.settings, mode };
  const target = client.createTarget(to);
  const { schema, batch: sourceBatch } = createTableSource(COLUMNS, rows);
  const job = { from: { store: 'hive' }, to, timezone: 'UTC', ...(!keyless && { key: ['k'] }) };
  const mapping = mapFields({ job, source: schema, target: await target.getSchema() });
  const { writeSchema } = mapping;
  const batch = compileConverter(mapping)(sourceBatch);
  if (keyless && dialects[subject.store].capabilities.idStrategy !== 'none')
    batch.ids = createColumn(rows.map(([k]) => k));
  const plan = await target.planWrite(writeSchema);
  const blockers = [...mapping.findings, ...plan.findings]
    .map((finding) => applyAcceptedLosses(finding, subject.accept))
    .filter(({ severity }) => severity === 'blocked');
  const context = { run: `r-${randomBytes(4).toString('hex')}`, directory: createTempDirectory() };
  const write = {
    target,
    writeSchema,
    batch,
    plan,
    blockers,
    run: context.run,
    savedState: undefined,
    open(savedState) {
      const saveState = async (state) => {
        const json = JSON.stringify(serializeWriterState(target, state));
        write.savedState = parseWriterState(target, JSON.parse(json), 'run.json');
      };
      return target.openWriter(writeSchema, { ...context, savedState, saveState });
    },
  };
  return write;
}

/** Writes and commits all rows of `write`. `skippedCount` is the total that the writer and its commit skipped. */
export async function writeAllRows(write) {
  const writer = await write.open();
  const result = await writer.write(write.batch, write.batch.rows, 'split');
  await writer.flush();
  const preparedCommit = await writer.prepareCommit();
  const commitResult = await writer.commit();
  return { writer, result, preparedCommit, skippedCount: result.skipped.length + (commitResult.skipped ?? 0) };
}

const serializeRows = (columns, rowCount) =>
  Array.from({ length: rowCount }, (_, row) =>
    JSON.stringify(columns.map((column) => getCellText(column, row) ?? null)),
  );

/** Returns the written and stored records in the canonical form that verification compares. */
export function normalizeRecords({ store }, { writeSchema, batch }, storedBatches) {
  const comparison = compileComparison(writeSchema);
  const getIdColumns = ({ ids }) => (dialects[store].capabilities.idStrategy === 'none' ? [] : [ids]);
  return {
    written: serializeRows([...getIdColumns(batch), ...comparison.normalizeWritten(batch)], batch.rowCount),
    stored: storedBatches.flatMap((storedBatch) =>
      serializeRows([...getIdColumns(storedBatch), ...comparison.normalizeStored(storedBatch)], storedBatch.rowCount),
    ),
  };
}

/** Prepares a read of the source `name` into the columns that `prepareWrite` uses. */
export async function prepareRead(client, subject, name) {
  const from = createDatasetSpec(subject, name);
  const source = client.createSource(from);
  const schema = await source.getSchema();
  const sample = await source.readSample({ maxRows: 50, optionalFields: [] });
  const { label, n, at } = COLUMNS;
  const fields = parseHiveColumns({ label, n, at });
  const findFieldName = (column) => schema.fields.find((field) => field.name.split(':').at(-1) === column).name;
  const mapping = mapFields({
    job: {
      from,
      to: { store: 'hive', table: 't', mode: 'append' },
      timezone: 'UTC',
      otherFields: 'skip',
      key: [],
      fields: fields.map((field) => ({ from: findFieldName(field.name), to: field.name })),
    },
    source: schema,
    target: { store: 'hive', exists: true, fields, addsFields: false, findings: [] },
    profile: profileSample(schema, sample),
  });
  const convertBatch = compileConverter(mapping);
  const columnIndices = fields.map((field) =>
    mapping.writeSchema.fields.findIndex(({ path }) => path[0] === field.name),
  );
  const convertRows = (batch) => {
    const { columns, rows } = convertBatch(batch);
    return [...rows].map((row) => columnIndices.map((column) => getCellText(columns[column], row) ?? null));
  };
  return { source, schema, sample, request: mapping.readRequest, convertRows };
}
