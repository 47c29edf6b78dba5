import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchAllHits, fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { fetchColumnTypes, querySortedRows } from './hive-tables.ts';

const [hive, search, opensearch] = await Promise.all([getServer('hive4'), getServer('es8'), getServer('opensearch')]);
const sql = await openHiveSession(hive);
const names = createScratchNames({ hive, search });
const openSearchNames = createScratchNames({ search: opensearch });
afterAll(() => Promise.all([names.cleanUp(), openSearchNames.cleanUp(), sql.close()]));

const staging = `file://${createTempDirectory()}`;
const keyword = { type: 'keyword' };

async function runJob(job, options = {}) {
  const { code, json, stderr } = await runForager(['run'], { job, ...options });
  expect([0, 3], stderr).toContain(code);
  return json;
}

const createJobToHive = (index, table, jobOptions = {}, store = search) => ({
  from: { elasticsearch: store.url, index },
  to: { hive: hive.url, table, staging },
  ...jobOptions,
});
const createJobToSearch = (table, index, store = search) => ({
  from: { hive: hive.url, table },
  to: { elasticsearch: store.url, index },
});

describe('an index with edge cases of every field type', () => {
  const [index, table, roundTripIndex] = ['awkward', 'awkward', 'awkward_back'].map(names.getName);
  const texts = [
    'a\nb',
    'c\td',
    'e\u0001f',
    'g\r\nh',
    '\\N',
    '仓库🚚',
    'x\u001ay',
    "it's; -- ok",
    'C:\\new',
    '${hiveconf:a}',
  ];
  const documents = {
    1: '{"t":"2024-05-01T08:00","a":"20240507","b":"2024/05/08","s":1714550400,"nanos":"2024-01-20T09:00:00.123456789-05:00"}',
    2: '{"t":"2024-05-01T16:00:00+08:00","lines":[{"sku":"x","qty":[1,2]},{"sku":"y","qty":3}],"p":{"lat":10.5,"lon":20.25}}',
    3: '{"t":1714550400000,"lines":[],"p":[20.25,10.5],"n":9007199254740993,"k":"00123456789012345678901"}',
    4: '{"lines":null,"p":"10.5,20.25","n":-9223372036854775808,"k":9007199254740995}',
    5: '{"orderNo":"A1","shipTo":{"zipCode":"00123"},"Kind":"x","kind":"y","p":"POINT (20.25 10.5)","select":"s","名字":"值"}',
    ...Object.fromEntries(texts.map((msg, position) => [10 + position, { msg }])),
  };
  const selectCells = async (selectList, where) =>
    (await querySortedRows(sql, `SELECT doc_id, ${selectList} FROM ${table} WHERE ${where}`)).map((row) =>
      row.slice(1),
    );

  beforeAll(async () => {
    const properties = {
      t: { type: 'date' },
      a: { type: 'date', format: 'basic_date' },
      b: { type: 'date', format: 'yyyy/MM/dd HH:mm:ss||yyyy/MM/dd' },
      s: { type: 'date', format: 'epoch_second' },
      nanos: { type: 'date_nanos' },
      lines: { type: 'nested', properties: { sku: keyword, qty: { type: 'integer' } } },
      p: { type: 'geo_point' },
      n: { type: 'long' },
      shipTo: { properties: { zipCode: keyword } },
      ...Object.fromEntries(['k', 'orderNo', 'Kind', 'kind', 'msg', 'select', '名字'].map((name) => [name, keyword])),
    };
    await callJson(search, 'PUT', `/${index}`, { mappings: { properties } });
    await putDocuments(search, index, documents);
    // The proxy splits responses inside multi-byte characters.
    const proxy = await startHttpProxy(search, async (_, forward) => ({ ...(await forward()), splitBytes: 7 }));
    const job = { ...createJobToHive(index, table, { timezone: 'UTC' }, proxy), to: { hive: hive.url, table } };
    const receipt = await runJob(job, { env: { TZ: 'America/Denver' } }).finally(() => proxy.close());
    expect(receipt).toMatchObject({ read: 15, written: 15, rejected: 0, verified: true });
  });

  test('every format of a date produces the same timestamp', async () => {
    expect(await selectCells('t', 't IS NOT NULL')).toEqual(Array(3).fill(['2024-05-01 08:00:00']));
    expect(await selectCells('a, b, s, nanos', "doc_id = '1'")).toEqual([
      ['2024-05-07', '2024-05-08 00:00:00', '2024-05-01 08:00:00', '2024-01-20 14:00:00.123456789'],
    ]);
  });

  test('arrays inside arrays of objects preserve the difference between an empty array and NULL', async () => {
    expect((await fetchColumnTypes(sql, table)).lines).toMatch(
      /^array<struct<(?=.*sku:string)(?=.*qty:array<int>).*>>$/,
    );
    const lines = await selectCells('lines', "doc_id IN ('2', '3', '4')");
    expect(lines.map(([text]) => JSON.parse(text))).toEqual([
      [
        { sku: 'x', qty: [1, 2] },
        { sku: 'y', qty: [3] },
      ],
      [],
      null,
    ]);
  });

  test('every format of a geo_point produces the same coordinates', async () => {
    expect(await selectCells('p_lat, p_lon', 'p_lat IS NOT NULL')).toEqual(Array(4).fill(['10.5', '20.25']));
  });

  test('64-bit integers and codes keep every digit', async () => {
    expect(await selectCells('n, k', 'n IS NOT NULL')).toEqual([
      ['9007199254740993', '00123456789012345678901'],
      ['-9223372036854775808', '9007199254740995'],
    ]);
  });

  test('names that Hive would lower-case or reject get distinct columns', async () => {
    const kindColumns = Object.keys(await fetchColumnTypes(sql, table)).filter((name) => name.startsWith('kind'));
    const [row] = await selectCells(
      `order_no, ship_to_zip_code, \`select\`, \`名字\`, ${kindColumns.join()}`,
      "doc_id = '5'",
    );
    expect(row.slice(0, 4)).toEqual(['A1', '00123', 's', '值']);
    expect(row.slice(4).sort()).toEqual(['x', 'y']);
  });

  test('line breaks, separators and variable references are stored as text, in one row each', async () => {
    expect((await selectCells('msg', 'msg IS NOT NULL')).flat()).toEqual(texts);
  });

  test('the reverse mapping restores names, nesting, types and ids', async () => {
    await runJob({ ...createJobToSearch(table, roundTripIndex), timezone: 'UTC' });
    const restored = await fetchDocuments(search, roundTripIndex);
    expect(Object.keys(restored)).toEqual(Object.keys(documents));
    expect(restored[5]).toEqual({ ...JSON.parse(documents[5]), p: { lat: 10.5, lon: 20.25 } });
    expect(restored[3]).toMatchObject({ n: 9007199254740993n, k: '00123456789012345678901' });
    expect(restored[1]).toMatchObject({ a: '20240507', b: '2024/05/08 00:00:00' });
    expect(texts.map((_, position) => restored[10 + position].msg)).toEqual(texts);
    const { properties } = (await callJson(search, 'GET', `/${roundTripIndex}/_mapping`))[roundTripIndex].mappings;
    expect(properties).toMatchObject({
      lines: { type: 'nested' },
      p: { type: 'geo_point' },
      nanos: { type: 'date_nanos' },
    });
  });

  test('the plan for a default text table warns about values that it cannot store, and the run loads the others', async () => {
    const plainTable = names.getName('plain');
    await sql.query(`CREATE TABLE ${plainTable} (doc_id STRING, msg STRING) STORED AS TEXTFILE`);
    const job = createJobToHive(index, plainTable, { otherFields: 'skip', fields: [{ from: '_id' }, { from: 'msg' }] });
    const plan = await runForager(['plan'], { job, json: false });
    expect(plan.stdout + plan.stderr).toMatch(/msg.*reject|reject.*msg/is);

    const receipt = await runJob(job);
    expect(
      readRejects(receipt)
        .map(({ key, field }) => [key, field])
        .sort(),
    ).toEqual(['10', '12', '13', '14'].map((key) => [key, 'msg']));
    const writtenRows = await querySortedRows(sql, `SELECT doc_id, msg FROM ${plainTable} WHERE msg IS NOT NULL`);
    expect(writtenRows.map(([, msg]) => msg)).toEqual([texts[1], ...texts.slice(5)]);
  });

  test("a text table that Forager creates stores every string, and the job's time zone determines the local time", async () => {
    const escapedTable = names.getName('escaped');
    const fields = [{ from: '_id' }, { from: 'msg' }, { from: 't' }, { from: 'a', type: 'STRING' }];
    const job = createJobToHive(index, escapedTable, { otherFields: 'skip', fields, timezone: 'Asia/Shanghai' });
    await runJob({ ...job, to: { ...job.to, format: 'text' } }, { env: { TZ: 'America/Denver' } });
    const rows = await querySortedRows(sql, `SELECT doc_id, msg, t, a FROM ${escapedTable}`);
    expect(rows[0]).toEqual(['1', null, '2024-05-01 16:00:00', '20240507']);
    expect(rows.slice(5).map(([, msg]) => msg)).toEqual(texts);
  });
});

test('an array that the sample would miss is detected, and a value that does not fit its column is a reject', async () => {
  const [index, table, narrowTable] = ['tags', 'tags', 'narrow'].map(names.getName);
  const properties = { tag: keyword, amt: { type: 'double' }, code: keyword, n: { type: 'long' } };
  await callJson(search, 'PUT', `/${index}`, { mappings: { properties } });
  await putDocuments(search, index, {
    ...Object.fromEntries(Array.from({ length: 5000 }, (_, id) => [`s${id}`, { tag: 'a' }])),
    array: { tag: ['b', 'c'] },
    exact: '{"amt":1234567890123456.7891,"code":"仓库🚚"}',
    overflow: '{"amt":12345678901234567.0}',
    long: { code: 'four' },
    range: { n: 3_000_000_000 },
  });

  await runJob(createJobToHive(index, table, { fields: [{ from: 'amt', skip: true }] }));
  const tags = await querySortedRows(sql, `SELECT doc_id, tag FROM ${table} WHERE doc_id IN ('array', 's0')`);
  expect(tags.map(([, tag]) => tag)).toEqual(['["b","c"]', '["a"]']);

  await sql.query(
    `CREATE TABLE ${narrowTable} (doc_id STRING, tag STRING, amt DECIMAL(20,4), code VARCHAR(3), n INT) STORED AS ORC`,
  );
  const receipt = await runJob(createJobToHive(index, narrowTable));
  expect(receipt).toMatchObject({ read: 5005, written: 5001, rejected: 4 });
  const rejectedFieldsByKey = Object.fromEntries(readRejects(receipt).map(({ key, field }) => [key, field]));
  expect(rejectedFieldsByKey).toEqual({ array: 'tag', overflow: 'amt', long: 'code', range: 'n' });
  expect(await sql.query(`SELECT amt, code FROM ${narrowTable} WHERE doc_id = 'exact'`)).toEqual([
    ['1234567890123456.7891', '仓库🚚'],
  ]);
});

test('daily Beats indices become one table without field entries in the job, and round-trip unchanged', async () => {
  const [table, roundTripIndex, impalaTable] = ['beats', 'restored', 'impala'].map(names.getName);
  const createEvent = (day, n) => ({
    '@timestamp': `2024-03-0${day}T10:00:0${n}.123Z`,
    beat: { hostname: `web-${n}`, version: '7.17.0' },
    clientId: n,
    message: `GET /index.html ${n}`,
    tags: ['web', `day${day}`],
    ...(day === 2 && { http: { response: { statusCode: 200, tookMs: 1.25 } } }),
  });
  const documents = {};
  for (const day of [1, 2]) {
    const events = Object.fromEntries([1, 2, 3].map((n) => [`d${day}-${n}`, createEvent(day, n)]));
    await putDocuments(search, names.getName(`filebeat-2024.03.0${day}`), events);
    Object.assign(documents, events);
  }

  await runJob(createJobToHive(names.getName('filebeat-*'), table));
  expect(await fetchColumnTypes(sql, table)).toEqual({
    doc_id: 'string',
    doc_index: 'string',
    timestamp: 'timestamp',
    beat_hostname: 'string',
    beat_version: 'string',
    client_id: 'bigint',
    message: 'string',
    tags: 'array<string>',
    http_response_status_code: 'bigint',
    http_response_took_ms: 'double',
  });
  await runJob(createJobToSearch(table, roundTripIndex));
  expect(await fetchDocuments(search, roundTripIndex)).toEqual(documents);

  const job = createJobToHive(names.getName('filebeat-*'), impalaTable);
  await runJob({ ...job, to: { ...job.to, impala: true } });
  expect((await sql.query(`SHOW CREATE TABLE ${impalaTable}`)).join()).toMatch(/ParquetHiveSerDe/);
  expect(await sql.query(`SELECT tags FROM ${impalaTable} WHERE doc_id = 'd1-1'`)).toEqual([['["web","day1"]']]);
  expect((await fetchColumnTypes(sql, impalaTable)).tags).toBe('string');
});

test('routing and parent links survive a round trip through Hive', async () => {
  const [index, roundTripIndex, table] = [
    openSearchNames.getName('orders'),
    openSearchNames.getName('orders_back'),
    names.getName('orders'),
  ];
  const mappings = { properties: { rel: { type: 'join', relations: { order: 'line' } } } };
  await callJson(opensearch, 'PUT', `/${index}`, { settings: { number_of_shards: 3 }, mappings });
  await callJson(opensearch, 'PUT', `/${index}/_doc/o1`, { rel: 'order' });
  await callJson(opensearch, 'PUT', `/${index}/_doc/l1?routing=o1&refresh=true`, {
    rel: { name: 'line', parent: 'o1' },
  });
  await callJson(opensearch, 'POST', `/${index}/_refresh`);

  await runJob(createJobToHive(index, table, {}, opensearch));
  await runJob(createJobToSearch(table, roundTripIndex, opensearch));

  const fetchHitsById = async (name) =>
    Object.fromEntries(
      (await fetchAllHits(opensearch, name)).map(({ _id, _routing, _source }) => [_id, { _routing, _source }]),
    );
  expect(await fetchHitsById(roundTripIndex)).toEqual(await fetchHitsById(index));
  const query = { has_child: { type: 'line', query: { match_all: {} } } };
  const parents = await callJson(opensearch, 'POST', `/${roundTripIndex}/_search`, { query });
  expect(parents.hits.hits.map(({ _id }) => _id)).toEqual(['o1']);
});
