import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, startForager, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { fetchColumnTypes, querySortedRows, listStagingTables } from './hive-tables.ts';

const [hive, search, hdfs] = await Promise.all([getServer('hive4'), getServer('es8'), getServer('hdfs')]);
const sql = await openHiveSession(hive);
const names = createScratchNames({ hive, search });
afterAll(() => Promise.all([names.cleanUp(), sql.close()]));

const index = names.getName('source');
await putDocuments(search, index, { a: { id: 2 }, b: { id: 3 }, c: { id: 4 } });
const createJob = (url, to) => ({ from: { elasticsearch: search.url, index }, to: { hive: url, ...to } });
const readIds = async (table) => (await querySortedRows(sql, `SELECT id FROM ${table}`)).join();

async function createTableWithOneRow(label) {
  const table = names.getName(label);
  await sql.query(`CREATE TABLE ${table} STORED AS ORC AS SELECT 1 AS id`);
  return table;
}

/**
 * Starts a proxy that forwards the first statement matching `statementPattern` and drops its response. The connection
 * is closed when `beforeCut` resolves, which determines whether the statement has completed by then.
 */
function startReplyDroppingProxy(statementPattern, beforeCut) {
  let matchedRequest;
  let hasCut = false;
  return startTcpProxy(hive, {
    async inspect({ bytes, direction, connection }) {
      if (hasCut) return undefined;
      const match = direction === 'request' && statementPattern.exec(bytes.toString('latin1'));
      if (match) matchedRequest = { match, connection };
      if (direction !== 'reply' || connection !== matchedRequest?.connection) return undefined;
      hasCut = true;
      await beforeCut(matchedRequest.match);
      return 'cut';
    },
  });
}

async function waitUntil(condition) {
  while (!(await condition().catch(() => false))) await sleep(100);
}

const createPublishPattern = (table) => new RegExp(`(?<!EXPLAIN )INSERT (INTO|OVERWRITE) TABLE \`${table}\``);

test.each([
  ['after it completed', (table) => waitUntil(async () => (await readIds(table)) !== '1')],
  ['while it runs', () => undefined],
])('an append whose reply is lost %s adds its rows once', async (label, waitBeforeCut) => {
  const table = await createTableWithOneRow(label.replaceAll(' ', '_'));
  const proxy = await startReplyDroppingProxy(createPublishPattern(table), () => waitBeforeCut(table));
  const { code, json, stderr } = await runForager(['run'], { job: createJob(proxy.url, { table }) }).finally(() =>
    proxy.close(),
  );
  expect(code, stderr).toBe(0);
  expect(await readIds(table)).toBe('1,2,3,4');
  expect(await listStagingTables(sql, json)).toEqual([]);
});

test('an upload that succeeded but appeared to fail is counted once', async () => {
  const table = names.getName('uploaded');
  const waitForUpload = ([, stagingTable]) =>
    waitUntil(async () => (await sql.query(`SELECT 1 FROM ${stagingTable} LIMIT 1`)).length > 0);
  const proxy = await startReplyDroppingProxy(/INSERT INTO TABLE `(forager_\w+)`/, waitForUpload);
  const { code, stderr } = await runForager(['run'], { job: createJob(proxy.url, { table }) }).finally(() =>
    proxy.close(),
  );
  expect(code, stderr).toBe(0);
  expect(await readIds(table)).toBe('2,3,4');
});

/**
 * Kills a run just before it sends a statement matching `statementPattern`. Returns its `home`, `receipt` and `proxy`.
 */
async function killRunBefore(statementPattern, to) {
  let activeRun;
  const proxy = await startTcpProxy(hive, {
    inspect({ bytes }) {
      if (!activeRun || !statementPattern.test(bytes.toString('latin1'))) return undefined;
      activeRun.child.kill('SIGKILL');
      activeRun = undefined;
      return 'cut';
    },
  });
  const { home, finished } = (activeRun = startForager(['run'], { job: createJob(proxy.url, to) }));
  await finished;
  const [receipt] = (await runForager(['runs'], { home })).json;
  expect(receipt.status).toBe('interrupted');
  return { home, receipt, proxy };
}

test('a replace that is killed leaves the old rows, and a resume finishes it', async () => {
  const table = await createTableWithOneRow('killed');
  const { home, receipt, proxy } = await killRunBefore(createPublishPattern(table), { table, mode: 'replace' });
  expect(await readIds(table)).toBe('1');

  const { code, json, stderr } = await runForager(['resume', receipt.run], { home }).finally(() => proxy.close());
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ read: 3, written: 3, verified: true });
  expect(await readIds(table)).toBe('2,3,4');
  expect(await listStagingTables(sql, receipt)).toEqual([]);
});

test('discarding a killed run removes the table that it created and all staged data', async () => {
  const [table, directory] = [names.getName('discarded'), createTempDirectory()];
  const { home, receipt, proxy } = await killRunBefore(createPublishPattern(table), {
    table,
    staging: `file://${directory}`,
  });
  expect(readdirSync(directory)).toHaveLength(1);

  const { code, stderr } = await runForager(['discard', receipt.run], { home }).finally(() => proxy.close());
  expect(code, stderr).toBe(0);
  await expect(fetchColumnTypes(sql, table)).rejects.toThrow(/not found/);
  expect(await listStagingTables(sql, receipt)).toEqual([]);
  expect(readdirSync(directory)).toEqual([]);
});

test.each([
  [
    'Hive cannot access',
    () => ({ staging: `file://${createTempDirectory()}`, stagingLocation: `file://${createTempDirectory()}` }),
    /cannot read the files in the staging directory/,
  ],
  [
    'the user cannot write to',
    () => ({ staging: `${hdfs.url.replace('//', '//guest@')}/forbidden` }),
    /Permission denied/,
  ],
])('a staging directory that %s fails the run before a row is read', async (_, getStagingOptions, message) => {
  const table = names.getName('unstaged');
  const { code, json, stdout, stderr } = await runForager(['run'], {
    job: createJob(hive.url, { table, ...getStagingOptions() }),
  });
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(message);
  expect(json).toMatchObject({ status: 'failed', read: 0 });
  await expect(fetchColumnTypes(sql, table)).rejects.toThrow(/not found/);
  expect(await listStagingTables(sql, json)).toEqual([]);
});

test('a publish failure reports that the added columns remain', async () => {
  const table = await createTableWithOneRow('widened');
  const proxy = await startTcpProxy(hive, {
    async inspect({ bytes, direction }) {
      if (direction === 'request' && createPublishPattern(table).test(bytes.toString('latin1')))
        await sql.query(`ALTER TABLE ${table} SET TBLPROPERTIES ('immutable' = 'true')`);
    },
  });
  const job = createJob(proxy.url, { table, addColumns: true });
  const { code, json } = await runForager(['run'], { job }).finally(() => proxy.close());
  expect([code, json.error.message]).toEqual([
    1,
    expect.stringMatching(/remain.*: doc_id\. Server message: .*immutable/),
  ]);
  expect(Object.keys(await fetchColumnTypes(sql, table))).toEqual(['id', 'doc_id']);
  expect(await readIds(table)).toBe('1');
});
