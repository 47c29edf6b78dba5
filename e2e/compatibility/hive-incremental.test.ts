import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createKillableRun, createRange } from '../faults/faults.fixture.ts';
import {
  checkIncrementalRounds,
  createIndexSource,
  createPlainTableTarget,
  INCREMENTAL_SEEDS,
} from '../faults/incremental.fixture.ts';
import { createFileSource } from '../faults/sync.fixture.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
afterAll(names.cleanUp);

test.each(INCREMENTAL_SEEDS)('seed %i: a plain table receives each row once in spite of four kills', async (seed) => {
  const source = await createIndexSource(search, names.getName(`source${seed}`));
  const target = createPlainTableTarget(hive, names.getName(`target${seed}`));
  await checkIncrementalRounds({ seed: seed + 100, killCount: 4, source, target });
});

test('a new run duplicates nothing after a kill while Hive executes the INSERT', async () => {
  const [table, source, home] = [names.getName('killed'), createFileSource(), createTempDirectory()];
  const killableRun = createKillableRun();
  let [isArmed, publishConnection] = [false, undefined];
  const proxy = await startTcpProxy(hive, {
    inspect: ({ bytes, direction, connection }) => {
      if (isArmed && direction === 'request' && bytes.includes('INSERT INTO')) publishConnection = connection;
      if (isArmed && direction === 'reply' && connection === publishConnection) killableRun.signal();
    },
  });
  onTestFinished(proxy.close);
  const to = { hive: proxy.url, table, staging: pathToFileURL(createTempDirectory()).href };
  const job = { from: { ...source.from, incremental: { field: 'k', lookback: 5 } }, to, key: ['k'] };
  source.writeRows(createRange(10).map((k) => ({ k })));
  expect((await runForager(['run'], { job, home })).code).toBe(0);

  // The number of keys exceeds the length of an IN list.
  source.writeRows(createRange(2000).map((k) => ({ k })));
  isArmed = true;
  expect((await killableRun.run(['run'], { job, home })).code).toBe(null);
  isArmed = false;
  const { json, stdout } = await runForager(['run'], { job, home });
  expect(json, stdout).toMatchObject({ status: 'done', read: 1996, incremental: { from: '4', watermark: '1999' } });
  const keys = (await queryHive(hive, `SELECT k FROM ${table}`)).map(Number);
  expect(keys.sort((left, right) => left - right)).toEqual(createRange(2000));
});

test('a read continues in a table that is rebuilt, and starts again in one whose ids restart', async () => {
  const [table, index, home] = [names.getName('rebuilt'), names.getName('rebuilt_copy'), createTempDirectory()];
  const from = { hive: hive.url, table, incremental: { field: 'k' } };
  const job = { from, to: { elasticsearch: search.url, index, mode: 'upsert' }, key: ['k'] };
  async function runOnNewTable(label, rowCount) {
    const values = createRange(rowCount).map((k) => `(${k}, '${label}')`);
    const statements = [`CREATE TABLE ${table} (k INT, v STRING)`, `INSERT INTO ${table} VALUES ${values.join()}`];
    await queryHive(hive, `DROP TABLE IF EXISTS ${table}`, ...statements);
    const { json } = await runForager(['run'], { job, home });
    return [json.status, json.read, json.incremental.restartReason];
  }
  expect(await runOnNewTable('a', 3)).toEqual(['done', 3, undefined]);
  expect(await runOnNewTable('a', 4)).toEqual(['done', 2, undefined]);
  expect(await runOnNewTable('b', 6)).toEqual(['done', 6, 'new-source']);
  expect(await fetchDocuments(search, index)).toEqual({ ...createRange(6).map((k) => ({ k, v: 'b' })) });
});
