import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { createTempDirectory, runForager } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';

const hive = await getServer('hive4');
const names = createScratchNames({ hive });
afterAll(names.cleanUp);

/** Each column's type, and its expressions in two rows. */
const COLUMNS = {
  id: ['BIGINT', '9223372036854775807L', '-1L'],
  small: ['TINYINT', 'CAST(-128 AS TINYINT)', 'NULL'],
  name: ['STRING', "'北京'", "''"],
  price: ['DECIMAL(38,10)', '1234567890123456789012345678.0123456789BD', '-0.01BD'],
  ratio: ['DOUBLE', '0.1D', 'NULL'],
  paid: ['BOOLEAN', 'true', 'false'],
  born: ['DATE', "DATE '0001-01-01'", "DATE '1500-03-01'"],
  micros: ['TIMESTAMP', "TIMESTAMP '9999-12-31 23:59:59.999999'", "TIMESTAMP '0001-01-01 00:00:00'"],
  nanos: ['TIMESTAMP', "TIMESTAMP '2024-07-01 12:00:00.123456789'", "TIMESTAMP '1969-07-20 20:17:40.001'"],
  wide: ['TIMESTAMP', "TIMESTAMP '9999-12-31 23:59:59.999999999'", "TIMESTAMP '1500-03-01 00:00:00'"],
  tags: ['ARRAY<STRING>', "array('a', NULL)", "array('b')"],
  counts: ['MAP<STRING,INT>', "map('a', 1)", "map('b', 2)"],
  items: [
    'ARRAY<STRUCT<sku:STRING,sizes:ARRAY<INT>>>',
    "array(named_struct('sku', 'x', 'sizes', array(1, 2)))",
    "array(named_struct('sku', 'y', 'sizes', array(3)))",
  ],
};

const EXPECTED_LINES = [
  '{"id":-1,"small":null,"name":"","price":-0.0100000000,"ratio":null,"paid":false,"born":"1500-03-01","micros":"0001-01-01 00:00:00","nanos":"1969-07-20 20:17:40.001","wide":"1500-03-01 00:00:00","tags":["b"],"counts":{"b":2},"items":[{"sku":"y","sizes":[3]}]}',
  '{"id":9223372036854775807,"small":-128,"name":"北京","price":1234567890123456789012345678.0123456789,"ratio":0.1,"paid":true,"born":"0001-01-01","micros":"9999-12-31 23:59:59.999999","nanos":"2024-07-01 12:00:00.123456789","wide":"9999-12-31 23:59:59.999999999","tags":["a",null],"counts":{"a":1},"items":[{"sku":"x","sizes":[1,2]}]}',
];

test("Forager reads Hive's Parquet files, and Hive reads Forager's", async () => {
  const [written, exported] = ['written', 'exported'].map(names.getName);
  const directory = createTempDirectory();
  const createTable = (table, subdirectory) =>
    `CREATE EXTERNAL TABLE ${table} (${Object.entries(COLUMNS).map(([name, [type]]) => `${name} ${type}`)}) ` +
    `STORED AS PARQUET LOCATION 'file://${join(directory, subdirectory)}'`;
  const selectRows = [1, 2].map(
    (row) => `SELECT ${Object.entries(COLUMNS).map(([name, column]) => `${column[row]} AS ${name}`)}`,
  );
  await queryHive(hive, createTable(written, 'theirs'), `INSERT INTO ${written} ${selectRows.join(' UNION ALL ')}`);

  const from = { file: join(directory, 'theirs/**/0*'), format: 'parquet' };
  const results = await Promise.all(
    ['rows.jsonl', 'ours/rows.parquet'].map((name) =>
      runForager(['run'], { job: { from, to: { file: join(directory, name) } } }),
    ),
  );
  expect(results.map(({ json }) => json)).toMatchObject(Array(2).fill({ status: 'done', written: 2, verified: true }));
  expect(readFileSync(join(directory, 'rows.jsonl'), 'utf8').trim().split('\n').sort()).toEqual(EXPECTED_LINES);

  const rowsReadByHive = await queryHive(hive, createTable(exported, 'ours'), `SELECT * FROM ${exported}`);
  expect(rowsReadByHive.sort()).toEqual((await queryHive(hive, `SELECT * FROM ${written}`)).sort());
});
