import { afterAll, describe, expect, test } from 'vitest';
import { serializeObject } from '#shared/formats/stored-object.ts';
import { getCellText } from '#shared/model/batch.ts';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchAllHits, fetchDocuments } from '#e2e/support/search.ts';
import { elasticsearchConnector } from '#electron/connectors/elasticsearch/connector.ts';
import { splitDefinitionSchema } from '#electron/connectors/elasticsearch/read/split-schema.ts';
import { splitByIndex } from '#electron/connectors/elasticsearch/read/splits.ts';
import { createCopyJob, toEndpoint, createIndex, generateDocuments, withClient } from './fixtures.ts';

const [es, os] = await Promise.all([getServer('es8'), getServer('opensearch')]);
const READ_REQUEST = { fields: [['_id'], ['n']], skipped: [], includesUnknownFields: true, exactNumbers: false };

const getBatchIds = ({ rowCount, columns }) =>
  Array.from({ length: rowCount }, (_, rowIndex) => Number(JSON.parse(getCellText(columns.get('_id'), rowIndex))));

async function readIds(source, splits) {
  const ids = [];
  for (const split of splits ?? (await source.listSplits())) {
    for await (const batch of source.read(split, READ_REQUEST)) ids.push(...getBatchIds(batch));
  }
  return ids.sort((a, b) => a - b);
}

describe.each([
  ['a point in time', es, '/_pit'],
  ['a scroll', os, '/_search/scroll'],
])('reading by %s', (_, search, releasePath) => {
  const { getName, cleanUp } = createScratchNames({ search });
  afterAll(cleanUp);

  test('slices return every document once, an alias applies its filter, and every cursor is released', async () => {
    const indexOptions = {
      settings: { number_of_shards: 3, max_result_window: 50 },
      aliases: { [getName('low')]: { filter: { range: { n: { lt: 70 } } } } },
    };
    await createIndex(
      search,
      getName('sliced'),
      { n: 'long' },
      generateDocuments(1000, (n) => ({ n })),
      indexOptions,
    );
    const proxy = await startHttpProxy(search);
    await withClient(proxy, async (client) => {
      expect(await readIds(client.createSource({ index: getName('sliced') }))).toEqual([...Array(1000).keys()]);
      expect(await readIds(client.createSource({ index: getName('low') }))).toEqual([...Array(70).keys()]);
      const source = client.createSource({ index: getName('sliced') });
      const shards = splitByIndex([{ name: getName('sliced'), isDirect: true, shardCount: 3, maxPageSize: 50 }], 1e9);
      const splits = shards.map(({ id, definition }) => ({
        id,
        definition: serializeObject(splitDefinitionSchema, definition),
      }));
      expect(await readIds(source, splits)).toEqual([...Array(1000).keys()]);
      const abandonedIterator = source.read((await source.listSplits())[0], READ_REQUEST)[Symbol.asyncIterator]();
      await abandonedIterator.next();
    });
    await proxy.close();
    expect(proxy.requests.filter(({ body }) => body.includes('"slice"')).length).toBeGreaterThan(2);
    expect(proxy.requests.filter(({ method }) => method === 'DELETE').map(({ path }) => path)).toEqual(
      Array(6).fill(releasePath),
    );
  });

  test('a number that the sample missed is never reserialized, and a response may be split inside an emoji', async () => {
    const documents = {
      ...generateDocuments(60, () => ({ code: '仓库🚚', blob: 'x' })),
      rare: '{"code":1.10,"blob":"x"}',
    };
    await createIndex(search, getName('respelt'), { code: 'keyword', blob: 'text' }, documents, {
      settings: { max_result_window: 20 },
    });
    const proxy = await startHttpProxy(search, async ({ body }, forward) => {
      if (!body.includes('random_score')) return { ...(await forward()), splitBytes: 101 };
      return forward({ body: body.toString().replace('{"match_all":{}}', '{"ids":{"values":["0"]}}') });
    });
    const from = { elasticsearch: proxy.url, index: getName('respelt') };
    // A listed _id is not compared with the skipped field, so that field is not requested.
    const fields = [{ from: '_id' }, { from: 'blob', skip: true }];
    const job = createCopyJob(search, from, { index: getName('respelt_copy') }, { fields });
    const { json, stderr } = await runForager(['run'], { job });
    await proxy.close();
    expect(json, stderr).toMatchObject({ status: 'done', read: 61, written: 61, overwritten: 0 });
    expect(proxy.requests.some(({ body }) => body.includes('"excludes":["blob"]'))).toBe(true);
    expect(await fetchDocuments(search, getName('respelt_copy'))).toEqual({
      ...generateDocuments(60, () => ({ code: '仓库🚚' })),
      rare: { code: '1.10' },
    });
  });

  test('arrays that the sample misses are detected by counting values', async () => {
    const lines = { type: 'nested', properties: { sku: { type: 'keyword' }, qty: { type: 'integer' } } };
    const baseDocument = {
      tag: 'a',
      twin: 'a',
      one: 1,
      lines: [
        { sku: 'x', qty: 1 },
        { sku: 'y', qty: 2 },
      ],
      pairs: [{ k: 1 }, { k: 2 }],
    };
    const documents = {
      ...generateDocuments(300, () => baseDocument),
      rare: { ...baseDocument, tag: ['b', 'c'], twin: ['b', 'c'], lines: [{ qty: [1, 2] }] },
    };
    await createIndex(search, getName('arrays'), { tag: 'keyword', lines }, documents);
    const { arrayPaths } = await withClient(search, (client) =>
      client.createSource({ index: getName('arrays') }).readSample({ maxRows: 5, optionalFields: [] }),
    );
    expect(arrayPaths).toEqual([['lines', 'qty'], ['tag'], ['twin']]);
  });
});

describe('on one server', () => {
  const { getName, cleanUp } = createScratchNames({ search: es });
  const openSearchNames = createScratchNames({ search: os });
  afterAll(() => Promise.all([cleanUp(), openSearchNames.cleanUp()]));

  test('daily indices are listed as one pattern, and fields with conflicting types are read without loss', async () => {
    await createIndex(
      es,
      getName('day-2024.01.01'),
      { small: 'long', large: 'long', user: 'keyword' },
      { 1: { small: 1, large: 9007199254740993n, user: 'ann' } },
    );
    await createIndex(
      es,
      getName('day-2024.01.02'),
      { small: 'float', large: 'float' },
      { 2: { small: 1.5, large: 0.5, user: { id: 7 } } },
    );
    await createIndex(es, getName('day-2024.01.03'), {});
    await callJson(es, 'POST', `/${getName('day-2024.01.03')}/_close`);
    await withClient(es, async (client) => {
      const entries = (await client.listCatalog([])).filter((entry) => entry.name.startsWith(getName('day')));
      expect(entries).toMatchObject([
        { kind: 'pattern', name: getName('day-*'), rowCount: 2, sizeBytes: expect.any(Number) },
      ]);
      expect(await client.listCatalog(entries[0].path)).toHaveLength(2);

      const { fields, findings } = await client.createSource({ index: getName('day-*') }).getSchema();
      const defaultFields = fields
        .filter((field) => !field.optional)
        .map((field) => [field.portableName ?? field.name, field.type.kind]);
      expect(Object.fromEntries(defaultFields)).toEqual({
        doc_id: 'string',
        doc_index: 'string',
        small: 'float',
        large: 'string',
        user: 'json',
      });
      expect(findings.map((finding) => finding.field ?? finding.message.code)).toEqual([
        'large',
        'small',
        'user',
        'es.read.closed',
      ]);
    });
  });

  test('a read resumes from its position after a fault, until the point in time is released', async () => {
    await createIndex(
      es,
      getName('long'),
      { n: 'long' },
      generateDocuments(1000, (n) => ({ n })),
      { settings: { max_result_window: 50 } },
    );
    let pageCount = 0;
    const proxy = await startHttpProxy(es, ({ path }) =>
      path === '/_search' && ++pageCount === 9 ? 'drop' : undefined,
    );
    await withClient(proxy, async (client) => {
      const source = client.createSource({ index: getName('long') });
      const [split] = await source.listSplits();
      const batches = [];
      const readFromPosition = async (position) => {
        for await (const batch of source.read(split, READ_REQUEST, position)) batches.push(batch);
      };
      await expect(readFromPosition()).rejects.toMatchObject({ record: { class: 'connection' } });
      await readFromPosition(batches.at(-1).position);
      expect(batches.flatMap(getBatchIds).sort((a, b) => a - b)).toEqual([...Array(1000).keys()]);
      await expect(readFromPosition(batches[0].position)).rejects.toMatchObject({
        record: { code: 'run.positionLost' },
      });
    });
    await proxy.close();
  });

  test('a query relative to now matches a fixed set of documents during a read', async () => {
    const documents = generateDocuments(300, (n) => ({ n, at: Date.now() }));
    await createIndex(es, getName('moving'), { n: 'long', at: 'date' }, documents, {
      settings: { max_result_window: 20 },
    });
    const proxy = await startHttpProxy(es);
    const ids = await withClient(proxy, (client) =>
      readIds(client.createSource({ index: getName('moving'), query: 'at:>now-1h' })),
    );
    await proxy.close();
    expect(ids).toEqual([...Array(300).keys()]);
    // `now` is re-evaluated only by a request that contains the query: the sample, the count and the first page.
    expect(
      proxy.requests.filter(({ body }) => body.includes('now-1h')).map(({ path }) => path.split('/').at(-1)),
    ).toEqual(['_search', '_count', '_search?scroll=15m']);
  });

  test('a frozen index is read, although the server skips it by default', async () => {
    await createIndex(
      es,
      getName('cold'),
      { n: 'long' },
      generateDocuments(3, (n) => ({ n })),
    );
    // This server cannot freeze an index, so the proxy simulates a frozen index.
    const proxy = await startHttpProxy(es, async ({ path }, forward) => {
      if (path.includes('/_settings'))
        return { status: 200, body: { [getName('cold')]: { settings: { 'index.frozen': 'true' } } } };
      const isIndexSkipped = /\/_(search|count|pit)/.test(path) && !path.includes('ignore_throttled=false');
      return isIndexSkipped ? forward({ path: path.replace(getName('cold'), getName('none*')) }) : undefined;
    });
    const ids = await withClient(proxy, (client) => readIds(client.createSource({ index: getName('cold') })));
    await proxy.close();
    expect(ids).toEqual([0, 1, 2]);
  });

  test('a disabled or pruned _source, a missing index and an invalid query are reported', async () => {
    await callJson(es, 'PUT', `/${getName('bare')}`, { mappings: { _source: { enabled: false } } });
    await callJson(es, 'PUT', `/${getName('pruned')}`, {
      mappings: { _source: { excludes: ['big'] }, properties: { big: { type: 'text' } } },
    });
    await withClient(es, async (client) => {
      const { findings } = await client.createSource({ index: [getName('bare'), getName('pruned')] }).getSchema();
      expect(findings.map(({ severity, message }) => [severity, message.params.index])).toEqual([
        ['blocked', getName('bare')],
        ['blocked', getName('pruned')],
      ]);
      for (const index of [getName('nothing'), getName('nothing*')]) {
        await expect(client.createSource({ index }).getSchema()).rejects.toMatchObject({
          record: { class: 'usage', code: 'es.index.missing', params: { index } },
        });
      }
      await expect(
        client.createSource({ index: getName('pruned'), query: 'a:(' }).countRows('exact'),
      ).rejects.toMatchObject({
        record: { class: 'usage', code: 'es.refused' },
      });
    });
  });

  test('a copy preserves ids, routing, joins, digits and the types that have no Hive equivalent', async () => {
    const [from, to] = ['rich', 'rich_copy'].map(openSearchNames.getName);
    const fields = {
      rel: { type: 'join', relations: { order: 'line' } },
      price: { type: 'scaled_float', scaling_factor: 100 },
      ...{
        span: 'integer_range',
        area: 'geo_shape',
        ip: 'ip',
        hint: 'completion',
        labels: 'flat_object',
        n: 'unsigned_long',
        note: 'text',
      },
      lines: { type: 'nested', properties: { sku: { type: 'keyword' } } },
    };
    const order = {
      rel: 'order',
      price: JSON.rawJSON('1234567890123456.7891'),
      span: { gte: 1 },
      area: 'POINT (1 2)',
      ip: '::1',
      hint: ['a', 'b'],
    };
    await createIndex(
      os,
      from,
      fields,
      { o1: { ...order, labels: { 'a.b': 1 }, n: 2n ** 64n - 1n, lines: [{ sku: 'x' }], note: 'hi' } },
      { settings: { number_of_shards: 3 } },
    );
    await callJson(os, 'PUT', `/${from}/_doc/l1?routing=o1&refresh`, { rel: { name: 'line', parent: 'o1' } });
    const job = createCopyJob(
      os,
      { index: from },
      { index: to, settings: { number_of_shards: 3 } },
      { fields: [{ from: 'note', skip: true }] },
    );
    const { code, stderr } = await runForager(['run'], { job });
    expect(code, stderr).toBe(0);
    const summarizeHits = async (index) =>
      (await fetchAllHits(os, index))
        .map(({ _id, _routing, _source }) => ({ _id, _routing, ..._source, note: undefined }))
        .sort((a, b) => a._id.localeCompare(b._id));
    expect(await summarizeHits(to)).toEqual(await summarizeHits(from));
    const parents = await callJson(os, 'POST', `/${to}/_search`, {
      query: { has_child: { type: 'line', query: { match_all: {} } } },
    });
    expect(parents.hits.hits).toMatchObject([{ _id: 'o1' }]);
  });

  test('only the matching documents and the selected fields are transferred', async () => {
    await createIndex(
      es,
      getName('orders'),
      { state: 'keyword', n: 'long', blob: 'text' },
      generateDocuments(2000, (n) => ({ n, state: n % 100 ? 'ontime' : 'late', blob: 'unwanted'.padEnd(513) })),
    );
    for (const [label, query] of [
      ['uri', '?q=state:late'],
      ['dsl', '{"query":{"term":{"state":"late"}}}'],
    ]) {
      const [replies, pages] = [[], []];
      const proxy = await startHttpProxy(es, async ({ path }, forward) => {
        const reply = await forward();
        (path === '/_search' ? pages : replies).push(reply.body.toString());
        return reply;
      });
      const job = createCopyJob(
        es,
        { elasticsearch: proxy.url, index: getName('orders'), query },
        { index: getName(label) },
        { fields: [{ from: 'blob', skip: true }] },
      );
      const { json } = await runForager(['run'], { job });
      await proxy.close();
      expect(json).toMatchObject({ status: 'done', read: 20, written: 20 });
      expect([...replies, ...pages].join()).not.toContain('ontime');
      expect(pages.join().match(/"late"|unwanted/g)).toEqual(Array(20).fill('"late"'));
    }
  });

  test('a copy works through a gateway that allows only index paths under a prefix', async () => {
    const documents = generateDocuments(3, (n) => ({ n }));
    await createIndex(es, getName('gated'), { n: 'long' }, documents);
    const proxy = await startHttpProxy(es, ({ method, path }, forward) =>
      path.startsWith(method === 'DELETE' ? '/search/' : `/search/${getName('')}`)
        ? forward({ path: path.slice('/search'.length) })
        : { status: 403, body: '<html>Forbidden</html>' },
    );
    const gateway = { url: `${proxy.url}/search` };
    const { code, stderr } = await runForager(['run'], {
      job: createCopyJob(gateway, { index: getName('gated') }, { index: getName('gated_copy') }),
    });
    const report = await elasticsearchConnector.testConnection(toEndpoint(gateway), new AbortController().signal);
    await proxy.close();
    expect(code, stderr).toBe(0);
    expect(await fetchDocuments(es, getName('gated_copy'))).toEqual(documents);
    expect(report).toMatchObject({ ok: true, server: undefined });
  });

  test('the connection test reports the product, or the step that failed', async () => {
    const testConnection = async (search) =>
      elasticsearchConnector.testConnection(toEndpoint(search), new AbortController().signal);
    expect(await testConnection(os)).toMatchObject({ ok: true, server: expect.stringMatching(/^OpenSearch 2/) });
    for (const [reply, code] of [
      [{ status: 401 }, 'net.http.unauthorized'],
      [{ status: 200, body: '<html>' }, 'es.notSearchServer'],
    ]) {
      const proxy = await startHttpProxy(es, () => reply);
      const { steps } = await testConnection(proxy);
      await proxy.close();
      expect(steps.find(({ status }) => status === 'failed')).toMatchObject({ step: 'login', error: { code } });
    }
  });
});
