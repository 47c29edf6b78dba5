import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { createKillableRun, getLastRun, buildNumberedSql, createRange } from './faults.fixture.ts';

const hive = await getServer('hive4');
const names = createScratchNames({ hive });
afterAll(names.cleanUp);

test('a run that is killed after Hive receives its INSERT appends each row exactly once after a resume', async () => {
  const table = names.getName('appended');
  await queryHive(
    hive,
    `CREATE EXTERNAL TABLE ${table} (n INT) STORED AS ORC TBLPROPERTIES ('external.table.purge'='true')`,
  );
  const publishPattern = new RegExp(`INSERT INTO[^(]*${table}`);
  const killableRun = createKillableRun();
  let [publishConnection, replyCount] = [undefined, 0];
  const proxy = await startTcpProxy(hive, {
    inspect: ({ bytes, direction, connection }) => {
      if (direction === 'request' && publishPattern.test(bytes.toString())) publishConnection = connection;
      if (direction === 'reply' && connection === publishConnection && replyCount++ === 0) killableRun.signal();
    },
  });
  onTestFinished(proxy.close);
  const to = { hive: proxy.url, table, staging: pathToFileURL(createTempDirectory()).href };
  const { home, code } = await killableRun.run(['run'], {
    job: { from: { hive: hive.url, query: buildNumberedSql(100, 'n') }, to },
  });
  expect(code).toBe(null);

  const { json } = await runForager(['resume', (await getLastRun(home)).run], { home });
  expect(json).toMatchObject({ status: 'done', written: 100, verified: true });
  const numbers = (await queryHive(hive, `SELECT n FROM ${table}`)).map(Number);
  expect(numbers.sort((left, right) => left - right)).toEqual(createRange(100));
});
