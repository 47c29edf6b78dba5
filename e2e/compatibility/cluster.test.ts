import { describe, expect, onTestFinished, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, startForager } from '../support/forager.ts';
import { createTable, putRows, scanRows, listMatchingTables } from '../support/hbase.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { callJson } from '../support/http.ts';
import { fetchDocuments, putDocuments } from '../support/search.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { createHandlerFixture } from './handler-stores.fixture.ts';

const { hive, search, hbase, names, sql } = await createHandlerFixture();

const source = names.getName('source');
const COLUMNS = 'id, part, big, ok, ratio, price, note, bytes, day, at, tags, ship';
await sql.query(`CREATE TABLE ${source} STORED AS SEQUENCEFILE AS
  SELECT 1 AS id, 'a|b' AS part, 9007199254740993L AS big, true AS ok, 0.1D AS ratio, CAST(12.5 AS DECIMAL(9,2)) AS price, '北京 \\n 🐝' AS note,
    unhex('00FF10') AS bytes, DATE '2024-02-29' AS day, TIMESTAMP '2024-03-01 00:30:00.123456789' AS at, array('x', 'Y') AS tags,
    named_struct('zip', '010', 'floors', array(1, 2)) AS ship
  UNION ALL SELECT 2, 'c\\\\', -1L, false, 1.0E10D, CAST(-0.01 AS DECIMAL(9,2)), ' ', unhex('FB'), DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:58', array('z'),
    named_struct('zip', '', 'floors', array(3))
  UNION ALL SELECT 3, 'd', NULL, NULL, NULL, NULL, '', NULL, NULL, NULL, array('q'), named_struct('zip', 'z', 'floors', array(4))`);

const fromHive = { hive: hive.url, table: source };
const runOnCluster = (job, options) =>
  runForager(['run'], { job: { engine: 'cluster', timezone: 'Asia/Shanghai', ...job }, ...options });
const selectRows = async (table, columns = COLUMNS) => (await sql.query(`SELECT ${columns} FROM ${table}`)).sort();
const listRunTables = async (run) =>
  (await sql.query('SHOW TABLES')).flat().filter((name) => name.includes(run.replaceAll('-', '_')));

async function expectVerified(runPromise, expectedRowCount) {
  const { code, json, stdout, stderr } = await runPromise;
  expect(code, stdout + stderr).toBe(0);
  expect(json).toMatchObject({
    status: 'done',
    read: expectedRowCount,
    written: expectedRowCount,
    rejected: 0,
    verified: true,
  });
  expect(json.checks).toMatchObject({ counted: expectedRowCount, compared: expectedRowCount });
  expect(await listRunTables(json.run)).toEqual([]);
  return json;
}

/** Returns a proxy for Hive that calls `write` once, during the handler class check that follows the plan's sample. */
async function createLateWriteProxy(write) {
  let pendingWrite;
  const proxy = await startTcpProxy(hive, {
    async inspect({ bytes }) {
      if (bytes.includes('forager_greeting')) await (pendingWrite ??= write());
    },
  });
  onTestFinished(proxy.close);
  return proxy;
}

describe('through ES-Hadoop', () => {
  const index = names.getName('orders');

  test('Hive replaces an index with typed, exact documents', async () => {
    await putDocuments(search, index, { old: { id: 0 } });
    const fields = [
      { from: 'note', to: 'theNote' },
      { from: 'ship.zip', to: 'ship.zipCode' },
    ];
    await expectVerified(
      runOnCluster({
        from: fromHive,
        to: { elasticsearch: search.url, index, mode: 'replace' },
        key: ['id', 'part'],
        fields,
      }),
      3,
    );
    const documents = await fetchDocuments(search, index);
    expect(Object.keys(documents).sort()).toEqual(['1|a\\|b', '2|c\\\\', '3|d']);
    expect(documents['1|a\\|b']).toEqual({
      ...{
        id: 1,
        part: 'a|b',
        big: 9007199254740993n,
        ok: true,
        ratio: 0.1,
        price: 12.5,
        theNote: '北京 \n 🐝',
        bytes: 'AP8Q',
      },
      ...{
        day: '2024-02-29',
        at: '2024-02-29T16:30:00.123456789Z',
        tags: ['x', 'Y'],
        ship: { zipCode: '010', floors: [1, 2] },
      },
    });
    const [{ mappings }] = Object.values(await callJson(search, 'GET', `/${index}/_mapping`));
    expect(mappings.properties).toMatchObject({
      part: { type: 'keyword' },
      at: { type: 'date' },
      bytes: { type: 'binary' },
    });
  });

  test('the index round-trips to a table equal to the source', async () => {
    const table = names.getName('from_search');
    await expectVerified(
      runOnCluster({
        from: { elasticsearch: search.url, index },
        to: { hive: hive.url, table },
        fields: [{ from: 'bytes', skip: true }],
      }),
      3,
    );
    const columns = COLUMNS.replace('bytes, ', '');
    expect(await selectRows(table, columns)).toEqual(await selectRows(source, columns));
  });

  test('a filtered index with UTC offsets, blank strings and scalars in an array field replaces one partition', async () => {
    const [logs, table] = [names.getName('logs'), names.getName('partitioned')];
    const properties = {
      '@timestamp': { type: 'date' },
      seen: { type: 'date' },
      clientId: { type: 'keyword' },
      tags: { type: 'keyword' },
      host: { properties: { Name: { type: 'keyword' } } },
    };
    await callJson(search, 'PUT', `/${logs}`, { mappings: { properties } });
    await putDocuments(search, logs, {
      a: {
        '@timestamp': '2024-03-01T00:00:00.5+05:30',
        seen: 1709251200123,
        clientId: ' ',
        tags: 'one',
        host: { Name: 'h' },
      },
      b: { '@timestamp': '2024-03-01', clientId: '', tags: ['x', 'y'] },
      c: { clientId: 'unwanted' },
    });
    await sql.query(
      `CREATE TABLE ${table} (doc_id STRING, \`timestamp\` TIMESTAMP, client_id STRING, spare ARRAY<INT>, tags ARRAY<STRING>, host_name STRING, seen TIMESTAMP) PARTITIONED BY (dt STRING) STORED AS ORC`,
    );
    const to = { hive: hive.url, table, mode: 'replace', partition: { dt: 'd1' } };
    await expectVerified(
      runOnCluster({ from: { elasticsearch: search.url, index: logs, query: 'NOT clientId:unwanted' }, to }),
      2,
    );
    expect(await selectRows(table, '*')).toEqual([
      ['a', '2024-03-01 02:30:00.5', ' ', null, '["one"]', 'h', '2024-03-01 08:00:00.123', 'd1'],
      ['b', '2024-03-01 08:00:00', '', null, '["x","y"]', null, null, 'd1'],
    ]);
  });

  test('rows that share a key are counted, and the receipt reports that none was compared', async () => {
    const from = { hive: hive.url, query: `SELECT id % 2 AS parity, note FROM ${source}` };
    const { json } = await runOnCluster({
      from,
      to: { elasticsearch: search.url, index: names.getName('twins') },
      key: ['parity'],
    });
    expect(json).toMatchObject({ status: 'done', written: 3, overwritten: 1, checks: { counted: 2, compared: 0 } });
    expect(json.warnings).toEqual([expect.stringContaining('1 of the rows have a duplicate key')]);
  });

  test('rows that share a key fail the run if the query orders them', async () => {
    const from = { hive: hive.url, query: `SELECT id % 2 AS parity, id FROM ${source} ORDER BY id` };
    const { json } = await runOnCluster({
      from,
      to: { elasticsearch: search.url, index: names.getName('ordered') },
      key: ['parity'],
    });
    expect(json.error?.code).toBe('cluster.ordered-keys');
  });

  test.each([
    ['fraction', { n: 3.7 }, 'handler.doubt.cast.found'],
    ['unmapped', { n: 3, late: 'x' }, 'handler.doubt.unknown-field.found'],
  ])('the %s document that the sample missed fails the run', async (label, document, expectedCode) => {
    const name = names.getName(label);
    await callJson(search, 'PUT', `/${name}`, { mappings: { dynamic: false, properties: { n: { type: 'long' } } } });
    await putDocuments(search, name, { a: { n: 1 } });
    const proxy = await createLateWriteProxy(() => putDocuments(search, name, { b: document }));
    const { json } = await runOnCluster({
      from: { elasticsearch: search.url, index: name },
      to: { hive: proxy.url, table: name },
    });
    expect(json.error).toMatchObject({ code: expectedCode, message: expect.stringContaining(' 1 of the rows') });
  });

  test('an instant in the second occurrence of a repeated hour fails the run', async () => {
    const name = names.getName('repeated_hour');
    await callJson(search, 'PUT', `/${name}`, { mappings: { properties: { at: { type: 'date' } } } });
    await putDocuments(search, name, { first: { at: '2024-11-03T05:30:00Z' }, later: { at: '2024-11-03T07:00:00Z' } });
    const proxy = await createLateWriteProxy(() =>
      putDocuments(search, name, { second: { at: '2024-11-03T06:30:00Z' } }),
    );
    const { json } = await runOnCluster({
      from: { elasticsearch: search.url, index: name },
      to: { hive: proxy.url, table: name },
      timezone: 'America/New_York',
    });
    expect(json.error).toMatchObject({
      code: 'handler.doubt.repeated-hour.found',
      message: expect.stringContaining(' 1 of the rows'),
    });
  });

  test('the password is sent to the store only if the job accepts that, and is stored in no table', async () => {
    const proxy = await startHttpProxy(search, () => undefined);
    const env = { FORAGER_TO_USER: 'ada', FORAGER_TO_PASSWORD: 'marked-secret' };
    const job = {
      from: { hive: hive.url, query: `SELECT id, note FROM ${source}` },
      to: { elasticsearch: proxy.url, index: names.getName('login') },
      key: ['id'],
    };
    expect((await runOnCluster(job, { env })).code).toBe(2);
    const { warnings } = await expectVerified(
      runOnCluster({ ...job, accept: ['cluster.password'] }, { env }),
      3,
    ).finally(proxy.close);
    const authorizationHeaders = proxy.requests
      .filter(({ path }) => path.includes('_bulk'))
      .map(({ headers }) => headers.authorization);
    expect(new Set(authorizationHeaders)).toEqual(new Set([`Basic ${btoa('ada:marked-secret')}`]));
    expect(warnings.join()).toContain('It is not written to any table or statement');
  });
});

describe('through the HBase handler', () => {
  const table = names.getName('cells');
  const job = { from: fromHive, key: ['id'], fields: [{ from: 'big', encoding: 'binary' }] };

  test('Hive writes the same cells as a local run', async () => {
    const localTable = names.getName('cells_local');
    await Promise.all([
      expectVerified(runOnCluster({ ...job, to: { hbase: hbase.url, table } }), 3),
      runForager(['run'], { job: { ...job, to: { hbase: hbase.url, table: localTable } } }),
    ]);
    expect(await scanRows(hbase, table, 'latin1')).toEqual(await scanRows(hbase, localTable, 'latin1'));
  });

  test('the cells round-trip to a table equal to the source, and the HBase table is not dropped', async () => {
    const roundTripTable = names.getName('from_cells');
    await expectVerified(
      runOnCluster({ from: { hbase: hbase.url, table }, to: { hive: hive.url, table: roundTripTable } }),
      3,
    );
    expect(await selectRows(roundTripTable)).toEqual(await selectRows(source));
    expect(await listMatchingTables(hbase, table)).toContain(table);
  });

  test('a key range of plain cells is appended to a non-empty table', async () => {
    const [plainTable, target] = [names.getName('plain'), names.getName('from_plain')];
    await createTable(hbase, plainTable, ['cf']);
    await putRows(hbase, plainTable, [
      ['a1', { 'cf:n': '1', 'cf:s': 'x' }],
      ['a2', { 'cf:n': '2' }],
      ['b1', { 'cf:s': 'y' }],
    ]);
    await sql.query(`CREATE TABLE ${target} STORED AS ORC AS SELECT 'old' AS row_key, 0 AS cf_n, 'z' AS cf_s`);
    await expectVerified(
      runOnCluster({
        from: { hbase: hbase.url, table: plainTable, prefix: 'a' },
        to: { hive: hive.url, table: target },
      }),
      2,
    );
    expect(await selectRows(target, '*')).toEqual([
      ['a1', '1', 'x'],
      ['a2', '2', null],
      ['old', '0', 'z'],
    ]);
  });

  test('a cell beyond the sample that the handler would convert to NULL fails the run', async () => {
    const [invalidTable, target] = [names.getName('dirty'), names.getName('from_dirty')];
    await createTable(hbase, invalidTable, ['cf']);
    await putRows(
      hbase,
      invalidTable,
      Array.from({ length: 3000 }, (_, rowIndex) => [
        `k${1000 + rowIndex}`,
        { 'cf:n': rowIndex === 2999 ? 'n/a' : '7' },
      ]),
    );
    const { code, json } = await runOnCluster({
      from: { hbase: hbase.url, table: invalidTable },
      to: { hive: hive.url, table: target },
      fields: [{ from: 'cf:n', type: 'INT' }],
    });
    expect([code, json.error.code]).toEqual([1, 'handler.doubt.cast.found']);
    expect([...(await listRunTables(json.run)), ...(await listRunTables(target))]).toEqual([]);
  });

  test.each([
    ['FLOAT', ['0.1', '1e3', '-0.50', 'NaN'], '0.123456789012'],
    ['DATE', ['2024-03-01'], '2024-03-01 12:00:00'],
  ])('a cell that the handler would round to a %s fails the run', async (type, exactCells, inexactCell) => {
    const name = names.getName(`rounded_${type.toLowerCase()}`);
    await createTable(hbase, name, ['cf']);
    await putRows(
      hbase,
      name,
      exactCells.map((cell, index) => [`k${index}`, { 'cf:n': cell }]),
    );
    const proxy = await createLateWriteProxy(() => putRows(hbase, name, [['z', { 'cf:n': inexactCell }]]));
    const { json } = await runOnCluster({
      from: { hbase: hbase.url, table: name },
      to: { hive: proxy.url, table: name },
      fields: [{ from: 'cf:n', type, encoding: 'text' }],
    });
    expect(json.error).toMatchObject({
      code: 'handler.doubt.cast.found',
      message: expect.stringContaining(' 1 of the rows'),
    });
  });

  test('a qualifier that the sample missed fails the run', async () => {
    const name = names.getName('late');
    await createTable(hbase, name, ['cf', 'other']);
    const rows = Array.from({ length: 4100 }, (_, rowIndex) => [`k${1000 + rowIndex}`, { 'cf:n': '7' }]);
    await putRows(hbase, name, [...rows, ['z', { 'cf:n': '7', 'cf:note': 'x' }]]);
    const { json } = await runOnCluster({
      from: { hbase: hbase.url, table: name },
      to: { hive: hive.url, table: name },
    });
    expect(json.error).toMatchObject({
      code: 'handler.doubt.unknown-field.found',
      message: expect.stringContaining('In cf:, 1 of'),
    });
  });

  test('a cell dated in the future fails the run before the handler writes', async () => {
    const name = names.getName('future');
    await createTable(hbase, name, ['cf']);
    await putRows(hbase, name, [['1', { 'cf:part': 'old' }, BigInt(Date.now() + 1_800_000)]]);
    const from = { hive: hive.url, query: `SELECT id, part FROM ${source}` };
    const to = { hbase: hbase.url, table: name };
    const { json } = await runOnCluster({ from, to, key: ['id'], accept: ['cluster.unverified-target'] });
    expect(json.error?.code).toBe('hbase.futureCellsOnCluster');
    expect(await scanRows(hbase, name)).toEqual({ 1: { 'cf:part': 'old' } });
  });

  test.each([
    ['SIGINT', 'nothing'],
    ['SIGKILL', 'discard'],
    ['SIGKILL', 'resume'],
  ])('after %s and %s, the handler table is dropped and the HBase table remains', async (signal, command) => {
    const target = names.getName(command);
    let remainingStallCount = 1;
    const { promise: insertStarted, resolve } = Promise.withResolvers();
    const proxy = await startTcpProxy(hive, {
      inspect({ bytes }) {
        const [, run] = /INSERT INTO TABLE `forager_(\w+)_handler/.exec(bytes.toString('latin1')) ?? [];
        if (run) resolve(run.replaceAll('_', '-'));
        return run && remainingStallCount-- > 0 ? 'stall' : undefined;
      },
    });
    onTestFinished(proxy.close);
    const stalledJob = {
      ...job,
      engine: 'cluster',
      from: { ...fromHive, hive: proxy.url },
      to: { hbase: hbase.url, table: target },
    };
    const { child, home, finished } = startForager(['run'], { job: stalledJob });
    const run = await insertStarted;
    expect(await listRunTables(run)).toHaveLength(1);
    child.kill(signal);
    expect((await finished).code).toBe(signal === 'SIGINT' ? 130 : null);
    if (command === 'discard') expect((await runForager(['discard', run], { home })).code).toBe(0);
    if (command === 'resume') await expectVerified(runForager(['resume', run], { home }), 3);
    expect(await listRunTables(run)).toEqual([]);
    expect(await listMatchingTables(hbase, target)).toEqual([target]);
  });
});

test('the plan blocks types that the handler cannot transfer, an incompatible version, and a missing handler', async () => {
  const [newerSearch, hiveWithoutHandlers] = await Promise.all([getServer('es8'), getServer('hive4')]);
  const listBlockers = async (from, store) => {
    const job = {
      engine: 'cluster',
      from,
      to: { elasticsearch: store.url, index: names.getName('blocked') },
      key: ['id'],
    };
    const { json } = await runForager(['plan'], { job });
    return json.findings.filter(({ severity }) => severity === 'blocked').map(({ code }) => code);
  };
  const lossyQuery = "SELECT 1 AS id, map('Key', 'v') AS m, CAST(1 AS DECIMAL(30,2)) AS d";
  expect(
    await Promise.all([
      listBlockers({ hive: hive.url, query: lossyQuery }, search),
      listBlockers(fromHive, newerSearch),
      listBlockers({ hive: hiveWithoutHandlers.url, query: 'SELECT 1 AS id' }, search),
    ]),
  ).toEqual([['handler.gap.map-keys', 'handler.gap.decimal'], ['cluster.no-greeting'], ['cluster.no-handler']]);
});

test('the plan blocks an upsert into stored documents or through a pipeline, and an unverified HBase target', async () => {
  const [name, pipelineIndex] = [names.getName('stored'), names.getName('pipelined')];
  await Promise.all([
    putDocuments(search, name, { 1: { id: 1 } }),
    callJson(search, 'PUT', `/_ingest/pipeline/${pipelineIndex}`, { processors: [] }),
    createTable(hbase, name, ['cf']),
  ]);
  onTestFinished(async () => {
    await callJson(search, 'DELETE', `/${pipelineIndex}`);
    await callJson(search, 'DELETE', `/_ingest/pipeline/${pipelineIndex}`);
  });
  await callJson(search, 'PUT', `/${pipelineIndex}`, { settings: { default_pipeline: pipelineIndex } });
  const listBlockers = async (to) => {
    const from = { hive: hive.url, query: "SELECT 1 AS id, 'a' AS part" };
    const { json } = await runForager(['plan'], { job: { engine: 'cluster', from, to, key: ['id'] } });
    return json.findings.filter(({ severity }) => severity === 'blocked').map(({ code }) => code);
  };
  expect(
    await Promise.all([
      listBlockers({ elasticsearch: search.url, index: name, mode: 'upsert' }),
      listBlockers({ elasticsearch: search.url, index: pipelineIndex, mode: 'upsert' }),
      listBlockers({ hbase: hbase.url, table: name }),
    ]),
  ).toEqual([['handler.gap.server-update'], ['handler.gap.stored-documents'], ['cluster.unverified-target']]);
});
