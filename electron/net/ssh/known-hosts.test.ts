import { createHmac } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeKeyFingerprint, listKnownKeys } from './known-hosts.ts';

const key = btoa('a key');
const matchingKeys = [{ type: 'ssh-ed25519', fingerprint: computeKeyFingerprint(Buffer.from('a key')) }];

test.each([
  ['other,Bastion.example.com', 22, matchingKeys],
  ['[bastion.example.com]:2222', 2222, matchingKeys],
  ['bastion.example.com', 2222, []],
  ['*.example.co?', 22, matchingKeys],
  ['*.example.com,!bastion.*', 22, []],
  ['bastionXexample.com', 22, []],
  ['# bastion.example.com', 22, []],
  ['@cert-authority *', 22, []],
  [`@revoked * ssh-ed25519 ${key}\r\nbastion.example.com`, 22, []],
])('looks up the entry %s for port %i', (hosts, port, expectedKeys) => {
  expect(listKnownKeys(`\r\n${hosts} ssh-ed25519 ${key} a comment\r\n`, 'bastion.example.com', port)).toEqual(
    expectedKeys,
  );
});

test('a hashed entry matches only the host that was hashed', async () => {
  const property = fc.property(fc.domain(), fc.uint8Array({ minLength: 20, maxLength: 20 }), (host, salt) => {
    const hash = createHmac('sha1', salt).update(host).digest('base64');
    const text = `|1|${Buffer.from(salt).toString('base64')}|${hash} ssh-ed25519 ${key}`;
    expect([listKnownKeys(text, host, 22), listKnownKeys(text, `x${host}`, 22)]).toEqual([matchingKeys, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
