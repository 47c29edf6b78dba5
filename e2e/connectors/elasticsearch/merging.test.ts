import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createIndex } from './fixtures.ts';
import { createSearchFixture, getBlockerCodes, runJob } from './target-fixtures.ts';

const [es, os] = await Promise.all([getServer('es8'), getServer('opensearch')]);
const [esFixture, osFixture] = [createSearchFixture(es), createSearchFixture(os)];
const { getName, createJob } = esFixture;
afterAll(() => Promise.all([esFixture.cleanUp(), osFixture.cleanUp()]));

const KEYWORD = { type: 'keyword' };
const MASK_CARD = { gsub: { field: 'card', pattern: '\\d', replacement: '#', ignore_missing: true } };

async function createPipelinedIndex(label, processors, documents, settingName = 'final_pipeline') {
  const index = osFixture.getName(label);
  await osFixture.putResource(`/_ingest/pipeline/${index}`, { processors });
  await createIndex(os, index, { card: 'keyword', note: 'keyword' }, documents, { settings: { [settingName]: index } });
  return index;
}

test('a keyed job with no mode is blocked only if it would erase stored values', async () => {
  const index = getName('default_mode');
  const fields = { o: { properties: { x: KEYWORD, y: KEYWORD } }, unused: 'keyword' };
  await createIndex(es, index, fields, { 1: { o: { x: 'old' } } });
  const job = await createJob({}, { 1: { o: { x: 'new' } } }, { index });
  expect((await runJob(job)).json).toMatchObject({ status: 'done', written: 1 });

  await putDocuments(es, index, { 1: { o: { x: 'old', y: 'kept' } } });
  const { code, json } = await runForager(['plan'], { job });
  expect([code, json.findings]).toMatchObject([
    2,
    [{ code: 'es.plan.modeRequired', message: expect.stringMatching(/erase o\.y in/) }],
  ]);
  expect((await runJob(job)).code).toBe(2);
  expect((await runJob({ ...job, to: { ...job.to, mode: 'upsert' } })).code).toBe(0);
  expect(await fetchDocuments(es, index)).toEqual({ 1: { o: { x: 'new', y: 'kept' } } });
});

test('a keyed job with no mode is blocked if it would erase unmapped members', async () => {
  const index = getName('unmapped');
  await createIndex(es, index, {}, { 1: { a: 'old', hidden: 1 } }, { mappings: { dynamic: false } });
  const job = await createJob({ a: 'keyword' }, { 1: { a: 'new' } }, { index });
  expect(getBlockerCodes(await runJob(job))).toEqual(['es.plan.modeRequired']);
});

test.each([
  ['upsert', 'final_pipeline'],
  ['update', 'default_pipeline'],
])('%s does not bypass a masking %s', async (mode, settingName) => {
  const index = await createPipelinedIndex(mode, [MASK_CARD], { 1: { card: '1', note: 'old', n: 1 } }, settingName);
  const rows = { 1: { card: '4111', note: null }, 2: { card: '42', note: null } };
  const { json, stderr } = await runJob(
    await osFixture.createJob({ card: 'keyword', note: 'keyword' }, rows, { index, mode }),
  );
  expect(json, stderr).toMatchObject({ status: 'done', verified: true });
  const inserted = mode === 'upsert' ? { 2: { card: '##' } } : {};
  expect(await fetchDocuments(os, index)).toEqual({ 1: { card: '####', note: null, n: 1 }, ...inserted });
});

test('a pipeline does not process a stored value twice, and a job does not replace the default pipeline', async () => {
  const prefixCard = { gsub: { field: 'card', pattern: '^', replacement: 'x', ignore_missing: true } };
  const index = await createPipelinedIndex('twice', [prefixCard], { 1: { card: '1' } }, 'default_pipeline');
  const to = { index, mode: 'update' };
  const jobWithoutCard = await osFixture.createJob({ note: 'keyword' }, { 1: { note: 'a' } }, to);
  expect(getBlockerCodes(await runJob(jobWithoutCard))).toEqual(['es.plan.pipelineReprocesses']);

  const sparseJob = await osFixture.createJob({ note: 'keyword', card: 'keyword' }, { 1: { note: 'a' } }, to);
  expect(readRejects((await runJob(sparseJob)).json)).toMatchObject([{ code: 'es.row.pipelineReprocesses' }]);
  const bypassingJob = { ...sparseJob, to: { ...sparseJob.to, mode: 'append', pipeline: '_none' } };
  expect(getBlockerCodes(await runJob(bypassingJob))).toEqual(['es.plan.pipelineBypassed']);
  expect(await fetchDocuments(os, index)).toEqual({ 1: { card: 'x1' } });
});

test('a pipeline excludes only the fields that it changes from the value check', async () => {
  const index = await createPipelinedIndex('checked', [MASK_CARD], {});
  const job = await osFixture.createJob(
    { card: 'keyword', note: 'keyword' },
    { 1: { card: '4', note: 'sent' } },
    { index },
  );
  expect((await runJob(job)).json).toMatchObject({ verified: true, checks: { compared: 1 } });

  const proxy = await startHttpProxy(os, async ({ path }) => {
    if (path.endsWith('/_mget')) await putDocuments(os, index, { 1: { card: '4', note: 'changed' } });
  });
  const { json } = await runJob({ ...job, to: { ...job.to, elasticsearch: proxy.url } });
  await proxy.close();
  expect(json.error).toMatchObject({ code: 'check.different', message: expect.stringContaining('note') });
});

test('an update replaces a dotted key, and does not replace an array of objects that has other members', async () => {
  const index = getName('dotted');
  const arrayDocument = { user: [{ name: 'a', age: 1 }] };
  await putDocuments(es, index, { 1: { 'user.name': 'old', 'user.age': 3 }, 2: arrayDocument });
  const jobOptions = { fields: [{ from: 'n', to: 'user.name' }] };
  const { json } = await runJob(
    await createJob({}, { 1: { n: 'new' }, 2: { n: 'new' } }, { index, mode: 'update', maxRejects: 1 }, jobOptions),
  );
  expect(await fetchDocuments(es, index)).toEqual({ 1: { 'user.name': 'new', 'user.age': 3 }, 2: arrayDocument });
  expect(json).toMatchObject({ written: 1, rejected: 1, verified: true });
});

test('an update keeps the digits and the routing of a document, and loses no concurrent change', async () => {
  const index = getName('digits');
  const formatDocument = (note, n) => `{"amount":12345678901234567.89,"code":1.10,"note":"${note}","n":${n}}`;
  const putStored = (n) => callJson(es, 'PUT', `/${index}/_doc/1?routing=r`, formatDocument('old', n));
  await createIndex(es, index, { amount: 'double', code: 'keyword', note: 'keyword', n: 'long' });
  await putStored(1);
  let concurrentWrite;
  const proxy = await startHttpProxy(es, async ({ path }, forward) => {
    if (!path.endsWith('/_mget')) return undefined;
    const reply = await forward();
    await (concurrentWrite ??= putStored(2));
    return reply;
  });
  const to = { index, mode: 'update', elasticsearch: proxy.url };
  const { json, stderr } = await runJob(await createJob({ note: 'keyword' }, { 1: { note: 'new' } }, to));
  await proxy.close();
  expect(json, stderr).toMatchObject({ written: 1, verified: true });
  expect(await esFixture.getSourceText(index, '1')).toBe(formatDocument('new', 2));
  expect(await callJson(es, 'GET', `/${index}/_doc/1`)).toMatchObject({ _routing: 'r' });
});

test('a merge through a pipeline keeps the digits of stored numbers', async () => {
  const index = await createPipelinedIndex('rounding', [MASK_CARD], {});
  await callJson(os, 'PUT', `/${index}/_settings`, { final_pipeline: '_none' });
  await putDocuments(os, index, { 1: '{"amount":12345678901234567.89,"note":1.10}' });
  await callJson(os, 'PUT', `/${index}/_settings`, { final_pipeline: index });
  await runJob(await osFixture.createJob({ card: 'keyword' }, { 1: { card: '4' } }, { index, mode: 'upsert' }));
  expect(await fetchDocuments(os, index)).toEqual({ 1: { amount: '12345678901234567.89', note: '1.10', card: '#' } });
});

test('an account without update permission, as under field-level security, does not merge partial documents', async () => {
  const index = getName('restricted');
  await putDocuments(es, index, { 1: { a: 'old', secret: 1 } });
  const error = { type: 'security_exception', reason: 'Update is not supported when FLS is activated' };
  const proxy = await startHttpProxy(es, ({ path, body }) =>
    path.includes('_bulk') && String(body).startsWith('{"update"')
      ? { status: 200, body: JSON.stringify({ items: [{ update: { status: 500, error } }] }) }
      : undefined,
  );
  const { json } = await runJob(
    await createJob({}, { 1: { a: 'new' } }, { index, mode: 'update', elasticsearch: proxy.url }),
  );
  await proxy.close();
  expect(json).toMatchObject({ status: 'failed', written: 0 });
  expect(await fetchDocuments(es, index)).toEqual({ 1: { a: 'old', secret: 1 } });
});

test('nulls: omit keeps stored members at every depth', async () => {
  const index = getName('omit');
  await putDocuments(es, index, { 1: { o: { a: 'old', b: 'old', p: { c: 'old', d: 'old' } } } });
  const fields = { o: { properties: { a: KEYWORD, b: KEYWORD, p: { properties: { c: KEYWORD, d: KEYWORD } } } } };
  const rows = { 1: { o: { a: 'new', b: null, p: { c: null, d: 'new' } } } };
  const job = await createJob(fields, rows, { index, mode: 'update' }, { fields: [{ from: 'o', nulls: 'omit' }] });
  expect((await runJob(job)).json).toMatchObject({ written: 1, verified: true });
  expect(await fetchDocuments(es, index)).toEqual({ 1: { o: { a: 'new', b: 'old', p: { c: 'old', d: 'new' } } } });
});

test('the last row takes precedence when an upsert has a duplicate key', async () => {
  const index = getName('repeated');
  await createIndex(es, index, { k: 'keyword', tags: 'flattened' }, { a: { k: 'a', tags: { old: 'x' } } });
  const rows = { 1: { k: 'a', tags: { first: 'x' } }, 2: { k: 'a', tags: null } };
  const jobOptions = { key: ['k'], fields: [{ from: '_id', skip: true }] };
  const { json } = await runJob(
    await createJob({ k: 'keyword', tags: 'flattened' }, rows, { index, mode: 'upsert' }, jobOptions),
  );
  expect(await fetchDocuments(es, index)).toEqual({ a: { k: 'a', tags: null } });
  expect(json).toMatchObject({ written: 2, overwritten: 2, verified: true });
});

test('an upsert that overwrites every field of a flat index is one bulk request', async () => {
  const index = getName('flat');
  await createIndex(es, index, { a: 'keyword', n: 'long' }, { 1: { a: 'old', n: 1 } });
  const proxy = await startHttpProxy(es, () => undefined);
  const rows = { 1: { a: 'new', n: null }, 2: { a: 'new', n: 2 } };
  await runJob(await createJob({ a: 'keyword', n: 'long' }, rows, { index, mode: 'upsert', elasticsearch: proxy.url }));
  await proxy.close();
  // The multi-get is the read-back verification after the write.
  expect(proxy.requests.flatMap(({ path }) => /_bulk|_mget/.exec(path) ?? [])).toEqual(['_bulk', '_mget']);
  expect(await fetchDocuments(es, index)).toEqual(rows);
});
