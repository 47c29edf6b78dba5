import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchAllHits, fetchDocuments, putDocuments } from '#e2e/support/search.ts';

const [hive, es] = await Promise.all([getServer('hive4'), getServer('es8')]);
const { getName, cleanUp } = createScratchNames({ hive, search: es });
afterAll(cleanUp);

const createJob = (query, to, jobOptions = {}) => ({
  from: { hive: hive.url, query },
  to: { elasticsearch: es.url, ...to },
  key: ['id'],
  timezone: 'UTC',
  ...jobOptions,
});
const fetchProperties = async (index) => (await callJson(es, 'GET', `/${index}/_mapping`))[index].mappings.properties;
const searchIds = async (index, query) =>
  (await callJson(es, 'POST', `/${index}/_search`, { query })).hits.hits.map((hit) => hit._id).sort();
const getFindingCodes = (findings) => findings.map((finding) => finding.code ?? finding.message.code);

const TEXTS = ['仓库🚚', 'x\u001ay', "it's; -- ok", 'C:\\new', '${hiveconf:a}', 'a\nb\r\n\t"c"\u0001', ''];
const toSqlLiteral = (text) => `decode(unhex('${Buffer.from(text).toString('hex')}'), 'UTF-8')`;

/** Each entry has a column definition, a low and a high value in SQL, and the two values expected in the document. */
const COLUMNS = [
  ['flag BOOLEAN', 'false', 'true', false, true],
  ['tiny TINYINT', '-128', '127', -128, 127],
  ['small SMALLINT', '-32768', '32767', -32768, 32767],
  ['medium INT', '-2147483648', '2147483647', -2147483648, 2147483647],
  ['big BIGINT', "cast('-9223372036854775808' AS BIGINT)", '9223372036854775807L', -(2n ** 63n), 2n ** 63n - 1n],
  ['single FLOAT', 'cast(0.1 AS FLOAT)', "cast('3.4028235E38' AS FLOAT)", 0.1, 3.4028235e38],
  ['wide DOUBLE', "cast('4.9E-324' AS DOUBLE)", "cast('1.7976931348623157E308' AS DOUBLE)", 5e-324, Number.MAX_VALUE],
  ['amt DECIMAL(20,4)', '-0.0001BD', '1234567890123456.7891BD', -0.0001, '1234567890123456.7891'],
  ['huge DECIMAL(38,0)', '0BD', `${'9'.repeat(38)}BD`, 0, 10n ** 38n - 1n],
  ['code STRING', "''", "'007'", '', '007'],
  ['short VARCHAR(5)', "'a'", "'仓库🚚'", 'a', '仓库🚚'],
  ['fixed CHAR(4)', "'ab'", "'abcd'", 'ab', 'abcd'],
  ['bytes BINARY', "unhex('00')", "unhex('FF00C328')", 'AA==', '/wDDKA=='],
  ['born DATE', "DATE '1600-02-29'", "DATE '9999-12-31'", '1600-02-29', '9999-12-31'],
  [
    'ts TIMESTAMP',
    "TIMESTAMP '1970-01-01 00:00:00'",
    "TIMESTAMP '2024-03-01 00:30:00.123456789'",
    '1970-01-01T00:00:00Z',
    '2024-03-01T00:30:00.123456789Z',
  ],
  ['longs ARRAY<BIGINT>', 'array(1L)', 'array(9007199254740993L, NULL)', [1], [9007199254740993n, null]],
  ['texts ARRAY<STRING>', "array('a')", `array(${TEXTS.map(toSqlLiteral).join()})`, ['a'], TEXTS],
  [
    'by_number MAP<INT,DECIMAL(20,4)>',
    'map(1, cast(0.1 AS DECIMAL(20,4)))',
    'map(-7, 1234567890123456.7891BD)',
    { 1: 0.1 },
    { '-7': '1234567890123456.7891' },
  ],
  [
    'lines ARRAY<STRUCT<sku:STRING,seen:TIMESTAMP,raw:BINARY,tags:MAP<STRING,ARRAY<INT>>>>',
    "array(named_struct('sku', 'x', 'seen', cast(NULL AS TIMESTAMP), 'raw', unhex('00'), 'tags', map('a', array(1))))",
    "array(named_struct('sku', 'y\"', 'seen', TIMESTAMP '2024-03-01 00:30:00.5', 'raw', unhex('FF22'), 'tags', map('k.1', array(1, 2))))",
    [{ sku: 'x', seen: null, raw: 'AA==', tags: { a: [1] } }],
    [{ sku: 'y"', seen: '2024-03-01T00:30:00.5Z', raw: '/yI=', tags: { 'k.1': [1, 2] } }],
  ],
];

beforeAll(async () => {
  const buildSelect = (id, valueIndex) => `SELECT ${id}, ${COLUMNS.map((column) => column[valueIndex]).join(', ')}`;
  await queryHive(
    hive,
    `CREATE TABLE ${getName('types')} (id INT, ${COLUMNS.map(([column]) => column).join(', ')}) STORED AS ORC`,
    `INSERT INTO ${getName('types')} ${buildSelect(1, 1)} UNION ALL ${buildSelect(2, 2)}`,
    `INSERT INTO ${getName('types')} (id) VALUES (3)`,
  );
});

test('every Hive type is written exactly, and a NULL is omitted', async () => {
  const index = getName('types');
  const tableJob = {
    ...createJob(undefined, { index, settings: { number_of_shards: 2 } }),
    from: { hive: hive.url, table: index },
  };
  const { code, json, stderr } = await runForager(['run'], { job: tableJob });
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ status: 'done', read: 3, written: 3, overwritten: 0, verified: true });

  const buildDocument = (id, valueIndex) => ({
    id,
    ...Object.fromEntries(COLUMNS.map((column) => [column[0].split(' ')[0], column[valueIndex]])),
  });
  expect(await fetchDocuments(es, index)).toEqual({ 1: buildDocument(1, 3), 2: buildDocument(2, 4), 3: { id: 3 } });
  expect(await searchIds(index, { exists: { field: 'ts' } })).toEqual(['1', '2']);
  expect(await searchIds(index, { term: { 'lines.tags.a': '1' } })).toEqual(['1']);

  const types = Object.entries(await fetchProperties(index)).map(([field, { type = 'object' }]) => [field, type]);
  expect(Object.fromEntries(types)).toMatchObject({
    tiny: 'byte',
    big: 'long',
    amt: 'double',
    code: 'keyword',
    born: 'date',
    by_number: 'flattened',
  });
  expect((await callJson(es, 'GET', `/${index}/_settings`))[index].settings.index.number_of_shards).toBe('2');
});

test("timestamps use the job's time zone instead of the client's, and a DATE is never shifted", async () => {
  const query = "SELECT 1 AS id, TIMESTAMP '2024-03-01 00:30:00' AS ts, DATE '2024-03-01' AS born";
  await callJson(es, 'PUT', `/${getName('denver')}`, { mappings: { properties: { born: { type: 'date' } } } });
  for (const [index, TZ] of [
    [getName('utc'), 'UTC'],
    [getName('denver'), 'America/Denver'],
  ]) {
    const { code, stderr } = await runForager(['run'], {
      job: createJob(query, { index }, { timezone: 'Asia/Shanghai' }),
      env: { TZ },
    });
    expect(code, stderr).toBe(0);
    expect(await fetchDocuments(es, index)).toEqual({ 1: { id: 1, ts: '2024-02-29T16:30:00Z', born: '2024-03-01' } });
    expect(await searchIds(index, { term: { ts: 1709224200000 } })).toEqual(['1']);
  }
});

test('an existing mapping determines the date formats, and missing fields are added to it', async () => {
  const index = getName('formats');
  const createDateMapping = (format) => ({ type: 'date', format });
  const properties = {
    a: createDateMapping('basic_date'),
    b: createDateMapping('yyyy/MM/dd HH:mm:ss||yyyy/MM/dd'),
    s: createDateMapping('epoch_second'),
    p: { type: 'geo_point' },
  };
  await callJson(es, 'PUT', `/${index}`, { mappings: { dynamic: 'strict', properties } });
  const query = `SELECT 1 AS id, DATE '2024-05-07' AS a, TIMESTAMP '2024-05-08 09:10:11' AS b, TIMESTAMP '2024-05-01 08:00:00' AS s,
    array(cast(20.25 AS DOUBLE), cast(10.5 AS DOUBLE)) AS p, 7 AS user_id, 'x' AS order_no, 'The Quick brown fox' AS body`;
  const fields = [
    { from: 'user_id', to: 'user.id', type: 'keyword' },
    { from: 'body', analyzer: 'whitespace' },
  ];
  const { code, stderr } = await runForager(['run'], {
    job: createJob(query, { index }, { fields, rules: [{ match: 'order_*', names: 'camelCase' }] }),
  });
  expect(code, stderr).toBe(0);
  expect((await fetchDocuments(es, index))[1]).toEqual({
    ...{ id: 1, a: '20240507', b: '2024/05/08 09:10:11', s: 1714550400, p: { lat: 10.5, lon: 20.25 } },
    ...{ user: { id: '7' }, orderNo: 'x', body: 'The Quick brown fox' },
  });
  expect(await fetchProperties(index)).toMatchObject({
    user: { properties: { id: { type: 'keyword' } } },
    body: { type: 'text', analyzer: 'whitespace' },
  });
});

test('a date pattern creates daily indices, rejects a NULL, and blocks the week-based year', async () => {
  const query = `SELECT stack(3, 1, TIMESTAMP '2024-12-30 10:00:00', 2, TIMESTAMP '2024-12-31 23:59:59.5', 3, cast(NULL AS TIMESTAMP)) AS (id, ts)`;
  const { code, json, stderr } = await runForager(['run'], {
    job: createJob(query, { index: getName('ev-{ts|yyyy.MM.dd}') }),
  });
  expect(code, stderr).toBe(3);
  expect((await fetchAllHits(es, getName('ev-*'))).map((hit) => [hit._id, hit._index]).sort()).toEqual([
    ['1', getName('ev-2024.12.30')],
    ['2', getName('ev-2024.12.31')],
  ]);
  expect(readRejects(json)).toMatchObject([{ key: '3', field: 'ts' }]);

  const planJob = (options) =>
    runForager(['plan'], {
      job: createJob(`SELECT 1.5BD AS amt, t.* FROM (${query}) t`, { index: getName('ev-{ts|YYYY.MM.dd}') }, options),
    });
  expect((await planJob()).json.findings).toContainEqual(
    expect.objectContaining({ code: 'es.index.weekYear', severity: 'blocked' }),
  );
  const acceptedPlan = await planJob({ accept: ['es.index.weekYear'] });
  expect(getFindingCodes(acceptedPlan.json.findings)).toContain('es.plan.decimal');
});

test('an upsert writes NULL unless nulls is omit, preserves other fields and digits, and drops old map keys', async () => {
  const index = getName('nulls');
  await callJson(es, 'PUT', `/${index}`, { mappings: { properties: { tags: { type: 'flattened' } } } });
  await putDocuments(es, index, { 1: { note: 'old', memo: 'old', extra: 5, tags: { gone: 'x' } } });
  const query = `SELECT id, cast(NULL AS STRING) AS note, cast(NULL AS STRING) AS memo, 1234567890123456.7891BD AS amt, map('k', 'v') AS tags
    FROM (SELECT explode(array(1, 2)) AS id) t`;
  const fields = [{ from: 'memo', nulls: 'omit' }];
  const { code, json, stderr } = await runForager(['run'], {
    job: createJob(query, { index, mode: 'upsert' }, { fields }),
  });
  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ written: 2, overwritten: 1, verified: true });
  const commonFields = { amt: '1234567890123456.7891', tags: { k: 'v' } };
  expect(await fetchDocuments(es, index)).toEqual({
    1: { id: 1, note: null, memo: 'old', extra: 5, ...commonFields },
    2: { id: 2, ...commonFields },
  });

  const plan = await runForager(['plan'], { job: createJob(query, { index }) });
  expect(JSON.stringify(plan.json.findings)).toMatch(/es\.plan\.modeRequired.*extra/);
});

test('invalid rows are rejected with key, field and reason, and no row is sent twice', async () => {
  const index = getName('bad');
  await callJson(es, 'PUT', `/${index}`, {
    mappings: { properties: { k: { type: 'keyword' }, n: { type: 'integer' }, ip: { type: 'ip' } } },
  });
  const proxy = await startHttpProxy(es);
  const query = `SELECT if(i = 90, repeat('长', 200), cast(i AS STRING)) AS id, if(i = 70, repeat('字', 11000), 'k') AS k,
    if(i = 40, 3000000000L, i) AS n, if(i = 80, 'nowhere', '10.0.0.1') AS ip, if(i = 20, cast('NaN' AS DOUBLE), 1.5D) AS x
    FROM (SELECT posexplode(split(space(99), ' ')) AS (i, s)) t`;
  const { code, json, stderr } = await runForager(['run'], {
    job: createJob(query, { index, elasticsearch: proxy.url }),
  });
  await proxy.close();
  expect(code, stderr).toBe(3);
  expect(json).toMatchObject({ read: 100, written: 95, rejected: 5, verified: true });
  const rejects = readRejects(json).map(({ key, field }) => [field, key.slice(0, 2)]);
  expect(Object.fromEntries(rejects)).toEqual({ x: '20', n: '40', k: '70', ip: '80', id: '长长' });
  const bulkBodies = proxy.requests.filter(({ path }) => path.includes('_bulk')).map(({ body }) => body.toString());
  expect(bulkBodies.join('').match(/nowhere/g)).toHaveLength(1);
});

test('a column of complete JSON documents is written unchanged', async () => {
  const index = getName('whole');
  const query = `SELECT stack(3, 1, '{"n": 9007199254740993,\\n"o": {"a": [1.10]}}', 2, '[1]', 3, '{"broken') AS (id, body)`;
  const fields = [
    { from: 'id', to: '_id' },
    { from: 'body', to: '_source' },
  ];
  const { code, json, stderr } = await runForager(['run'], {
    job: createJob(query, { index }, { key: undefined, fields }),
  });
  expect(code, stderr).toBe(3);
  expect(await fetchDocuments(es, index)).toEqual({ 1: { n: 9007199254740993n, o: { a: [1.1] } } });
  expect(readRejects(json).map(({ field }) => field)).toEqual(['body', 'body']);
});
