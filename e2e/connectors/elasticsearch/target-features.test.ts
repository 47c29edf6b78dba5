import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { fetchAllHits, countDocuments, fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex, generateDocuments } from './fixtures.ts';
import { createSearchFixture, getBlockerCodes, runJob } from './target-fixtures.ts';

const [es, os] = await Promise.all([getServer('es8'), getServer('opensearch')]);
const [esFixture, osFixture] = [createSearchFixture(es), createSearchFixture(os)];
const { getName, createJob } = esFixture;
afterAll(() => Promise.all([esFixture.cleanUp(), osFixture.cleanUp()]));

const THREE_SHARDS = { settings: { number_of_shards: 3 } };
const KEYLESS = { key: [], fields: [{ from: '_id', skip: true }] };

async function listHits(index) {
  const hits = await fetchAllHits(es, index);
  return hits.toSorted((first, second) => Number(first._id) - Number(second._id));
}

test('an upsert through a routed alias updates its documents', async () => {
  const [index, alias] = [getName('tenants'), getName('acme')];
  await createIndex(es, index, {}, {}, { ...THREE_SHARDS, aliases: { [alias]: { routing: 'acme' } } });
  await putDocuments(es, alias, { 1: { a: 'old', b: 1 } });
  const { json } = await runJob(
    await createJob({}, { 1: { a: 'new' }, 2: { a: 'new' } }, { index: alias, mode: 'upsert' }),
  );
  expect(json).toMatchObject({ written: 2, overwritten: 1, verified: true });
  expect(await fetchDocuments(es, alias)).toEqual({ 1: { a: 'new', b: 1 }, 2: { a: 'new' } });
});

test.each([
  ['append', { written: 12, overwritten: 12 }, (n) => ({ team: `t${n}` })],
  ['upsert', { written: 12, overwritten: 12 }, (n) => ({ team: `t${n}`, n })],
  ['create', { written: 0, skipped: 12 }, (n) => ({ team: 'old', n })],
  ['delete', { written: 12 }, () => []],
])('%s finds a document whose routing value has changed', async (mode, expectedCounts, getExpected) => {
  const index = getName(`moved_${mode}`);
  await createIndex(es, index, { team: 'keyword', n: 'long' }, {}, THREE_SHARDS);
  const lines = Array.from(
    { length: 12 },
    (_, n) => `{"index":{"_id":"${n}","routing":"old"}}\n{"team":"old","n":${n}}\n`,
  );
  await callJson(es, 'POST', `/${index}/_bulk`, lines.join(''));
  const rows = generateDocuments(12, (n) => ({ team: `t${n}` }));
  const { json, stderr } = await runJob(await createJob({ team: 'keyword' }, rows, { index, mode, routing: 'team' }));
  const hits = await listHits(index);
  expect(hits.map(({ _source }) => _source)).toEqual(lines.flatMap((_, n) => getExpected(n)));
  expect(hits.filter(({ _routing, _source }) => _routing !== _source.team)).toEqual([]);
  expect(json, stderr).toMatchObject({ ...expectedCounts, verified: true });
});

test.each([
  ['append', { written: 1, rejected: 1 }, { 1: { owner: 'a', n: 2 } }],
  ['delete', { written: 1, skipped: 1 }, {}],
])('%s through a filtered alias changes no document outside the filter', async (mode, expectedCounts, expected) => {
  const [index, alias] = [getName(`shared_${mode}`), getName(`filtered_${mode}`)];
  const aliases = { [alias]: { filter: { term: { owner: 'a' } } } };
  await createIndex(es, index, { owner: 'keyword' }, { 1: { owner: 'a', n: 1 }, 2: { owner: 'b', n: 1 } }, { aliases });
  const rows = { 1: { owner: 'a', n: 2 }, 2: { owner: 'a', n: 2 } };
  const { json } = await runJob(await createJob({}, rows, { index: alias, mode, maxRejects: 1 }));
  expect(await fetchDocuments(es, index)).toEqual({ ...expected, 2: { owner: 'b', n: 1 } });
  expect(json).toMatchObject({ ...expectedCounts, verified: true });
});

test('one key with several routing values in one run results in one document', async () => {
  const index = getName('rerouted');
  const rows = generateDocuments(6, (n) => ({ k: 'a', team: `t${n}` }));
  const jobOptions = { key: ['k'], fields: [{ from: '_id', skip: true }] };
  const to = { index, routing: 'team', ...THREE_SHARDS };
  const { json } = await runJob(await createJob({ k: 'keyword', team: 'keyword' }, rows, to, jobOptions));
  expect(await listHits(index)).toMatchObject([{ _id: 'a', _routing: 't5' }]);
  expect(json).toMatchObject({ written: 6, overwritten: 5, verified: true });
});

test('create skips an id that a data stream received before a rollover', async () => {
  const index = osFixture.getName('stream');
  await osFixture.putResource(`/_index_template/${index}`, { index_patterns: [index], data_stream: {} });
  await osFixture.putResource(`/_data_stream/${index}`);
  const job = await osFixture.createJob({}, { 1: { '@timestamp': '2024-05-01T08:00:00Z' } }, { index, mode: 'create' });
  expect((await runJob(job)).json).toMatchObject({ written: 1 });
  await callJson(os, 'POST', `/${index}/_rollover`);
  expect((await runJob(job)).json).toMatchObject({ written: 0, skipped: 1 });
  expect(await countDocuments(os, index)).toBe(1);
});

test('after a rollover, create skips an id of an older index, and append moves it unless that index is read-only', async () => {
  const alias = getName('rolling');
  await createIndex(es, `${alias}-000001`, {}, { 1: { a: 'old' } }, { aliases: { [alias]: { is_write_index: true } } });
  await callJson(es, 'POST', `/${alias}/_rollover`);
  await putDocuments(es, alias, { 2: { a: 'old' } });
  await callJson(es, 'POST', `/${alias}/_rollover`);
  await callJson(es, 'PUT', `/${alias}-000001/_settings`, { 'blocks.write': true });
  const job = await createJob(
    {},
    generateDocuments(3, () => ({ a: 'new' })),
    { index: alias, maxRejects: 1 },
  );
  const runMode = async (mode) => (await runJob({ ...job, to: { ...job.to, mode } })).json;

  expect(await runMode('create')).toMatchObject({ written: 1, skipped: 2 });
  const receipt = await runMode('append');
  expect(receipt).toMatchObject({ written: 2, overwritten: 2, rejected: 1, verified: true });
  expect(readRejects(receipt)).toMatchObject([{ code: 'es.row.idInReadOnlyIndex' }]);
  expect((await listHits(alias)).map(({ _index, _source }) => [_index.at(-1), _source.a])).toEqual([
    ['3', 'new'],
    ['1', 'old'],
    ['3', 'new'],
  ]);
});

test('a row is rejected, also in a dry run, if its target index in a pattern would misparse a value', async () => {
  const createDateIndex = (label, format) =>
    createIndex(es, getName(label), { d: 'keyword', at: { type: 'date', format } });
  await Promise.all([createDateIndex('dated-a', 'epoch_millis'), createDateIndex('dated-b', 'epoch_second')]);
  const timestamp = '2024-05-01T08:00:00Z';
  const rows = { 1: { d: 'a', at: timestamp }, 2: { d: 'b', at: timestamp }, 3: { d: 'a' } };
  const job = await createJob({ d: 'keyword', at: 'date' }, rows, { index: getName('dated-{d}'), maxRejects: 1 });
  expect((await runForager(['run', '--dry-run'], { job })).json).toMatchObject({ rejected: 1 });
  const { json } = await runJob(job);
  expect(await fetchDocuments(es, getName('dated-*'))).toEqual({ 2: { d: 'b', at: 1714550400 }, 3: { d: 'a' } });
  expect(readRejects(json)).toMatchObject([{ code: 'es.row.mappingConflict' }]);
});

test('the plan checks every index of a pattern, and uses a type that only an older index declares', async () => {
  const mappings = {
    _source: { excludes: ['secret'] },
    properties: { secret: { type: 'keyword' }, n: { type: 'short' } },
  };
  await Promise.all([
    createIndex(es, getName('mixed-a'), {}, {}, { mappings }),
    createIndex(es, getName('mixed-b'), {}),
  ]);
  const job = await createJob(
    { d: 'keyword', n: 'long' },
    { 1: { d: 'a', n: 1 } },
    { index: getName('mixed-{d}'), mode: 'upsert' },
  );
  const { json } = await runForager(['plan'], { job });
  expect(json.findings).toContainEqual(expect.objectContaining({ code: 'es.plan.updateErases' }));
  expect(json.fields).toContainEqual(expect.objectContaining({ to: 'n', type: 'short' }));
});

test('a dry run rejects the rows whose values produce an invalid index name', async () => {
  const rows = { 1: { g: 'ok' }, 2: { g: 'not ok' }, 3: { g: 'a*' } };
  const job = await createJob({ g: 'keyword' }, rows, { index: getName('dry-{g}'), maxRejects: 5 });
  expect((await runForager(['run', '--dry-run'], { job })).json).toMatchObject({ read: 3, rejected: 2 });
  expect(await callJson(es, 'GET', `/${getName('dry-*')}`)).toEqual({});
});

test('a keyless job is not repeated when the names of its pattern are aliases', async () => {
  await createIndex(es, getName('behind'), { g: 'keyword' }, {}, { aliases: { [getName('aliased-a')]: {} } });
  const job = await createJob({ g: 'keyword' }, { 1: { g: 'a' } }, { index: getName('aliased-{g}') }, KEYLESS);
  const { code, home } = await runJob(job);
  expect([code, getBlockerCodes(await runJob(job, { home }))]).toEqual([0, ['plan.repeats']]);
  expect(await countDocuments(es, getName('behind'))).toBe(1);
});

test('a keyless job is not repeated through an alias of its index or another host name', async () => {
  const [index, alias] = [getName('identified'), getName('identified_alias')];
  await createIndex(es, index, { g: 'keyword' }, {}, { aliases: { [alias]: {} } });
  const job = await createJob({ g: 'keyword' }, { 1: { g: 'a' } }, { index }, KEYLESS);
  const { home } = await runJob(job);
  const to = { elasticsearch: es.url.replace('127.0.0.1', 'localhost'), index: alias };
  expect(getBlockerCodes(await runJob({ ...job, to }, { home }))).toEqual(['plan.repeats']);
  expect(await countDocuments(es, index)).toBe(1);
});

test('an index mode that is not on the allow-list blocks the plan', async () => {
  const index = getName('series');
  const fields = { '@timestamp': 'date', host: { type: 'keyword', time_series_dimension: true } };
  await createIndex(es, index, fields, {}, { settings: { mode: 'time_series', routing_path: ['host'] } });
  const job = await createJob({}, { 1: { '@timestamp': '2024-05-01T08:00:00Z', host: 'a' } }, { index });
  expect(getBlockerCodes(await runJob(job))).toEqual(['es.plan.unsupportedFeatures']);
});

test('replacing an index from itself keeps a field outside _source, or is blocked', async () => {
  const index = getName('pruned');
  const mappings = { _source: { excludes: ['secret'] }, properties: { secret: { type: 'keyword' } } };
  await createIndex(es, index, {}, { 1: { a: 'x', secret: 's' } }, { mappings });
  const job = createCopyJob(es, { index }, { index, mode: 'replace' });
  const skippingJob = { ...job, fields: [{ from: 'secret', skip: true }] };
  expect(getBlockerCodes(await runJob(skippingJob))).toEqual(['es.plan.replaceErases']);
  expect((await runJob(job)).code).toBe(0);
  expect(await callJson(es, 'GET', `/${index}/_count?q=secret:s`)).toMatchObject({ count: 1 });
});

test.each([
  ['Elasticsearch', es, esFixture],
  ['OpenSearch', os, osFixture],
])('the receipt counts the values that %s stores and does not index', async (_, search, fixture) => {
  const index = fixture.getName('lenient');
  const title = { type: 'text', fields: { raw: { type: 'keyword', ignore_above: 3 } } };
  await createIndex(search, index, { title, address: { type: 'ip', ignore_malformed: true } });
  const rows = { 1: { title: ['long', 'äöü', 'longer'], address: 'none' }, 2: { title: 'long', address: '10.0.0.1' } };
  const { json } = await runJob(await fixture.createJob({ title: 'keyword', address: 'keyword' }, rows, { index }));
  expect(json.warnings).toEqual([
    expect.stringMatching(/^3 written values exceed ignore_above of title\.raw/),
    expect.stringMatching(/^One document .* malformed value in address/),
  ]);
});

test('a copy keeps the nulls of a field with null_value', async () => {
  const index = getName('null_value');
  const rows = { 1: { state: null }, 2: { state: 'open' }, 3: {} };
  await runJob(await createJob({ state: { type: 'keyword', null_value: 'NONE' } }, rows, { index }));
  expect(await fetchDocuments(es, index)).toEqual(rows);
  expect(await callJson(es, 'GET', `/${index}/_count?q=state:NONE`)).toMatchObject({ count: 1 });
});

test('the plan and the receipt list each field that a run adds to an existing index', async () => {
  const index = getName('grown');
  await putDocuments(es, index, { 1: { manager: { name: 'a' } } });
  const job = await createJob({}, { 2: { manager: { name: 'b', phone: '1' }, floor: 2 } }, { index });
  const addedFields = ['floor', 'manager.phone'];
  expect((await runForager(['plan'], { job })).json).toMatchObject({ addedFields });
  expect((await runJob(job)).json).toMatchObject({ addedFields });
});
