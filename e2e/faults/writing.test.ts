import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { countDocuments, putDocuments } from '../support/search.ts';
import {
  startBulkProxy,
  createNumberedDocuments,
  isBulkRequest,
  parseBulkItems,
  createKillableRun,
  getLastRun,
  buildNumberedSql,
  readSortedNumbers,
  startTestProxy,
  createRange,
} from './faults.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ search });
const source = names.getName('source');
beforeAll(() =>
  putDocuments(
    search,
    source,
    createNumberedDocuments(createRange(10_000), () => ({ text: 'x'.repeat(400) })),
  ),
);
afterAll(names.cleanUp);

const createSearchSource = (query) => ({ elasticsearch: search.url, index: source, query });
const countMatchingIndices = async (substring) =>
  (await callJson(search, 'GET', `/_cat/indices/*${substring}*?format=json&expand_wildcards=all`)).length;

// The rate limit splits these rows into several requests. Rows 998 and 999 are identical.
const createKeylessJob = (url, index) => ({
  from: { hive: hive.url, query: buildNumberedSql(1000, 'least(n, 998) AS n') },
  to: { elasticsearch: url, index },
  maxRowsPerSecond: 800,
});
const KEYLESS_ROWS = [...createRange(999), 998];

test('an applied request with a lost response duplicates no keyless row', async () => {
  const index = names.getName('lost_reply');
  const proxy = await startBulkProxy(search, async (requestNumber, _, forward) =>
    requestNumber === 3 ? (await forward(), 'drop') : undefined,
  );
  const { code, json } = await runForager(['run'], { job: createKeylessJob(proxy.url, index) });
  expect({ code, ...json }).toMatchObject({ code: 0, read: 1000, written: 1000, overwritten: 0, verified: true });
  expect(json.retries).toBeGreaterThan(0);
  expect(await readSortedNumbers(search, index)).toEqual(KEYLESS_ROWS);
});

test('a kill and a resume duplicate no keyless row', async () => {
  const index = names.getName('killed');
  const killableRun = createKillableRun();
  const proxy = await startBulkProxy(search, async (requestNumber, _, forward) =>
    requestNumber === 3 ? (await forward(), killableRun.signal(), 'drop') : undefined,
  );
  const { home } = await killableRun.run(['run'], { job: createKeylessJob(proxy.url, index) });
  const { run, status } = await getLastRun(home);
  expect(status).toBe('interrupted');
  const { code, json } = await runForager(['resume', run], { home });
  expect({ code, ...json }).toMatchObject({ code: 0, run, read: 1000, written: 1000, verified: true });
  expect(await readSortedNumbers(search, index)).toEqual(KEYLESS_ROWS);
});

test('the settings that a killed run changed are restored at the next start', async () => {
  const index = names.getName('settings');
  const readSettings = async () => (await callJson(search, 'GET', `/${index}/_settings`))[index].settings.index;
  const killableRun = createKillableRun();
  const proxy = await startBulkProxy(search, async () =>
    (await readSettings()).refresh_interval === '-1' ? (killableRun.signal(), 'drop') : undefined,
  );
  const { home, code } = await killableRun.run(['run'], {
    job: { from: createSearchSource(), to: { elasticsearch: proxy.url, index } },
  });
  expect(code).toBe(null);
  await getLastRun(home);
  expect(await readSettings()).toMatchObject({ number_of_replicas: '1' });
  expect((await readSettings()).refresh_interval).toBeUndefined();
});

test('no rows are sent before the slow settings update that starts a large load completes', async () => {
  const index = names.getName('tuned');
  const events = [];
  const proxy = await startTestProxy(search, async (request, forward) => {
    if (isBulkRequest(request)) events.push('rows');
    if (request.method !== 'PUT' || !request.path.includes('/_settings')) return undefined;
    await sleep(500);
    return forward().finally(() => events.push('settings'));
  });
  const from = { hive: hive.url, query: buildNumberedSql(20_000, 'n') };
  const { code } = await runForager(['run'], { job: { from, to: { elasticsearch: proxy.url, index }, key: ['n'] } });
  expect(code).toBe(0);
  expect(events.join()).toMatch(/^settings(,rows){2,},settings$/);
});

test('a cluster that throttles receives each row once, in smaller requests', async () => {
  const index = names.getName('pushed');
  const accepted = [];
  const throttleCounts = { items: 0, requestCount: 0, oversizedCount: 0 };
  const proxy = await startBulkProxy(search, async (_, request, forward) => {
    if (request.body.length > 2 ** 20) return (throttleCounts.oversizedCount++, { status: 413 });
    if (throttleCounts.items >= 4 && throttleCounts.requestCount++ === 0) return { status: 429 };
    const shouldThrottle = throttleCounts.items++ < 4;
    const items = parseBulkItems(request);
    const acceptedItems = items.filter((_item, itemIndex) => !shouldThrottle || itemIndex % 3 !== 2);
    accepted.push(...acceptedItems);
    const replies = JSON.parse((await forward({ body: Buffer.from(acceptedItems.join('')) })).body).items;
    const throttledItem = {
      index: { status: 429, error: { type: 'es_rejected_execution_exception', reason: 'full' } },
    };
    return {
      status: 200,
      body: {
        errors: shouldThrottle,
        items: items.map((_item, itemIndex) =>
          shouldThrottle && itemIndex % 3 === 2 ? throttledItem : replies.shift(),
        ),
      },
    };
  });
  const { code, json } = await runForager(['run'], {
    job: { from: createSearchSource(), to: { elasticsearch: proxy.url, index } },
  });
  expect({ code, ...json }).toMatchObject({ code: 0, written: 10_000, overwritten: 0, verified: true });
  expect(json.throttled).toBeGreaterThanOrEqual(5);
  expect(throttleCounts.oversizedCount).toBeGreaterThan(0);
  expect(accepted).toHaveLength(10_000);
  expect(await readSortedNumbers(search, index)).toEqual(createRange(10_000));
});

test.each(['new', 'shared'])(
  'a request that a proxy acknowledges but discards fails the run into a %s index',
  async (kind) => {
    const index = names.getName(`thrown_${kind}`);
    if (kind === 'shared') await putDocuments(search, index, { other: { n: -1 } });
    const proxy = await startBulkProxy(search, (requestNumber, request) => {
      if (requestNumber === 2)
        return {
          status: 200,
          body: { errors: false, items: parseBulkItems(request).map(() => ({ index: { status: 201 } })) },
        };
    });
    const { code, json } = await runForager(['run'], {
      job: { from: createSearchSource(), to: { elasticsearch: proxy.url, index } },
    });
    const error = { code: kind === 'new' ? 'check.count' : 'check.missing' };
    expect({ code, ...json }).toMatchObject({ code: 1, status: 'failed', verified: false, error });
  },
);

test('readers see the old rows after a killed or cancelled replace, and exactly the new rows after a completed one', async () => {
  const index = names.getName('replaced');
  await putDocuments(search, index, createNumberedDocuments([1, 2, 3]));
  const killableRun = createKillableRun();
  let signal;
  const proxy = await startBulkProxy(search, async (_, __, forward) => {
    const reply = await forward();
    if (signal) killableRun.signal(signal);
    signal = undefined;
    return reply;
  });
  const job = { from: createSearchSource('n:[2 TO 4]'), to: { elasticsearch: proxy.url, index, mode: 'replace' } };
  // The rate limit ensures that the signal arrives before the last row is sent.
  const rateLimitedJob = { ...job, maxRowsPerSecond: 1 };

  signal = 'SIGINT';
  const { code, json, home } = await killableRun.run(['run'], { job: rateLimitedJob });
  expect([code, json.status, await countMatchingIndices(index)]).toEqual([130, 'cancelled', 1]);
  signal = 'SIGKILL';
  await killableRun.run(['run'], { job: rateLimitedJob, home });
  expect([await readSortedNumbers(search, index), await countMatchingIndices(index)]).toEqual([[1, 2, 3], 2]);

  expect((await runForager(['run'], { job, home })).json).toMatchObject({ status: 'done', verified: true });
  expect([await readSortedNumbers(search, index), await countMatchingIndices(index)]).toEqual([[2, 3, 4], 1]);
});

test('a replace from an empty or much smaller source preserves the old rows, unless shrinking is allowed', async () => {
  const index = names.getName('shrunk');
  await putDocuments(search, index, createNumberedDocuments(createRange(1000)));
  const runReplace = (query, to) =>
    runForager(['run'], {
      job: { from: createSearchSource(query), to: { elasticsearch: search.url, index, mode: 'replace', ...to } },
    });
  for (const query of ['n:[0 TO 9]', 'n:20000']) {
    const { code, json } = await runReplace(query);
    expect([code, json.error.code]).toEqual([1, 'run.wouldShrink']);
  }
  expect([await countDocuments(search, index), await countMatchingIndices(index)]).toEqual([1000, 1]);
  expect((await runReplace('n:[0 TO 9]', { allowShrink: true })).code).toBe(0);
  expect(await readSortedNumbers(search, index)).toEqual(createRange(10));
});
