import { expect, onTestFinished, test } from 'vitest';
import { HiveSessionPool } from '#electron/connectors/hive/client/session-pool.ts';
import { isServerStalled } from '#electron/net/tcp-probe.ts';
import { toEndpoint } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';

const [hive, hbase, hdfs] = await Promise.all([getServer('hive4'), getServer('hbase'), getServer('hdfs')]);

test.each([
  ['HiveServer2', hive.port],
  ['a Thrift2 gateway', hbase.port],
  ['a Thrift1 gateway', hbase.thrift1Port],
  ['a framed gateway', hbase.compactPort],
  ['a NameNode', hdfs.port],
])('%s responds to the stall probe', async (_, port) => {
  expect(await isServerStalled(toEndpoint(''), { host: '127.0.0.1', port, tls: false }, 15_000)).toBe(false);
});

test('a session opens on the next HiveServer2 in the same attempt if the last one that was used is down', async () => {
  const [first, second] = await Promise.all([startTcpProxy(hive), startTcpProxy(hive)]);
  const url = `jdbc:hive2://127.0.0.1:${first.port},127.0.0.1:${second.port}`;
  const sessions = new HiveSessionPool(toEndpoint(url), { signal: new AbortController().signal });
  onTestFinished(() => sessions.close().then(second.close));
  expect((await sessions.open()).hiveEndpoint.port).toBe(first.port);
  await first.close();
  expect((await sessions.open()).hiveEndpoint.port).toBe(second.port);
});
