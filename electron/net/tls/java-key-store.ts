import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import type { KeyStore } from './key-store.ts';

const JKS_MAGIC = 0xfeedfeed;
const JCEKS_MAGIC = 0xcececece;
const KEY_ENTRY = 1;
const CERTIFICATE_ENTRY = 2;
const SHA1_BYTES = 20;

export function isJavaKeyStore(bytes: Buffer): boolean {
  return bytes.length >= 12 && [JKS_MAGIC, JCEKS_MAGIC].includes(bytes.readUInt32BE(0));
}

/** Reads a JKS or JCEKS store. Certificates are not encrypted, so pass `keyPassword` only to read the private key. */
export function readJavaKeyStore(bytes: Buffer, keyPassword?: string): KeyStore {
  let offset = 8;
  const readBytes = (length: number) => bytes.subarray(offset, (offset += length));
  const readUint32 = () => readBytes(4).readUInt32BE();
  const skipText = () => readBytes(readBytes(2).readUInt16BE());
  const readCertificate = () => {
    skipText();
    return new X509Certificate(readBytes(readUint32())).toString();
  };

  const certificates: string[] = [];
  for (let remainingEntryCount = readUint32(); remainingEntryCount > 0; remainingEntryCount--) {
    const entryType = readUint32();
    skipText();
    readBytes(8);
    if (entryType === CERTIFICATE_ENTRY) {
      certificates.push(readCertificate());
    } else if (entryType === KEY_ENTRY) {
      const protectedKey = readBytes(readUint32());
      const chain: string[] = [];
      for (let remainingCertificateCount = readUint32(); remainingCertificateCount > 0; remainingCertificateCount--)
        chain.push(readCertificate());
      if (keyPassword !== undefined) return { certificates: chain, key: recoverKey(protectedKey, keyPassword) };
      certificates.push(...chain);
    } else {
      throw new Error(`Unknown key store entry type: ${entryType}`);
    }
  }
  return { certificates };
}

/**
 * Decrypts a JKS key, which is XORed with chained SHA-1 digests of `password`. The data is the salt, the masked key and
 * a check digest.
 */
function recoverKey(encryptedKeyInfo: Buffer, password: string): string {
  const algorithmOffset = getDerContentRange(encryptedKeyInfo, 0).start;
  const { start, end } = getDerContentRange(
    encryptedKeyInfo,
    getDerContentRange(encryptedKeyInfo, algorithmOffset).end,
  );
  const passwordBytes = Buffer.from(password, 'utf16le').swap16();
  const computeDigest = (data: Buffer) => createHash('sha1').update(passwordBytes).update(data).digest();
  const key = Buffer.from(encryptedKeyInfo.subarray(start + SHA1_BYTES, end - SHA1_BYTES));
  let mask = encryptedKeyInfo.subarray(start, start + SHA1_BYTES);
  for (let i = 0; i < key.length; i++) {
    if (i % SHA1_BYTES === 0) mask = computeDigest(mask);
    key[i] = key.readUInt8(i) ^ mask.readUInt8(i % SHA1_BYTES);
  }
  if (!computeDigest(key).equals(encryptedKeyInfo.subarray(end - SHA1_BYTES, end))) throw new Error('Wrong password');
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' }).export({ format: 'pem', type: 'pkcs8' }).toString();
}

function getDerContentRange(der: Buffer, offset: number): { start: number; end: number } {
  const firstLengthByte = der.readUInt8(offset + 1);
  const lengthByteCount = firstLengthByte & 0x80 ? firstLengthByte & 0x7f : 0;
  const start = offset + 2 + lengthByteCount;
  return { start, end: start + (lengthByteCount ? der.readUIntBE(offset + 2, lengthByteCount) : firstLengthByte) };
}
