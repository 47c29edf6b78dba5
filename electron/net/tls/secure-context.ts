import tls from 'node:tls';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { readKeyStore } from './key-store.ts';

const contexts = new WeakMap<Endpoint, Promise<tls.SecureContext>>();

/**
 * Returns the TLS context with the trusted authorities and client certificate of `endpoint`. It is cached, because
 * parsing the authorities takes tens of milliseconds.
 */
export function getSecureContext(endpoint: Endpoint): Promise<tls.SecureContext> {
  const context = contexts.get(endpoint) ?? createContext(endpoint);
  contexts.set(endpoint, context);
  return context;
}

async function createContext({ connection, secrets }: Endpoint): Promise<tls.SecureContext> {
  const customAuthorities = connection.ca
    ? (await readKeyStore(connection.ca, secrets.trustStorePassword)).certificates
    : [];
  if (connection.ca && customAuthorities.length === 0)
    throw new ForagerError('usage', 'net.tls.noCertificate', { file: connection.ca });
  // Custom authorities come first: of two self-signed certificates with the same subject, such as `localhost`, OpenSSL
  // tries only the first.
  const ca = [
    ...new Set([...customAuthorities, ...tls.getCACertificates('default'), ...tls.getCACertificates('system')]),
  ];
  const file = connection.clientCertificate;
  if (!file) return tls.createSecureContext({ ca });

  const store = await readKeyStore(file, secrets.keyPassword, true);
  const key = connection.clientKey
    ? (await readKeyStore(connection.clientKey, secrets.keyPassword, true)).key
    : store.key;
  if (!key || store.certificates.length === 0) throw new ForagerError('usage', 'net.tls.noKey', { file });
  try {
    return tls.createSecureContext({ ca, cert: store.certificates.join('\n'), key, passphrase: secrets.keyPassword });
  } catch (error) {
    throw new ForagerError('usage', 'net.tls.badKey', { file }, (error as Error).message);
  }
}
