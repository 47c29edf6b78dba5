import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createTempDirectory } from './forager.ts';
import { queryHive } from './hive.ts';

/** Hive types by column name. */
export type Columns = Record<string, string>;

export function formatColumnList(columns: Columns): string {
  return Object.entries(columns)
    .map(([name, type]) => `\`${name}\` ${type}`)
    .join(', ');
}

export function formatHiveTimestamp(date: Date): string {
  return date.toISOString().replace('T', ' ').slice(0, -1);
}

/**
 * Creates the ORC table `table` from `rows`, through a JSON Lines file. Pass dates, decimals and big integers as
 * strings.
 */
export async function loadTable(
  hive: { url: string },
  table: string,
  columns: Columns,
  rows: Iterable<object>,
): Promise<void> {
  const directory = createTempDirectory();
  await pipeline(generateJsonLines(rows), createWriteStream(join(directory, 'rows.json')));
  await queryHive(
    hive,
    `DROP TABLE IF EXISTS ${table}`,
    `CREATE TEMPORARY EXTERNAL TABLE json_rows (${formatColumnList(columns)})
     ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe' LOCATION 'file://${directory}'`,
    `CREATE TABLE ${table} STORED AS ORC AS SELECT * FROM json_rows`,
  );
  await rm(directory, { recursive: true });
}

function* generateJsonLines(rows: Iterable<object>): Iterable<string> {
  let lines = '';
  for (const row of rows) {
    lines += `${JSON.stringify(row)}\n`;
    if (lines.length < 1 << 20) continue;
    yield lines;
    lines = '';
  }
  yield lines;
}
