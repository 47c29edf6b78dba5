import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { callJson } from '#e2e/support/http.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex } from './fixtures.ts';
import { createSearchFixture, runJob } from './target-fixtures.ts';

const [es7, openSearch] = await Promise.all([getServer('es7'), getServer('opensearch')]);
const [es7Fixture, openSearchFixture] = [createSearchFixture(es7), createSearchFixture(openSearch)];
afterAll(() => Promise.all([es7Fixture.cleanUp(), openSearchFixture.cleanUp()]));

test('on Elasticsearch 7, a replace stays hidden and gets no pipeline from a template', async () => {
  const { getName, createJob, putResource } = es7Fixture;
  const index = getName('hidden');
  await createIndex(es7, index, { team: 'keyword' }, { 1: { team: 'old' } }, { settings: { hidden: true } });
  await putResource(`/_ingest/pipeline/${index}`, { processors: [] });
  const settings = { default_pipeline: index, final_pipeline: index };
  await putResource(`/_template/${index}`, { index_patterns: [`${index}*`], settings });

  const documents = { 2: { team: 'new' } };
  const { code, stdout } = await runJob(await createJob({ team: 'keyword' }, documents, { index, mode: 'replace' }));
  expect(code, stdout).toBe(0);
  const [byName, byWildcard] = [await fetchDocuments(es7, index), await fetchDocuments(es7, `${index}*`)];
  const [[replacement, body]] = Object.entries(await callJson(es7, 'GET', `/${index}/_settings`));
  await callJson(es7, 'DELETE', `/${replacement}`);
  expect([byName, byWildcard]).toEqual([documents, {}]);
  expect(Object.keys(body.settings.index).filter((setting) => setting.endsWith('_pipeline'))).toEqual([]);
});

test('on Elasticsearch 7, fields outside _source are read through an alias and merged into rerouted documents', async () => {
  const { getName } = es7Fixture;
  const properties = { team: { type: 'keyword' }, note: { type: 'text', store: true }, rank: { type: 'long' } };
  const mappings = { _source: { excludes: ['note', 'rank'] }, properties };
  await callJson(es7, 'PUT', `/${getName('pruned')}`, { mappings, aliases: { [getName('reader')]: {} } });
  await putDocuments(es7, getName('pruned'), { 1: { team: 'a', note: 'stored', rank: 7 } });
  const index = getName('merged');
  await createIndex(es7, index, { retained: 'double' }, {}, { settings: { number_of_shards: 4 } });
  await callJson(es7, 'PUT', `/${index}/_doc/1?routing=b`, { retained: 1.5 });

  const { code, stdout } = await runJob(
    createCopyJob(es7, { index: getName('reader') }, { index, mode: 'upsert', routing: 'team' }),
  );
  expect(code, stdout).toBe(0);
  const { hits } = await callJson(es7, 'GET', `/${index}/_search`);
  expect(hits.hits).toMatchObject([{ _routing: 'a', _source: { retained: 1.5, team: 'a', note: 'stored', rank: 7 } }]);
});

test('a data stream is read from every backing index, with its unrefreshed documents', async () => {
  const { getName, putResource } = openSearchFixture;
  const stream = getName('stream');
  const template = { settings: { refresh_interval: -1 } };
  await putResource(`/_index_template/${stream}`, { index_patterns: [stream], data_stream: {}, template });
  await putResource(`/_data_stream/${stream}`);
  const document = { '@timestamp': '2024-03-01T10:00:00.123Z' };
  await callJson(openSearch, 'PUT', `/${stream}/_create/1`, document);
  await callJson(openSearch, 'POST', `/${stream}/_rollover`);
  await callJson(openSearch, 'PUT', `/${stream}/_create/2`, document);

  const { code, stdout } = await runJob(createCopyJob(openSearch, { index: stream }, { index: getName('copy') }));
  expect(code, stdout).toBe(0);
  expect(await fetchDocuments(openSearch, getName('copy'))).toEqual({ 1: document, 2: document });
});
