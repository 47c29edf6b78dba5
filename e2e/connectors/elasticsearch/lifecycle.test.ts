import { afterAll, beforeAll, expect, test } from 'vitest';
import { startBulkProxy, createKillableRun, getLastRun, startTestProxy } from '#e2e/faults/faults.fixture.ts';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { countDocuments, fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex, generateDocuments } from './fixtures.ts';

const es = await getServer('es8');
const { getName, cleanUp } = createScratchNames({ search: es });
afterAll(cleanUp);

const FIELDS = { team: 'keyword' };
const NEW_DOCUMENTS = generateDocuments(6, () => ({ team: 'acme' }));
const OLD_DOCUMENTS = generateDocuments(6, () => ({ team: 'old' }));
const createJob = (to, jobOptions, source = 'source') => createCopyJob(es, { index: getName(source) }, to, jobOptions);
const runJob = (...jobArgs) => runForager(['run'], { job: createJob(...jobArgs) });
const listIndices = async (index) => Object.keys(await callJson(es, 'GET', `/${index}*?expand_wildcards=all`));

beforeAll(async () => {
  await createIndex(es, getName('source'), FIELDS, NEW_DOCUMENTS);
  await createIndex(
    es,
    getName('large'),
    FIELDS,
    generateDocuments(12_000, (n) => ({ team: `t${n}` })),
  );
});

test.each([
  ['an insert', { 9: { team: 'theirs' } }, false],
  ['an update', { 1: { team: 'theirs' } }, false],
  ['an update, detected without permission to read statistics', { 1: { team: 'theirs' } }, true],
])('a replace keeps the old index after %s by another client', async (label, concurrentDocuments, shouldDenyStats) => {
  const index = getName(label.replaceAll(/\W+/g, '_'));
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  const proxy = await startTestProxy(es, async ({ path }) => {
    if (path.includes('/_bulk')) await putDocuments(es, index, concurrentDocuments);
    return shouldDenyStats && path.includes('max_seq_no') ? { status: 403 } : undefined;
  });
  const to = { index, mode: 'replace', elasticsearch: proxy.url };
  const { code, json } = await runJob(to);
  expect([code, json.error?.code, json.remains]).toEqual([
    1,
    'es.replace.targetChanged',
    "The target's data is unchanged.",
  ]);
  expect(await fetchDocuments(es, index)).toEqual({ ...OLD_DOCUMENTS, ...concurrentDocuments });
  expect(await listIndices(index)).toEqual([index]);

  const accepted = await runJob(to, { accept: ['es.replace.targetChanged'] });
  expect(accepted.json.warnings).toEqual([expect.stringContaining('those changes were discarded')]);
  expect(accepted.json.acceptedLosses).toEqual(['es.replace.targetChanged']);
  expect(await fetchDocuments(es, index)).toEqual(NEW_DOCUMENTS);
});

test('a write just before the swap is rejected, and the next run removes the write block of a run that was killed there', async () => {
  const index = getName('blocked');
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  const killableRun = createKillableRun();
  let lateWrite;
  const proxy = await startTestProxy(es, async ({ path }) => {
    if (path !== '/_aliases' || lateWrite) return undefined;
    lateWrite = await putDocuments(es, index, { 9: { team: 'late' } }).then(() => 'acknowledged', String);
    killableRun.signal();
    return 'drop';
  });
  const job = createJob({ index, mode: 'replace', elasticsearch: proxy.url });
  const { home } = await killableRun.run(['run'], { job });
  expect(lateWrite).toContain('cluster_block_exception');
  expect((await getLastRun(home)).status).toBe('interrupted');
  const { code, stderr } = await runForager(['run'], { job, home });
  expect(code, stderr).toBe(0);
  await putDocuments(es, index, { 9: { team: 'later' } });
  expect(await fetchDocuments(es, index)).toEqual({ ...NEW_DOCUMENTS, 9: { team: 'later' } });
});

test('a write just before the swap is rejected on a server without the block API', async () => {
  const index = getName('no_block_api');
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  let lateWrite;
  const proxy = await startTestProxy(es, async ({ path }) => {
    if (path === '/_aliases') lateWrite ??= await putDocuments(es, index, { 9: { team: 'late' } }).catch(String);
    return path.includes('/_block/') ? { status: 405 } : undefined;
  });
  const { code, stderr } = await runJob({ index, mode: 'replace', elasticsearch: proxy.url });
  expect(code, stderr).toBe(0);
  expect(lateWrite).toContain('cluster_block_exception');
});

test('a replace is blocked where a routed alias would miss its documents, until the job sets routing', async () => {
  const [index, alias] = [getName('routed'), getName('acme')];
  await createIndex(
    es,
    index,
    FIELDS,
    {},
    { settings: { number_of_shards: 3 }, aliases: { [alias]: { routing: 'acme' } } },
  );
  await putDocuments(es, alias, OLD_DOCUMENTS);
  const blocked = await runJob({ index, mode: 'replace' });
  expect(blocked.code).toBe(2);
  expect(JSON.stringify(blocked.json.blockers)).toContain('es.replace.routedAlias');
  expect(await fetchDocuments(es, alias)).toEqual(OLD_DOCUMENTS);

  const { code, stderr } = await runJob({ index, mode: 'replace', routing: 'team' });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, alias)).toEqual(NEW_DOCUMENTS);
});

test('a replace keeps the old index after an operator changed its settings', async () => {
  const index = getName('redefined');
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  const proxy = await startBulkProxy(
    es,
    async () => void (await callJson(es, 'PUT', `/${index}/_settings`, { refresh_interval: '9s' })),
  );
  const { json } = await runJob({ index, mode: 'replace', elasticsearch: proxy.url });
  expect(json.error?.code).toBe('es.replace.targetChanged');
  expect(await fetchDocuments(es, index)).toEqual(OLD_DOCUMENTS);
});

test('a replace of an index that another cluster follows is blocked', async () => {
  const index = getName('leader');
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  const proxy = await startTestProxy(es, async ({ path }, forward) => {
    if (!path.includes('retention_leases')) return undefined;
    const reply = await forward();
    return { ...reply, body: reply.body.toString().replace('peer recovery', 'ccr') };
  });
  const { json } = await runJob({ index, mode: 'replace', elasticsearch: proxy.url });
  expect(json.blockers).toMatchObject([{ code: 'es.replace.followedIndex' }]);
});

test.each([
  ['statistics', { retention_leases: { status: 403 } }, ['es.replace.followersUnreadable']],
  ['ism_index', { '/_ism/': { status: 200, body: { total_managed_indices: 0 } } }, ['es.replace.policyUnreadable']],
  [
    'ism_cluster',
    {
      '/_ism/': { status: 403 },
      include_defaults: {
        status: 200,
        body: { any: { defaults: { 'index.plugins.index_state_management.auto_manage': 'true' } } },
      },
    },
    ['es.replace.policyUnreadable'],
  ],
  ['no_ism_plugin', { '/_ism/': { status: 403 } }, undefined],
])(
  'a replace is blocked only if a missing permission may hide a follower or policy: %s',
  async (label, replies, expectedCodes) => {
    const index = getName(`denied_${label}`);
    await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
    const proxy = await startTestProxy(
      es,
      async ({ path }) => Object.entries(replies).find(([pathFragment]) => path.includes(pathFragment))?.[1],
    );
    const { json } = await runJob({ index, mode: 'replace', elasticsearch: proxy.url });
    expect(json.blockers?.map(({ code }) => code)).toEqual(expectedCodes);
    expect(await fetchDocuments(es, index)).toEqual(expectedCodes ? OLD_DOCUMENTS : NEW_DOCUMENTS);
  },
);

test('a hidden index stays hidden after a replace', async () => {
  const index = getName('hidden');
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS, { settings: { hidden: true } });
  const { code, stderr } = await runJob({ index, mode: 'replace' });
  const [[replacement, { settings }]] = Object.entries(await callJson(es, 'GET', `/${index}`));
  await callJson(es, 'DELETE', `/${replacement}`);
  expect([code, settings.index.hidden], stderr).toEqual([0, 'true']);
});

test.each([
  ['upsert', 1],
  ['append', 2],
  ['replace', 2],
])('%s fails when its index is deleted before bulk request %i', async (mode, requestNumber) => {
  const index = getName(`deleted_${mode}`);
  await createIndex(es, index, FIELDS, OLD_DOCUMENTS);
  let deletion;
  const proxy = await startBulkProxy(es, async (bulkNumber, { path }) => {
    if (bulkNumber === requestNumber) deletion = callJson(es, 'DELETE', `/${path.split('/')[1]}`);
    await deletion;
  });
  const { code, json } = await runJob({ index, mode, elasticsearch: proxy.url }, {}, 'large');
  expect([code, json.error?.code]).toEqual([1, expect.stringMatching(/es.write.indexLost|es.refused/)]);
  expect(await listIndices(index)).toEqual([index]);
  if (mode === 'replace') expect(await fetchDocuments(es, index)).toEqual(OLD_DOCUMENTS);
});

test('a row that is dropped after a resent request is not reported as overwritten', async () => {
  const index = getName('dropped');
  const proxy = await startBulkProxy(es, async (bulkNumber, _request, forward) => {
    const reply = await forward();
    if (bulkNumber === 1) return 'drop';
    await callJson(es, 'DELETE', `/${index}/_doc/77`).catch(() => undefined);
    return reply;
  });
  const { code, json } = await runJob({ index, elasticsearch: proxy.url }, {}, 'large');
  expect([code, json.error?.code]).toEqual([1, 'check.keyCount']);
  expect(await countDocuments(es, index)).toBe(11_999);
});

test('an id that two indices share past the first 100,000 rows overwrites nothing', async () => {
  // Both indices are read concurrently, so the id is the last document of each.
  const sharedId = 'shared';
  for (const part of ['part_1', 'part_2']) {
    const documents = Object.fromEntries(Array.from({ length: 70_000 }, (_, n) => [`${part}-${n}`, { team: part }]));
    await createIndex(es, getName(part), FIELDS, documents, { settings: { number_of_shards: 1 } });
    await putDocuments(es, getName(part), { [sharedId]: { team: part } });
  }
  const sentCounts = [];
  const proxy = await startBulkProxy(
    es,
    (_bulkNumber, { body }) => void sentCounts.push(body.toString().split(`"_id":"${sharedId}"`).length - 1),
  );
  const { code, json } = await runJob({ index: getName('merged'), elasticsearch: proxy.url }, {}, 'part_*');
  expect([code, json.error?.code]).toEqual([1, 'mapping.shared-key-wider']);
  expect(sentCounts.reduce((sum, count) => sum + count, 0)).toBeLessThanOrEqual(1);
});

test('verify counts the documents of other clients as extra, but not as mismatches', async () => {
  const index = getName('shared');
  await createIndex(es, index, FIELDS, { a: { team: 'x' }, b: { team: 'y' }, c: { team: 'z' } });
  const job = createJob({ index, mode: 'append' });
  const { home } = await runForager(['run'], { job });
  const { json } = await runForager(['verify'], { job, home });
  expect(json).toMatchObject({ ok: true, sourceRows: 6, targetRows: 9, extra: 3, extrasCount: false, mismatches: [] });
});
