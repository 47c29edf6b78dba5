import { describe, expect, test } from 'vitest';
import { createIndexSource, createTableSource, simulateTransfer } from '#shared/mapping/transfer.fixture.ts';
import { createEsTable, createHBaseTable, importJobs, listBlockers, listStatuses } from './script.fixture.ts';

test.each([
  ['TRUNCATE TABLE t; INSERT INTO t SELECT 1', undefined],
  ['DELETE FROM t; INSERT INTO t SELECT 1', undefined],
  ["TRUNCATE TABLE t PARTITION (dt = 'a'); INSERT INTO t PARTITION (dt = 'a') SELECT 1", { dt: 'a' }],
  [
    "ALTER TABLE t DROP IF EXISTS PARTITION (dt = 'a'); INSERT INTO t PARTITION (dt = 'a', hr) SELECT 1, 2",
    { dt: 'a' },
  ],
])('%s is a replace', (script, partition) => {
  const jobs = importJobs(`${script};\nINSERT INTO t SELECT 2;`);
  expect(jobs.map(({ to, unsupported }) => [to.mode, to.partition, unsupported])).toEqual([
    ['replace', partition, undefined],
    ['append', undefined, undefined],
  ]);
});

test.each([
  "TRUNCATE TABLE t; INSERT INTO t PARTITION (dt = 'a') SELECT 1",
  'TRUNCATE TABLE t; INSERT OVERWRITE TABLE t PARTITION (dt) SELECT 1, 2',
  "TRUNCATE TABLE t PARTITION (dt = 'b'); INSERT INTO t PARTITION (dt = 'a') SELECT 1",
  'TRUNCATE TABLE t; INSERT INTO t SELECT * FROM t',
])('%s is blocked, because a replace has another result', (script) => {
  expect(listBlockers(script)).toEqual([['TRUNCATE']]);
});

test('a DROP before a managed HBase table makes its first write a replace', () => {
  const script = `DROP TABLE IF EXISTS cells;\n${createHBaseTable('k INT, v INT', ':key,f:v')}${'INSERT INTO cells SELECT 1, 2;'.repeat(2)}`;
  const listModes = (text) => importJobs(text).map(({ to }) => to.mode);
  expect(listModes(script)).toEqual(['replace', 'append']);
  expect(listModes(script.replace('CREATE', 'CREATE EXTERNAL'))).toEqual(['append', 'append']);
});

describe('a temporary table or view', () => {
  const CREATE_TEMPORARY = 'CREATE TEMPORARY TABLE tmp AS SELECT n FROM src;\n';
  const READ_TEMPORARY = 'INSERT INTO t SELECT tmp.n FROM tmp;\n';

  test.each(['TEMPORARY TABLE', 'VIEW'])('a %s becomes a subquery, and no job creates it', (objectType) => {
    const jobs = importJobs(`CREATE ${objectType} tmp AS SELECT n FROM src;\n${READ_TEMPORARY}`);
    expect(jobs.map(({ from, to, unsupported }) => [from.query, to.table, unsupported])).toEqual([
      ['SELECT tmp.n FROM ( SELECT n FROM src) `tmp`', 't', undefined],
    ]);
  });

  test.each([
    ['its source changed', `${CREATE_TEMPORARY}INSERT INTO src SELECT 1;`],
    ['it got more rows', `${CREATE_TEMPORARY}INSERT INTO tmp SELECT 1;`],
    ['another job evaluated its rand()', CREATE_TEMPORARY.replace('SELECT n', 'SELECT rand() n') + READ_TEMPORARY],
    ['it has no query', 'CREATE TEMPORARY TABLE tmp (n INT);'],
  ])('a job that reads it is blocked if %s', (_, script) => {
    expect(listBlockers(`${script}\n${READ_TEMPORARY}`).at(-1)).toEqual(['TEMPORARY']);
  });
});

test.each([
  ['STORED AS AVRO', { format: 'avro' }],
  ["STORED AS ORC TBLPROPERTIES ('orc.compress' = 'ZLIB')", { format: 'orc', settings: { 'orc.compress': 'ZLIB' } }],
  [
    "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS ''",
    { format: 'text', serdeProperties: { 'field.delim': '\t', 'serialization.null.format': '' } },
  ],
])('the job for CREATE TABLE %s retains that storage', (clause, expected) => {
  const [job] = importJobs(`CREATE TABLE t ${clause} AS SELECT 1;`);
  expect(job).toMatchObject({ to: expected, unsupported: undefined });
});

test('a new table with a fixed format rejects the values that the format would change', () => {
  const source = createTableSource({ s: 'STRING', at: 'TIMESTAMP' }, [
    ['a', '2024-03-01 00:00:00.123'],
    ['a,b', null],
    ['', null],
    ['a', '2024-03-01 00:00:00.123456'],
  ]);
  const listRejectedRows = (clause) =>
    simulateTransfer(source, 'hive', { to: importJobs(`CREATE TABLE t ${clause} AS SELECT 1;`)[0].to }).rejects.map(
      ([row]) => row,
    );
  expect(listRejectedRows("ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' NULL DEFINED AS ''")).toEqual([1, 2]);
  expect(listRejectedRows('STORED AS AVRO')).toEqual([3]);
});

test.each([
  ['25 / 2', 'CAST(25 / 2 AS BIGINT)'],
  ['avg(n) mean FROM src', 'CAST(avg(n) AS BIGINT) mean FROM src'],
  ['s.price AS p FROM src s', 'CAST(s.price AS BIGINT) AS p FROM src s'],
  ['1.5 UNION ALL SELECT n FROM src', 'CAST(1.5 AS BIGINT) UNION ALL SELECT n FROM src'],
  ['label FROM src', 'label FROM src'],
  ['DISTINCT n / 2 FROM src', 'DISTINCT n / 2 FROM src'],
])('SELECT %s into a BIGINT column becomes SELECT %s', (selectList, expected) => {
  const script = `CREATE TABLE src (n INT, price DOUBLE, label STRING);\nCREATE TABLE t (n BIGINT);\nINSERT INTO t SELECT ${selectList};`;
  expect(importJobs(script)[0].from.query).toBe(`SELECT ${expected}`);
  expect(listStatuses(script, 'INSERT')).toEqual(['used']);
});

test.each([
  ['MAP<INT,INT>', 'f:#b:b', 'binary-entries'],
  ['MAP<INT,STRING>', 'f:#b:b', 'binary-keys'],
  ['MAP<INT,INT>', 'f:#s:b', 'binary'],
  ['MAP<STRING,INT>', 'f:#b:b', 'binary'],
])('a %s mapped as %s gets the encoding %s', (type, entry, expected) => {
  const [job] = importJobs(
    `${createHBaseTable(`k INT, m ${type}`, `:key,${entry}`)}INSERT INTO cells SELECT * FROM s;`,
  );
  expect([job.fields[1].encoding, job.unsupported]).toEqual([expected, undefined]);
});

test.each([
  ['TIMESTAMP', 'millis'],
  ['ARRAY<TIMESTAMP>', 'yyyyMMdd'],
])('timestamp.formats blocks the read of a %s with the format %s', (type, format) => {
  const table = createHBaseTable(`k INT, at ${type}`, ':key,f:at', `, 'timestamp.formats' = '${format}'`);
  expect(listBlockers(`${table}CREATE TABLE t AS SELECT * FROM cells;`)).toEqual([['timestamp.formats']]);
});

test('struct members are written in lower case, as the handler writes them', () => {
  const table = createEsTable('es', 'stats STRUCT<Q3:DOUBLE,Items:ARRAY<STRUCT<Vin:STRING>>>', 'i');
  expect(importJobs(`${table}INSERT INTO es SELECT * FROM t;`)[0].from.columns).toEqual([
    'stats STRUCT<q3:DOUBLE,items:ARRAY<STRUCT<vin:STRING>>>',
  ]);
});

describe('mapping types', () => {
  const TABLES = createEsTable('shop', 'id INT', 'i/shop') + createEsTable('clerk', 'id INT', 'i/Clerk');

  test('each of several types is written to its own index, and read from it', () => {
    const jobs = importJobs(
      `${TABLES}INSERT INTO shop SELECT 1;\nINSERT INTO clerk SELECT 1;\nCREATE TABLE t AS SELECT * FROM clerk;`,
    );
    expect(jobs.map(({ from, to }) => to.index ?? from.index)).toEqual(['i_shop', 'i_clerk', 'i_clerk']);
  });

  test('a type that the script only reads becomes a filter', () => {
    const [{ from }] = importJobs(`${createEsTable('both', 'id INT', 'i/a,b')}CREATE TABLE t AS SELECT * FROM both;`);
    expect([from.index, from.query]).toEqual(['i', '_type:("a" OR "b")']);
  });

  test('a type pattern becomes part of the index pattern', () => {
    const table = createEsTable('es', 'kind STRING', 'x', ", 'es.resource.write' = 'i/{kind}'");
    expect(importJobs(`${table}INSERT INTO es SELECT 1;`)[0].to.index).toBe('i_{kind}');
  });

  test('a single type is reported', () => {
    expect(listStatuses(createEsTable('shop', 'id INT', 'i/shop'), 'i/shop')).toEqual(['used']);
  });
});

describe('a read from an index', () => {
  const transferDocuments = (columns, properties, documents) => {
    const [job] = importJobs(`${createEsTable('es', columns, 'i')}CREATE TABLE t AS SELECT * FROM es;`);
    return simulateTransfer(createIndexSource(properties, documents), 'hive', job);
  };

  test('a map retains a dotted key, and rejects an object in its place', () => {
    const properties = { n: { properties: { a: { properties: { b: { type: 'long' } } }, c: { type: 'long' } } } };
    expect(
      transferDocuments('n MAP<STRING,BIGINT>', properties, ['{"n":{"a.b":4,"c":2}}', '{"n":{"a":{"b":4}}}']),
    ).toMatchObject({ blocked: [], rows: [{ n: '{"a.b":4,"c":2}' }], rejects: [[1, 'n.a', expect.any(String)]] });
  });

  test('absent columns that resemble metadata are NULL, with a warning', () => {
    const { blocked, rows, mapping } = transferDocuments('n BIGINT, uid STRING, source STRING', {}, ['{"n":1}']);
    expect([blocked, rows]).toEqual([[], [{ n: '1' }]]);
    const warnings = mapping.findings.filter(({ message }) => message.code === 'mapping.unseen-field');
    expect(warnings.map(({ field }) => field)).toEqual(['uid', 'source']);
  });
});
