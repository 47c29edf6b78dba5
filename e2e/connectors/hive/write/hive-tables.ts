import type { HiveRow, HiveSession } from '#e2e/support/hive.ts';

/** Returns the rows of `query`, sorted by their first cell. Sorting on the client avoids a Hive job. */
export async function querySortedRows(sql: HiveSession, query: string): Promise<HiveRow[]> {
  const rows = await sql.query(query);
  return rows.sort(([left], [right]) => String(left).localeCompare(String(right), 'en', { numeric: true }));
}

/** Returns the type of each column of `table` by name, including partition columns. */
export async function fetchColumnTypes(sql: HiveSession, table: string): Promise<Record<string, string>> {
  const rows = await sql.query(`DESCRIBE ${table}`);
  return Object.fromEntries(
    rows.flatMap(([name, type]) => (name && type && !name.startsWith('#') ? [[name, type]] : [])),
  );
}

/** Returns the names of the remaining staging tables of the run with the id `run`. */
export async function listStagingTables(sql: HiveSession, { run }: { run: string }): Promise<string[]> {
  const names = (await sql.query('SHOW TABLES')).map((row) => row[1] ?? row[0] ?? '');
  return names.filter((name) => name.includes(run.replaceAll('-', '_')));
}
