import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, createTempDirectory } from '#e2e/support/forager.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { createWriteFixture } from './write.fixture.ts';

const { hive, names, createJob, runJobThroughProxy, readIds } = await createWriteFixture();
const hdfs = await getServer('hdfs');

const callWebHdfs = (path, query, method = 'GET') => fetch(`${hdfs.restUrl}${path}?${query}`, { method });

/** Runs a job, and returns the result of calling `inspect` while the rows are staged. */
async function inspectStaging(to, inspect, getUrl?) {
  let result;
  const { code, stderr } = await runJobThroughProxy(
    to,
    async (request) => {
      const runDirectory = /INSERT INTO TABLE .* FROM `(forager_\w+)_0`/s.exec(request)?.[1];
      if (runDirectory) result = await inspect(runDirectory);
    },
    getUrl,
  );
  expect(code, stderr).toBe(0);
  return result;
}

test('only the users that Hive reads as can open the files in WebHDFS staging', async () => {
  const basePath = `/tmp/${names.getName('webhdfs')}/nested`;
  const staging = hdfs.url.replace('//', '//loader@') + basePath;
  const statuses = await inspectStaging(
    { table: names.getName('webhdfs'), staging },
    async (runDirectory) => {
      const directory = `${basePath}/${runDirectory}/text`;
      const listing = await (await callWebHdfs(directory, 'op=LISTSTATUS&user.name=loader')).json();
      const filePath = `${directory}/${listing.FileStatuses.FileStatus[0].pathSuffix}`;
      const getStatus = async (user) => (await callWebHdfs(filePath, `op=OPEN&user.name=${user}`)).status;
      return { login: await getStatus('ana'), other: await getStatus('bob') };
    },
    ({ url }) => `${url};user=ana`,
  );
  expect(statuses).toEqual({ login: 200, other: 403 });
});

test('the staging directory in a shared directory has mode 700', async () => {
  const directory = createTempDirectory();
  chmodSync(directory, 0o755);
  const mode = await inspectStaging(
    { table: names.getName('shared'), staging: `file://${directory}` },
    (runDirectory) => statSync(join(directory, runDirectory)).mode & 0o777,
  );
  expect(mode).toBe(0o700);
  expect(readdirSync(directory)).toEqual([]);
});

async function runOnProduction(url, table, ...options) {
  const { home } = await runForager(['connections', 'add', 'warehouse', url, '--production', ...options]);
  return {
    home,
    ...(await runForager(['run'], { home, job: createJob({ hive: 'warehouse', table, staging: undefined }) })),
  };
}

test('a production connection stages in the WebHDFS home directory, and sends no row in a statement', async () => {
  const [user, table] = [names.getName('user'), names.getName('production')];
  await callWebHdfs(`/user/${user}`, `op=MKDIRS&user.name=${hdfs.superuser}`, 'PUT');
  await callWebHdfs(`/user/${user}`, `op=SETOWNER&owner=${user}&user.name=${hdfs.superuser}`, 'PUT');
  const requests = [];
  const proxy = await startTcpProxy(hive, { inspect: ({ bytes }) => void requests.push(bytes) });
  const settings = `fs.defaultFS=${hdfs.hdfsUrl};dfs.namenode.http-address=127.0.0.1:${hdfs.port}`;
  try {
    const { code, stderr, home } = await runOnProduction(`${proxy.url}?${settings}`, table, '--user', user);
    expect(code, stderr).toBe(0);
    expect(await readIds(table)).toBe('2,3,4');
    expect(Buffer.concat(requests).toString('latin1')).not.toMatch(/INSERT INTO TABLE `forager_/);
    const { json } = await runForager(['connections', 'test', 'warehouse'], { home });
    expect(json.suggestedStaging).toBe(`${hdfs.url}/user/${user}/forager-staging`);
  } finally {
    await proxy.close();
  }
});

test('a production connection without WebHDFS is blocked until its staging is set', async () => {
  const table = names.getName('logged');
  const { code, stdout } = await runOnProduction(hive.url, table);
  expect([code, stdout]).toEqual([2, expect.stringContaining('--staging sql')]);
  expect((await runOnProduction(hive.url, table, '--staging', 'sql')).code).toBe(0);
  expect(await readIds(table)).toBe('2,3,4');
});
