import { getCellText } from '#shared/model/batch.ts';
import { HiveSessionPool } from '#electron/connectors/hive/client/session-pool.ts';
import { HiveSource } from '#electron/connectors/hive/read/source.ts';

export const toEndpoint = (url, connection = {}, secrets = {}) => ({
  connection: { name: 'hive', store: 'hive', url, ...connection },
  secrets,
});

/** Runs `action` with a source for `spec`, and closes its sessions afterwards. */
export async function withSource(url, spec, action, context = {}) {
  const sessions = new HiveSessionPool(toEndpoint(url), { signal: new AbortController().signal, ...context });
  try {
    return await action(new HiveSource(sessions, { store: 'hive', connection: url, ...spec }), sessions);
  } finally {
    await sessions.close();
  }
}

export const getBatchRows = (batch) =>
  Array.from({ length: batch.rowCount }, (_, rowIndex) => ({
    ...Object.fromEntries([...batch.columns].map(([name, column]) => [name, getCellText(column, rowIndex)])),
    ...(batch.problems?.some((problem) => problem.row === rowIndex) && { problem: true }),
  }));

/** Returns every row of every split as canonical text, sorted by the first field. */
export async function readAllRows(source, fieldNames) {
  const fields = (fieldNames ?? (await source.getSchema()).fields.map(({ name }) => name)).map((name) => [name]);
  const rows = [];
  for (const split of await source.listSplits()) {
    for await (const batch of source.read(split, { fields, skipped: [], includesUnknownFields: false }))
      rows.push(...getBatchRows(batch));
  }
  return rows.sort((a, b) => a[fields[0]] - b[fields[0]]);
}
