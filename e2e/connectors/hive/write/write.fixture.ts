import { afterAll } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { querySortedRows } from './hive-tables.ts';

/** Opens a Hive session, and creates an index whose documents have the ids 2, 3 and 4, all in the partition `dt=a`. */
export async function createWriteFixture(serverName: 'hive4' | 'hive4-new-york' | 'spark' = 'hive4') {
  const [hive, search] = await Promise.all([getServer(serverName), getServer('es8')]);
  const sql = await openHiveSession(hive);
  const names = createScratchNames({ hive, search });
  afterAll(() => Promise.all([names.cleanUp(), sql.close()]));
  const index = names.getName('source');
  await putDocuments(search, index, { a: { id: 2, dt: 'a' }, b: { id: 3, dt: 'a' }, c: { id: 4, dt: 'a' } });
  const stagingDirectory = createTempDirectory();

  const createJob = (to) => ({
    from: { elasticsearch: search.url, index },
    to: { hive: hive.url, staging: `file://${stagingDirectory}`, ...to },
    fields: [{ from: '_id', skip: true }],
  });
  const runJob = (to) => runForager(['run'], { job: createJob(to) });

  /** Runs a job through a proxy that calls `inspect` with the text of each request, and closes the proxy. */
  async function runJobThroughProxy(to, inspect, getUrl = (proxy) => proxy.url) {
    const proxy = await startTcpProxy(hive, {
      inspect: ({ bytes, direction }) => (direction === 'request' ? inspect(bytes.toString('latin1')) : undefined),
    });
    return runJob({ ...to, hive: getUrl(proxy) }).finally(() => proxy.close());
  }
  const readIds = async (table) => (await querySortedRows(sql, `SELECT id FROM ${table}`)).join();
  return { hive, search, sql, names, stagingDirectory, createJob, runJob, runJobThroughProxy, readIds };
}
