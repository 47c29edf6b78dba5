import { afterAll, describe, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { addDocuments, listMatchingCollections, createCollection, fetchSolrDocuments } from '#e2e/support/solr.ts';

const [solr, hive, search] = await Promise.all([getServer('solr'), getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ solr, hive, search });
const sql = await openHiveSession(hive);
afterAll(() => sql.close().then(names.cleanUp));

async function runJob(job, expectedCode = 0) {
  const result = await runForager(['run'], { job });
  expect(result.code, result.stdout + result.stderr).toBe(expectedCode);
  return result.json;
}

const fetchFields = async (collection) =>
  Object.fromEntries(
    (await callJson(solr, 'GET', `/${collection}/schema/fields`)).fields.map((field) => [field.name, field]),
  );

describe('a source with dynamic, doc-values and unstored fields, in two shards', async () => {
  const collection = names.getName('source');
  const fields = [
    { name: 'dv', type: 'strings', stored: false, docValues: true, useDocValuesAsStored: false },
    { name: 'body', type: 'text_general', stored: false },
  ];
  await createCollection(solr, collection, { fields, shards: 2 });
  await addDocuments(solr, collection, [
    { id: '1', c_ss: ['b', 'a', 'b'], dv: ['z'], body: 'hi', n_l: 9007199254740993n },
    { id: '2' },
    { id: 'other', at_dt: '2024-05-01T08:00:00.120Z' },
  ]);

  test('keeps every value of a multi-valued field, and warns of an unstored field whose loss the job accepts', async () => {
    const table = names.getName('from_solr');
    const from = { solr: solr.url, collection, query: 'id:(1 OR 2)' };
    const receipt = await runJob({ from, to: { hive: hive.url, table }, accept: ['solr.unstored'] });
    expect(receipt).toMatchObject({ read: 2, written: 2, verified: true });
    expect(receipt.warnings.join()).toMatch(/body is indexed but not stored/);
    expect((await sql.query(`SELECT id, c_ss, dv, n_l FROM ${table}`)).sort()).toEqual([
      ['1', '["b","a","b"]', '["z"]', '9007199254740993'],
      ['2', null, null, null],
    ]);
  });

  test('is copied to Elasticsearch with its ids', async () => {
    const index = names.getName('from_solr');
    const fields = [{ from: 'body', skip: true }];
    await runJob({ from: { solr: solr.url, collection }, to: { elasticsearch: search.url, index }, fields });
    expect(await fetchDocuments(search, index)).toEqual({
      1: { id: '1', c_ss: ['b', 'a', 'b'], dv: ['z'], n_l: 9007199254740993n },
      2: { id: '2' },
      other: { id: 'other', at_dt: '2024-05-01T08:00:00.12Z' },
    });
  });

  test('a partial update that would lose the unstored fields is blocked', async () => {
    const from = { hive: hive.url, query: "SELECT '1' AS id, 'x' AS a_s" };
    const { blockers } = await runJob({ from, to: { solr: solr.url, collection, mode: 'upsert' } }, 2);
    expect(blockers.map(({ message }) => /^\w+ is not stored/.exec(message)[0]).sort()).toEqual([
      'body is not stored',
      'dv is not stored',
    ]);
  });
});

describe('a schema that alters or discards written values', async () => {
  const collection = names.getName('altering');
  await createCollection(solr, collection, { shards: 2 });
  await callJson(solr, 'POST', `/${collection}/schema`, {
    'add-field-type': { name: 'place', class: 'solr.LatLonPointSpatialField', docValues: true },
    'add-field': [
      { name: 'void', type: 'string', stored: false, indexed: false, docValues: false },
      { name: 'tags', type: 'strings', stored: false, docValues: true },
      { name: 'spot', type: 'place', stored: false },
      { name: 'state', type: 'string', default: 'new' },
      { name: 'all', type: 'strings' },
    ],
    'add-copy-field': { source: 'state', dest: 'all' },
  });
  const createJob = (columns, mode = 'append') => ({
    from: { hive: hive.url, query: `SELECT '1' AS id, ${columns}` },
    to: { solr: solr.url, collection, mode },
  });

  test('a field that discards its values blocks the plan', async () => {
    expect((await runJob(createJob("'x' AS `void`"), 2)).blockers.map(({ code }) => code)).toEqual(['solr.discards']);
  });

  test('the receipt lists each field whose values change, on write and on read', async () => {
    const columns = "array('z', 'a', 'z') AS tags, '1.123456789012,2.5' AS spot, CAST(NULL AS STRING) AS state";
    const warnings = (
      await runJob({
        ...createJob(`${columns}, array('own') AS \`all\``),
        fields: [{ from: 'state', nulls: 'omit' }],
        accept: ['judge.unordered', 'solr.writeOnly'],
      })
    ).warnings.join();
    expect((await fetchSolrDocuments(solr, collection))[1]).toMatchObject({
      tags: ['a', 'z'],
      spot: '1.1234568,2.5',
      state: 'new',
    });
    for (const pattern of [/tags: The target sorts/, /spot is not stored/, /all is a copyField/])
      expect(warnings).toMatch(pattern);
    const to = { elasticsearch: search.url, index: collection };
    expect(
      (await runJob({ from: { solr: solr.url, collection }, to, accept: ['solr.approximate'] })).warnings.join(),
    ).toMatch(/spot is not stored/);
  });

  test('a partial update is blocked once it would delete child documents', async () => {
    expect(await runJob(createJob("'x' AS a_s", 'upsert'))).toMatchObject({ written: 1 });
    await addDocuments(solr, collection, [{ id: '1', _childDocuments_: [{ id: 'child' }] }]);
    expect((await runJob(createJob("'y' AS a_s", 'upsert'), 2)).blockers.map(({ code }) => code)).toEqual([
      'solr.childrenLost',
    ]);
  });
});

test('child documents with _nest_path_ survive an update of their parent, and a read warns that it unlinks them', async () => {
  const collection = names.getName('nested');
  await createCollection(solr, collection);
  await callJson(solr, 'POST', `/${collection}/schema`, {
    'add-field-type': { name: '_nest_path_', class: 'solr.NestPathField' },
    'add-field': { name: '_nest_path_', type: '_nest_path_' },
  });
  await addDocuments(solr, collection, [{ id: '1', parts: [{ id: 'child', a_s: 'kept' }] }]);
  const store = { solr: solr.url, collection };
  await runJob({ from: { hive: hive.url, query: "SELECT '1' AS id, 'x' AS a_s" }, to: { ...store, mode: 'update' } });
  expect(await fetchSolrDocuments(solr, collection)).toMatchObject({ 1: { a_s: 'x' }, child: { a_s: 'kept' } });
  const { warnings } = await runJob({
    from: store,
    to: { elasticsearch: search.url, index: collection },
    accept: ['solr.children'],
  });
  expect(warnings.join()).toMatch(/matches child documents/);
});

test('a schemaless collection gets typed fields before the load, so that Solr guesses, drops and renames nothing', async () => {
  const [collection, unrelatedCollection] = [names.getName('schemaless'), names.getName('source')];
  await createCollection(solr, collection);
  const query = `SELECT '1' AS id, '007' AS code, TIMESTAMP '2024-05-01 08:00:00.123456' AS at, '' AS \`名称\`, '5' AS size_i
    UNION ALL SELECT '2', 'A9', NULL, 'x', NULL`;
  const receipt = await runJob({
    from: { hive: hive.url, query },
    to: { solr: solr.url, collection },
    timezone: 'UTC',
    accept: ['judge.fraction'],
  });
  expect(receipt).toMatchObject({ written: 2, verified: true });
  expect(receipt.warnings.join()).toMatch(/at: .*(digits|millisecond)/);
  expect(await fetchSolrDocuments(solr, collection)).toEqual({
    1: { code: '007', at: '2024-05-01T08:00:00.123Z', 名称: '', size_i: 5 },
    2: { code: 'A9', 名称: 'x' },
  });
  const fields = await fetchFields(collection);
  expect([fields.code.type, fields.at.type, fields.size_i]).toEqual(['string', 'pdate', undefined]);
  expect(await fetchFields(unrelatedCollection)).not.toHaveProperty('code');
});

test('a schema that another collection shares is never changed', async () => {
  const [owner, collection] = [names.getName('schemaless'), names.getName('sharer')];
  await createCollection(solr, collection, { configName: `${owner}.AUTOCREATED` });
  const job = { from: { hive: hive.url, query: "SELECT '1' AS id, 7L AS size" }, to: { solr: solr.url, collection } };
  const { code, json } = await runForager(['plan'], { job });
  expect(code).toBe(2);
  expect(json.findings.filter(({ severity }) => severity === 'blocked')).toMatchObject([
    { code: 'solr.frozen.shared', field: 'size' },
  ]);
});

test('every Hive type round-trips through a new collection with its name, type and value', async () => {
  const [table, collection, roundTripTable] = ['typed', 'typed', 'typed_back'].map(names.getName);
  await sql.query(`CREATE TABLE ${table} AS SELECT 9223372036854775807L AS k, 'a,b \${x}' AS part, true AS b, 1Y AS tiny,
    CAST(0.1 AS FLOAT) AS f, CAST('NaN' AS DOUBLE) AS d, 12345678901234567890.12BD AS money, DATE '1500-03-01' AS day,
    TIMESTAMP '2024-03-01 00:30:00.123' AS at, unhex('00FF') AS bin, array('b', '', 'b') AS tags,
    map('x', 1) AS counts, named_struct('city', '北京', 'zip', 7) AS place, array(array(1), array(2, 3)) AS grid`);
  const timezone = 'Asia/Shanghai';
  const job = { from: { hive: hive.url, table }, to: { solr: solr.url, collection }, key: ['k', 'part'], timezone };
  expect(await runJob(job)).toMatchObject({ written: 1, verified: true, overwritten: 0 });
  expect(Object.values(await fetchSolrDocuments(solr, collection))).toEqual([
    {
      ...{ k: 9223372036854775807n, part: 'a,b ${x}', b: true, tiny: 1, f: 0.1, d: 'NaN', bin: 'AP8=' },
      ...{ money: '12345678901234567890.12', day: '1500-03-01T00:00:00Z', at: '2024-02-29T16:30:00.123Z' },
      ...{ tags: ['b', '', 'b'], counts: '{"x":1}', place_city: '北京', place_zip: 7, grid: '[[1],[2,3]]' },
    },
  ]);
  await runJob({ from: { solr: solr.url, collection }, to: { hive: hive.url, table: roundTripTable }, timezone });
  expect(await sql.query(`DESCRIBE ${roundTripTable}`)).toEqual(await sql.query(`DESCRIBE ${table}`));
  expect(await sql.query(`SELECT * FROM ${roundTripTable}`)).toEqual(await sql.query(`SELECT * FROM ${table}`));
});

test('the documents that Solr rejects are identified in their batch, and a replace with rejects keeps the old data', async () => {
  const [index, collection] = [names.getName('people'), names.getName('strict')];
  await createCollection(solr, collection, { fields: [{ name: 'name', type: 'string', required: true }] });
  const people = Array.from({ length: 40 }, (_, row) => [
    `p${row}`,
    row % 17 === 3 ? { n: row } : { n: row, name: 'x' },
  ]);
  await putDocuments(search, index, Object.fromEntries(people));
  const job = { from: { elasticsearch: search.url, index }, to: { solr: solr.url, collection } };
  const receipt = await runJob(job, 3);
  expect(receipt).toMatchObject({ read: 40, written: 37, rejected: 3, verified: true });
  const rejects = readRejects(receipt).sort((first, second) => first.key.localeCompare(second.key));
  expect(rejects).toMatchObject(
    ['p20', 'p3', 'p37'].map((key) => ({ key, field: 'name', detail: expect.stringContaining('required') })),
  );

  const before = await fetchSolrDocuments(solr, collection);
  expect(Object.keys(before)).toHaveLength(37);
  await runJob({ ...job, to: { ...job.to, mode: 'replace' } }, 1);
  expect(await fetchSolrDocuments(solr, collection)).toEqual(before);
  expect(await listMatchingCollections(solr, collection)).toEqual([collection]);
});

test('a collection can be replaced repeatedly, and its other aliases are moved', async () => {
  const [collection, alias] = [names.getName('strict'), names.getName('alias')];
  await callJson(solr, 'GET', `/admin/collections?action=CREATEALIAS&name=${alias}&collections=${collection}`);
  for (const name of ['first', 'second']) {
    const from = { hive: hive.url, query: `SELECT 'k' AS id, '${name}' AS name` };
    await runJob({ from, to: { solr: solr.url, collection, mode: 'replace', allowShrink: true } });
  }
  expect(await fetchSolrDocuments(solr, alias)).toEqual({ k: { name: 'second' } });
  expect(await listMatchingCollections(solr, collection)).toHaveLength(1);
});

test('a collection with router.field and lagging replicas is counted and searched on the correct shards and replicas', async () => {
  const [index, collection] = [names.getName('tenants'), names.getName('routed')];
  const documents = Object.fromEntries([...'abcdefgh'].map((id, n) => [id, { tenant: `t${n}` }]));
  await putDocuments(search, index, documents);
  const from = { elasticsearch: search.url, index };
  const to = { solr: solr.url, collection };
  const settings = { numShards: 2, 'router.field': 'tenant', nrtReplicas: 0, tlogReplicas: 1, pullReplicas: 1 };
  expect(await runJob({ from, to: { ...to, settings } })).toMatchObject({ written: 8, verified: true });
  expect(await runJob({ from, to: { ...to, mode: 'delete' } })).toMatchObject({ written: 8, skipped: 0 });
  const remaining = await callJson(solr, 'GET', `/${collection}/select?q=*:*&shards.preference=replica.leader:true`);
  expect(remaining.response.numFound).toBe(0);
});
