import { afterAll, expect, onTestFinished, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { createTable, dropHBaseTables, putRows, scanRows } from '../support/hbase.ts';
import { createScratchNames } from '../support/scratch.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';

const [hive, hbase] = await Promise.all([getServer('hive3'), getServer('hbase')]);
const names = createScratchNames({ hive });
afterAll(() => Promise.all([names.cleanUp(), dropHBaseTables(hbase, names.getName(''))]));

async function runOnCluster(query, table, url = hbase.url) {
  const job = { engine: 'cluster', from: { hive: hive.url, query }, to: { hbase: url, table }, key: ['id'] };
  return (await runForager(['run'], { job })).json;
}

test('the handler writes a new table only if it reads the probe cell', async () => {
  const query = "SELECT 1 AS id, array('x') AS tags, named_struct('zip', 'y') AS ship, map('k', 1) AS counts";
  const [table, hiveTable, gatewayTable] = ['same', 'side_a', 'side_b'].map(names.getName);
  await createTable(hbase, hiveTable, ['cf']);
  // The proxy renames the table, so the gateway and Hive reach different tables under one name, as in two clusters.
  const proxy = await startTcpProxy(hbase, {
    inspect({ bytes }) {
      for (let offset; (offset = bytes.indexOf(hiveTable)) >= 0;) bytes.write(gatewayTable, offset);
    },
  });
  onTestFinished(proxy.close);
  const matched = await runOnCluster(query, table);
  const mismatched = await runOnCluster(query, hiveTable, proxy.url);
  expect(matched.error).toBeFalsy();
  expect(Object.keys(await scanRows(hbase, table))).toEqual(['1']);
  expect([await scanRows(hbase, hiveTable), await scanRows(hbase, gatewayTable)]).toEqual([{}, {}]);
  expect(mismatched.error.code).toBe('cluster.probe-not-found');
});

test.each([
  ['nested', "SELECT 1 AS id, array('x', NULL) AS tags", 'handler.doubt.nested-item.found'],
  [
    'merged',
    "SELECT stack(2, 1, 'a', CAST(NULL AS STRING), 1, CAST(NULL AS STRING), 'b') AS (id, a, b)",
    'cluster.merged-keys',
  ],
])('%s values that the handler would alter fail the run', async (label, query, expectedCode) => {
  const table = names.getName(label);
  const { error } = await runOnCluster(query, table);
  expect(await scanRows(hbase, table)).toEqual({});
  expect(error.code).toBe(expectedCode);
});

test('a text cell that the handler would read as NULL fails the run', async () => {
  const table = names.getName('null_text');
  await createTable(hbase, table, ['cf']);
  await putRows(hbase, table, [
    ['r1', { 'cf:a': '\\N', 'cf:b': 'x' }],
    ['r2', { 'cf:b': 'x' }],
  ]);
  const job = { engine: 'cluster', from: { hbase: hbase.url, table }, to: { hive: hive.url, table } };
  expect((await runForager(['run'], { job })).json.error).toMatchObject({
    code: 'handler.doubt.null-text.found',
    message: expect.stringContaining('In cf:a, 1 of'),
  });
});

test('an empty cell under a qualifier that the plan does not list fails the run', async () => {
  const table = names.getName('empty_cell');
  await createTable(hbase, table, ['cf']);
  const sampledRows = Array.from({ length: 4100 }, (_, index) => [`r${index}`, { 'cf:a': 'x' }]);
  await putRows(hbase, table, [...sampledRows, ['z', { 'cf:a': 'x', 'cf:flag': '' }]]);
  const job = { engine: 'cluster', from: { hbase: hbase.url, table }, to: { hive: hive.url, table } };
  expect((await runForager(['run'], { job })).json.error).toMatchObject({
    code: 'handler.doubt.unknown-field.found',
    message: expect.stringContaining('In cf:flag, 1 of'),
  });
});
