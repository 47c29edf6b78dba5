import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { dropHBaseTables, scanRows } from '../support/hbase.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';
import { createCollection, fetchSolrDocuments } from '../support/solr.ts';
import { toPastedScript, importScript, runJobs } from './scripts.fixture.ts';

const [hive, search, solr, hbase] = await Promise.all(['hive4', 'es8', 'solr', 'hbase'].map((name) => getServer(name)));
const names = createScratchNames({ hive, search, solr });
const addresses = { hive: hive.url, elasticsearch: search.url, solr: solr.url, hbase: hbase.url };
afterAll(() => Promise.all([names.cleanUp(), dropHBaseTables(hbase, names.getName(''))]));

const ordersTable = names.getName('orders');
await queryHive(
  hive,
  `CREATE TABLE ${ordersTable} STORED AS ORC AS SELECT inline(array(
    named_struct('no', 1, 'who', '北京', 'total', 9007199254740993L, 'tags', array('a', 'b'), 'dt', 'd1'),
    named_struct('no', 2, 'who', CAST(NULL AS STRING), 'total', CAST(NULL AS BIGINT), 'tags', array('c'), 'dt', 'd1'),
    named_struct('no', 3, 'who', 'later', 'total', 0L, 'tags', array('d'), 'dt', 'd2')))`,
);
const selectRows = async (table) => (await queryHive(hive, `SELECT * FROM ${table}`)).sort();

/** Imports `script` and its pasted variant, asserts that they produce identical jobs, and runs the jobs once. */
async function importAndRun(script) {
  const [clean, pasted] = await Promise.all(
    [script, toPastedScript(script)].map((text) => importScript(text, addresses)),
  );
  expect([clean.code, pasted.code, pasted.skipped.length]).toEqual([0, 0, 2]);
  expect(pasted.texts).toEqual(clean.texts);
  await runJobs(pasted, '--param', 'date=d1');
  return pasted;
}

test('an INSERT that is the operand of EXPLAIN creates no job', async () => {
  const { code, texts } = await importScript(
    `EXPLAIN\nINSERT OVERWRITE TABLE ${ordersTable} SELECT * FROM ${ordersTable} WHERE no = 1;`,
    addresses,
  );
  expect([code, texts]).toEqual([2, {}]);
});

test('an INSERT into a table that the script does not define fills its columns by position', async () => {
  const table = names.getName('positions');
  await queryHive(hive, `CREATE TABLE ${table} (a STRING, b STRING) STORED AS ORC`);
  await runJobs(await importScript(`INSERT INTO ${table} SELECT 'first' AS b, 'second' AS a;`, addresses));
  expect(await selectRows(table)).toEqual([['first', 'second']]);
});

test('two mapping types of one index retain both records with the same id', async () => {
  const index = names.getName('types');
  const statements = ['shop', 'clerk'].map(
    (
      type,
    ) => `CREATE EXTERNAL TABLE ${type} (id INT, kind STRING) STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
    TBLPROPERTIES ('es.resource' = '${index}/${type}', 'es.mapping.id' = 'id');
    INSERT INTO ${type} SELECT 1, '${type}';`,
  );
  await runJobs(await importScript(statements.join('\n'), addresses));
  for (const kind of ['shop', 'clerk'])
    expect(await fetchDocuments(search, `${index}_${kind}`)).toEqual({ 1: { id: 1, kind } });
});

test('an INSERT after DROP PARTITION replaces that partition, whose column retains its type', async () => {
  const table = names.getName('days');
  const createTable = `CREATE TABLE ${table} (label STRING) PARTITIONED BY (day INT) STORED AS ORC;`;
  await runJobs(
    await importScript(`${createTable}\nINSERT INTO ${table} PARTITION (day = 1) SELECT 'old';`, addresses),
  );
  const script = `ALTER TABLE ${table} DROP PARTITION (day = 1);\nINSERT INTO ${table} PARTITION (day = 1) SELECT 'x';`;
  await runJobs(await importScript(script, addresses));
  expect(await selectRows(table)).toEqual([['x', '1']]);
  expect((await queryHive(hive, `DESCRIBE ${table}`))[1].slice(0, 2)).toEqual(['day', 'int']);
});

test.concurrent('an ES-Hadoop script writes an index, reads it back and joins an array', async () => {
  const [index, roundTripTable, joinedTable] = ['es', 'es_back', 'es_joined'].map(names.getName);
  const { texts } = await importAndRun(`ADD JAR /opt/elasticsearch-hadoop.jar;
    CREATE EXTERNAL TABLE es (id BIGINT, user_name STRING, total BIGINT, tags ARRAY<STRING>)
    STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
    TBLPROPERTIES ('es.resource' = '${index}/doc', 'es.mapping.id' = 'id', 'es.mapping.names' = 'user_name:userName');
    INSERT OVERWRITE TABLE es SELECT no, who, total, tags FROM ${ordersTable} WHERE dt = '\${date}';
    CREATE TABLE ${roundTripTable} AS SELECT * FROM es;
    CREATE TABLE ${joinedTable} AS SELECT id, concat_ws('|', tags) AS tags FROM ${roundTripTable};`);
  expect(await fetchDocuments(search, index)).toEqual({
    1: { id: 1, userName: '北京', total: 9007199254740993n, tags: ['a', 'b'] },
    2: { id: 2, userName: null, total: null, tags: ['c'] },
  });
  expect(await selectRows(roundTripTable)).toEqual([
    ['1', '北京', '9007199254740993', '["a","b"]'],
    ['2', null, null, '["c"]'],
  ]);
  expect(await selectRows(joinedTable)).toEqual([
    ['1', 'a|b'],
    ['2', 'c'],
  ]);

  const { json } = await runForager(['export'], { job: texts[index] });
  expect(json.script).toMatch(/'es.mapping.names' = 'user_name:userName'[^]*WHERE dt = '\$\{date\}'/);
});

test.concurrent('an HBase script writes text and binary cells, and reads them back', async () => {
  const [table, roundTripTable] = ['cells', 'cells_back'].map(names.getName);
  await importAndRun(`CREATE TABLE cells (key INT, who STRING, total BIGINT, tags ARRAY<STRING>)
    STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
    WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,info:who,info:total#b, more:tags ')
    TBLPROPERTIES ('hbase.table.name' = '${table}');
    INSERT INTO cells SELECT no, who, total, tags FROM ${ordersTable} WHERE dt = '\${date}';
    CREATE TABLE ${roundTripTable} AS SELECT * FROM cells;`);
  expect(await scanRows(hbase, table)).toEqual({
    1: { 'info:who': '北京', 'info:total': '\0 \0\0\0\0\0\x01', 'more:tags': 'a\x02b' },
    2: { 'more:tags': 'c' },
  });
  expect(await selectRows(roundTripTable)).toEqual([
    ['1', '北京', '9007199254740993', '["a","b"]'],
    ['2', null, null, '["c"]'],
  ]);
});

test.concurrent(
  'a script for each Solr handler loads a collection, and the Lucidworks handler reads it back',
  async () => {
    const [collection, roundTripTable] = ['solr', 'solr_back'].map(names.getName);
    await createCollection(solr, collection);
    await importAndRun(`CREATE EXTERNAL TABLE items (item STRING, who STRING, total BIGINT)
    STORED BY 'com.chimpler.hive.solr.SolrStorageHandler'
    WITH SERDEPROPERTIES ('solr.column.mapping' = 'id,who_s,total_l')
    TBLPROPERTIES ('solr.url' = 'http://old-solr:8983/solr/${collection}');
    INSERT OVERWRITE TABLE items SELECT no, who, total FROM ${ordersTable} WHERE dt = '\${date}';
    DROP TABLE items;
    CREATE EXTERNAL TABLE items (id STRING, who_s STRING, tags_ss ARRAY<STRING>)
    STORED BY 'com.lucidworks.hadoop.hive.LWStorageHandler' LOCATION '/tmp/solr'
    TBLPROPERTIES ('solr.zkhost' = 'zk1:2181/solr', 'solr.collection' = '${collection}', 'solr.query' = '-id:1');
    INSERT INTO items SELECT no, who, tags FROM ${ordersTable} WHERE dt = 'd2';
    CREATE TABLE ${roundTripTable} AS SELECT * FROM items;`);
    expect(await fetchSolrDocuments(solr, collection)).toEqual({
      1: { who_s: '北京', total_l: 9007199254740993n },
      2: {},
      3: { who_s: 'later', tags_ss: ['d'] },
    });
    expect(await selectRows(roundTripTable)).toEqual([
      ['2', null, null],
      ['3', 'later', '["d"]'],
    ]);
  },
);
