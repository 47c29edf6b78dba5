import { expect, onTestFinished, test } from 'vitest';
import { importScript, runJobs } from '../storage-handlers/scripts.fixture.ts';
import { runForager } from '../support/forager.ts';
import { createTable, scanRows } from '../support/hbase.ts';
import { fetchDocuments } from '../support/search.ts';
import { createHandlerFixture } from './handler-stores.fixture.ts';

const { hive, search, hbase, names, sql } = await createHandlerFixture();

const source = names.getName('source');
await sql.query(`CREATE TABLE ${source} STORED AS SEQUENCEFILE AS
  SELECT 1 AS id, '北京' AS who, 9007199254740993L AS total, 0.1D AS ratio, TIMESTAMP '2024-03-01 00:30:00.123456' AS at, array('a', 'B') AS tags,
    named_struct('zip', '010', 'storey', 2) AS ship, 'd1' AS dt
  UNION ALL SELECT 2, ' ', NULL, NULL, NULL, array('c'), named_struct('zip', 'z', 'storey', 3), 'd1'
  UNION ALL SELECT 3, 'later', 0L, 1.0D, NULL, array('d'), named_struct('zip', 'y', 'storey', 4), 'd2'`);

const selectRows = async (table) => (await sql.query(`SELECT * FROM ${table}`)).sort();

async function runInHive(script) {
  const statements = script.replaceAll('${date}', 'd1').replace(/^--.*/gm, '').split(/;\s*$/m);
  for (const statement of statements.filter((statement) => statement.trim())) await sql.query(statement);
}

/**
 * Runs the script through the real handler with one table name, and its imported jobs through Forager with another.
 * Returns both names.
 */
async function runInHiveAndForager(label, buildScript) {
  const [handlerName, foragerName] = [names.getName(`${label}_theirs`), names.getName(`${label}_ours`)];
  const imported = await importScript(buildScript(foragerName), { hive: hive.url, hbase: hbase.url });
  await Promise.all([runInHive(buildScript(handlerName)), runJobs(imported, '--param', 'date=d1')]);
  return [handlerName, foragerName];
}

test('an imported ES-Hadoop script has the same result as the handler, but preserves blank strings', async () => {
  const [handlerName, foragerName] = await runInHiveAndForager(
    'es',
    (
      name,
    ) => `CREATE EXTERNAL TABLE ${name} (id BIGINT, user_name STRING, total BIGINT, tags ARRAY<STRING>, ship STRUCT<zip:STRING,storey:BIGINT>)
      STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
      TBLPROPERTIES ('es.nodes' = '${search.url}', 'es.nodes.wan.only' = 'true', 'es.resource' = '${name}', 'es.mapping.id' = 'id',
        'es.mapping.names' = 'user_name:userName, zip:zipCode', 'es.read.field.as.array.include' = 'tags');
      INSERT OVERWRITE TABLE ${name} SELECT id, who, total, tags, named_struct('zip', ship.zip, 'storey', CAST(ship.storey AS BIGINT)) FROM ${source} WHERE dt = '\${date}';
      CREATE TABLE ${name}_back AS SELECT * FROM ${name};`,
  );
  const documents = await fetchDocuments(search, handlerName);
  expect(Object.keys(documents)).toHaveLength(2);
  expect(await fetchDocuments(search, foragerName)).toEqual(documents);
  const [firstRow, secondRow] = await selectRows(`${handlerName}_back`);
  expect(secondRow[1]).toBeNull();
  expect(await selectRows(`${foragerName}_back`)).toEqual([firstRow, secondRow.with(1, ' ')]);
});

test('an imported HBase script has the same result as the handler', async () => {
  const [handlerName, foragerName] = await runInHiveAndForager(
    'cells',
    (
      name,
    ) => `CREATE TABLE ${name} (key STRING, who STRING, total BIGINT, ratio DOUBLE, at TIMESTAMP, ship STRUCT<zip:STRING,storey:INT>, rest MAP<STRING,INT>)
      STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
      WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,a:who,a:total#b,a:ratio,a:at,a:ship,b:');
      INSERT OVERWRITE TABLE ${name} SELECT id, who, total, ratio, at, ship, map(dt, id) FROM ${source} WHERE dt = '\${date}';
      CREATE TABLE ${name}_back AS SELECT * FROM ${name};`,
  );
  const cells = await scanRows(hbase, handlerName, 'latin1');
  expect(Object.keys(cells)).toEqual(['1', '2']);
  expect(await scanRows(hbase, foragerName, 'latin1')).toEqual(cells);
  expect(await selectRows(`${foragerName}_back`)).toEqual(await selectRows(`${handlerName}_back`));

  const definition = (await sql.query(`SHOW CREATE TABLE ${handlerName}`)).flat().join('\n');
  const { code, texts, findings } = await importScript(definition, { hive: hive.url, hbase: hbase.url });
  expect([code, Object.keys(texts)]).toEqual([0, [`${handlerName}_copy`, handlerName]]);
  expect(findings.filter(({ status }) => !['used', 'unneeded'].includes(status))).toEqual([]);
});

test.each([
  { store: 'elasticsearch', url: search.url, nameKey: 'index', fields: [{ from: 'who', to: 'theName' }] },
  { store: 'hbase', url: hbase.url, nameKey: 'table', fields: [{ from: 'total', encoding: 'binary' }] },
])('the scripts exported for $store have the same result as their jobs', async ({ store, url, nameKey, fields }) => {
  const [jobTarget, scriptTarget, roundTripTable] = ['job', 'script', 'back'].map((label) =>
    names.getName(`${store}_${label}`),
  );
  const timezone = 'Asia/Shanghai';
  const createJob = (name) => ({
    from: { hive: hive.url, table: source, where: "dt = '${date}'" },
    to: { [store]: url, [nameKey]: name },
    key: ['id'],
    timezone,
    fields,
  });
  const runExport = async (job) => {
    const { code, stdout, stderr } = await runForager(['export'], { job, json: false });
    expect([code, stderr]).toEqual([0, job.accept?.length ? expect.stringContaining('cannot see an empty cell') : '']);
    return stdout;
  };
  if (store === 'hbase') await createTable(hbase, scriptTarget, ['cf']);
  const [script] = await Promise.all([
    runExport(createJob(scriptTarget)),
    runForager(['run', '--param', 'date=d1'], { job: createJob(jobTarget) }),
  ]);
  expect(script).toContain("dt = '${date}'");
  await runInHive(script);
  // The handler writes the NULLs that a job omits from a new record.
  const readRecords = async (name) => {
    const records = store === 'hbase' ? await scanRows(hbase, name, 'latin1') : await fetchDocuments(search, name);
    return Object.entries(records).map(([id, record]) => [
      id,
      Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null)),
    ]);
  };
  expect(await readRecords(scriptTarget)).toEqual(await readRecords(jobTarget));

  await runInHive(
    await runExport({
      from: { [store]: url, [nameKey]: jobTarget },
      to: { hive: hive.url, table: roundTripTable },
      timezone,
      accept: store === 'hbase' ? ['export.empty-cells'] : [],
    }),
  );
  expect(await selectRows(roundTripTable)).toEqual((await selectRows(source)).slice(0, 2));
});

test('an exported script fails before its INSERT if the handler would alter a row', async () => {
  const table = names.getName('checked');
  await createTable(hbase, table, ['cf']);
  const from = { hive: hive.url, query: `SELECT total, who FROM ${source}` };
  const { stdout } = await runForager(['export'], {
    job: { from, to: { hbase: hbase.url, table }, key: ['total'] },
    json: false,
  });
  onTestFinished(() => sql.query(`DROP TABLE IF EXISTS ${table}_hbase_handler`));
  await expect(runInHive(stdout)).rejects.toThrow(/Execution Error[^]*assert_true/);
  expect(await scanRows(hbase, table)).toEqual({});
});

test('a job with a hashed field is not exported', async () => {
  const job = {
    from: { hive: hive.url, table: source },
    to: { hbase: hbase.url, table: names.getName('hashed') },
    key: ['id'],
    fields: [{ from: 'who', transforms: [{ hash: 'sha256' }] }],
    accept: ['handler.gap.reshaped'],
  };
  const { code, stdout, stderr } = await runForager(['export'], { job, json: false });
  expect([code, stdout.includes('INSERT')]).toEqual([2, false]);
  expect(stdout + stderr).toContain('would write it in plain text');
});
