import { expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { createScratchNames } from '../support/scratch.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const index = createScratchNames().getName('never');
const from = { hive: hive.url, query: 'SELECT 1 AS id' };
const to = { elasticsearch: search.url, index };

const closedProxy = await startTcpProxy(hive);
await closedProxy.close();

test.each([
  ['a misspelled key', ['run'], { from, to: { ...to, mdoe: 'upsert' } }, 2, /line 8.*mode/i],
  ['a missing parameter', ['run'], { from: { ...from, query: 'SELECT ${day}' }, to }, 2, /day/],
  ['a missing job file', ['run', 'no-such-job.yaml'], undefined, 2, /no-such-job\.yaml/],
  ['an unknown connection', ['run'], { from: { ...from, hive: 'warehouse' }, to }, 2, /"warehouse"/],
  ['a missing table', ['run'], { from: { hive: hive.url, table: 'no_such_table' }, to }, 2, /no_such_table/],
  ['a key that is not a field', ['run'], { from, to, key: ['di'] }, 2, /di/],
  [
    'a closed port',
    ['run'],
    { from: { ...from, hive: closedProxy.url }, to },
    1,
    new RegExp(`${closedProxy.port} refused`),
  ],
  ['an unknown run', ['resume', '../elsewhere'], undefined, 2, /no run/],
  ['an unknown option', ['runs', '--jsno'], undefined, 2, /--jsno/],
])('%s produces one error message and changes nothing', async (_, args, job, exitCode, message) => {
  const { code, json, stderr } = await runForager(args, { job });
  expect([code, stderr]).toEqual([exitCode, expect.stringMatching(message)]);
  // The second line, if any, is the server's error message.
  expect(stderr.trim().split('\n').length).toBeLessThanOrEqual(2);
  expect(json.error.message).toMatch(/\w+ \w+/);
  expect((await fetch(`${search.url}/${index}`)).status).toBe(404);
});
