import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import { createNumberedDocuments, startTestProxy, createRange } from './faults.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const index = names.getName('source');
beforeAll(async () => {
  // The small `max_result_window` forces the reader to request at least 10 pages.
  await callJson(search, 'PUT', `/${index}`, { settings: { number_of_shards: 5, max_result_window: 1000 } });
  await putDocuments(search, index, createNumberedDocuments(createRange(10_000)));
});
afterAll(names.cleanUp);

const isPageRequest = ({ method, path, body }) =>
  method === 'POST' && /\/_search/.test(path) && /scroll|"pit"/.test(path + body);

/** Returns a response with only the first 7 hits of `page`, as after a shard failure. */
const truncatePage = (page, overrides) => ({
  status: 200,
  body: { ...page, ...overrides, hits: { ...page.hits, hits: page.hits.hits.slice(0, 7) } },
});
const missingContextError = { type: 'search_context_missing_exception', reason: 'No search context found for id [1]' };

test.each([
  ['shard', (page) => truncatePage(page, { _shards: { total: 5, successful: 4, skipped: 0, failed: 1 } })],
  ['timeout', (page) => truncatePage(page, { timed_out: true })],
  [
    'context',
    () => ({
      status: 404,
      body: {
        error: {
          type: 'search_phase_execution_exception',
          root_cause: [missingContextError],
          caused_by: missingContextError,
        },
        status: 404,
      },
    }),
  ],
])('a page with a %s failure causes no missing rows', async (kind, corruptPage) => {
  const table = names.getName(kind);
  let pageCount = 0;
  const proxy = await startTestProxy(search, async (request, forward) =>
    isPageRequest(request) && ++pageCount === 4 ? corruptPage(JSON.parse((await forward()).body)) : undefined,
  );
  const to = { hive: hive.url, table, staging: pathToFileURL(createTempDirectory()).href };
  const { code, json } = await runForager(['run'], { job: { from: { elasticsearch: proxy.url, index }, to } });
  expect({ code, ...json }).toMatchObject({ code: 0, read: 10_000, written: 10_000, verified: true });
  expect(json.retries).toBeGreaterThan(0);
  const numbers = (await queryHive(hive, `SELECT n FROM ${table}`)).map(Number);
  expect(numbers.sort((left, right) => left - right)).toEqual(createRange(10_000));
});
