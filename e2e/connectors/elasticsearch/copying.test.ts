import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex } from './fixtures.ts';

const es = await getServer('es8');
const { getName, cleanUp } = createScratchNames({ search: es });
afterAll(cleanUp);

const DOCUMENTS = {
  1: { tag: 'x', n: 1, user: { role: 'a' } },
  2: { tag: ['x', 'y'], n: [], user: [{ role: ['a', 'b'] }, { role: 'c' }] },
  3: { tag: [['p'], 'q', null], n: [2] },
};
await putDocuments(es, getName('from_a'), DOCUMENTS);
await putDocuments(es, getName('from_b'), { 4: { tag: 'z' } });

test('a copy preserves the shape of each value, and adds no field for the source index', async () => {
  const job = createCopyJob(es, { index: getName('from_*') }, { index: getName('all') });
  const { json: plan } = await runForager(['plan'], { job });
  expect(plan.fields.find(({ from }) => from === '_index')).not.toHaveProperty('to');
  const { json: preview } = await runForager(['preview'], { job });
  expect(preview.rows.find(({ key }) => key === '1').values.tag).toBe('x');
  expect((await runForager(['run'], { job })).json).toMatchObject({ written: 4, verified: true });
  expect(await fetchDocuments(es, getName('all'))).toEqual({ ...DOCUMENTS, 4: { tag: 'z' } });
  expect((await runForager(['verify'], { job })).code).toBe(0);
});

test('_index is a field if the job lists it, and an upsert merges an object that is not in an array', async () => {
  await putDocuments(es, getName('merged'), { 1: { user: { age: 3 } } });
  const job = createCopyJob(
    es,
    { index: getName('from_a') },
    { index: getName('merged'), mode: 'upsert' },
    { fields: [{ from: '_index' }] },
  );
  expect((await runForager(['run'], { job })).json).toMatchObject({ written: 3, verified: true });
  expect((await fetchDocuments(es, getName('merged')))[1]).toEqual({
    ...DOCUMENTS[1],
    user: { age: 3, role: 'a' },
    doc_index: getName('from_a'),
  });
});

test('an _id that occurs in two source indices blocks the plan, unless the job sets a key', async () => {
  await Promise.all([
    putDocuments(es, getName('twin_a'), { 1: { n: 1 } }),
    putDocuments(es, getName('twin_b'), { 1: { n: 2 } }),
  ]);
  const job = createCopyJob(es, { index: getName('twin_*') }, { index: getName('twins') });
  const { code, json: plan } = await runForager(['plan'], { job });
  expect([code, plan.findings]).toMatchObject([2, [{ message: expect.stringMatching(/_id 1,.*key: \[_index, _id]/) }]]);
  expect((await runForager(['run'], { job: { ...job, key: ['_index', '_id'] } })).code).toBe(0);
  expect(Object.values(await fetchDocuments(es, getName('twins')))).toHaveLength(2);
});

test('a copy has the analyzers of its source, and the plan lists those that an existing index lacks', async () => {
  const analysis = {
    filter: {
      noise: { type: 'stop', stopwords: ['new'] },
      runs: { type: 'shingle', max_shingle_size: 7, token_separator: '' },
    },
    analyzer: {
      shop: { tokenizer: 'standard', filter: ['lowercase', 'noise'] },
      parts: { tokenizer: 'standard', filter: ['runs'] },
      default: { type: 'simple' },
      unused: { type: 'simple' },
    },
    normalizer: { folded: { filter: ['lowercase'] } },
  };
  const fields = {
    title: { type: 'text', analyzer: 'shop', fields: { part: { type: 'text', analyzer: 'parts' } } },
    code: { type: 'keyword', normalizer: 'folded' },
    body: 'text',
    ssn: 'keyword',
  };
  const copiedFields = { title: 'note book', code: 'AB', body: 'red_pen' };
  const settings = { analysis, max_shingle_diff: 6 };
  await createIndex(es, getName('worded'), fields, { 1: { ...copiedFields, ssn: '7' } }, { settings });
  await createIndex(es, getName('plain'), {});
  const copyToIndex = async (index, jobOptions) =>
    (
      await runForager(['run'], {
        job: createCopyJob(es, { index: getName('worded') }, { index: getName(index) }, jobOptions),
      })
    ).json;

  expect(await copyToIndex('fresh')).toMatchObject({ status: 'done', warnings: [] });
  const queriesByField = { title: 'new book', 'title.part': 'notebook', code: 'ab', body: 'pen' };
  const must = Object.entries(queriesByField).map(([field, query]) => ({
    match: { [field]: { query, operator: 'and' } },
  }));
  expect(await callJson(es, 'POST', `/${getName('fresh')}/_count`, { query: { bool: { must } } })).toMatchObject({
    count: 1,
  });
  expect(JSON.stringify(await callJson(es, 'GET', `/${getName('fresh')}/_settings`))).not.toContain('unused');

  const wholeSourceFields = [
    { from: '_source', to: '_source' },
    { from: 'ssn', skip: true },
  ];
  const { status, warnings } = await copyToIndex('plain', { fields: wholeSourceFields });
  expect([status, warnings.join()]).toEqual(['done', expect.stringContaining('folded, shop, parts, default')]);
  expect(await fetchDocuments(es, getName('plain'))).toEqual({ 1: copiedFields });
});

test('an upsert replaces a nested map, preserves the members that it does not send, and omits a skipped member from arrays', async () => {
  const flattenedMapping = { type: 'flattened' };
  const fields = {
    user: {
      properties: {
        ssn: { type: 'keyword' },
        tags: flattenedMapping,
        home: { properties: { tags: flattenedMapping } },
      },
    },
  };
  const oldDocument = { user: { ssn: 'old', age: 3, tags: { gone: 'x' }, home: { city: 'c', tags: { gone: 'x' } } } };
  const tags = { k: 'v' };
  const changes = {
    1: { user: { ssn: 'new', tags, home: { tags } } },
    2: { user: { tags } },
    3: { user: [{ ssn: 'new', tags }, { tags }] },
  };
  await Promise.all([
    createIndex(es, getName('changes'), fields, changes),
    createIndex(es, getName('people'), fields, { 1: oldDocument, 2: oldDocument, 3: oldDocument }),
  ]);
  const jobOptions = { fields: [{ from: 'user.ssn', skip: true }] };
  const job = createCopyJob(
    es,
    { index: getName('changes') },
    { index: getName('people'), mode: 'upsert' },
    jobOptions,
  );
  expect((await runForager(['run'], { job })).json).toMatchObject({ written: 3, overwritten: 3, verified: true });
  expect(await fetchDocuments(es, getName('people'))).toEqual({
    1: { user: { ssn: 'old', age: 3, tags, home: { city: 'c', tags } } },
    2: { user: { ...oldDocument.user, tags } },
    3: { user: [{ tags }, { tags }] },
  });
});
