import { join } from 'node:path';
import { ensureJdk } from '../install/java.ts';
import { runProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';

export interface Certificate {
  /** The PEM file that a client must trust. */
  ca: string;
  keyStore: string;
  keyStorePassword: string;
}

/**
 * Creates a self-signed certificate for localhost and 127.0.0.1. `directory` receives the key store, and is relative to
 * the directory of `launch`.
 */
export async function createCertificate(launch: Launch, directory = '.'): Promise<Certificate> {
  const [ca, keyStore] = [launch.resolvePath('ca.pem'), launch.resolvePath(join(directory, 'server.p12'))];
  const keyStorePassword = 'throwaway';
  const runKeytool = async (...args: string[]) =>
    runProgram(join(await ensureJdk(17), 'bin/keytool'), [
      ...args,
      '-alias',
      'server',
      '-keystore',
      keyStore,
      '-storepass',
      keyStorePassword,
    ]);
  await runKeytool(
    '-genkeypair',
    '-keyalg',
    'RSA',
    '-dname',
    'CN=localhost',
    '-ext',
    'SAN=dns:localhost,ip:127.0.0.1',
    '-startdate',
    '-1d',
  );
  await runKeytool('-exportcert', '-rfc', '-file', ca);
  return { ca, keyStore, keyStorePassword };
}
