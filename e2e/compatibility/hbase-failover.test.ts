import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startDistributedHBase } from '../servers/definitions/hbase.ts';
import { Launch } from '../servers/launch.ts';
import { stopServer } from '../servers/processes.ts';
import { getRunDirectory } from '../servers/scope.ts';
import { createTempDirectory, startForager } from '../support/forager.ts';
import { getQuorum } from '../support/hbase-rpc.ts';
import { createTable, scanCells } from '../support/hbase.ts';

// The tests kill the servers of this cluster, so no other file shares it.
const directory = join(getRunDirectory(), 'hbase-failover');
mkdirSync(directory);
const hbase = await startDistributedHBase(new Launch(directory, 'test'));
afterAll(() => stopServer(directory));
const { url } = getQuorum(hbase);

// The rows exceed what a reader buffers, and their order spreads each request over all regions.
const rows = Array.from({ length: 12_000 }, (_, index) => (index * 7919) % 12_000).map((number) => ({
  k: `k${number % 4}-${number}`,
  v: `${number}-`.padEnd(4000, 'x'),
}));
const file = join(createTempDirectory(), 'rows.jsonl');
writeFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
const listExpectedRows = () => rows.map(({ k, v }) => `${k} ${v}`).sort();

async function expectTableRows(table) {
  const cells = await scanCells(hbase, table, 3);
  expect(cells.length).toBe(rows.length);
  const expectedRows = new Set(listExpectedRows());
  expect(cells.filter(({ key, value }) => !expectedRows.delete(`${key} ${value}`)).length).toBe(0);
}

function readWrittenCount(home) {
  const [run = ''] = existsSync(join(home, 'runs')) ? readdirSync(join(home, 'runs')) : [];
  const recordFile = join(home, 'runs', run, 'run.json');
  return existsSync(recordFile) ? JSON.parse(readFileSync(recordFile, 'utf8')).progress.receipt.written : 0;
}

/** Runs `job`, and calls `injectFault` once it has written its first rows. */
async function runWithFault(job, injectFault) {
  const { home, finished } = startForager(['run'], { job: { ...job, maxRowsPerSecond: 1000 } });
  await expect.poll(() => readWrittenCount(home), { timeout: 120_000, interval: 200 }).toBeGreaterThan(0);
  await injectFault();
  const { json, stderr } = await finished;
  expect(json, stderr).toMatchObject({ status: 'done', written: rows.length, rejected: 0, verified: true });
  expect(json.retries).toBeGreaterThan(0);
}

const createLoadJob = (table, mode) => ({ from: { file }, to: { hbase: url, table, mode }, key: ['k'] });
const createSplitTable = (table) => createTable(hbase, table, ['cf'], { versions: 3, splits: ['k1', 'k2', 'k3'] });

await createSplitTable('loaded');

test('a load survives the crash of a region server, and stores each row once', async () => {
  await runWithFault(createLoadJob('loaded'), () => hbase.killServer('regionServer1'));
  await hbase.startServer('regionServer1');
  await expectTableRows('loaded');
}, 600_000);

// After the first crash, the other server has every region, including `hbase:meta`.
test('a read survives the crash of the server of hbase:meta, and returns each row once', async () => {
  const copyFile = join(createTempDirectory(), 'copy.jsonl');
  const fields = [
    { from: ':key', to: 'k' },
    { from: 'cf:v', to: 'v' },
  ];
  await runWithFault({ from: { hbase: url, table: 'loaded' }, to: { file: copyFile }, fields }, () =>
    hbase.killServer('regionServer2'),
  );
  await hbase.startServer('regionServer2');
  const copiedRows = readFileSync(copyFile, 'utf8').trim().split('\n').map(JSON.parse);
  expect(
    copiedRows
      .map(({ k, v }) => `${k} ${v}`)
      .sort()
      .join() === listExpectedRows().join(),
  ).toBe(true);
}, 600_000);

test('a replace survives a restart of the master', async () => {
  await createSplitTable('replaced');
  await runWithFault(createLoadJob('replaced', 'replace'), async () => {
    hbase.killServer('master');
    await hbase.startServer('master');
  });
  await expectTableRows('replaced');
}, 600_000);
