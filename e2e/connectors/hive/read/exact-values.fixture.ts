import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempDirectory } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { readAllRows, withSource } from './reading.fixture.ts';

const castTimestamp = (text) => `CAST('${text}' AS TIMESTAMP)`;
const castDecimal = (text) => `CAST('${text}' AS DECIMAL(38,10))`;
const castNull = (type) => `CAST(NULL AS ${type})`;

/** For each column: its type, then pairs of a SQL expression and its expected canonical text. */
const COMMON_COLUMNS = {
  flag: ['BOOLEAN', ['true', 'true'], ['false', 'false']],
  tiny: ['TINYINT', ['-128', '-128'], ['127', '127']],
  small: ['SMALLINT', ['-32768', '-32768'], ['0', '0']],
  big: [
    'BIGINT',
    ["CAST('-9223372036854775808' AS BIGINT)", '-9223372036854775808'],
    ['9007199254740993L', '9007199254740993'],
    ['-4294967297L', '-4294967297'],
  ],
  single: ['FLOAT', ["CAST('1.1' AS FLOAT)", '1.1'], ["CAST('3.4028235E38' AS FLOAT)", '3.4028235e+38']],
  wide: [
    'DOUBLE',
    ["CAST('NaN' AS DOUBLE)", 'NaN'],
    ["CAST('-Infinity' AS DOUBLE)", '-Infinity'],
    ["CAST('4.9E-324' AS DOUBLE)", '5e-324'],
  ],
  amount: [
    'DECIMAL(38,10)',
    [castDecimal('1234567890123456789012345678.0123456789'), '1234567890123456789012345678.0123456789'],
    [castDecimal('0'), '0.0000000000'],
    [castDecimal('-0.0000000001'), '-0.0000000001'],
  ],
  words: [
    'STRING',
    [
      String.raw`'仓库🚚 x\032y it\'s; -- ok C:\\new \044{hiveconf:a}'`,
      "仓库🚚 x\u001ay it's; -- ok C:\\new ${hiveconf:a}",
    ],
    [String.raw`'a\nb\r\tc\001d\000'`, 'a\nb\r\tc\u0001d\0'],
    [String.raw`'\\N'`, '\\N'],
    ["''", ''],
  ],
  code: ['CHAR(5)', ["CAST('ab' AS CHAR(5))", 'ab']],
  bytes: ['BINARY', ["unhex('00FF80220A')", 'AP+AIgo='], ["unhex('')", '']],
  day: ['DATE', ["DATE '2024-02-29'", '2024-02-29'], ["DATE '9999-12-31'", '9999-12-31']],
  at: [
    'TIMESTAMP',
    [castTimestamp('2024-03-01 00:30:00.123456'), '2024-03-01 00:30:00.123456'],
    [castTimestamp('1970-01-01 00:00:00'), '1970-01-01 00:00:00'],
  ],
  tags: [
    'ARRAY<STRING>',
    ["array('')", '[""]'],
    [`array(${castNull('STRING')})`, '[null]'],
    [String.raw`array('a","b', 'null', '\\\n')`, String.raw`["a\",\"b","null","\\\n"]`],
  ],
  numbers: [
    'MAP<BIGINT,ARRAY<DOUBLE>>',
    ["map(9007199254740993L, array(CAST('NaN' AS DOUBLE), CAST(1.5 AS DOUBLE)))", '{"9007199254740993":["NaN",1.5]}'],
    [`map(-1L, array(${castNull('DOUBLE')}))`, '{"-1":[null]}'],
  ],
  grid: [
    'ARRAY<ARRAY<STRING>>',
    ["array(array(''), array('a', 'b'))", '[[""],["a","b"]]'],
    ["array(array(''))", '[[""]]'],
  ],
  lone: ['STRUCT<a:STRING>', [`named_struct('a', ${castNull('STRING')})`, '{"a":null}']],
  times: [
    'MAP<DATE,STRUCT<at:TIMESTAMP,amount:DECIMAL(38,10)>>',
    [
      `map(DATE '2024-01-02', named_struct('at', ${castTimestamp('2024-01-02 03:04:05.1')}, 'amount', ${castDecimal('0.0000001')}))`,
      '{"2024-01-02":{"at":"2024-01-02 03:04:05.1","amount":0.0000001000}}',
    ],
  ],
  files: [
    'ARRAY<STRUCT<name:STRING,parts:MAP<BINARY,BINARY>>>',
    [
      `array(named_struct('name', 'a', 'parts', map(unhex('FF'), unhex('2C7D00'))), named_struct('name', 'b', 'parts', map(unhex('01'), ${castNull('BINARY')})))`,
      '[{"name":"a","parts":{"/w==":"LH0A"}},{"name":"b","parts":{"AQ==":null}}]',
    ],
  ],
};

const NANOSECOND_COLUMNS = {
  nanos: ['TIMESTAMP', [castTimestamp('2024-03-01 00:30:00.123456789'), '2024-03-01 00:30:00.123456789']],
};

/** Hive 2 cannot write a UNIONTYPE from a query. */
const UNION_COLUMNS = {
  choice: ['UNIONTYPE<INT,STRING>', ["create_union(0, 7, 'x')", '{"0":7}'], ["create_union(1, 7, 'x')", '{"1":"x"}']],
};

/**
 * Registers tests that read edge values of every type, from a table and through a job. `serverKind` is hive, hive1,
 * hive2 or spark.
 */
export function testExactValues(hive, serverKind) {
  const tables = ['types', 'parted', 'encoded'].map(createScratchNames().getName);
  const [table, partitionedTable, encodedTable] = tables;
  const columns = Object.entries({
    ...COMMON_COLUMNS,
    ...(serverKind !== 'spark' && NANOSECOND_COLUMNS),
    ...(serverKind === 'hive' && UNION_COLUMNS),
  });
  const ids = [0, 1, 2, 3, 4];
  const expected = ids.map((id) => ({
    id: String(id),
    ...Object.fromEntries(columns.map(([name, [, ...values]]) => [name, values[id]?.[1] ?? null])),
  }));
  const selectExpected = (fields) => expected.map((row) => Object.fromEntries(fields.map((name) => [name, row[name]])));
  const fieldsWithoutBinary = Object.keys(expected[0]).filter((name) => name !== 'files');

  afterAll(() => queryHive(hive, ...tables.map((tableName) => `DROP TABLE IF EXISTS ${tableName}`)));
  beforeAll(() => {
    const expressions = columns.map(([, [, ...values]]) =>
      values.reduceRight((elseExpression, [sql], id) => `if(id = ${id}, ${sql}, ${elseExpression})`, 'NULL'),
    );
    return queryHive(
      hive,
      ...(serverKind !== 'spark' ? ['SET hive.cbo.enable=false', 'SET hive.vectorized.execution.enabled=false'] : []),
      `CREATE TABLE ${table} (id INT, ${columns.map(([name, [type]]) => `\`${name}\` ${type}`)}) STORED AS ORC`,
      `INSERT INTO ${table} SELECT id, ${expressions} FROM (SELECT explode(array(${ids})) AS id) ids`,
    );
  });

  test('every type is read exactly from a table', () =>
    withSource(hive.url, { table }, async (source) => {
      expect(await readAllRows(source, fieldsWithoutBinary)).toEqual(selectExpected(fieldsWithoutBinary));
      expect(await readAllRows(source)).toEqual(expected);
    }));

  test('bytes that are not UTF-8 reject their row, and a stored U+FFFD does not', async () => {
    const directory = createTempDirectory();
    const lines = '1\x01\xd6\xd0\xce\xc4\x01a\x01a\n2\x01b\x01\xef\xbf\xbd\x01b\n3\x01c\x01c\x01\xf0\x9f\x98\n';
    writeFileSync(join(directory, 'rows'), lines, 'latin1');
    await queryHive(
      hive,
      `CREATE EXTERNAL TABLE ${encodedTable} (id INT, gbk STRING, kept STRING, cut STRING) LOCATION 'file://${directory}'`,
    );
    for (const spec of [
      { table: encodedTable },
      { query: `WITH lines_ AS (SELECT * FROM ${encodedTable}) SELECT * FROM lines_` },
    ]) {
      expect(await withSource(hive.url, spec, (source) => readAllRows(source))).toEqual([
        { id: '1', gbk: null, kept: 'a', cut: 'a', problem: true },
        { id: '2', gbk: 'b', kept: '\uFFFD', cut: 'b' },
        { id: '3', gbk: 'c', kept: 'c', cut: null, problem: true },
      ]);
    }
    const query = `SELECT decode(CAST(gbk AS BINARY), 'GBK') AS gbk FROM ${encodedTable} WHERE id = 1`;
    expect(await withSource(hive.url, { query }, (source) => readAllRows(source))).toEqual([{ gbk: '中文' }]);
  });

  test('every type is read exactly from a query that starts a job', () => {
    const query = `WITH picked AS (SELECT * FROM ${table}) -- all; of them
      SELECT * FROM picked DISTRIBUTE BY id;`;
    // Spark returns a query's CHAR as a STRING, whose value includes the padding.
    const rows =
      serverKind === 'spark' ? expected.map((row) => ({ ...row, code: row.code?.padEnd(5) ?? null })) : expected;
    return withSource(hive.url, { query }, async (source) => {
      expect(await readAllRows(source)).toEqual(rows);
    });
  });

  test('collections preserve element order across fetches, and empty collections are distinct from NULL', () => {
    const parts = Array.from({ length: 7 }, (_, index) => `CAST(concat(id, '-${index}') AS BINARY)`);
    const emptyArray = serverKind !== 'spark' ? "sentences('')" : 'CAST(array() AS ARRAY<ARRAY<STRING>>)';
    const query = `SELECT id, array(${parts}) AS parts, if(id % 2 = 0, ${emptyArray}, NULL) AS nobody
      FROM (SELECT posexplode(split(space(499), ' ')) AS (id, blank)) ids`;
    return withSource(hive.url, { query }, async (source) => {
      expect(await readAllRows(source)).toEqual(
        Array.from({ length: 500 }, (_, id) => ({
          id: String(id),
          parts: JSON.stringify(parts.map((_, index) => btoa(`${id}-${index}`))),
          nobody: id % 2 === 0 ? '[]' : null,
        })),
      );
    });
  });

  if (serverKind === 'hive1') return;

  test('partitions with special characters in their values are split, and each row is read once', async () => {
    const values = ["it's", 'a/b=c%', '仓库', 'x y'];
    await queryHive(
      hive,
      'SET hive.exec.dynamic.partition.mode=nonstrict',
      `CREATE TABLE ${partitionedTable} (id INT) PARTITIONED BY (p STRING, n INT, d DATE) STORED AS ORC`,
      `INSERT INTO ${partitionedTable} PARTITION (p, n, d) SELECT id, p, id % 2, DATE '2024-01-02'
        FROM (SELECT posexplode(array(${values.map((value) => `"${value}"`)})) AS (id, p)) v`,
    );
    const rows = values.map((p, id) => ({ id: String(id), p, n: String(id % 2), d: '2024-01-02' }));
    await withSource(hive.url, { table: `default.${partitionedTable}` }, async (source) => {
      expect((await source.getSchema()).partitions.values.map(([p]) => p).sort()).toEqual(values.toSorted());
      expect(await source.listSplits()).toHaveLength(4);
      expect(await readAllRows(source)).toEqual(rows);
    });
    await withSource(hive.url, { table: partitionedTable, where: 'n = 1 OR n = 5 -- odd' }, async (source) => {
      expect(await source.listSplits()).toHaveLength(serverKind !== 'spark' ? 2 : 1);
      expect(await readAllRows(source)).toEqual([rows[1], rows[3]]);
      expect(await source.countRows('exact')).toBe(2);
    });
  });

  if (serverKind !== 'hive') return;

  test('an instant keeps its offset in the repeated daylight-saving hour, and intervals are read as Hive formats them', () => {
    const castInstant = (time) => `CAST('2024-11-03 ${time} UTC' AS TIMESTAMP WITH LOCAL TIME ZONE)`;
    const query = `SELECT ${castInstant('05:30:00.123456789')} AS early, array(${castInstant('06:30:00')}) AS late,
      INTERVAL '1-2' YEAR TO MONTH AS months, array(INTERVAL '1 2:3:4.5' DAY TO SECOND) AS spans, NULL AS nothing`;
    return withSource(`${hive.url}?hive.local.time.zone=America/New_York`, { query }, async (source) => {
      expect((await source.getSchema()).timezone).toBe('America/New_York');
      expect(await readAllRows(source)).toEqual([
        {
          early: '2024-11-03T05:30:00.123456789Z',
          late: '["2024-11-03T06:30:00Z"]',
          months: '1-2',
          spans: '["1 02:03:04.500000000"]',
          nothing: null,
        },
      ]);
    });
  });
}
