import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { readAllRows, withSource } from './reading.fixture.ts';

const hive = await getServer('hive4');
const { getName, cleanUp } = createScratchNames({ hive });
const table = getName('parts');
const DEFAULT_PARTITION_NAME = '__HIVE_DEFAULT_PARTITION__';

afterAll(cleanUp);
beforeAll(() =>
  queryHive(
    hive,
    'SET hive.exec.dynamic.partition.mode=nonstrict',
    `CREATE TABLE ${table} (id INT, note STRING) PARTITIONED BY
      (day INT, s STRING, wide CHAR(30), short VARCHAR(5), b BOOLEAN, i INT, d DATE) STORED AS ORC`,
    `INSERT INTO ${table} VALUES (1, '${DEFAULT_PARTITION_NAME}', 1, NULL, NULL, NULL, NULL, NULL, NULL),
      (2, 'n', 2, 's', 'w', '__HIV', true, 7, '2024-03-01')`,
  ),
);

const EXPECTED_ROWS = [
  { id: '1', note: DEFAULT_PARTITION_NAME, day: '1', s: null, wide: null, short: null, b: null, i: null, d: null },
  { id: '2', note: 'n', day: '2', s: 's', wide: 'w', short: '__HIV', b: 'true', i: '7', d: '2024-03-01' },
];

test('a NULL partition of any type is read as NULL, with or without a job, and the table is still split', async () => {
  const noFetchTaskUrl = `${hive.url}?hive.fetch.task.conversion=none`;
  for (const [url, where] of [[hive.url], [noFetchTaskUrl, 'id > 0']]) {
    await withSource(url, { table, where }, async (source) => {
      expect(await source.listSplits()).toHaveLength(2);
      expect(await readAllRows(source)).toEqual(EXPECTED_ROWS);
    });
  }
});

test('in a query, the default partition name is NULL only if a NULL partition is read', async () => {
  const readQuery = (query) => withSource(hive.url, { query }, (source) => readAllRows(source));
  expect(await readQuery(`SELECT id, s, wide FROM ${table}`)).toEqual(
    EXPECTED_ROWS.map(({ id, s, wide }) => ({ id, s, wide })),
  );
  expect(await readQuery(`SELECT '${DEFAULT_PARTITION_NAME}' AS word FROM ${table} WHERE day = 2`)).toEqual([
    { word: DEFAULT_PARTITION_NAME },
  ]);
});

test('a query or view is blocked if a NULL partition is indistinguishable from a value', async () => {
  const view = getName('view');
  await queryHive(hive, `CREATE VIEW ${view} AS SELECT id, b AS flag FROM ${table}`);
  const listFindings = (spec) =>
    withSource(hive.url, spec, async (source) =>
      (await source.getSchema()).findings.map(({ severity, field, message }) => [
        severity,
        field,
        message.params.value,
      ]),
    );
  expect(await listFindings({ table: view })).toEqual([['blocked', 'flag', 'true']]);
  expect(await listFindings({ query: `SELECT short, count(*) AS n FROM ${table} GROUP BY short` })).toEqual([
    ['blocked', 'short', '__HIV'],
  ]);
  expect(await listFindings({ table: view, where: 'flag IS NOT NULL' })).toEqual([]);
  expect(await listFindings({ query: `SELECT id > 1 AS large FROM ${table}` })).toEqual([]);
});
