import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { extractSecrets } from '#shared/connectors/connection-url.ts';
import { parseHiveUrl } from './jdbc-url.ts';
import { normalizeJavaZoneId } from './server-time-zone.ts';

const parseUrl = (url, secrets = {}) => parseHiveUrl({ connection: { name: 'hive', store: 'hive', url }, secrets });

test('a Knox URL is parsed into the endpoint, the credentials and the session settings', () => {
  const rawUrl =
    'jdbc:hive2://knox:8443/web;ssl=true;sslTrustStore=/a%20b.jks;trustStorePassword=t;transportMode=http;' +
    'httpPath=gateway/default/hive;user=me;password=p;http.header.X-Team=a;hive.server2.proxy.user=bo?tez.queue.name=etl#day=1';
  const expected = {
    hiveEndpoints: [{ host: 'knox', port: 8443, tls: true, http: true, httpPath: 'gateway/default/hive' }],
    endpoint: { connection: { ca: '/a b.jks' }, secrets: { password: 'p', trustStorePassword: 't' } },
    headers: { 'x-team': 'a' },
    configuration: {
      'use:database': 'web',
      'set:hiveconf:tez.queue.name': 'etl',
      'set:hivevar:day': '1',
      'hive.server2.proxy.user': 'bo',
    },
  };
  expect(parseUrl(rawUrl)).toMatchObject(expected);
  const { url, secrets } = extractSecrets(rawUrl);
  expect(parseUrl(url, secrets)).toMatchObject(expected);
});

test.each([
  ['jdbc:hive2://h', { hiveEndpoints: [{ host: 'h', port: 10_000 }], database: undefined }],
  ['jdbc:hive2://[::1]:1/;auth=noSasl;', { hiveEndpoints: [{ host: '::1', port: 1, noSasl: true }] }],
  [
    'jdbc:hive2://h/;principal=hive/_HOST@A.B;saslQop=auth-conf',
    { hiveEndpoints: [{ principal: 'hive/_HOST@A.B', qop: ['auth-conf'] }] },
  ],
  [
    'jdbc:hive2://h;AuthMech=1;KrbHostFQDN=h.b;KrbServiceName=hs;SSL=1',
    { hiveEndpoints: [{ principal: 'hs/h.b', tls: true }] },
  ],
  [
    'jdbc:hive2://a,b:2/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=x',
    { hiveEndpoints: [{ port: 2181 }, { port: 2 }], zooKeeperPath: '/x' },
  ],
])('%s is parsed', (url, expected) => expect(parseUrl(url)).toMatchObject(expected));

test.each([
  ['jdbc:hive2://', 'hive.url.bad'],
  ['jdbc:mysql://h', 'hive.url.bad'],
  ['jdbc:hive2://h:99999', 'hive.url.bad'],
  ['jdbc:hive2://h;serviceDiscoveryMode=zooKeeperHA', 'hive.url.unsupported'],
  ['jdbc:hive2://h;auth=browser', 'hive.url.unsupported'],
  ['jdbc:hive2://h;ssl=yes', 'hive.url.unsupported'],
])('%s is rejected', (url, code) => expect(() => parseUrl(url)).toThrow(code));

test('a percent-encoded setting is decoded to its original value', async () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (value) => {
    expect(parseUrl(`jdbc:hive2://h?a.b=${encodeURIComponent(value)}`).configuration).toEqual({
      'set:hiveconf:a.b': value,
    });
  });
  await fc.assert(property, { seed: 1 });
});

test("Java's names for fixed zones are translated", () => {
  expect(['GMT+8', 'GMT-05:30', 'Z', 'Etc/GMT+8'].map(normalizeJavaZoneId)).toEqual([
    '+08:00',
    '-05:30',
    'UTC',
    'Etc/GMT+8',
  ]);
});
