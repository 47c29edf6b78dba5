import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, startForager } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import { createCollection, fetchSolrDocuments } from '../support/solr.ts';
import {
  createKillableRun,
  createNumberedDocuments,
  createRange,
  isBulkRequest,
  parseBulkItems,
  readSortedNumbers,
  startTestProxy,
} from './faults.fixture.ts';

const [search, solr] = await Promise.all([getServer('es8'), getServer('solr')]);
const names = createScratchNames({ search, solr });
const from = { elasticsearch: search.url, index: names.getName('source') };
const NUMBERS = createRange(100);
beforeAll(() => putDocuments(search, from.index, createNumberedDocuments(NUMBERS)));
afterAll(names.cleanUp);

/**
 * Starts two nodes in front of `server`. The first to receive a write applies it, and then drops every connection.
 */
async function startNodesWithOneFailure(server, isWrite) {
  let failedIndex;
  const startNode = (index) =>
    startTestProxy(server, async (request, forward) => {
      if (failedIndex === undefined && isWrite(request)) {
        failedIndex = index;
        await forward();
      }
      return failedIndex === index ? 'drop' : undefined;
    });
  const nodes = await Promise.all([0, 1].map(startNode));
  return { urls: nodes.map(({ url }) => url), getFailedUrl: () => nodes[failedIndex].url };
}

test('a run continues on another Elasticsearch node, and a connection test names the failed node', async () => {
  const index = names.getName('failover');
  await putDocuments(search, index, createNumberedDocuments([-1]));
  const { urls, getFailedUrl } = await startNodesWithOneFailure(search, isBulkRequest);
  const { home } = await runForager(['connections', 'add', 'cluster', urls.join(', ')]);
  const job = { from, to: { elasticsearch: 'cluster', index, mode: 'append' } };
  const { json, stderr } = await runForager(['run'], { job, home });
  expect(json, stderr).toMatchObject({ status: 'done', written: 100, overwritten: null, retries: 1, verified: true });
  expect(await readSortedNumbers(search, index)).toEqual([-1, ...NUMBERS]);

  const report = await runForager(['connections', 'test', 'cluster'], { home, json: false });
  expect(report.code).toBe(0);
  expect(report.stdout).toContain(`1 of 2 nodes passed the test. These failed: ${getFailedUrl()}`);
});

test('a run continues on another Solr node', async () => {
  const collection = names.getName('failover');
  await createCollection(solr, collection, { fields: [{ name: 'n', type: 'plong' }] });
  const { urls } = await startNodesWithOneFailure(solr, ({ path }) => path.includes('/update'));
  const { json, stderr } = await runForager(['run'], { job: { from, to: { solr: urls.join(), collection } } });
  expect(json, stderr).toMatchObject({ status: 'done', written: 100, retries: 1, verified: true });
  expect(await fetchSolrDocuments(solr, collection)).toEqual(
    createNumberedDocuments(NUMBERS, (n) => ({ doc_id: `${n}` })),
  );
});

test('the progress and the log name an unavailable shard', async () => {
  const index = names.getName('shard');
  const error = { type: 'unavailable_shards_exception', reason: `[${index}][0] primary shard is not active` };
  let stderr = '';
  const proxy = await startTestProxy(search, (request) =>
    isBulkRequest(request) && !stderr.includes(error.reason)
      ? { status: 200, body: { items: parseBulkItems(request).map(() => ({ index: { status: 503, error } })) } }
      : undefined,
  );
  const { child, home, finished } = startForager(['run'], { job: { from, to: { elasticsearch: proxy.url, index } } });
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const { json } = await finished;
  expect(json).toMatchObject({ status: 'done', written: 100, overwritten: 0 });
  expect(stderr).toContain(`Retrying after an error: A shard or node of the target is unavailable: ${error.reason}`);
  expect(readFileSync(join(home, 'runs', json.run, 'log.jsonl'), 'utf8')).toContain(error.reason);
});

test('cancelling a run whose target hangs leaves the cleanup to discard', async () => {
  const index = names.getName('hung');
  await putDocuments(search, index, createNumberedDocuments([-1]));
  const killableRun = createKillableRun();
  let state = 'loading';
  const proxy = await startTestProxy(search, (request) => {
    if (state === 'loading' && isBulkRequest(request)) {
      state = 'hung';
      killableRun.signal('SIGINT');
    }
    return state === 'hung' ? 'stall' : undefined;
  });
  const job = { from, to: { elasticsearch: proxy.url, index, mode: 'replace' } };
  const { code, json, home } = await killableRun.run(['run'], { job });
  expect({ code, ...json }).toMatchObject({ code: 130, status: 'cancelled', discardable: true });
  expect(json.warnings).toEqual([expect.stringContaining('cleanup failed')]);
  // The cleanup's own timeout would log no such error.
  expect(readFileSync(join(home, 'runs', json.run, 'log.jsonl'), 'utf8')).toContain('net.noAnswer');

  state = 'recovered';
  expect((await runForager(['discard', json.run], { home })).code).toBe(0);
  expect(await callJson(search, 'GET', `/_cat/indices/*${index}*?format=json&h=index`)).toEqual([{ index }]);
  expect(await readSortedNumbers(search, index)).toEqual([-1]);
});
