import { describe, expect, test } from 'vitest';
import {
  createEsTable,
  createHBaseTable,
  importJobs,
  importTestScript,
  listBlockers,
  listStatuses,
} from './script.fixture.ts';

const READ_SOURCE = 'INSERT INTO a SELECT mask(n) FROM src;\n';
const READ_OTHER = 'INSERT INTO b SELECT n FROM other;\n';

describe('a statement', () => {
  test.each([
    ["LOAD DATA INPATH '/x' OVERWRITE INTO TABLE src", 'LOAD DATA'],
    ['INSERT INTO src VALUES (1)', 'INSERT … VALUES'],
    ['UPDATE src SET n = 1', 'UPDATE'],
    ['MERGE INTO src USING s ON src.n = s.n\nWHEN MATCHED THEN\nUPDATE SET n = 1', 'MERGE'],
    ['DELETE FROM src WHERE n = 1', 'DELETE'],
    ['TRUNCATE src', 'TRUNCATE'],
    ['DROP TABLE src', 'DROP TABLE'],
    ["ALTER TABLE src SET LOCATION '/x'", 'ALTER TABLE'],
    ["ALTER TABLE src SET SERDEPROPERTIES ('field.delim' = ',')", 'ALTER TABLE'],
    ["ALTER TABLE x EXCHANGE PARTITION (dt = 'a') WITH TABLE src", 'ALTER TABLE'],
    ['MSCK REPAIR TABLE src', 'MSCK'],
    ["CREATE TEMPORARY FUNCTION mask AS 'com.example.Mask'", 'CREATE FUNCTION'],
    ['CREATE VIEW src (n) AS SELECT 1', 'CREATE VIEW'],
  ])('%s blocks only the later jobs that depend on it', (statement, expected) => {
    const script = `${READ_SOURCE}${statement};\n${READ_SOURCE}${READ_OTHER}`;
    expect(listBlockers(script)).toEqual([[], [expected], []]);
    expect(new Set(listStatuses(script, expected))).toEqual(new Set(['unsupported']));
  });

  test.each([
    ['dfs -rm -r /warehouse/other;', 'DFS'],
    ['!sh refresh.sh', '!SH'],
    ['source setup.hql;', 'SOURCE'],
    ['RESET;', 'RESET'],
    ["IMPORT TABLE other\nFROM '/x';", 'IMPORT'],
    ['DROP DATABASE d CASCADE;', 'DROP DATABASE'],
    ['CREATE MATERIALIZED VIEW v AS\nSELECT 1;', 'CREATE MATERIALIZED'],
    ["INSERT OVERWRITE DIRECTORY '/x' SELECT 1;", 'INSERT OVERWRITE DIRECTORY'],
    ['SET hive.local.time.zone=UTC;', 'hive.local.time.zone'],
    ['SET hiveconf:hive.hbase.generatehfiles=true;', 'hive.hbase.generatehfiles'],
    ['SET mapred.input.dir.recursive=true;', 'mapred.input.dir.recursive'],
    ['SET mapreduce.map.java.opts=-Duser.timezone=UTC;', 'mapreduce.map.java.opts'],
  ])('%s blocks every later job', (statement, expected) => {
    const script = `${READ_SOURCE}${statement}\n${READ_OTHER}`;
    expect(listBlockers(script)).toEqual([[], [expected]]);
    expect(listStatuses(script, expected)).toContain('unsupported');
    expect(listStatuses(script, expected)).not.toContain('unneeded');
  });

  test.each([
    'SELECT * FROM other',
    'WITH x AS (SELECT 1) SELECT * FROM x',
    'SHOW TABLES',
    'DESCRIBE other',
    'ANALYZE TABLE other COMPUTE STATISTICS',
    "ALTER TABLE other SET TBLPROPERTIES ('comment' = 'x')",
    'ADD JAR /x.jar',
    'CREATE DATABASE IF NOT EXISTS d',
    'SET hive.exec.dynamic.partition.mode=nonstrict',
    'SET mapreduce.job.queuename=etl',
    'SET hive.execution.engine',
    'SET day=1',
    'SET etl.day=1;\nSELECT ${hiveconf:etl.day}',
    '!set outputformat csv',
  ])('%s blocks no job', (statement) => {
    expect(listBlockers(`${statement};\n${READ_OTHER}`)).toEqual([[]]);
  });

  test('an invalid statement blocks the later jobs that use its table', () => {
    expect(listBlockers(`CREATE TABLE src (n INT m INT);\n${READ_SOURCE}${READ_OTHER}`)).toEqual([['CREATE'], []]);
  });

  test('an unknown clause on its own line blocks later jobs', () => {
    expect(listBlockers(`CREATE TABLE b (n INT)\nUSING delta;\n${READ_OTHER}`)).toEqual([['USING']]);
  });

  test.each(['+ 2', "|| 'x'"])('a line that starts with %s continues the query', (line) => {
    expect(importJobs(`INSERT INTO a SELECT n FROM src WHERE n = 1\n${line};`)[0].from.query).toContain(line);
  });

  test('a TRANSFORM script blocks its job', () => {
    expect(listBlockers("INSERT INTO a SELECT TRANSFORM (n) USING 'x.py' FROM src;")).toEqual([['TRANSFORM']]);
  });

  test('a CREATE or DROP that no job reproduces is reported', () => {
    const { findings } = importTestScript('CREATE TABLE src (n INT);\nDROP TABLE old;');
    expect(findings.map(({ line, status }) => [line, status])).toEqual([
      [1, 'unsupported'],
      [2, 'unsupported'],
    ]);
  });
});

test.each([
  ['CLUSTERED BY (n) SORTED BY (n DESC) INTO 4 BUCKETS', 'CLUSTERED BY'],
  ['SKEWED BY (n) ON (1, 2) STORED AS DIRECTORIES', 'SKEWED BY'],
  ['STORED AS RCFILE', 'STORED AS'],
  ["STORED AS INPUTFORMAT 'com.example.LzoTextInputFormat' OUTPUTFORMAT 'x'", 'STORED AS'],
  ["ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'", 'ROW FORMAT SERDE'],
  ["TBLPROPERTIES ('skip.header.line.count' = '1')", 'skip.header.line.count'],
  ["TBLPROPERTIES ('immutable' = 'true')", 'immutable'],
])("a Hive table's clause %s blocks the job that writes it", (clause, expected) => {
  expect(listBlockers(`CREATE TABLE t ${clause} AS SELECT 1 AS n;`)).toEqual([[expected]]);
});

test.each([
  ['CREATE TABLE t (n INT NOT NULL); INSERT INTO t SELECT 1', 'NOT NULL'],
  ['CREATE EXTERNAL TABLE t (n INT); INSERT INTO t SELECT 1', 'EXTERNAL'],
  ['CREATE TABLE t LIKE other; INSERT INTO t SELECT 1', 'LIKE'],
  ['CREATE TABLE t (n INT, m INT); INSERT INTO t (n) SELECT 1', 'INSERT (columns)'],
  ["DROP TABLE t; CREATE TABLE t (n INT) PARTITIONED BY (dt STRING); INSERT INTO t SELECT 1, 'a'", 'DROP TABLE'],
])('%s is blocked by %s', (script, expected) => {
  expect(listBlockers(script)).toEqual([[expected]]);
});

describe("a handler table's property", () => {
  const createScript = (handler, name, value) => {
    const property = `, '${name}' = '${value}'`;
    const table =
      handler === 'es'
        ? createEsTable('cells', 'k INT, v STRING', 'i', property)
        : createHBaseTable('k INT, v STRING', ':key,f:v', property);
    return `${table}INSERT INTO cells SELECT * FROM src;\nCREATE TABLE t AS SELECT * FROM cells;`;
  };

  test.each([
    ['es', 'es.ser.writer.value.class', 'com.example.Writer'],
    ['es', 'es.mapping.id.extractor.class', 'com.example.Extractor'],
    ['hbase', 'serialization.null.format', ''],
    ['hbase', 'serialization.encoding', 'GBK'],
    ['hbase', 'f.v.serialization.type', 'avro'],
    ['hbase', 'hbase.mapreduce.scan.row.start', 'a'],
    ['hbase', 'hbase.mapred.output.outputtable', 'other'],
  ])('%s: %s blocks both directions', (handler, name, value) => {
    const script = createScript(handler, name, value);
    expect([listBlockers(script), listStatuses(script, name)]).toEqual([[[name], [name]], ['unsupported']]);
  });

  test.each([
    ['es', 'es.mapping.ids', 'misspelt'],
    ['es', 'es.no.such.thing', 'misspelt'],
    ['es', 'timestamp.formats', 'ignored'],
    ['hbase', 'hbase.table.nmae', 'misspelt'],
    ['hbase', 'creator', 'ignored'],
  ])('%s: %s, which the handler ignores, is only reported', (handler, name, expected) => {
    const script = createScript(handler, name, 'x');
    expect([listBlockers(script), listStatuses(script, name)]).toEqual([[[], []], [expected]]);
  });
});

test('a handler with the simple name of a known one is unknown, and its table gets no job', () => {
  const { jobs, findings } = importTestScript(`CREATE EXTERNAL TABLE s (id STRING)
    STORED BY 'com.easy.hive.store.SolrStorageHandler' TBLPROPERTIES ('solr.url' = 'x');
    INSERT OVERWRITE TABLE s SELECT 1;`);
  expect([jobs, findings.map(({ message }) => message.code)]).toEqual([
    [],
    ['script.unknown-handler', 'script.needs-broken'],
  ]);
});
