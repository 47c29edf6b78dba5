import { expect, test } from 'vitest';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { addDocuments, createCollection, fetchSolrDocuments } from '#e2e/support/solr.ts';
import {
  callCollectionsApi,
  createCore,
  createSource,
  listBlockerCodes,
  listRejectedKeys,
  names,
  runJob,
  solr,
  standalone,
} from './fixtures.ts';

const MASK_PROCESSOR = `<processor class="solr.RegexReplaceProcessorFactory">
  <str name="fieldName">card_s</str><str name="pattern">\\d</str><str name="replacement">x</str></processor>`;

const listDocuments = async (collection) =>
  (await callJson(solr, 'GET', `/${collection}/select?q=*:*&sort=id+asc&fl=id,tenant_s,n_l,[shard]`)).response.docs;

/** Starts a proxy that multiplies the document count in Solr's responses by 1,000,000. */
const createInflatingProxy = () =>
  startHttpProxy(standalone, async ({ path, body }, forward) => {
    if (!path.includes('/select') || new URLSearchParams(body.toString()).get('q') !== '*:*') return;
    const reply = await forward();
    const responseBody = JSON.parse(reply.body);
    responseBody.response.numFound *= 1_000_000;
    return { ...reply, body: responseBody };
  });

test('append and delete reject the id of a parent or a child', async () => {
  const collection = names.getName('nested');
  await createCollection(solr, collection, { shards: 2 });
  await addDocuments(solr, collection, [
    { id: 'p,1\\', _childDocuments_: [{ id: 'c1' }, { id: 'c2' }] },
    { id: 'flat' },
  ]);
  const source = await createSource({ 'p,1\\': { n_l: 1 }, c1: { n_l: 2 }, flat: { n_l: 3 }, added: { n_l: 4 } });
  const to = { solr: solr.url, collection };
  expect(listRejectedKeys(await runJob({ ...source, to }, 3))).toEqual(['c1', 'p,1\\']);
  expect(await fetchSolrDocuments(solr, collection)).toEqual({
    'p,1\\': {},
    c1: {},
    c2: {},
    flat: { n_l: 3 },
    added: { n_l: 4 },
  });
  await runJob({ ...source, to: { ...to, mode: 'delete' } }, 3);
  expect(await fetchSolrDocuments(solr, collection)).toEqual({ 'p,1\\': {}, c1: {}, c2: {} });
  await runJob({ ...(await createSource({ 'p,1\\': { n_l: 5 } })), to, accept: ['solr.deletesChildren'] });
  expect(await fetchSolrDocuments(solr, collection)).toEqual({ 'p,1\\': { n_l: 5 } });
});

test('an update preserves the direct values of copyField targets, and duplicates no copy', async () => {
  const collection = await createCore('copies');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'all', type: 'strings' },
    'add-copy-field': [
      { source: 'title_s', dest: 'all' },
      { source: '*_t', dest: '*_ss' },
    ],
  });
  await addDocuments(standalone, collection, [
    { id: '1', title_s: 'old', all: ['direct'], a_t: 'x' },
    { id: '2', title_s: 'old' },
  ]);
  const source = await createSource({ 1: { title_s: 'new' }, 2: { title_s: 'new' } });
  await runJob({ ...source, to: { solr: standalone.url, collection, mode: 'update' } });
  const documents = await fetchSolrDocuments(standalone, collection);
  documents[1].all.sort();
  expect(documents).toEqual({
    1: { title_s: 'new', all: ['direct', 'new'], a_t: 'x', a_ss: ['x'] },
    2: { title_s: 'new', all: ['new'] },
  });
});

test('a copy of a copyField target with direct values stores each copy once', async () => {
  const collection = await createCore('self_copy');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-copy-field': ['title_s', 'n_l'].map((source) => ({ source, dest: 'all_ss' })),
  });
  await addDocuments(standalone, collection, [
    { id: '1', title_s: 'é', n_l: 9007199254740993n, all_ss: ['direct', 'é'] },
    { id: '2', title_s: 'b' },
  ]);
  const readTargetValues = async () =>
    Object.entries(await fetchSolrDocuments(standalone, collection)).map(([id, { all_ss }]) => [id, all_ss.toSorted()]);
  const expected = await readTargetValues();
  const from = { solr: standalone.url, collection };
  await runJob({ from, to: { ...from, mode: 'replace' } });
  expect(await readTargetValues()).toEqual(expected);
  await runJob({
    from,
    to: { ...from, mode: 'upsert' },
    fields: [{ from: 'title_s', skip: true }],
    accept: ['mapping.server-copy'],
  });
  expect(await readTargetValues()).toEqual(expected);
});

test('an upsert that is resent after a lost reply stores a wildcard copy once', async () => {
  const collection = await createCore('resent_copy');
  await callJson(standalone, 'POST', `/${collection}/schema`, { 'add-copy-field': { source: '*_t', dest: '*_ss' } });
  let updateCount = 0;
  const proxy = await startHttpProxy(standalone, async ({ path, body }, forward) => {
    if (!path.includes('/update') || !body.includes('a_t') || updateCount++ > 0) return;
    await forward();
    return 'drop';
  });
  const to = { solr: proxy.url, collection, mode: 'upsert' };
  await runJob({ ...(await createSource({ 1: { a_t: 'x' } })), to }).finally(proxy.close);
  expect([updateCount, await fetchSolrDocuments(standalone, collection)]).toEqual([
    2,
    { 1: { a_t: 'x', a_ss: ['x'] } },
  ]);
});

test('append finds anonymous, uncommitted children in a collection that reports many documents', async () => {
  const collection = await createCore('large_nested');
  await callJson(standalone, 'POST', `/${collection}/update`, [{ id: 'p', _childDocuments_: [{ id: 'c' }] }]);
  const proxy = await createInflatingProxy();
  const job = { ...(await createSource({ p: { n_l: 1 }, flat: { n_l: 2 } })), to: { solr: proxy.url, collection } };
  expect(listRejectedKeys(await runJob(job, 3).finally(proxy.close))).toEqual(['p']);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ p: {}, c: {}, flat: { n_l: 2 } });
});

test('overwritten documents in a collection that reports many documents do not count as children', async () => {
  const collection = await createCore('large_flat');
  const documents = Array.from({ length: 5100 }, (_, index) => ({ id: `d${index}` }));
  await addDocuments(standalone, collection, [
    ...documents,
    ...documents,
    { id: 'z', _childDocuments_: [{ id: 'c' }] },
  ]);
  const proxy = await createInflatingProxy();
  const from = { solr: proxy.url, collection };
  const planExport = (query) =>
    runForager(['plan'], { job: { from: { ...from, query }, to: { solr: solr.url, collection } } });
  const [flat, nested] = await Promise.all(['id:d*', '*:*'].map(planExport)).finally(proxy.close);
  expect(flat.code, flat.stdout).toBe(0);
  expect(nested.stdout).toContain('solr.children');
});

test('an upsert into an empty collection keeps the copyField target value of an earlier row with the same key', async () => {
  const collection = await createCore('repeated_copy');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': [
      { name: 'all', type: 'strings' },
      { name: 'text', type: 'text_general', stored: false },
    ],
    'add-copy-field': [
      { source: 'title_s', dest: 'all' },
      { source: '*_txt', dest: 'text' },
    ],
  });
  const { from } = await createSource({ 1: { id: 'k', title_s: 'a', all: ['direct'] }, 2: { id: 'k', title_s: 'a' } });
  await runJob({ from, key: ['id'], to: { solr: standalone.url, collection, mode: 'upsert' } });
  expect((await fetchSolrDocuments(standalone, collection)).k.all.toSorted()).toEqual(['a', 'direct']);
});

test('an update preserves the direct values of a copyField target that has only doc values', async () => {
  const collection = await createCore('doc_values_copy');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'label', type: 'string', stored: false, useDocValuesAsStored: false },
    'add-copy-field': { source: 'title_s', dest: 'label' },
  });
  await addDocuments(standalone, collection, [
    { id: '1', label: 'direct' },
    { id: '2', title_s: 'copy' },
  ]);
  const to = { solr: standalone.url, collection, mode: 'update' };
  await runJob({ ...(await createSource({ 1: { n_l: 1 } })), to });
  const { response } = await callJson(standalone, 'GET', `/${collection}/select?q=id:1&fl=label,n_l`);
  expect(response.docs).toEqual([{ label: 'direct', n_l: 1 }]);
});

test('an update rejects a row that lacks an unstored field', async () => {
  const collection = await createCore('unstored');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'body', type: 'text_general', stored: false },
  });
  await addDocuments(standalone, collection, [
    { id: '1', body: 'kept' },
    { id: '2', body: 'old' },
  ]);
  const source = await createSource({ 1: { n_l: 1 }, 2: { n_l: 2, body: 'new' } });
  const job = { ...source, to: { solr: standalone.url, collection, mode: 'update' } };
  expect(await listBlockerCodes(job)).toEqual(['solr.writeOnly']);
  expect(listRejectedKeys(await runJob({ ...job, accept: ['solr.writeOnly'] }, 3))).toEqual(['1']);
  expect((await callJson(standalone, 'GET', `/${collection}/select?q=body:(kept+new)`)).response.numFound).toBe(2);
});

test('a masking processor in a schemaless chain runs, and an empty string that it would drop is rejected', async () => {
  const collection = await createCore('masked', MASK_PROCESSOR);
  const source = await createSource({ 1: { card_s: '4111', n_l: 1 }, 2: { card_s: '' } });
  const receipt = await runJob({ ...source, to: { solr: standalone.url, collection } }, 3);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { card_s: 'xxxx', n_l: 1 } });
  expect(listRejectedKeys(receipt)).toEqual(['2']);
});

test('a masking processor also runs on the values of an upsert', async () => {
  const collection = await createCore('masked_upsert', MASK_PROCESSOR);
  await addDocuments(standalone, collection, [{ id: '1', kept_s: 'a', tags_ss: ['old'] }]);
  const source = await createSource({ 1: { card_s: '4111', tags_ss: ['b', 'c'] }, 2: { card_s: '42' } });
  await runJob({ ...source, to: { solr: standalone.url, collection, mode: 'upsert' } });
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({
    1: { kept_s: 'a', card_s: 'xxxx', tags_ss: ['b', 'c'] },
    2: { card_s: 'xx' },
  });
});

test('a masking processor that initParams adds to /update runs', async () => {
  const collection = await createCore('init_params');
  await callJson(standalone, 'POST', `/${collection}/config`, {
    'add-updateprocessor': {
      name: 'mask',
      class: 'solr.RegexReplaceProcessorFactory',
      fieldName: 'card_s',
      pattern: '.',
      replacement: 'x',
    },
    'add-initparams': { name: 'masking', path: '/update/**', defaults: { processor: 'mask' } },
  });
  await runJob({ ...(await createSource({ 1: { card_s: '4111' } })), to: { solr: standalone.url, collection } });
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { card_s: 'xxxx' } });
});

test('a processor that can delete other documents blocks the plan', async () => {
  const signature = `<processor class="solr.processor.SignatureUpdateProcessorFactory">
    <str name="signatureField">hash_s</str><str name="fields">name_s</str><bool name="overwriteDupes">true</bool></processor>`;
  const to = { solr: standalone.url, collection: await createCore('signature', signature) };
  expect(await listBlockerCodes({ ...(await createSource({ 1: { name_s: 'a' } })), to })).toEqual([
    'solr.unsupportedProcessor',
  ]);
});

test('a document that TolerantUpdateProcessorFactory skips is a reject', async () => {
  const collection = names.getName('tolerant');
  await createCollection(solr, collection, { shards: 2, fields: [{ name: 'name', type: 'string', required: true }] });
  await callJson(solr, 'POST', `/${collection}/config`, {
    'set-user-property': { 'update.autoCreateFields': 'false' },
    'add-updateprocessor': { name: 'tolerant', class: 'solr.TolerantUpdateProcessorFactory' },
    'add-initparams': { name: 'tolerance', path: '/update/**', defaults: { processor: 'tolerant' } },
  });
  const documents = Array.from({ length: 100 }, (_, n) => [`d${n}`, n === 41 ? { n_l: n } : { n_l: n, name: 'x' }]);
  const to = { solr: solr.url, collection, mode: 'replace', maxRejects: 1 };
  const receipt = await runJob({ ...(await createSource(Object.fromEntries(documents))), to }, 3);
  expect(receipt).toMatchObject({ written: 99, rejected: 1, overwritten: 0 });
  expect(readRejects(receipt)).toMatchObject([{ key: 'd41', detail: expect.stringContaining('required') }]);
  expect(Object.keys(await fetchSolrDocuments(solr, collection))).toHaveLength(99);
});

test('under the implicit router, every mode writes an existing id to its shard', async () => {
  const collection = names.getName('implicit');
  await callCollectionsApi(`CREATE&name=${collection}&router.name=implicit&shards=a,b`);
  for (const shard of 'ab')
    await callJson(solr, 'POST', `/${collection}/update?commit=true&_route_=${shard}`, [{ id: shard }]);
  const before = await listDocuments(collection);
  const source = await createSource({ a: { n_l: 1 }, b: { n_l: 1 } });
  for (const mode of ['append', 'upsert', 'replace']) {
    await runJob({ ...source, to: { solr: solr.url, collection, mode } });
    expect(await listDocuments(collection), mode).toEqual(before.map((document) => ({ ...document, n_l: 1 })));
  }
  await runJob({ ...source, to: { solr: solr.url, collection, mode: 'delete' } });
  expect(await listDocuments(collection)).toEqual([]);
});

test('a changed router.field value is rejected, and an update reaches the shard of its document', async () => {
  const collection = names.getName('routed');
  await callCollectionsApi(`CREATE&name=${collection}&numShards=2&router.field=tenant_s`);
  const ids = [...'abcdefgh'];
  await addDocuments(
    solr,
    collection,
    ids.map((id) => ({ id, tenant_s: id })),
  );
  const before = await listDocuments(collection);
  const createRows = (getFields) => createSource(Object.fromEntries(ids.map((id) => [id, getFields(id)])));
  const to = { solr: solr.url, collection };
  const receipt = await runJob({ ...(await createRows(() => ({ tenant_s: 'a' }))), to }, 3);
  expect(await listDocuments(collection)).toEqual(before);
  expect(listRejectedKeys(receipt)).toEqual(ids.slice(1));
  for (const [n_l, getTenant] of [
    [1, (id) => id],
    [2, () => undefined],
  ]) {
    await runJob({ ...(await createRows((id) => ({ n_l, tenant_s: getTenant(id) }))), to: { ...to, mode: 'update' } });
    expect(await listDocuments(collection)).toEqual(before.map((document) => ({ ...document, n_l })));
  }
});

test('a field with a default does not disable the check of the other fields', async () => {
  const collection = await createCore('default');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'state', type: 'string', default: 'new' },
  });
  const source = await createSource({ 1: { state: 'old', name_s: 'sent' }, 2: { name_s: 'sent' } });
  await runJob({ ...source, to: { solr: standalone.url, collection } });
  const proxy = await startHttpProxy(standalone, ({ path, body }, forward) =>
    path.includes('/update') ? forward({ body: Buffer.from(body.toString().replace('sent', 'altered')) }) : undefined,
  );
  const { error } = await runJob({ ...source, to: { solr: proxy.url, collection } }, 1).finally(proxy.close);
  expect(error.code).toBe('check.different');
});

test('the plan lists each declared or dynamic field that a run adds', async () => {
  const collection = await createCore('added');
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'a' }]);
  const source = await createSource({ 2: { name_s: 'b', manager_phone: '1', email_s: 'c' } });
  const { json } = await runForager(['plan'], { job: { ...source, to: { solr: standalone.url, collection } } });
  expect(json.addedFields.toSorted()).toEqual(['email_s', 'manager_phone']);
});

test('a keyless append is not repeated through an alias and another address', async () => {
  const [collection, alias] = [names.getName('identity'), names.getName('identity_alias')];
  await createCollection(solr, collection);
  await callCollectionsApi(`CREATEALIAS&name=${alias}&collections=${collection}`);
  const job = { from: (await createSource({ 1: { n_l: 1 } })).from, key: [] };
  const { home } = await runForager(['run'], { job: { ...job, to: { solr: solr.url, collection } } });
  const proxy = await startHttpProxy(solr);
  const { code } = await runForager(['run'], {
    job: { ...job, to: { solr: proxy.url, collection: alias } },
    home,
  }).finally(proxy.close);
  expect([code, Object.keys(await fetchSolrDocuments(solr, collection)).length]).toEqual([2, 1]);
});

test('a NULL that a default would replace is rejected, unless the field omits NULLs', async () => {
  const collection = await createCore('null_default');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'state', type: 'string', default: 'new' },
  });
  const job = {
    ...(await createSource({ 1: { state: 'old' }, 2: { state: null } })),
    to: { solr: standalone.url, collection },
  };
  expect(listRejectedKeys(await runJob(job, 3))).toEqual(['2']);
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { state: 'old' } });
  await runJob({ ...job, fields: [...job.fields, { from: 'state', nulls: 'omit' }] });
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { state: 'old' }, 2: { state: 'new' } });
});

test('an unreadable update chain needs no accept entry, and fails the run if it changes a value', async () => {
  const collection = await createCore('unreadable_chain', MASK_PROCESSOR);
  const proxy = await startHttpProxy(standalone, ({ path }) =>
    path.includes('/config?') ? { status: 403 } : undefined,
  );
  const to = { solr: proxy.url, collection };
  try {
    await runJob({ ...(await createSource({ 1: { name_s: 'ann', n_l: 1 } })), to });
    expect(await fetchSolrDocuments(standalone, collection)).toEqual({ 1: { name_s: 'ann', n_l: 1 } });
    const source = await createSource({ 2: { card_s: '4111' } });
    const { error } = await runJob({ ...source, to: { ...to, mode: 'append' } }, 1);
    expect(error.message).toContain('card_s');
  } finally {
    await proxy.close();
  }
});

test('a keyed job without a mode is blocked only if it would erase stored values', async () => {
  const collection = await createCore('default_mode');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-field': { name: 'state', type: 'string', default: 'new' },
    'add-copy-field': { source: 'name_s', dest: ['_text_', 'all_ss'] },
  });
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'old' }]);
  const job = { ...(await createSource({ 1: { name_s: 'new' } })), to: { solr: standalone.url, collection } };
  await runJob(job);
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'old', n_l: 1, state: 'paid', all_ss: ['direct'] }]);
  const { blockers } = await runJob(job, 2);
  expect(blockers).toMatchObject([{ code: 'solr.modeRequired' }]);
  for (const name of ['n_l', 'state', 'all_ss']) expect(blockers[0].message).toContain(name);
});

test('a value that was sent directly to an indexed-only field blocks an update and an export', async () => {
  const collection = await createCore('catch_all');
  const from = { solr: standalone.url, collection };
  const update = { ...(await createSource({ 1: { n_l: 1 } })), to: { ...from, mode: 'update' } };
  await addDocuments(standalone, collection, [{ id: '1', _text_: 'extracted' }]);
  expect(await listBlockerCodes(update)).toEqual(['solr.lostInUpdate']);

  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-copy-field': { source: 'title_t', dest: '_text_' },
  });
  await addDocuments(standalone, collection, [{ id: '2', title_t: 'copied' }]);
  const to = { solr: solr.url, collection };
  expect(await listBlockerCodes(update)).toEqual(['solr.lostInUpdate']);
  expect(await listBlockerCodes({ from, to })).toEqual(['solr.unstored']);

  await addDocuments(standalone, collection, [{ id: '1', title_t: 'copied' }]);
  await runJob(update);
  expect((await runForager(['plan'], { job: { from, to } })).code).toBe(0);
});

test('a direct value among the copies in an indexed-only catch-all field blocks an upsert and an export', async () => {
  const collection = await createCore('mixed_catch_all');
  await callJson(standalone, 'POST', `/${collection}/schema`, { 'add-copy-field': { source: '*', dest: '_text_' } });
  const from = { solr: standalone.url, collection };
  const upsert = { ...(await createSource({ 1: { n_l: 1 } })), to: { ...from, mode: 'upsert' } };
  const document = { id: '1', title_t: 'Copied Title', at_dt: '2024-03-01T00:00:00Z', ok_b: true, price_d: 1.5 };
  await addDocuments(standalone, collection, [document, { id: 'second', title_t: 'other words' }]);
  await runJob(upsert);

  await addDocuments(standalone, collection, [{ ...document, _text_: 'extracted' }]);
  expect(await listBlockerCodes(upsert)).toEqual(['solr.lostInUpdate']);
  expect(await listBlockerCodes({ from, to: { solr: solr.url, collection } })).toEqual(['solr.unstored']);
  expect((await runJob({ ...upsert, accept: ['solr.lostInUpdate'] })).acceptedLosses).toEqual(['solr.lostInUpdate']);

  // The direct value is now beyond the sample.
  const copiedDocuments = Array.from({ length: 200 }, (_, index) => ({ id: `copied${index}`, title_t: 'words' }));
  await addDocuments(standalone, collection, [...copiedDocuments, { ...document, _text_: 'extracted' }]);
  expect(await listBlockerCodes(upsert)).toEqual(['solr.uncheckedCopyTarget']);
});

test('a UUID processor with its own field runs in an otherwise stock chain', async () => {
  const collection = await createCore(
    'uuid_field',
    '<processor class="solr.UUIDUpdateProcessorFactory"><str name="fieldName">uuid_s</str></processor>',
  );
  await runJob({ ...(await createSource({ a: { name_s: 'Ana' } })), to: { solr: standalone.url, collection } });
  expect(await fetchSolrDocuments(standalone, collection)).toEqual({
    a: { name_s: 'Ana', uuid_s: expect.stringMatching(/^[\da-f-]{36}$/) },
  });
});
