import { createTable, putRows } from '../support/hbase.ts';
import { callJson } from '../support/http.ts';
import { putDocuments } from '../support/search.ts';

/** The handlers' faults that Forager does not reproduce, as docs/handlers.md lists them. */
export const HANDLER_FAULTS = {
  blankString: 'Reads a blank string as NULL',
  capitals: 'Reads a field with capitals as NULL',
  decimalAsText: 'Writes a DECIMAL as a string',
  mapKeyCase: 'Writes map keys in lower case',
};

/**
 * Returns the scripts of the differential test. `name` is the prefix of all that one run of a script writes, and
 * `source` is the Hive table that the test creates. `differences` maps a path in the targets to the handler's value,
 * Forager's value and the fault that explains them.
 */
export function createCorpus({ search, hbase }, source) {
  const createEsTable = (name, columns, properties) =>
    `CREATE EXTERNAL TABLE ${name} (${columns}) STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
    TBLPROPERTIES ('es.nodes' = '${search.url}', 'es.nodes.wan.only' = 'true', ${properties});`;
  const STORED_BY_HBASE = "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'";

  return [
    {
      title: 'a write to a new index through a temporary table, with implicit casts and a time as text',
      buildScript: (name) => `SET hive.exec.parallel=false;
        CREATE TEMPORARY TABLE ${name}_tmp AS SELECT * FROM ${source} WHERE id < 3;
        ${createEsTable(
          name,
          'id BIGINT, half BIGINT, seen STRING, price DECIMAL(5,2), labels MAP<STRING,STRING>',
          `'es.resource' = '${name}', 'es.mapping.id' = 'id', 'es.mapping.names' = 'seen:@timestamp'`,
        )}
        INSERT OVERWRITE TABLE ${name} SELECT id, total / 2, seen, IF(id = 1, 1.25BD, NULL), map(who, 'x') FROM ${name}_tmp;`,
      index: '',
      mappedFields: ['@timestamp', 'half'],
      expected: { 'documents.1.half': 12, 'types.@timestamp': 'date' },
      differences: {
        'documents.1.price': ['1.25', 1.25, 'decimalAsText'],
        'documents.1.labels.Ann': [undefined, 'x', 'mapKeyCase'],
        'documents.1.labels.ann': ['x', undefined, 'mapKeyCase'],
      },
    },
    {
      title: 'an upsert into an index pattern, with an excluded column',
      prepare: ({ name }) => putDocuments(search, `${name}_d1`, { 1: { who: 'old', other: 'retained' } }),
      buildScript: (name) => `${createEsTable(
        name,
        'id INT, who STRING, dt STRING',
        `'es.resource' = '${name}_{dt}', 'es.mapping.id' = 'id', 'es.write.operation' = 'upsert', 'es.mapping.exclude' = 'id'`,
      )}
        INSERT INTO ${name} SELECT id, who, dt FROM ${source};`,
      index: '_d1',
      expected: { 'documents.1.other': 'retained', 'documents.1.who': 'Ann' },
    },
    {
      title: 'a read of metadata, dotted keys and absent fields into a delimited table',
      prepare: async () => {
        const documents = { a: { n: { 'a.b': 4, c: 2 }, note: ' ', userName: 'Ann', kind: 'x' }, b: { kind: 'y' } };
        await putDocuments(search, `${source}_read`, documents);
      },
      buildScript: (name) => `${createEsTable(
        name,
        'meta MAP<STRING,STRING>, n MAP<STRING,BIGINT>, note STRING, userName STRING, uid STRING, source STRING',
        `'es.resource' = '${source}_read', 'es.query' = '?q=kind:x', 'es.read.metadata' = 'true', 'es.read.metadata.field' = 'meta'`,
      )}
        CREATE TABLE ${name}_out ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' NULL DEFINED AS '' AS SELECT * FROM ${name};`,
      table: '_out',
      expected: {
        'rows.0.0._id': 'a',
        'rows.0.1.a.b': 4,
        'storage.field.delim': ',',
        'storage.serialization.null.format': '',
      },
      differences: { 'rows.0.2': [null, ' ', 'blankString'], 'rows.0.3': [null, 'Ann', 'capitals'] },
    },
    {
      title: 'a TRUNCATE and an INSERT by position from an index',
      prepare: async ({ name, sql }) => {
        await callJson(search, 'PUT', `/${source}_ids/_doc/a?refresh=true`, { n: 1 });
        await sql.query(`CREATE TABLE ${name}_out AS SELECT 'old' AS label, map('a', 'b') AS meta`);
      },
      buildScript: (name) => `${createEsTable(
        name,
        '`_metadata` MAP<STRING,STRING>',
        `'es.resource' = '${source}_ids', 'es.read.metadata' = 'true'`,
      )}
        TRUNCATE TABLE ${name}_out;
        INSERT INTO ${name}_out SELECT 'x', \`_metadata\` FROM ${name};`,
      table: '_out',
      expected: { 'rows.0.0': 'x', 'rows.0.1._score': '1.0', 'rows.1.0': undefined },
    },
    {
      title: 'an HBase write with binary map keys',
      prepare: ({ name }) => createTable(hbase, name, ['a', 'b', 'c']),
      buildScript: (name) => `CREATE EXTERNAL TABLE ${name} (k INT, half INT, m MAP<INT,INT>, s MAP<INT,STRING>)
        ${STORED_BY_HBASE} WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,a:half#b,b:#b:b,c:#b:s');
        INSERT INTO ${name} SELECT id, total / 2, map(125, 7), map(id, who) FROM ${source};`,
      hbaseTable: '',
      expected: { 'cells.31.b:\0\0\0\x7d': '00000007', 'cells.31.a:half': '0000000c' },
    },
    {
      title: 'an HBase read with timestamp.formats and binary map keys into an Avro table',
      prepare: async ({ name }) => {
        await createTable(hbase, name, ['a', 'b']);
        await putRows(hbase, name, [
          ['1', { 'a:at': '2024-03-01-08.30.00.123000', 'b:\0\0\0\x7d': '\0\0\0\x07' }],
          ['2', { 'a:at': '2024-03-02 09:00:00', 'b:\0\0\0\x01': '\0\0\0\x02' }],
        ]);
      },
      buildScript: (name) => `CREATE EXTERNAL TABLE ${name} (k INT, at TIMESTAMP, m MAP<INT,INT>) ${STORED_BY_HBASE}
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,a:at,b:#b:b', 'timestamp.formats' = 'yyyy-MM-dd-HH.mm.ss.SSSSSS');
        CREATE TABLE ${name}_out STORED AS AVRO AS SELECT k, at FROM ${name};
        CREATE TABLE ${name}_maps AS SELECT k, m FROM ${name};`,
      table: '_out',
      secondTable: '_maps',
      expected: { 'rows.0.1': '2024-03-01 08:30:00.123', 'secondRows.0.1': '{125:7}' },
    },
  ];
}
