import { X509Certificate } from 'node:crypto';
import { ForagerError } from '#shared/model/errors.ts';
import { normalizePem, readCredentialFile } from '../credential-file.ts';
import { isJavaKeyStore, readJavaKeyStore } from './java-key-store.ts';

/** The contents of a key store, in PEM format. If `key` is defined, its certificate is first in `certificates`. */
export interface KeyStore {
  certificates: string[];
  key?: string;
}

/**
 * Reads a PEM, DER, PKCS12 or JKS file. The format is detected from the content, because Java writes PKCS12 to `.jks`
 * files.
 */
export async function readKeyStore(file: string, password = '', includesKey = false): Promise<KeyStore> {
  const bytes = await readCredentialFile(file);
  try {
    if (isJavaKeyStore(bytes)) return readJavaKeyStore(bytes, includesKey ? password : undefined);
    if (bytes.includes('-----BEGIN ')) return readPem(normalizePem(bytes));
    // A PKCS12 sequence starts with its version, whereas a DER certificate starts with a nested sequence (0x30).
    if (bytes[4] === 0x30) return { certificates: [new X509Certificate(bytes).toString()] };
    const { readPkcs12 } = await import('./pkcs12.ts');
    return readPkcs12(bytes, password);
  } catch (error) {
    const { message } = error as Error;
    const code = /password/i.test(message) ? 'net.tls.storePassword' : 'net.tls.badStore';
    throw new ForagerError('usage', code, { file }, message);
  }
}

function readPem(text: string): KeyStore {
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z ]+)-----[^]+?-----END \1-----/g)];
  const listBlocks = (label: string) => blocks.filter((block) => block[1]?.endsWith(label)).map(([block]) => block);
  const certificates = listBlocks('CERTIFICATE');
  // Parses each certificate, because TLS would ignore a corrupt certificate and then report an unknown certificate
  // authority.
  for (const certificate of certificates) new X509Certificate(certificate);
  return { certificates, key: listBlocks('PRIVATE KEY')[0] };
}
