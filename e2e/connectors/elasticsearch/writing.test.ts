import { performance } from 'node:perf_hooks';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchAllHits, countDocuments, fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { SearchServer } from '#electron/connectors/elasticsearch/client/search-server.ts';
import { HttpClient } from '#electron/net/http-client.ts';
import { createCopyJob, toEndpoint, createIndex, generateDocuments, withClient } from './fixtures.ts';

const [es, os] = await Promise.all([getServer('es8'), getServer('opensearch')]);
const { getName, cleanUp } = createScratchNames({ search: es });
const openSearchNames = createScratchNames({ search: os });
const createdResources = [];
afterAll(async () => {
  for (const [search, path] of createdResources.reverse()) await callJson(search, 'DELETE', path);
  await Promise.all([cleanUp(), openSearchNames.cleanUp()]);
});

/** Creates a resource other than an index, and registers it for deletion in `afterAll`. */
async function putResource(search, path, body) {
  await callJson(search, 'PUT', path, body);
  createdResources.push([search, path]);
}

const source = { index: getName('source') };
const runCopy = (to, jobOptions) => runForager(['run'], { job: createCopyJob(es, source, to, jobOptions) });
const fetchIndex = async (index, search = es) => Object.values(await callJson(search, 'GET', `/${index}`))[0];
const NEW_DOCUMENTS = {
  1: { team: 'Red', rev: 5, '@timestamp': '2024-05-01T08:00:00Z' },
  2: { team: 'blue', rev: 5, '@timestamp': '2024-05-02T08:00:00Z' },
};
const OLD_DOCUMENTS = { 2: { team: 'old', extra: true }, 3: { team: 'old' } };

beforeAll(() => createIndex(es, source.index, { team: 'keyword', rev: 'long', '@timestamp': 'date' }, NEW_DOCUMENTS));

test.each([
  ['append', { written: 2, skipped: 0, overwritten: 1 }, { ...OLD_DOCUMENTS, ...NEW_DOCUMENTS }],
  ['create', { written: 1, skipped: 1 }, { ...NEW_DOCUMENTS, ...OLD_DOCUMENTS }],
  ['update', { written: 1, skipped: 1 }, { ...OLD_DOCUMENTS, 2: { ...NEW_DOCUMENTS[2], extra: true } }],
  ['delete', { written: 1, skipped: 1 }, { 3: OLD_DOCUMENTS[3] }],
])('%s', async (mode, expectedCounts, documents) => {
  await putDocuments(es, getName(mode), OLD_DOCUMENTS);
  const { code, json, stderr } = await runCopy({ index: getName(mode), mode });
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ ...expectedCounts, verified: true });
  expect(await fetchDocuments(es, getName(mode))).toEqual(documents);
});

test('routing is preserved, and an external version never decreases', async () => {
  const index = getName('versions');
  await callJson(es, 'PUT', `/${index}`, { settings: { number_of_shards: 3 } });
  await callJson(es, 'PUT', `/${index}/_doc/2?routing=blue&version=9&version_type=external`, { team: 'newer' });
  const { code, json, stderr } = await runCopy({ index, routing: 'team', version: 'rev' });
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ written: 1, skipped: 1, verified: true });
  expect(await callJson(es, 'GET', `/${index}/_doc/1?routing=Red`)).toMatchObject({ _routing: 'Red', _version: 5 });
  expect((await fetchDocuments(es, index))[2]).toEqual({ team: 'newer' });
});

test('a job without routing is blocked where it would miss routed documents', async () => {
  const index = getName('routed');
  await callJson(es, 'PUT', `/${index}`, { settings: { number_of_shards: 3 } });
  await callJson(es, 'PUT', `/${index}/_doc/1?routing=1&refresh`, { team: 'where its id puts it' });
  expect((await runCopy({ index, mode: 'update' })).json).toMatchObject({ written: 1, skipped: 1 });
  await callJson(es, 'PUT', `/${index}/_doc/2?routing=blue&refresh`, { team: 'blue' });
  const { json } = await runCopy({ index, mode: 'upsert' });
  expect(json.blockers.map(({ code }) => code)).toEqual(['es.plan.routedDocuments']);
  expect(await countDocuments(es, index)).toBe(2);
});

test.each([
  ['composable', false],
  ['legacy', false],
  ['unreadable', true],
])('a template (%s) determines the types of the indices that a pattern creates', async (kind, isTemplateForbidden) => {
  const index_patterns = [getName(`${kind}-*`)];
  const timestampProperty = {
    '@timestamp': { type: 'date', format: isTemplateForbidden ? 'iso8601' : 'epoch_millis' },
  };
  const mappings = { _meta: { owner: 'ops' }, properties: { ...timestampProperty, rev: { type: 'short' } } };
  if (kind === 'legacy') await putResource(es, `/_template/${getName(kind)}`, { index_patterns, mappings });
  else {
    await putResource(es, `/_component_template/${getName(kind)}`, { template: { mappings } });
    await putResource(es, `/_index_template/${getName(kind)}`, { index_patterns, composed_of: [getName(kind)] });
  }
  const proxy = await startHttpProxy(es, ({ path }) =>
    isTemplateForbidden && path.endsWith('_template') ? { status: 403 } : undefined,
  );
  const { code, stderr } = await runCopy({ index: getName(`${kind}-{team}`), elasticsearch: proxy.url });
  await proxy.close();
  expect(code, stderr).toBe(0);
  const redIndex = await fetchIndex(getName(`${kind}-red`));
  expect(redIndex.mappings.properties).toEqual({ ...mappings.properties, team: { type: 'keyword' } });
  expect(redIndex.mappings._meta.owner).toBe('ops');
  const timestamps = (await fetchAllHits(es, index_patterns[0])).map((hit) => hit._source['@timestamp']).sort();
  expect(timestamps).toEqual(
    isTemplateForbidden
      ? [NEW_DOCUMENTS[1]['@timestamp'], NEW_DOCUMENTS[2]['@timestamp']]
      : [1714550400000, 1714636800000],
  );
});

test('a data stream is created, uses a pipeline, is read back, and blocks a replace', async () => {
  const [index, pipeline, copy] = ['stream', 'pipeline', 'copy'].map(openSearchNames.getName);
  await putResource(os, `/_index_template/${index}`, { index_patterns: [index], data_stream: {} });
  await putResource(os, `/_ingest/pipeline/${pipeline}`, { processors: [{ uppercase: { field: 'team' } }] });
  const { code, json, stderr } = await runCopy({ elasticsearch: os.url, index, pipeline });
  createdResources.push([os, `/_data_stream/${index}`]);
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ written: 2, verified: true });

  const reverseRun = await runForager(['run'], { job: createCopyJob(os, { index }, { index: copy }) });
  expect(reverseRun.code, reverseRun.stderr).toBe(0);
  expect(await fetchDocuments(os, copy)).toEqual({
    1: { ...NEW_DOCUMENTS[1], team: 'RED' },
    2: { ...NEW_DOCUMENTS[2], team: 'BLUE' },
  });

  const blockedRun = await runCopy({ elasticsearch: os.url, index, mode: 'replace', pipeline: `${pipeline}_misspelt` });
  expect(blockedRun.code).toBe(2);
  expect(blockedRun.stdout).toMatch(/es\.plan\.streamMode[^]*es\.plan\.noPipeline/);
});

test('only an index that the run created is tuned for the load, and its settings are restored', async () => {
  const [sourceIndex, index] = [getName('many'), getName('tuned')];
  await createIndex(
    es,
    sourceIndex,
    { n: 'long' },
    generateDocuments(2500, (n) => ({ n })),
  );
  const settingsDuringLoad = [];
  const proxy = await startHttpProxy(es, async ({ path }) => {
    if (path.includes('_bulk')) settingsDuringLoad.push((await fetchIndex(index)).settings.index);
  });
  const job = createCopyJob(
    es,
    { index: sourceIndex },
    { elasticsearch: proxy.url, index, settings: { 'index.number_of_replicas': 2 } },
  );
  expect((await runForager(['run'], { job })).code).toBe(0);
  expect(settingsDuringLoad.splice(0).at(-1)).toMatchObject({ refresh_interval: '-1', number_of_replicas: '0' });
  const finalSettings = (await fetchIndex(index)).settings.index;
  expect([finalSettings.refresh_interval, finalSettings.number_of_replicas]).toEqual([undefined, '2']);
  expect(await countDocuments(es, index)).toBe(2500);

  expect((await runForager(['run'], { job })).json).toMatchObject({ written: 2500, overwritten: 2500 });
  await proxy.close();
  expect(settingsDuringLoad.at(-1)).toEqual(finalSettings);
});

test('a concurrent run may write to an index that this run has just created', async () => {
  const index = getName('busy');
  await createIndex(es, getName('other'), { team: 'keyword' }, { 9: { team: 'other' } });
  let concurrentRun;
  const proxy = await startHttpProxy(es, async ({ path }) => {
    if (path.includes('_bulk'))
      await (concurrentRun ??= runForager(['run'], { job: createCopyJob(es, { index: getName('other') }, { index }) }));
  });
  const { code, stderr } = await runCopy({ index, elasticsearch: proxy.url });
  await proxy.close();
  expect([code, (await concurrentRun).code], stderr).toEqual([0, 0]);
  expect(await countDocuments(es, index)).toBe(3);
});

test('keyless rows are rolled back in every index and shard before their source is read again', async () => {
  const from = openSearchNames.getName('restarts');
  const documents = generateDocuments(60, (n) => ({ n, team: `team${n % 3}` }));
  await createIndex(os, from, { n: 'long', team: 'keyword' }, documents, { settings: { max_result_window: 10 } });
  let pageCount = 0;
  const proxy = await startHttpProxy(os, async ({ method, path }) => {
    if (method !== 'POST' || path !== '/_search/scroll' || ++pageCount !== 5) return undefined;
    // After document 0 is deleted, the second read assigns each generated id to a different row.
    await callJson(os, 'DELETE', `/${from}/_doc/0?refresh`);
    return 'drop';
  });
  const to = { index: getName('again-{team}'), routing: 'n', settings: { number_of_shards: 2 } };
  const job = createCopyJob(es, { elasticsearch: proxy.url, index: from }, to, {
    key: [],
    fields: [{ from: '_id', skip: true }],
  });
  const { code, stderr } = await runForager(['run'], { job });
  await proxy.close();
  expect(code, stderr).toBe(0);
  const stored = (await fetchAllHits(es, getName('again-*'))).map((hit) => hit._source).sort((a, b) => a.n - b.n);
  expect(stored).toEqual(Object.values(documents).slice(1));
});

test('a slow connection enables compression in both directions', async () => {
  // Time spent waiting for a CPU does not count as idle time, so a real delay would be underestimated under load.
  const utilizationSpy = vi
    .spyOn(performance, 'eventLoopUtilization')
    .mockReturnValue({ idle: 60, active: 0, utilization: 0 });
  onTestFinished(() => utilizationSpy.mockRestore());
  const proxy = await startHttpProxy(es, async (_, forward) => {
    const reply = await forward();
    const body = reply.body.toString().replace(/"took":\d+/, '"took":1');
    return { ...reply, body };
  });
  const http = new HttpClient(toEndpoint(proxy));
  const search = new SearchServer(http);
  const text = 'word '.repeat(60_000);
  const body = Buffer.from(`{"index":{"_id":"1"}}\n${JSON.stringify({ text })}\n`);
  for (let iteration = 0; iteration < 4; iteration++)
    await search.send({ method: 'POST', path: `/${getName('far')}/_bulk?refresh`, body });
  for (let iteration = 0; iteration < 4; iteration++) await search.send({ path: `/${getName('far')}/_search` });
  await Promise.all([http.close(), proxy.close()]);
  const encodings = proxy.requests.map(({ headers }) => headers['content-encoding'] ?? headers['accept-encoding']);
  expect(encodings).toEqual([...Array(3), 'gzip', ...Array(3), 'gzip']);

  expect(await fetchDocuments(es, getName('far'))).toEqual({ 1: { text } });
  const direct = new HttpClient(toEndpoint(es));
  const response = await new SearchServer(direct).requestJson({
    path: `/${getName('far')}/_doc/1`,
    headers: { 'accept-encoding': 'gzip' },
  });
  await direct.close();
  expect(response._source).toEqual({ text });
});

test('a new index raises its field limit for more than 1,000 fields, and verify reads all of them', async () => {
  const documents = { 1: Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`f${n}`, n])) };
  await createIndex(es, getName('wide'), {}, documents, { settings: { 'mapping.total_fields.limit': 1300 } });
  const job = createCopyJob(es, { index: getName('wide') }, { index: getName('wide_copy') });
  const { code, stderr, home } = await runForager(['run'], { job });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, getName('wide_copy'))).toEqual(documents);
  await putDocuments(es, getName('wide_copy'), { 1: { ...documents[1], f1199: 0 } });
  const verifyResult = await runForager(['verify'], { job, home });
  expect([verifyResult.code, verifyResult.stdout]).toEqual([1, expect.stringContaining('f1199')]);
});

test('dynamic templates determine the types of new fields, also under a strict mapping', async () => {
  const dynamic_templates = [
    { names: { match: 'te*', mapping: { type: 'text', analyzer: 'standard', norms: false } } },
    { counts: { match_mapping_type: 'long', mapping: { type: 'short' } } },
  ];
  await callJson(es, 'PUT', `/${getName('strict')}`, { mappings: { dynamic: 'strict', dynamic_templates } });
  const { code, stderr } = await runCopy({ index: getName('strict') });
  expect(code, stderr).toBe(0);
  expect((await fetchIndex(getName('strict'))).mappings.properties).toEqual({
    team: { type: 'text', analyzer: 'standard', norms: false },
    rev: { type: 'short' },
    '@timestamp': { type: 'date' },
  });
  expect(await fetchDocuments(es, getName('strict'))).toEqual(NEW_DOCUMENTS);
});

test('an index with a synthetic _source is written, and read with a note', async () => {
  await callJson(es, 'PUT', `/${getName('synthetic')}`, { mappings: { _source: { mode: 'synthetic' } } });
  const { json, stderr } = await runCopy({ index: getName('synthetic') });
  expect(json, stderr).toMatchObject({ status: 'done', written: 2 });
  const { findings } = await withClient(es, (client) =>
    client.createSource({ index: getName('synthetic') }).getSchema(),
  );
  expect(findings).toMatchObject([{ severity: 'note', message: { code: 'es.read.syntheticSource' } }]);
});

test('a copy into a synthetic _source rejects a row whose array would be sorted', async () => {
  await createIndex(es, getName('arrays'), { tags: 'keyword' }, { 1: { tags: 'a' }, 2: { tags: ['b', 'a', 'b'] } });
  await callJson(es, 'PUT', `/${getName('sorting')}`, { mappings: { _source: { mode: 'synthetic' } } });
  const job = createCopyJob(es, { index: getName('arrays') }, { index: getName('sorting') });
  const { json, stderr } = await runForager(['run'], { job });
  expect(json, stderr).toMatchObject({ written: 1, rejected: 1 });
  expect(await fetchDocuments(es, getName('sorting'))).toEqual({ 1: { tags: 'a' } });
});

test.each([
  ['synthetic', { mode: 'synthetic' }],
  ['pruned', { excludes: ['at', 'tags'] }],
])('a %s _source rejects a row whose indexed value differs', async (label, _source) => {
  const [source, index] = [getName(`precise_${label}`), getName(`rebuilt_${label}`)];
  const exactValues = { at: '2024-05-01T08:00:00.123Z', tags: 'a' };
  const rows = { 1: exactValues, 2: { at: '2024-05-01T08:00:00.123456Z' }, 3: { tags: ['b', 'a'] } };
  await createIndex(es, source, { at: 'date', tags: 'keyword' }, rows);
  await callJson(es, 'PUT', `/${index}`, { mappings: { _source } });
  const { json, stderr } = await runForager(['run'], {
    job: createCopyJob(es, { index: source }, { index, maxRejects: 2 }),
  });
  expect(json, stderr).toMatchObject({ written: 1, rejected: 2 });
  expect(Object.keys(await fetchDocuments(es, index))).toEqual(['1']);
});

test('a pruned _source blocks only a job that writes an excluded field without an exact copy', async () => {
  const [source, index] = [getName('articles'), getName('searchable')];
  await createIndex(es, source, { title: 'text', body: 'text' }, { 1: { title: 'a', body: 'b' } });
  await callJson(es, 'PUT', `/${index}`, { mappings: { _source: { excludes: ['body'] } } });
  const job = createCopyJob(es, { index: source }, { index });
  expect((await runForager(['run'], { job })).json.blockers).toMatchObject([{ code: 'es.plan.prunedSource' }]);
  const { json } = await runForager(['run'], { job: { ...job, fields: [{ from: 'body', skip: true }] } });
  expect(json).toMatchObject({ written: 1, warnings: [] });
});

test('settings that the server rejects are reported, and no index is created', async () => {
  const { code, stdout } = await runCopy({ index: getName('refused'), settings: { number_of_shard: 2 } });
  expect([code, stdout]).toEqual([2, expect.stringContaining('number_of_shard')]);
  expect(await callJson(es, 'GET', `/${getName('refused')}*`)).toEqual({});
});
