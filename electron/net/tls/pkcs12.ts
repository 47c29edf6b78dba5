import { createPrivateKey, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import type { KeyStore } from './key-store.ts';

const { asn1, pkcs12, pki } = forge;

const toDer = (value: forge.asn1.Asn1) => Buffer.from(asn1.toDer(value).getBytes(), 'binary');

/** Reads a PKCS12 store with node-forge. Node rejects a store without a key, and the RC2 cipher that Java 8 uses. */
export function readPkcs12(bytes: Buffer, password: string): KeyStore {
  const store = pkcs12.pkcs12FromAsn1(asn1.fromDer(bytes.toString('binary'), false), false, password);
  const bags = store.safeContents.flatMap(({ safeBags }) => safeBags);
  // node-forge decodes only RSA certificates and keys. It returns all other types as ASN.1.
  const certificates = bags
    .filter(({ type }) => type === pki.oids.certBag)
    .map((bag) => new X509Certificate(toDer(bag.cert ? pki.certificateToAsn1(bag.cert) : bag.asn1)));
  const keyBag = bags.find(({ type }) => type === pki.oids.pkcs8ShroudedKeyBag || type === pki.oids.keyBag);
  if (!keyBag) return { certificates: certificates.map(String) };

  const privateKeyInfo = keyBag.key ? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(keyBag.key)) : keyBag.asn1;
  const key = createPrivateKey({ key: toDer(privateKeyInfo), format: 'der', type: 'pkcs8' });
  certificates.sort((a, b) => Number(b.checkPrivateKey(key)) - Number(a.checkPrivateKey(key)));
  return { certificates: certificates.map(String), key: key.export({ format: 'pem', type: 'pkcs8' }).toString() };
}
