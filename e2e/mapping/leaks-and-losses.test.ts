import { hash } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, readRejects } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchAllHits, fetchDocuments, putDocuments } from '../support/search.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const { getName, cleanUp } = createScratchNames({ hive, search });
afterAll(cleanUp);

const EMAIL = 'ann@example.com';
const HASH = [{ hash: 'sha256' }];
const hashText = (text) => hash('sha256', text);
const createIndexSpec = (label, settings) => ({ elasticsearch: search.url, index: getName(label), ...settings });
const runJob = (job) => runForager(['run'], { job });
const listTargetIndices = (label) => callJson(search, 'GET', `/_cat/indices/${getName(label)}*?format=json`);

await Promise.all([
  putDocuments(search, getName('people'), { p1: { name: 'Ann', email: ` ${EMAIL}`, aliases: ['a@x.org', 'b@x.org'] } }),
  putDocuments(search, getName('by_email'), { [EMAIL]: { name: 'Ann', email: EMAIL } }),
]);

test("an entry's trim does not remove a rule's hash", async () => {
  const { code, stderr } = await runJob({
    from: createIndexSpec('people'),
    to: createIndexSpec('trimmed', { routing: 'email' }),
    rules: [{ match: 'email', transforms: HASH }],
    fields: [{ from: 'email', transforms: ['trim'] }],
    key: ['email'],
  });
  expect(code, stderr).toBe(0);
  const digest = hashText(EMAIL);
  expect(await fetchAllHits(search, getName('trimmed'))).toMatchObject([
    { _id: digest, _routing: digest, _source: { email: digest } },
  ]);
});

test('each element of an array is hashed', async () => {
  const fields = [{ from: 'aliases', transforms: HASH }];
  const { code, stderr } = await runJob({ from: createIndexSpec('people'), to: createIndexSpec('elements'), fields });
  expect(code, stderr).toBe(0);
  expect((await fetchDocuments(search, getName('elements'))).p1.aliases).toEqual(['a@x.org', 'b@x.org'].map(hashText));
});

test.each([
  ['duplicate', 'people', { from: 'email', to: 'contact' }, 'mapping.clear-copy'],
  ['concat', 'people', { from: 'name', transforms: [{ concat: ['email'] }] }, 'mapping.clear-copy'],
  ['id', 'by_email', { from: 'name' }, 'mapping.clear-id'],
])('a hashed value does not reach the target through %s', async (label, source, entry, expectedCode) => {
  const fields = [{ from: 'email', transforms: HASH }, entry];
  const { code, stdout, stderr } = await runJob({
    from: createIndexSpec(source),
    to: createIndexSpec(`leak_${label}`),
    fields,
  });
  expect(code).toBe(2);
  expect(stdout + stderr).toContain(expectedCode);
  expect(await listTargetIndices(`leak_${label}`)).toEqual([]);
});

test.each(['keep', 'skip'])(
  'an id outside the sample does not expose a skipped value (other fields: %s)',
  async (otherFields) => {
    const source = `unsampled_${otherFields}`;
    await putDocuments(search, getName(source), {
      p1: { name: 'Bob', email: 'bob@example.com' },
      [`user:${EMAIL}`]: { name: 'Ann', email: EMAIL },
    });
    const proxy = await startHttpProxy(search, ({ body }, forward) =>
      body.includes('random_score')
        ? forward({ body: body.toString().replace('{"match_all":{}}', '{"ids":{"values":["p1"]}}') })
        : forward(),
    );
    const { json } = await runJob({
      from: { elasticsearch: proxy.url, index: getName(source) },
      to: createIndexSpec(`copy_${source}`),
      fields: [{ from: 'name' }, { from: 'email', skip: true }],
      ...(otherFields === 'skip' && { otherFields }),
    }).finally(() => proxy.close());
    expect(await fetchDocuments(search, getName(`copy_${source}`))).toEqual({ p1: { name: 'Bob' } });
    expect(readRejects(json)).toMatchObject([{ key: `user:${EMAIL}`, field: '_id', code: 'value.clear-id' }]);
  },
);

test('a join rejects an element that contains the separator', async () => {
  await putDocuments(search, getName('tags'), { plain: { tags: ['a', 'b'] }, comma: { tags: ['a', 'b,c'] } });
  const { json } = await runJob({
    from: createIndexSpec('tags'),
    to: createIndexSpec('joined'),
    fields: [{ from: 'tags', shape: 'join' }],
  });
  expect(await fetchDocuments(search, getName('joined'))).toEqual({ plain: { tags: 'a,b' } });
  expect(readRejects(json)).toMatchObject([{ key: 'comma', field: 'tags' }]);
});

test("an existing field's date format does not truncate a time", async () => {
  await putDocuments(search, getName('times'), {
    whole: { at: '2024-03-01T08:00:00Z' },
    fine: { at: '2024-03-01T08:00:00.25Z' },
  });
  const mappings = { properties: { at: { type: 'date', format: 'yyyy/MM/dd HH:mm:ss' } } };
  await callJson(search, 'PUT', `/${getName('seconds')}`, { mappings });
  const { json } = await runJob({ from: createIndexSpec('times'), to: createIndexSpec('seconds', { mode: 'append' }) });
  expect(await fetchDocuments(search, getName('seconds'))).toEqual({ whole: { at: '2024/03/01 08:00:00' } });
  expect(readRejects(json)).toMatchObject([{ key: 'fine', field: 'at' }]);
});

test('a round trip through Hive restores binary text, and rejects the second occurrence of a repeated hour', async () => {
  const mappings = { properties: { at: { type: 'date' }, payload: { type: 'binary' } } };
  const first = { at: '2024-11-03T05:30:00Z', payload: 'YWJj' };
  await callJson(search, 'PUT', `/${getName('events')}`, { mappings });
  await putDocuments(search, getName('events'), { first, second: { at: '2024-11-03T06:30:00Z' } });
  const table = { hive: hive.url, table: getName('events') };
  const fields = [{ from: 'payload', type: 'STRING' }];
  const outbound = await runJob({ from: createIndexSpec('events'), to: table, timezone: 'America/New_York', fields });
  const inbound = await runJob({ from: table, to: createIndexSpec('restored') });
  expect(inbound.code, inbound.stderr).toBe(0);

  const restored = await fetchDocuments(search, getName('restored'));
  expect.soft(restored.first).toEqual(first);
  expect.soft(restored.second).toBeUndefined();
  expect(await queryHive(hive, `SELECT doc_id, payload FROM ${table.table}`)).toEqual([['first', 'YWJj']]);
  expect(readRejects(outbound.json)).toMatchObject([{ key: 'second', field: 'at' }]);
});
