import { afterAll, describe, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchAllHits, countDocuments, fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex, withClient } from './fixtures.ts';

const [elasticsearch, openSearch] = await Promise.all([getServer('es8'), getServer('opensearch')]);

const getBlockerCodes = ({ json }) => json.blockers?.map(({ code }) => code);

describe.each([
  ['Elasticsearch', elasticsearch],
  ['OpenSearch', openSearch],
])('fields outside _source on %s', (_, search) => {
  const { getName, cleanUp } = createScratchNames({ search });
  afterAll(cleanUp);

  test('are read from stored fields and doc values, and block the plan where neither is exact', async () => {
    const properties = {
      price: { type: 'double' },
      body: { type: 'text', store: true },
      seen: { type: 'date', store: true },
      at: { type: 'date' },
      tag: { type: 'keyword' },
      owner: { properties: { id: { type: 'long' }, name: { type: 'keyword' }, bio: { type: 'text' } } },
    };
    const excludes = ['body', 'seen', 'at', 'tag', 'owner.id', 'owner.bio'];
    await callJson(search, 'PUT', `/${getName('pruned')}`, { mappings: { _source: { excludes }, properties } });
    const time = '2024-03-01T10:00:00.123Z';
    const exactValues = { price: 1.5, body: ['b', 'a', 'b'], seen: time, at: time, tag: '仓' };
    const owner = { id: 9007199254740993n, name: 'ana' };
    await putDocuments(search, getName('pruned'), {
      exact: { ...exactValues, owner: { ...owner, bio: 'unreadable' } },
      reordered: { tag: ['z', 'a'] },
    });
    const job = createCopyJob(search, { index: getName('pruned') }, { index: getName('complete') });

    const blocked = await runForager(['run'], { job });
    expect(getBlockerCodes(blocked), blocked.stderr).toEqual(['es.read.unkeptField']);
    const fields = [{ from: 'owner.bio', skip: true }];
    const { json, stderr } = await runForager(['run'], { job: { ...job, fields } });
    expect(json, stderr).toMatchObject({ status: 'done', written: 1, rejected: 1 });
    expect(JSON.stringify(readRejects(json))).toContain('es.read.docValueOrder');
    expect(await fetchDocuments(search, getName('complete'))).toEqual({ exact: { ...exactValues, owner } });

    await runForager(['run'], {
      job: { ...job, to: { ...job.to, mode: 'upsert' }, fields, accept: ['es.read.docValueOrder'] },
    });
    expect((await fetchDocuments(search, getName('complete'))).reordered).toEqual({ tag: ['a', 'z'] });
  });
});

describe('every source document', () => {
  const search = elasticsearch;
  const { getName, cleanUp } = createScratchNames({ search });
  const openSearchScratch = createScratchNames({ search: openSearch });
  afterAll(() => Promise.all([cleanUp(), openSearchScratch.cleanUp()]));

  test('a closed index under a wildcard blocks the plan until it is excluded', async () => {
    for (const day of ['day-1', 'day-2']) await createIndex(search, getName(day), { n: 'long' }, { [day]: { n: 1 } });
    await callJson(search, 'POST', `/${getName('day-2')}/_close`);
    const runCopy = (index) =>
      runForager(['run'], { job: createCopyJob(search, { index }, { index: getName('days') }) });
    const blocked = await runCopy(getName('day-*'));
    expect([blocked.code, getBlockerCodes(blocked)]).toEqual([2, ['es.read.closed']]);
    const excluded = await runCopy([getName('day-*'), `-${getName('day-2')}`]);
    expect(excluded.code, excluded.stderr).toBe(0);
    expect(Object.keys(await fetchDocuments(search, getName('days')))).toEqual(['day-1']);
  });

  test('a source with refresh_interval -1 is refreshed, or blocks the plan if the user lacks the refresh permission', async () => {
    await createIndex(search, getName('stale'), { n: 'long' }, { 1: { n: 1 } }, { settings: { refresh_interval: -1 } });
    await callJson(search, 'PUT', `/${getName('stale')}/_doc/2`, { n: 2 });
    const proxy = await startHttpProxy(search, ({ path }) =>
      path.includes('/_refresh') ? { status: 403 } : undefined,
    );
    const runCopy = (url, index) =>
      runForager(['run'], { job: createCopyJob(search, { elasticsearch: url, index: getName('stale') }, { index }) });
    const blocked = await runCopy(proxy.url, getName('unwritten'));
    await proxy.close();
    const { code, stderr } = await runCopy(search.url, getName('fresh'));
    expect(code, stderr).toBe(0);
    expect(await fetchDocuments(search, getName('fresh'))).toEqual({ 1: { n: 1 }, 2: { n: 2 } });
    expect(getBlockerCodes(blocked)).toEqual(['es.read.notRefreshed']);
  });

  test('a cross-cluster pattern is rejected', async () => {
    const localIndex = openSearchScratch.getName('near');
    await createIndex(openSearch, localIndex, { n: 'long' }, { 1: { n: 1 } });
    // The proxy simulates the remote cluster: a search resolves `far:`, and the index APIs ignore it.
    const proxy = await startHttpProxy(openSearch, ({ path }, forward) =>
      /\/_(search|count)/.test(path) ? forward({ path: path.replace('far%3A', '') }) : undefined,
    );
    const job = createCopyJob(
      proxy,
      { index: `${localIndex}*,far:${localIndex}*` },
      { index: openSearchScratch.getName('both') },
    );
    const { code, json } = await runForager(['run'], { job });
    await proxy.close();
    expect([code, json.error?.code]).toEqual([2, 'es.read.remoteCluster']);
  });

  test('a constant_keyword has the value of its own index', async () => {
    // The Elasticsearch under test lacks the module for this type.
    const [search, { getName }] = [openSearch, openSearchScratch];
    const createTeamFields = (value) => ({ n: 'long', team: { type: 'constant_keyword', value } });
    await createIndex(search, getName('team-a'), createTeamFields('a'), { 1: { n: 1 } });
    await createIndex(search, getName('team-b'), createTeamFields('b'), { 2: { n: 2 }, 3: { n: 3, team: 'b' } });
    await createIndex(search, getName('team-none'), { n: 'long' }, { 4: { n: 4 } });
    const fields = [{ from: '_index', skip: true }];
    const job = createCopyJob(search, { index: getName('team-*') }, { index: getName('teams') }, { fields });
    const { code, stderr } = await runForager(['run'], { job });
    expect(code, stderr).toBe(0);
    expect(await fetchDocuments(search, getName('teams'))).toEqual({
      1: { n: 1, team: 'a' },
      2: { n: 2, team: 'b' },
      3: { n: 3, team: 'b' },
      4: { n: 4 },
    });
    expect((await callJson(search, 'GET', `/${getName('teams')}/_count?q=team:b`)).count).toBe(2);
  });

  test('_index is the public name of a replaced index', async () => {
    await createIndex(search, getName('seed'), { n: 'long' }, { 1: { n: 1 }, 2: { n: 2 } });
    await createIndex(search, getName('live'), { n: 'long' }, { 1: { n: 0 } });
    const runCopy = async (from, to, jobOptions) => {
      const { code, stderr } = await runForager(['run'], {
        job: createCopyJob(search, { index: getName(from) }, to, jobOptions),
      });
      expect(code, stderr).toBe(0);
    };
    for (let round = 0; round < 2; round++) {
      await runCopy('seed', { index: getName('live'), mode: 'replace' });
      await runCopy('live', { index: getName('keyed'), mode: 'upsert' }, { key: ['_index', '_id'] });
    }
    expect(await countDocuments(search, getName('keyed'))).toBe(2);
    // The suffix is a scratch name, because the plan checks every index that the pattern matches.
    const suffix = getName('copy');
    await runCopy('live', { index: `{_index}-${suffix}` });
    expect((await fetchAllHits(search, `${getName('live')}-${suffix}`)).map(({ _id }) => _id).sort()).toEqual([
      '1',
      '2',
    ]);
  });

  test('a read fails if its alias moves to another index after the plan', async () => {
    await createIndex(
      search,
      getName('blue'),
      { n: 'long' },
      { 1: { n: 1 } },
      { aliases: { [getName('current')]: {} } },
    );
    await createIndex(search, getName('green'), { n: 'long' }, { 1: { n: 2 } });
    const actions = [
      { remove: { index: getName('blue'), alias: getName('current') } },
      { add: { index: getName('green'), alias: getName('current') } },
    ];
    const proxy = await startHttpProxy(search, async ({ body }) => {
      if (body.includes('"terms":{"_index"') && actions.length > 0)
        await callJson(search, 'POST', '/_aliases', { actions: actions.splice(0) });
    });
    const job = createCopyJob(
      search,
      { elasticsearch: proxy.url, index: getName('current') },
      { index: getName('moved') },
    );
    const { code, json } = await runForager(['run'], { job });
    await proxy.close();
    expect([code, json.error?.code]).toEqual([1, 'es.read.indexRemoved']);
  });

  test('a read fails if its pages do not add up to the total', async () => {
    await createIndex(search, getName('short'), { n: 'long' }, { 1: { n: 1 }, 2: { n: 2 } });
    for (const total of ['"value":3,"relation":"eq"', '"value":2,"relation":"gte"']) {
      const proxy = await startHttpProxy(search, async (_request, forward) => {
        const reply = await forward();
        return { ...reply, body: reply.body.toString().replace('"value":2,"relation":"eq"', total) };
      });
      const readPromise = withClient(proxy, async (client) => {
        const source = client.createSource({ index: getName('short') });
        const request = { fields: [['n']], skipped: [], includesUnknownFields: true, exactNumbers: true };
        return Array.fromAsync(source.read((await source.listSplits())[0], request));
      });
      await expect(readPromise).rejects.toMatchObject({ record: { code: 'es.read.miscounted' } });
      await proxy.close();
    }
  });

  test('datasetId is equal through an alias, unless the alias has a filter', async () => {
    const aliases = { [getName('plain')]: {}, [getName('filtered')]: { filter: { term: { n: 1 } } } };
    await createIndex(search, getName('identified'), { n: 'long' }, {}, { aliases });
    const [direct, plain, filtered] = await withClient(search, (client) =>
      Promise.all(
        ['identified', 'plain', 'filtered'].map((index) => client.createSource({ index: getName(index) }).getSchema()),
      ),
    );
    const [{ uuid }] = await callJson(search, 'GET', `/_cat/indices/${getName('identified')}?format=json`);
    expect([direct.datasetId, plain.datasetId]).toEqual([uuid, uuid]);
    expect(filtered.datasetId).toMatch(`${uuid}#`);
  });
});
