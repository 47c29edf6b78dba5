import { afterAll, expect, onTestFinished, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { readRejects } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { fetchAllHits, fetchDocuments } from '#e2e/support/search.ts';
import { createIndex, generateDocuments } from './fixtures.ts';
import { createSearchFixture, runJob } from './target-fixtures.ts';

const es = await getServer('es8');
const { getName, createJob, cleanUp } = createSearchFixture(es);
afterAll(cleanUp);

const UNREFRESHED_SHARDS = { settings: { number_of_shards: 3, refresh_interval: -1 } };

/** Runs `job` through a proxy that passes the first bulk request containing `marker` to `intercept`. */
async function runWithBulkFault(job, marker, intercept) {
  let faultCount = 0;
  const proxy = await startHttpProxy(es, ({ path, body }, forward) =>
    path.includes('/_bulk') && body.includes(marker) && faultCount++ === 0 ? intercept(forward, body) : undefined,
  );
  onTestFinished(() => proxy.close());
  const result = await runJob({ ...job, to: { ...job.to, elasticsearch: proxy.url } });
  expect(faultCount).toBeGreaterThan(0);
  return result;
}

const dropReply = async (forward) => (await forward(), 'drop');

async function listRoutings(index) {
  await callJson(es, 'POST', `/${index}/_refresh`);
  return (await fetchAllHits(es, index)).map(({ _routing }) => _routing);
}

test('an upsert through a filtered alias keeps a routed document that it does not change', async () => {
  const [index, alias] = [getName('unchanged'), getName('unchanged_alias')];
  await createIndex(
    es,
    index,
    { owner: 'keyword' },
    {},
    { aliases: { [alias]: { filter: { term: { owner: 'a' } } } } },
  );
  await callJson(es, 'PUT', `/${index}/_doc/1?routing=tenant&refresh`, { owner: 'a', n: 1 });
  const { json } = await runJob(await createJob({}, { 1: { owner: 'a' } }, { index: alias, mode: 'upsert' }));
  expect(await fetchDocuments(es, index)).toEqual({ 1: { owner: 'a', n: 1 } });
  expect(json).toMatchObject({ written: 1, verified: true });
});

test('a versioned row whose reply is lost still deletes the document under its old routing value', async () => {
  const index = getName('versioned');
  await createIndex(es, index, { team: 'keyword', rev: 'long' }, {}, UNREFRESHED_SHARDS);
  const rows = generateDocuments(6, (n) => ({ team: `t${n}`, rev: 5 }));
  const lines = Object.keys(rows).map((_id) => `${JSON.stringify({ index: { _id, routing: 'old' } })}\n{}\n`);
  await callJson(es, 'POST', `/${index}/_bulk`, lines.join(''));
  const job = await createJob({ team: 'keyword' }, rows, { index, mode: 'append', routing: 'team', version: 'rev' });
  expect((await runWithBulkFault(job, '"version_type"', dropReply)).code).toBe(0);
  expect((await listRoutings(index)).sort()).toEqual(Object.values(rows).map(({ team }) => team));
});

test('a duplicate whose delete gets status 429 is deleted by the retry', async () => {
  const index = getName('throttled');
  await createIndex(es, index, { k: 'keyword', team: 'keyword' }, {}, UNREFRESHED_SHARDS);
  const rows = generateDocuments(2, (n) => ({ k: 'a', team: ['a', 'c'][n] }));
  const jobOptions = { key: ['k'], fields: [{ from: '_id', skip: true }] };
  const job = await createJob(
    { k: 'keyword', team: 'keyword' },
    rows,
    { index, mode: 'append', routing: 'team' },
    jobOptions,
  );
  const items = [{ delete: { status: 429, error: { type: 'es_rejected_execution_exception' } } }];
  expect((await runWithBulkFault(job, '"delete"', () => ({ status: 200, body: { items } }))).code).toBe(0);
  expect(await listRoutings(index)).toEqual(['c']);
});

test.each([
  ['a _source column', 'whole', {}, { fields: [{ from: '_source', to: '_source' }], otherFields: 'skip' }],
  ['an unrefreshed document', 'unrefreshed', { settings: { refresh_interval: -1 } }, {}],
])(
  'a keyed job with no mode rejects a row that would erase a value, given %s',
  async (_, label, indexOptions, jobOptions) => {
    const index = getName(label);
    await createIndex(es, index, { a: 'keyword', b: 'keyword' }, {}, indexOptions);
    await callJson(es, 'PUT', `/${index}/_doc/1`, { a: 'old', b: 'kept' });
    await callJson(es, 'PUT', `/${index}/_doc/2`, { a: ['old'], b: null });
    const rows = generateDocuments(3, () => ({ a: 'new' }));
    const { json, stderr } = await runJob(
      await createJob({ a: 'keyword' }, rows, { index, maxRejects: 1 }, jobOptions),
    );
    expect(json, stderr).toMatchObject({ written: 2, rejected: 1 });
    expect(readRejects(json)).toMatchObject([{ code: 'es.row.modeRequired' }]);
    expect(await fetchDocuments(es, index)).toEqual({ ...rows, 1: { a: 'old', b: 'kept' } });
  },
);
