import { expect, test } from 'vitest';
import { runForager, startForager } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { addDocuments, listMatchingCollections, createCollection, fetchSolrDocuments } from '#e2e/support/solr.ts';
import {
  callCollectionsApi,
  createCore,
  createSource,
  listBlockerCodes,
  names,
  runJob,
  solr,
  standalone,
} from './fixtures.ts';

const source = await createSource({ 1: { name_s: 'new' }, added: { name_s: 'new' } });
const NEW_DOCUMENTS = { 1: { name_s: 'new' }, added: { name_s: 'new' } };

const createJob = ({ url }, collection) => ({ ...source, to: { solr: url, collection, mode: 'replace' } });
const isDocumentUpdate = ({ path, body }) => path.includes('/update') && body.includes('"new"');

/** Runs a `replace`, and awaits `interfere` before the first request that passes `isMatch`. */
async function replaceWithInterference(server, collection, isMatch, interfere, expectedCode) {
  let interference;
  const proxy = await startHttpProxy(server, async (request) => {
    if (isMatch(request)) await (interference ??= interfere());
  });
  return runJob(createJob(proxy, collection), expectedCode).finally(proxy.close);
}

test('a collection that another client writes to during the load is not swapped', async () => {
  const collection = names.getName('contended');
  await createCollection(solr, collection);
  await addDocuments(solr, collection, [{ id: '1' }]);
  const appendDocument = () => callJson(solr, 'POST', `/${collection}/update`, [{ id: 'uncommitted' }]);
  const { error } = await replaceWithInterference(solr, collection, isDocumentUpdate, appendDocument, 1);
  expect(error.code).toBe('solr.targetChanged');
  expect(await fetchSolrDocuments(solr, collection)).toEqual({ 1: {}, uncommitted: {} });
  expect(await listMatchingCollections(solr, collection)).toEqual([collection]);
});

test('a collection that is written to just before the alias moves is not deleted', async () => {
  const collection = names.getName('late');
  await createCollection(solr, collection);
  const appendDocument = () => addDocuments(solr, collection, [{ id: 'late' }]);
  const { warnings } = await replaceWithInterference(
    solr,
    collection,
    ({ path }) => path.includes('CREATEALIAS'),
    appendDocument,
    0,
  );
  expect(warnings.join()).toContain('was kept');
  expect(await listMatchingCollections(solr, collection)).toContain(collection);
});

test('a swap preserves added replicas, core properties, collection properties and alias properties', async () => {
  const [collection, alias] = [names.getName('configured'), names.getName('public')];
  await callCollectionsApi(`CREATE&name=${collection}&numShards=1&property.team=search`);
  await callCollectionsApi(`ADDREPLICA&collection=${collection}&shard=shard1&waitForFinalState=true`);
  await callCollectionsApi(`COLLECTIONPROP&name=${collection}&propertyName=owner&propertyValue=ana`);
  await callCollectionsApi(`CREATEALIAS&name=${alias}&collections=${collection}`);
  await callCollectionsApi(`ALIASPROP&name=${alias}&property.tier=gold`);
  await runJob(createJob(solr, collection));
  const [replacement, ...otherCollections] = await listMatchingCollections(solr, collection);
  expect([replacement === collection, otherCollections]).toEqual([false, []]);
  const state = (await callCollectionsApi('CLUSTERSTATUS')).cluster.collections[replacement];
  expect(Object.values(state.shards.shard1.replicas)).toMatchObject([{ state: 'active' }, { state: 'active' }]);
  expect(state['property.team']).toBe('search');
  const { znode } = await callJson(
    solr,
    'GET',
    `/admin/zookeeper?detail=true&path=/collections/${replacement}/collectionprops.json`,
  );
  expect(JSON.parse(znode.data)).toEqual({ owner: 'ana' });
  expect((await callCollectionsApi('LISTALIASES')).properties[alias]).toEqual({ tier: 'gold' });
  expect(await fetchSolrDocuments(solr, alias)).toEqual(NEW_DOCUMENTS);
});

test('a collection whose shards have different replica counts is replaced in place', async () => {
  const collection = names.getName('uneven');
  await createCollection(solr, collection, { shards: 2 });
  await callCollectionsApi(`ADDREPLICA&collection=${collection}&shard=shard1&waitForFinalState=true`);
  await addDocuments(solr, collection, [{ id: '1' }, { id: 'old' }]);
  const alias = names.getName('uneven_alias');
  await callCollectionsApi(`CREATEALIAS&name=${alias}&collections=${collection}`);
  expect(await listBlockerCodes(createJob(solr, alias))).toEqual(['solr.cannotSwapAlias']);
  await runJob(createJob(solr, collection));
  expect(await listMatchingCollections(solr, collection)).toEqual([collection]);
  expect(await fetchSolrDocuments(solr, collection)).toEqual(NEW_DOCUMENTS);
});

test('the shrink guard counts the documents that /select filters out', async () => {
  const collection = names.getName('filtered');
  await createCollection(solr, collection);
  await addDocuments(
    solr,
    collection,
    [...'abcdefgh'].map((id) => ({ id })),
  );
  await callJson(solr, 'POST', `/${collection}/config`, {
    'update-requesthandler': { name: '/select', class: 'solr.SearchHandler', appends: { fq: 'name_s:new' } },
  });
  expect((await runJob(createJob(solr, collection), 1)).error.code).toBe('run.wouldShrink');
  expect((await callJson(solr, 'GET', `/${collection}/get?id=a`)).doc).toMatchObject({ id: 'a' });
});

test('a failed standalone replace restores the documents that it overwrote', async () => {
  const collection = await createCore('rollback');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-copy-field': { source: 'name_s', dest: 'all_ss' },
  });
  const original = {
    id: '1',
    name_s: 'a\u2028b',
    all_ss: ['direct'],
    n_l: 9007199254740993n,
    at_dt: '2024-05-01T08:00:00.120Z',
  };
  await addDocuments(standalone, collection, [original, ...[...'abcdefgh'].map((id) => ({ id }))]);
  const readDocuments = async () => {
    const documents = await fetchSolrDocuments(standalone, collection);
    documents[1].all_ss.sort();
    return documents;
  };
  const before = await readDocuments();
  expect((await runJob(createJob(standalone, collection), 1)).error.code).toBe('run.wouldShrink');
  expect(await readDocuments()).toEqual(before);
});

test('a standalone replace fails and rolls back if another client appends during the load', async () => {
  const collection = await createCore('shared');
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'old' }]);
  const appendDocument = () => addDocuments(standalone, collection, [{ id: 'theirs' }]);
  await replaceWithInterference(standalone, collection, isDocumentUpdate, appendDocument, 1);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { name_s: 'old' }, theirs: {} });
});

test('discarding a killed standalone replace restores its documents, and keeps the later writes of other clients', async () => {
  const collection = await createCore('killed');
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'old' }]);
  let hasWritten = false;
  let isKilled = false;
  const proxy = await startHttpProxy(standalone, (request) => {
    hasWritten ||= isDocumentUpdate(request);
    if (isKilled || !hasWritten || !request.body.includes('"commit"')) return;
    isKilled = run.child.kill('SIGKILL');
    return 'drop';
  });
  const run = startForager(['run'], { job: createJob(proxy, collection) });
  const { home } = await run.finished;
  await addDocuments(standalone, collection, [{ id: 'added', name_s: 'theirs' }]);
  const [{ run: runId }] = (await runForager(['runs'], { home })).json;
  const { code, stderr } = await runForager(['discard', runId], { home }).finally(proxy.close);
  expect(code, stderr).toBe(0);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({
    1: { name_s: 'old' },
    added: { name_s: 'theirs' },
  });
});

test('an in-place replace that could not be rolled back is blocked', async () => {
  const collection = await createCore('unrestorable');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'body', type: 'text_general', stored: false },
  });
  await addDocuments(standalone, collection, [{ id: '1', body: 'text' }]);
  expect(await listBlockerCodes(createJob(standalone, collection))).toEqual(['solr.cannotRollBack']);
});

test('a rollback distinguishes the writes of a request without a reply from those of another client', async () => {
  const collection = await createCore('unconfirmed');
  const oldDocuments = [...'abc'].map((id) => ({ id, name_s: 'old' }));
  await addDocuments(standalone, collection, oldDocuments);
  const values = { name_s: 'new', ratio_f: 0.5, size_d: 1e21, at_dt: '2024-05-01T08:00:00.120Z', tags_ss: ['b', 'a'] };
  const typedSource = await createSource(Object.fromEntries([...'abcde'].map((id) => [id, values])));
  const proxy = await startHttpProxy(standalone, async (request, forward) => {
    if (!isDocumentUpdate(request)) return;
    await forward();
    run.child.kill('SIGKILL');
    return 'drop';
  });
  const run = startForager(['run'], { job: { ...createJob(proxy, collection), ...typedSource } });
  const { home } = await run.finished;
  await addDocuments(standalone, collection, [
    { id: 'b', name_s: 'other' },
    { id: 'c', note_s: { set: 'other' } },
    { id: 'd', name_s: 'other' },
  ]);
  const { b, c, d, e } = await fetchSolrDocuments(standalone, collection);
  expect(e.name_s).toBe('new');
  const [{ run: runId }] = (await runForager(['runs'], { home })).json;
  const { code, stderr } = await runForager(['discard', runId], { home }).finally(proxy.close);
  expect(code, stderr).toBe(0);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ a: { name_s: 'old' }, b, c, d });
});

test('a standalone replace is rolled back if Solr rejects the delete of the old documents', async () => {
  const collection = await createCore('undeletable');
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'old' }, { id: '2' }]);
  const proxy = await startHttpProxy(standalone, ({ body }) =>
    body.includes('{"delete":{"query"') ? { status: 403, body: { error: { msg: 'No deleteByQuery' } } } : undefined,
  );
  const { error } = await runJob(createJob(proxy, collection), 1).finally(proxy.close);
  expect(error.code).toBe('solr.deleteRefused');
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { name_s: 'old' }, 2: {} });
});

test('a replace that was planned as a swap does not fall back to writing in place', async () => {
  const collection = names.getName('replanned');
  await createCollection(solr, collection);
  await addDocuments(solr, collection, [{ id: '1', name_s: 'old' }]);
  let requestCount = 0;
  const proxy = await startHttpProxy(solr, ({ path }) =>
    path.includes('/admin/authorization') && ++requestCount > 1 ? { status: 403, body: {} } : undefined,
  );
  const { error } = await runJob(createJob(proxy, collection), 1).finally(proxy.close);
  expect(error.code).toBe('solr.targetChanged');
  expect(await fetchSolrDocuments(solr, collection)).toEqual({ 1: { name_s: 'old' } });
});
