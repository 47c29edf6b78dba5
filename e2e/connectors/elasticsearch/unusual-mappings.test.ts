import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { createTempDirectory, readRejects, runForager } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex } from './fixtures.ts';
import { createSearchFixture, runJob } from './target-fixtures.ts';

const search = await getServer('es8');
const { getName, createJob, cleanUp } = createSearchFixture(search);
afterAll(cleanUp);

async function expectCopy(job, expected) {
  const { code, json, stdout, stderr } = await runJob(job);
  expect(code, stdout + stderr).toBe(0);
  expect(json.verified).toBe(true);
  expect(await fetchDocuments(search, job.to.index)).toEqual(expected);
}

test('a new index allows the 51 nested fields of its source', async () => {
  const names = Array.from({ length: 51 }, (_, n) => `lines${n}`);
  const fields = Object.fromEntries(
    names.map((name) => [name, { type: 'nested', properties: { n: { type: 'long' } } }]),
  );
  const documents = { 1: { lines50: [{ n: 1 }] } };
  await createIndex(search, getName('nested'), fields, documents, { settings: { 'mapping.nested_fields.limit': 60 } });
  await expectCopy(createCopyJob(search, { index: getName('nested') }, { index: getName('nested-copy') }), documents);
});

const METRICS = { subobjects: false, properties: { time: { type: 'long' }, 'time.max': { type: 'long' } } };

test.each([
  ['the root', METRICS, (metrics) => metrics],
  ['an object', { properties: { metrics: METRICS } }, (metrics) => ({ metrics })],
])('subobjects: false on %s is copied, updated and replaced', async (label, mappings, createDocument) => {
  const [source, index] = ['flat', 'flat-copy'].map((name) => getName(`${name}-${label.at(-2)}`));
  const documents = { 1: createDocument({ time: 1, 'time.max': 2 }), 2: createDocument({ 'time.max': 3 }) };
  await createIndex(search, source, {}, documents, { mappings });
  await expectCopy(createCopyJob(search, { index: source }, { index }), documents);
  documents[1] = createDocument({ time: 4, 'time.max': 5 });
  await putDocuments(search, source, documents);
  await expectCopy(createCopyJob(search, { index: source, query: '_id:1' }, { index, mode: 'upsert' }), documents);
  await expectCopy(createCopyJob(search, { index: source }, { index, mode: 'replace' }), documents);
});

test('an object is flattened into a target with subobjects: false', async () => {
  const index = getName('flat-target');
  await callJson(search, 'PUT', `/${index}`, { mappings: METRICS });
  await expectCopy(await createJob({}, { 1: { time: { max: 1, min: 0 } } }, { index }), {
    1: { 'time.max': 1, 'time.min': 0 },
  });
});

test('a fraction in a long field is copied unchanged to a long field, and rejected for another type', async () => {
  const documents = { 1: { n: 9007199254740993n }, 2: { n: 3.7, part: { n: [1, 2.5] } } };
  const job = await createJob({ n: 'long', 'part.n': 'long' }, documents, { index: getName('coerced') });
  await expectCopy(job, documents);
  expect((await runForager(['verify'], { job })).json.ok).toBe(true);

  await createIndex(search, getName('narrow'), { n: { type: 'long', coerce: false } });
  const { json } = await runJob({ ...job, to: { ...job.to, index: getName('narrow') } });
  expect(readRejects(json)).toMatchObject([{ key: '2', field: 'n' }]);
});

test('text that is not base64 in a binary field is copied unchanged, or as text with a cast', async () => {
  const documents = { 1: { blob: 'binary_data "x"' }, 2: { blob: 'AAEC' } };
  const job = await createJob({ blob: 'binary' }, documents, { index: getName('blobs') });
  await expectCopy(job, documents);
  const fields = [{ from: 'blob', transforms: [{ cast: 'string' }] }];
  await expectCopy({ ...job, to: { ...job.to, index: getName('texts') }, fields }, documents);
});

test('a copy into an existing index keeps the JSON of each value, and a sync finds it unchanged', async () => {
  const fields = { at: 'date', n: 'long', x: 'double', ok: 'boolean', code: 'keyword', geo: 'geo_point' };
  const documents = {
    1: { at: '2026-12-11', n: '12', x: '1.50', ok: 'true', code: 12, geo: '10.5,20.25' },
    2: { at: [1796947200000, '2026-12-11T08:00:00.000+08:00'], n: '', ok: '', code: true, geo: [20.25, 10.5] },
  };
  const [source, index, strictIndex] = ['forms', 'forms-copy', 'forms-strict'].map((name) => getName(name));
  await createIndex(search, source, fields, documents);
  await createIndex(search, index, fields);
  const job = createCopyJob(search, { index: source }, { index, mode: 'upsert' });
  await expectCopy(job, documents);
  documents[1].at = '2026-12-12';
  await putDocuments(search, source, documents);
  const { json } = await runJob({ ...job, to: { ...job.to, mode: 'sync' } });
  expect(json).toMatchObject({ updated: 1, unchanged: 1, verified: true });
  expect(await fetchDocuments(search, index)).toEqual(documents);

  const strictFields = { ...fields, at: { type: 'date', format: 'strict_date_optional_time' } };
  await createIndex(search, strictIndex, strictFields, {}, { settings: { 'mapping.coerce': false } });
  await expectCopy(createCopyJob(search, { index: source }, { index: strictIndex }), {
    1: { ...documents[1], n: 12, x: 1.5 },
    2: { ...documents[2], at: ['2026-12-11T00:00:00Z', documents[2].at[1]], n: undefined },
  });
});

test('an incremental read continues in a rebuilt index, and starts again in a new one', async () => {
  const [source, index] = ['events', 'events-copy'].map((name) => getName(name));
  const job = createCopyJob(search, { index: source, incremental: { field: 'n' } }, { index, mode: 'upsert' });
  const home = createTempDirectory();
  async function runOnNewIndex(label, rowCount) {
    const documents = Array.from({ length: rowCount }, (_, n) => [`${label}${n}`, { n }]);
    await createIndex(search, source, { n: 'long' }, Object.fromEntries(documents));
    const { json } = await runForager(['run'], { job, home });
    await callJson(search, 'DELETE', `/${source}`);
    return [json.status, json.read, json.incremental.restartReason];
  }
  expect(await runOnNewIndex('a', 3)).toEqual(['done', 3, undefined]);
  expect(await runOnNewIndex('a', 4)).toEqual(['done', 2, undefined]);
  expect(await runOnNewIndex('b', 6)).toEqual(['done', 6, 'new-source']);
  expect(Object.keys(await fetchDocuments(search, index))).toHaveLength(10);
});
