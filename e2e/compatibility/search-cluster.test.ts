import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createIndex, generateDocuments } from '../connectors/elasticsearch/fixtures.ts';
import { startTestProxy } from '../faults/faults.fixture.ts';
import { getServer } from '../servers/index.ts';
import { runForager, startForager } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { killNode, restartNodes } from '../support/search-cluster.ts';
import { countDocuments } from '../support/search.ts';

const [cluster, es] = await Promise.all([getServer('es8-cluster'), getServer('es8')]);
const { getName, cleanUp } = createScratchNames({ search: cluster });
const sourceNames = createScratchNames({ search: es });
const ROW_COUNT = 6000;
const FIELDS = { n: 'long' };
const SETTINGS = { number_of_shards: 3, number_of_replicas: 1 };

const setRecoveryRate = (rate) =>
  callJson(cluster, 'PUT', '/_cluster/settings', { persistent: { 'indices.recovery.max_bytes_per_sec': rate } });
const listShards = (index) => callJson(cluster, 'GET', `/_cat/shards/${index}?format=json`);
const createJob = (url, to) => ({
  from: { elasticsearch: es.url, index: sourceNames.getName('rows') },
  to: { elasticsearch: url, ...to },
});

async function createOldIndex(index, settings = SETTINGS) {
  await createIndex(
    cluster,
    index,
    FIELDS,
    generateDocuments(100, () => ({ n: -1 })),
    { settings },
  );
  await callJson(cluster, 'GET', `/_cluster/health/${index}?wait_for_status=green&timeout=120s`);
}

/** Kills a node, other than the master, that holds a primary shard of `index`. */
async function killPrimaryNode(index) {
  const primaryNodes = (await listShards(index)).filter(({ prirep }) => prirep === 'p').map(({ node }) => node);
  await killNode(
    cluster,
    cluster.nodes.slice(1).find((node) => primaryNodes.includes(node.name)),
  );
}

beforeAll(() =>
  createIndex(
    es,
    sourceNames.getName('rows'),
    FIELDS,
    generateDocuments(ROW_COUNT, (n) => ({ n })),
  ),
);
afterEach(() => Promise.all([setRecoveryRate(null), restartNodes(cluster)]));
afterAll(() => Promise.all([cleanUp(), sourceNames.cleanUp()]));

test('the old index is deleted only when every replica of the new one is active', async () => {
  const index = getName('replicas');
  await createOldIndex(index);
  await setRecoveryRate('50kb');
  let statesAtSwap;
  const proxy = await startTestProxy(cluster, async ({ path, body }) => {
    if (path === '/_aliases')
      statesAtSwap = (await listShards(JSON.parse(body).actions[0].add.index)).map(({ state }) => state);
  });
  const { code, stderr } = await runForager(['run'], { job: createJob(proxy.url, { index, mode: 'replace' }) });
  expect(code, stderr).toBe(0);
  expect(statesAtSwap).toEqual(Array(6).fill(expect.stringMatching(/STARTED|RELOCATING/)));
  expect(await countDocuments(cluster, index)).toBe(ROW_COUNT);
});

test.each(['replace', 'append'])(
  '%s does not finish while a dead node holds the only copy of a shard',
  async (mode) => {
    const index = getName(`death_${mode}`);
    if (mode === 'replace') await createOldIndex(index);
    const pollThresholdReached = Promise.withResolvers();
    let [isKilled, pollCount, hasSwapped] = [false, 0, false];
    const proxy = await startTestProxy(cluster, async ({ method, path, body }) => {
      // This request restores the replicas. It is sent after the rows were counted and read back.
      if (method === 'PUT' && path.endsWith('/_settings') && /replicas":"1"/.test(body) && !isKilled) {
        await killPrimaryNode(path.split('/')[1]);
        isKilled = true;
      }
      if (isKilled && path.endsWith('/_search_shards') && ++pollCount > 10) pollThresholdReached.resolve('waiting');
      hasSwapped ||= path === '/_aliases';
    });
    const job = createJob(proxy.url, { index, mode, settings: SETTINGS });
    const { finished } = startForager(['run'], { job });
    expect(await Promise.race([pollThresholdReached.promise, finished.then(({ json }) => json.status)])).toBe(
      'waiting',
    );
    expect(hasSwapped).toBe(false);
    if (mode === 'replace') expect(await countDocuments(cluster, index)).toBe(100);

    await restartNodes(cluster);
    const { code, stderr } = await finished;
    expect(code, stderr).toBe(0);
    expect(await countDocuments(cluster, index)).toBe(ROW_COUNT);
  },
);

test('a replace repairs an index that has lost a shard', async () => {
  const index = getName('red');
  await createOldIndex(index, { ...SETTINGS, number_of_replicas: 0 });
  await killPrimaryNode(index);
  const { code, stderr } = await runForager(['run'], { job: createJob(cluster.url, { index, mode: 'replace' }) });
  expect(code, stderr).toBe(0);
  expect(await countDocuments(cluster, index)).toBe(ROW_COUNT);
});
