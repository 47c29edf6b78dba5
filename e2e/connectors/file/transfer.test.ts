import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { createTempDirectory, runForager, startForager } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';

const hive = await getServer('hive4');
const names = createScratchNames({ hive });
afterAll(names.cleanUp);

const ROWS = [
  ['1', '00501', '北京, "x"; y', '12345678901234567.89', '2024-02-29 12:00:00.123456789'],
  ['2', '10001', ' padded ', '-0.01', '1969-07-20 20:17:40.001'],
];
const COLUMN_NAMES = ['id', 'zip', 'name', 'price', 'placed'];
const SELECT_ROWS = ROWS.map(
  ([id, zip, name, price, placed]) =>
    `SELECT ${id} AS id, '${zip}' AS zip, '${name.replace(';', '\\073')}' AS name, ` +
    `CAST('${price}' AS DECIMAL(19,2)) AS price, CAST('${placed}' AS TIMESTAMP) AS placed`,
).join(' UNION ALL ');

test("Hive's CSV SerDe reads an exported file, and Forager reads the files that Hive writes", async () => {
  const [exported, written, loaded] = ['exported', 'written', 'loaded'].map(names.getName);
  const directory = createTempDirectory();
  const createCsvTable = (table, subdirectory, properties = '') =>
    `CREATE EXTERNAL TABLE ${table} (${COLUMN_NAMES.map((name) => `${name} STRING`)}) ` +
    `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' ` +
    `LOCATION 'file://${join(directory, subdirectory)}' ${properties}`;

  const exportResult = await runForager(['run'], {
    job: { from: { hive: hive.url, query: SELECT_ROWS }, to: { file: join(directory, 'ours/orders.csv') } },
  });
  expect(exportResult.json).toMatchObject({ status: 'done', written: 2, verified: true });
  const rowsReadByHive = await queryHive(
    hive,
    createCsvTable(exported, 'ours', `TBLPROPERTIES ('skip.header.line.count'='1')`),
    createCsvTable(written, 'theirs'),
    `INSERT INTO ${written} SELECT * FROM ${exported}`,
    `SELECT * FROM ${exported}`,
  );
  expect(rowsReadByHive.sort()).toEqual(ROWS);

  const importResult = await runForager(['run'], {
    job: {
      from: { file: join(directory, 'theirs/**/0*'), format: 'csv', headerRow: 0 },
      to: { hive: hive.url, table: loaded },
    },
  });
  expect(importResult.json).toMatchObject({ status: 'done', written: 2, verified: true });
  expect((await queryHive(hive, `SELECT * FROM ${loaded}`)).sort()).toEqual(ROWS);
  expect((await queryHive(hive, `DESCRIBE ${loaded}`)).map(([, type]) => type)).toEqual([
    'bigint',
    'string',
    'string',
    'decimal(38,2)',
    'timestamp',
  ]);
});

test('a killed run leaves no target, and its resume writes every row once and in order', async () => {
  const directory = createTempDirectory();
  const createLines = (part) =>
    Array.from({ length: 6000 }, (_, row) => `${part},${row},${'x'.repeat(100)}\n`).join('');
  for (const part of [1, 2]) writeFileSync(join(directory, `in${part}.csv`), `part,row,text\n${createLines(part)}`);
  const jobFile = join(directory, 'job.yaml');
  writeFileSync(
    jobFile,
    'version: 1\nfrom: { file: in*.csv }\nto: { file: out.csv, bom: false }\nmaxRowsPerSecond: 4000',
  );

  const { child, home, finished } = startForager(['run', jobFile]);
  const runsDirectory = join(home, 'runs');
  const findStagingFile = () => globSync('*/work/rows-1', { cwd: runsDirectory })[0];
  while (child.exitCode === null && !findStagingFile()) await sleep(10);
  child.kill('SIGKILL');
  await finished;
  expect(existsSync(join(directory, 'out.csv'))).toBe(false);

  const [run] = findStagingFile().split(sep);
  expect((await runForager(['resume', run], { home })).json).toMatchObject({ status: 'done', written: 12_000 });
  const expected = `part,row,text\n${createLines(1)}${createLines(2)}`;
  expect(readFileSync(join(directory, 'out.csv'), 'utf8') === expected).toBe(true);
});
