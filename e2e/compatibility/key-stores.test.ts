import { execFile } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { readKeyStore } from '#electron/net/tls/key-store.ts';
import { getServer } from '../servers/index.ts';
import { ensureJdk } from '../servers/install/java.ts';
import { createTempDirectory } from '../support/forager.ts';
import { getConnectionOutcome } from './connection-test.fixture.ts';

const [hive, search] = [await getServer('hive4'), await getServer('es8')];
const directory = createTempDirectory();
const resolvePath = (name) => join(directory, name);
const PASSWORD = 'marked-secret';

async function runKeytool(command) {
  const args = [...command.split(' '), '-storepass', PASSWORD, '-noprompt', '-J-XX:TieredStopAtLevel=1'];
  await promisify(execFile)(join(await ensureJdk(17), 'bin/keytool'), args, { cwd: directory });
}

await runKeytool('-genkeypair -alias ca -keyalg EC -dname CN=ca -ext bc:c -keystore server.p12');
await runKeytool('-exportcert -alias ca -rfc -file ca.pem -keystore server.p12');
await runKeytool(
  '-genkeypair -alias server -keyalg EC -dname CN=gateway -ext SAN=ip:127.0.0.1 -signer ca -keystore server.p12',
);
await runKeytool('-delete -alias ca -keystore server.p12');
await runKeytool('-importcert -file ca.pem -keystore trust.p12');
await runKeytool('-importcert -file ca.pem -keystore old.p12 -J-Dkeystore.pkcs12.legacy');
await runKeytool('-importcert -file ca.pem -keystore trust.jks -storetype JKS');
await runKeytool(`-genkeypair -keyalg EC -dname CN=one -keystore client.jks -storetype JKS -keypass ${PASSWORD}`);
await runKeytool('-genkeypair -keyalg RSA -dname CN=two -keystore client.p12');
await runKeytool('-genkeypair -keyalg EC -dname CN=three -keystore client-ec.p12');
writeFileSync(resolvePath('ca.der'), new X509Certificate(readFileSync(resolvePath('ca.pem'))).raw);
writeFileSync(
  resolvePath('windows.pem'),
  `\uFEFFOur CA\r\n${readFileSync(resolvePath('ca.pem'), 'utf8').replace(/\r?\n/g, '\r\n')}`,
);

const clientKeyStores = await Promise.all(
  ['client.jks', 'client.p12', 'client-ec.p12'].map((name) => readKeyStore(resolvePath(name), PASSWORD, true)),
);
writeFileSync(resolvePath('client.pem'), clientKeyStores[0].certificates[0]);
writeFileSync(resolvePath('client.key'), clientKeyStores[0].key);

/** Starts a gateway that terminates TLS in front of `target`, and returns its port. */
async function startTlsGateway(target, options = {}) {
  const listener = createServer(
    { pfx: readFileSync(resolvePath('server.p12')), passphrase: PASSWORD, ...options },
    (socket) => {
      const upstream = connect(target.port, '127.0.0.1');
      socket
        .on('error', () => upstream.destroy())
        .pipe(upstream.on('error', () => socket.destroy()))
        .pipe(socket);
    },
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void listener.close());
  return listener.address().port;
}

const hiveUrl = `jdbc:hive2://127.0.0.1:${await startTlsGateway(hive)}/default;ssl=true`;
const searchUrl = `https://127.0.0.1:${await startTlsGateway(search)}`;
const mutualTlsUrl = `https://127.0.0.1:${await startTlsGateway(search, { requestCert: true, ca: clientKeyStores.map(({ certificates }) => certificates[0]) })}`;

test.each(['ca.pem', 'windows.pem', 'ca.der', 'trust.p12', 'old.p12', 'trust.jks'])(
  '%s makes its certificate authority trusted',
  async (name) => {
    expect(
      await getConnectionOutcome(`${hiveUrl};sslTrustStore=${resolvePath(name)};trustStorePassword=${PASSWORD}`),
    ).toBe('ok');
    expect(await getConnectionOutcome(searchUrl, { ca: resolvePath(name) }, { trustStorePassword: PASSWORD })).toBe(
      'ok',
    );
  },
);

test.each([
  ['a missing certificate authority', searchUrl, undefined, 'net.tls.unknownAuthority'],
  ['a different certificate authority', searchUrl, 'client.pem', 'net.tls.unknownAuthority'],
  ['a host name mismatch', searchUrl.replace('127.0.0.1', 'localhost'), 'ca.pem', 'net.tls.wrongName'],
  ['a missing trust store password', searchUrl, 'trust.p12', 'net.tls.storePassword'],
  ['a private key passed as a certificate', searchUrl, 'client.key', 'net.tls.noCertificate'],
  ['a missing client certificate', mutualTlsUrl, 'ca.pem', 'net.tls.clientCertificate'],
])('%s is reported', async (_, url, ca, code) => {
  expect(await getConnectionOutcome(url, { ca: ca && resolvePath(ca) })).toBe(`tls: ${code}`);
});

test.each([['client.jks'], ['client.p12'], ['client-ec.p12'], ['client.pem', 'client.key']])(
  '%s is accepted as a client certificate',
  async (certificate, key) => {
    const connection = {
      ca: resolvePath('ca.pem'),
      clientCertificate: resolvePath(certificate),
      clientKey: key && resolvePath(key),
    };
    expect(await getConnectionOutcome(mutualTlsUrl, connection, { keyPassword: PASSWORD })).toBe('ok');
  },
);
