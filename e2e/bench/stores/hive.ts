import { getServer } from '#e2e/servers/index.ts';
import { createTempDirectory } from '#e2e/support/forager.ts';
import { formatColumnList, formatHiveTimestamp, loadTable } from '#e2e/support/hive-load.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createLoadCandidate } from '../candidates.ts';
import type { Candidate } from '../comparison.ts';
import { memoizeLoad, generateRows, type Dataset, type Target } from '../dataset.ts';
import type { Row } from '../shapes.ts';

// The baselines run only on Hive 3, so Forager is measured on Hive 3 too.
export const hive = await getServer('hive3', 'bench');

export const fileStaging = `file://${createTempDirectory()}`;

export const loadSourceTable = memoizeLoad((dataset) =>
  loadTable(hive, dataset.name, dataset.columns, generateHiveRows(dataset)),
);

export function* generateHiveRows(dataset: Dataset): Generator<Row> {
  for (const row of generateRows(dataset))
    yield row.ts instanceof Date ? { ...row, ts: formatHiveTimestamp(row.ts) } : row;
}

/**
 * `getColumnExpression` returns the SQL expression for a column of `dataset`, for a table whose columns have other
 * names.
 */
export function createTableTarget(
  table: string,
  dataset: Dataset,
  getColumnExpression: (name: string) => string = (name) => `\`${name}\``,
): Target {
  const names = Object.keys(dataset.columns);
  return {
    clear: () => queryHive(hive, `DROP TABLE IF EXISTS ${table}`),
    countRows: async () =>
      Number((await queryHive(hive, 'SET hive.compute.query.using.stats=false', `SELECT count(*) FROM ${table}`))[0]),
    findRows: async (ids) => {
      // The cast prevents predicate pushdown to a storage handler, which would compare the ids as text.
      const filter = `CAST(${getColumnExpression('id')} AS INT) IN (${ids.join()})`;
      const rows = await queryHive(
        hive,
        'SET hive.cbo.enable=false',
        `SELECT ${names.map(getColumnExpression).join()} FROM ${table} WHERE ${filter}`,
      );
      return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
    },
  };
}

/** Recreates `table`, backed by a storage handler. `clauses` starts at `STORED BY`. */
export async function createHandlerTable(
  table: string,
  dataset: Dataset,
  clauses: string,
  { managed = false } = {},
): Promise<string> {
  await queryHive(
    hive,
    `DROP TABLE IF EXISTS ${table}`,
    `CREATE ${managed ? '' : 'EXTERNAL'} TABLE ${table} (${formatColumnList(dataset.columns)}) ${clauses}`,
  );
  return table;
}

/** Returns a candidate in which Hive's execution engine copies the table `source` into a new ORC table. */
export function createOrcCopyCandidate(name: string, dataset: Dataset, source: string): Candidate {
  const table = 'bench_peer_orc';
  return createLoadCandidate(name, dataset, createTableTarget(table, dataset), async () => {
    await queryHive(hive, `CREATE TABLE ${table} STORED AS ORC AS SELECT * FROM ${source}`);
  });
}
