import { onTestFinished } from 'vitest';
import { runForager, startForager } from '../support/forager.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { fetchAllHits } from '../support/search.ts';

export const createRange = (count, start = 0) => Array.from({ length: count }, (_, n) => start + n);

/** Returns a query that generates `count` rows on the server, numbered from 0 in the column `n`. */
export const buildNumberedSql = (count, columns) =>
  `SELECT ${columns} FROM (SELECT posexplode(split(space(${count - 1}), ' ')) AS (n, blank)) numbers`;

export const createNumberedDocuments = (numbers, getExtraFields = () => ({})) =>
  Object.fromEntries(numbers.map((n) => [n, { n, ...getExtraFields(n) }]));

export const readSortedNumbers = async (search, index) =>
  (await fetchAllHits(search, index)).map((hit) => hit._source.n).sort((left, right) => left - right);

export const isBulkRequest = ({ path }) => path.includes('/_bulk');

/** Returns the action line and document line of each item of a bulk request without deletes. */
export const parseBulkItems = ({ body }) => body.toString().match(/.*\n.*\n/g);

export async function startTestProxy(server, intercept) {
  const proxy = await startHttpProxy(server, intercept);
  onTestFinished(proxy.close);
  return proxy;
}

/**
 * Starts a proxy that calls `onBulk` with each bulk request and its 1-based number, and forwards all other requests.
 */
export function startBulkProxy(search, onBulk) {
  let requestNumber = 0;
  return startTestProxy(search, (request, forward) =>
    isBulkRequest(request) ? onBulk(++requestNumber, request, forward) : undefined,
  );
}

/** Creates a run handle that a proxy hook can use to send a signal to the process. */
export function createKillableRun() {
  let runningProcess;
  return {
    signal: (name = 'SIGKILL') => void runningProcess.child.kill(name),
    run: (args, options) => (runningProcess = startForager(args, options)).finished,
  };
}

export const getLastRun = async (home) => (await runForager(['runs'], { home })).json[0];
