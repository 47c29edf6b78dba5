import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { readAllRows, withSource } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory } from '../support/forager.ts';
import { getConnectionOutcome } from './connection-test.fixture.ts';

const kerberizedHive = await getServer('hive4-kerberos');
const variants = [
  ['auth', kerberizedHive],
  ['auth-int', await getServer('hive4-kerberos-int')],
  ['auth-conf', await getServer('hive4-kerberos-conf')],
  ['SPNEGO', await getServer('hive4-http-kerberos')],
];
const plainHive = await getServer('hive4');

afterEach(() => vi.unstubAllEnvs());

/** Configures the system's Kerberos library with `realm` and an empty ticket cache. */
function stubKerberosEnv(realm) {
  vi.stubEnv('KRB5_CONFIG', realm.krb5Config);
  vi.stubEnv('KRB5CCNAME', `FILE:${join(createTempDirectory(), 'tickets')}`);
}

const runKinit = ({ keytab, principal }, ...options) =>
  execFileSync('kinit', [...options, '-k', '-t', keytab, principal]);

test.each(variants)('%s: a keytab authenticates', async (_, hive) => {
  stubKerberosEnv(hive);
  expect(await getConnectionOutcome(hive.url, { kerberos: { keytab: hive.keytab } })).toBe('ok');
});

test.each(variants)(
  '%s: a ticket authenticates, and a long statement and a large response are transferred completely',
  (_, hive) => {
    stubKerberosEnv(hive);
    runKinit(hive);
    const query = `SELECT id, unhex(repeat('00FF80', 500)) AS bytes, length('${'x'.repeat(100_000)}') AS long
    FROM (SELECT posexplode(split(space(1999), ' ')) AS (id, blank)) ids`;
    const bytes = 'AP+A'.repeat(500);
    return withSource(hive.url, { query }, async (source) => {
      expect(await readAllRows(source)).toEqual(
        Array.from({ length: 2000 }, (_, id) => ({ id: String(id), bytes, long: '100000' })),
      );
    });
  },
);

test('_HOST is replaced by the host name, and the server selects the QOP if the URL does not set it', async () => {
  const [, hive] = variants[2];
  stubKerberosEnv(hive);
  runKinit(hive);
  expect(await getConnectionOutcome(`jdbc:hive2://localhost:${hive.port}/;principal=hive/_HOST@FORAGER.TEST`)).toBe(
    'ok',
  );
});

test('each misconfiguration has its own error code', async () => {
  const { url, port, keytab } = kerberizedHive;
  stubKerberosEnv(kerberizedHive);
  expect(await getConnectionOutcome(url)).toBe('login: net.kerberos.noTicket');
  expect(await getConnectionOutcome(url, { kerberos: { keytab, principal: 'nobody' } })).toBe(
    'login: net.kerberos.keytab',
  );
  expect(await getConnectionOutcome(url, { kerberos: { keytab: `${keytab}.missing` } })).toBe(
    'login: net.unreadableFile',
  );
  expect(await getConnectionOutcome(`jdbc:hive2://localhost:${port}`)).toBe('login: hive.transport.kerberos');
  runKinit(kerberizedHive);
  expect(await getConnectionOutcome(url.replace('hive/', 'other/'))).toBe('login: net.kerberos.unknownService');
  expect(await getConnectionOutcome(`${url}-conf`)).toBe('login: net.kerberos.protection');
  expect(await getConnectionOutcome(url.replace(port, plainHive.port))).toBe('login: hive.transport.notKerberos');
});

test('an expired ticket is reported', async () => {
  stubKerberosEnv(kerberizedHive);
  runKinit(kerberizedHive, '-l', '1s');
  await sleep(2100);
  expect(await getConnectionOutcome(kerberizedHive.url)).toBe('login: net.kerberos.expired');
});

test('an HTTP server that requires Kerberos is reported', async () => {
  const [, { port }] = variants[3];
  expect(await getConnectionOutcome(`jdbc:hive2://localhost:${port}/;transportMode=http`)).toBe(
    'login: hive.transport.httpLogin',
  );
});
