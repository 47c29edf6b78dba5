import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { readAllRows, withSource } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { getConnectionOutcome, runConnectionTest } from './connection-test.fixture.ts';

const buildJdbcUrl = ({ port }, variables = '') => `jdbc:hive2://127.0.0.1:${port}/default${variables}`;
const HTTP_VARIABLES = ';transportMode=http;httpPath=cliservice';

async function findClosedPort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return { port };
}

describe('transports', async () => {
  const binary = await getServer('hive4');
  const http = await getServer('hive4-http');
  const noSasl = await getServer('hive4-nosasl');
  const closed = await findClosedPort();

  test('a connection test reports each step and the server version', async () => {
    const report = await runConnectionTest(binary.url);
    expect(report).toMatchObject({ ok: true, server: 'Apache Hive 4.0.1' });
    expect(report.steps.map(({ step, status }) => `${step} ${status}`)).toEqual([
      'name passed',
      'port passed',
      'tls skipped',
      'login passed',
      'version passed',
      'rights passed',
    ]);
  });

  test.each([
    ['HTTP', http.url, 'ok'],
    ['no SASL', noSasl.url, 'ok'],
    ['a list whose first host is down', `jdbc:hive2://127.0.0.1:${closed.port},127.0.0.1:${binary.port}`, 'ok'],
    ['a closed port', buildJdbcUrl(closed), 'port: net.refused'],
    ['SASL to an HTTP server', buildJdbcUrl(http), 'login: hive.transport.http'],
    ['HTTP to a SASL server', buildJdbcUrl(binary, HTTP_VARIABLES), 'login: hive.transport.notHttp'],
    ['HTTP to a server without SASL', buildJdbcUrl(noSasl, HTTP_VARIABLES), 'login: hive.transport.notHttp'],
    ['a wrong HTTP path', buildJdbcUrl(http, ';transportMode=http;httpPath=other'), 'login: hive.transport.httpPath'],
    ['SASL to a server without it', buildJdbcUrl(noSasl), 'login: hive.transport.noSasl'],
    ['no SASL to a server with it', buildJdbcUrl(binary, ';auth=noSasl'), 'login: hive.transport.sasl'],
    ['TLS to a server without it', buildJdbcUrl(binary, ';ssl=true'), 'tls: net.tls.noHandshake'],
    ['a missing database', `jdbc:hive2://127.0.0.1:${binary.port}/no_such_database`, 'login: hive.session.notFound'],
    [
      'a mode that is not supported',
      buildJdbcUrl(binary, ';serviceDiscoveryMode=zooKeeperHA'),
      'name: hive.url.unsupported',
    ],
  ])('%s', async (_, url, expected) => expect(await getConnectionOutcome(url)).toBe(expected));

  test.each([
    ['no SASL', noSasl],
    ['HTTP', http],
  ])('a large response is received completely over %s', (_, { url }) => {
    const query =
      "SELECT id, repeat('仓库', 500) AS words FROM (SELECT posexplode(split(space(2999), ' ')) AS (id, blank)) ids";
    return withSource(url, { query }, async (source) => {
      expect(await readAllRows(source)).toEqual(
        Array.from({ length: 3000 }, (_, id) => ({ id: String(id), words: '仓库'.repeat(500) })),
      );
    });
  });

  test("a URL's settings are applied to the session, and the cluster's settings determine the suggested staging URL", async () => {
    await withSource(`${binary.url}?tez.queue.name=etl`, {}, async (_, sessions) => {
      const settingNames = ['tez.queue.name', 'hive.variable.substitute'];
      expect(
        await sessions.withSession((session) => Promise.all(settingNames.map((name) => session.getSetting(name)))),
      ).toEqual(['etl', 'false']);
    });
    const hdfs = await getServer('hdfs');
    const report = await runConnectionTest(
      `${binary.url}?fs.defaultFS=${hdfs.hdfsUrl};dfs.namenode.http-address=0.0.0.0:${hdfs.port}`,
    );
    expect(report.suggestedStaging).toMatch(new RegExp(`^${hdfs.url}/user/\\w+/forager-staging$`));
  });
});

describe('TLS, a password and ZooKeeper', async () => {
  const { url, port, ca, user, password, zooKeeperPort, zooKeeperNamespace } = await getServer('hive4-secure');
  const closed = await findClosedPort();
  const buildDiscoveryUrl = (namespace) =>
    `jdbc:hive2://127.0.0.1:${closed.port},127.0.0.1:${zooKeeperPort}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=${namespace}`;

  test.each([
    ['valid credentials', url, { ca, user }, 'ok'],
    ['the trust store and user in the URL', `${url};sslTrustStore=${ca};user=${user}`, {}, 'ok'],
    ['ZooKeeper discovery, which also enables TLS', buildDiscoveryUrl(zooKeeperNamespace), { ca, user }, 'ok'],
    ['a wrong namespace', buildDiscoveryUrl('nobody'), { ca, user }, 'name: hive.zookeeper.empty'],
    ['an unknown certificate authority', url, { user }, 'tls: net.tls.unknownAuthority'],
    ['no TLS', buildJdbcUrl({ port }), { ca, user }, 'login: hive.transport.tls'],
    ['a wrong user', url, { ca, user: 'other' }, 'login: net.sasl.refused'],
  ])('%s', async (_, url, connection, expected) =>
    expect(await getConnectionOutcome(url, connection, { password })).toBe(expected),
  );

  test('a wrong password does not appear in the report', async () => {
    const report = await runConnectionTest(`${url};user=${user};password=marked-secret`, { ca });
    expect(report.steps[3].error.code).toBe('net.sasl.refused');
    expect(JSON.stringify(report)).not.toContain('marked-secret');
  });
});
