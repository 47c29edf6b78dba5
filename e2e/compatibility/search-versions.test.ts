import { afterAll, describe, expect, test } from 'vitest';
import { createCopyJob, createIndex, generateDocuments, withClient } from '../connectors/elasticsearch/fixtures.ts';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';

const origin = await getServer('es8');
const versions = await Promise.all(
  ['es6', 'es7', 'es8-no-root', 'opensearch', 'opensearch3'].map(async (version) => [
    version,
    await getServer(version),
  ]),
);
const { getName, cleanUp } = createScratchNames({ search: origin });
afterAll(cleanUp);

const DOCUMENTS = generateDocuments(2500, (n) => ({
  n: 9007199254740993n + BigInt(n),
  team: n % 2 ? 'odd' : 'even',
  at: '2024-03-01T00:30:00.123456789Z',
  labels: { [`key${n}`]: '仓库🚚' },
  lines: [{ sku: 'x' }],
}));
const FIELDS = {
  n: 'long',
  team: 'keyword',
  at: 'date',
  labels: 'flattened',
  lines: { type: 'nested', properties: { sku: { type: 'keyword' } } },
};
await createIndex(origin, getName('source'), FIELDS, DOCUMENTS);

async function runJob(job) {
  const { code, json, stdout } = await runForager(['run'], { job });
  expect(code, stdout).toBe(0);
  expect(json.verified).toBe(true);
  return json;
}

describe.each(versions)('%s', (version, search) => {
  const targetNames = createScratchNames({ search });
  afterAll(targetNames.cleanUp);
  const copyToTarget = (to, from = {}, jobOptions = {}) =>
    runJob(createCopyJob(search, { elasticsearch: origin.url, index: getName('source'), ...from }, to, jobOptions));

  test('documents are copied, replaced and updated, and round-trip unchanged', async () => {
    const index = targetNames.getName('copy');
    await copyToTarget({ index, settings: { number_of_shards: 2 } });
    await copyToTarget({ index, mode: 'replace' });
    const fields = [{ to: 'added', transforms: [{ constant: 'x' }] }];
    expect(await copyToTarget({ index, mode: 'upsert' }, { query: '_id:1' }, { fields })).toMatchObject({
      written: 1,
      overwritten: 1,
    });
    await copyToTarget({ index, mode: 'delete' }, { query: '_id:2' });
    const { 2: deleted, ...expected } = { ...DOCUMENTS, 1: { ...DOCUMENTS[1], added: 'x' } };
    expect(await fetchDocuments(search, index)).toEqual(expected);

    // A small result window makes the read use many pages.
    await callJson(search, 'PUT', `/${index}/_settings`, { max_result_window: 200 });
    await runJob(createCopyJob(search, { index }, { elasticsearch: origin.url, index: getName(version) }));
    expect(await fetchDocuments(origin, getName(version))).toEqual(expected);
    const entries = await withClient(search, (client) => client.listCatalog([]));
    expect(entries.filter((entry) => entry.name.includes(index))).toMatchObject([{ kind: 'index', name: index }]);
  });

  test("a legacy template's type and formats are used for a pattern", async () => {
    const template = targetNames.getName('by');
    const mapping = { properties: { team: { type: 'text' } } };
    await callJson(search, 'PUT', `/_template/${template}`, {
      index_patterns: [`${template}-*`],
      mappings: version === 'es6' ? { event: mapping } : mapping,
    });
    await copyToTarget({ index: `${template}-{team}` }, { query: '_id:(1 OR 2)' }).finally(() =>
      callJson(search, 'DELETE', `/_template/${template}`),
    );
    expect(await fetchDocuments(search, `${template}-odd`)).toEqual({ 1: DOCUMENTS[1] });
    const { mappings } = (await callJson(search, 'GET', `/${template}-odd/_mapping`))[`${template}-odd`];
    expect(version === 'es6' ? mappings.event : mappings).toMatchObject(mapping);
  });
});
