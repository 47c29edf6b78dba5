import { expect, test } from 'vitest';
import { toNetworkError } from './network-error.ts';

test.each([
  ['ENOTFOUND', 'net.unknownHost'],
  ['EAI_AGAIN', 'net.unknownHost'],
  ['ECONNREFUSED', 'net.refused'],
  ['EHOSTUNREACH', 'net.unreachable'],
  ['CERT_HAS_EXPIRED', 'net.tls.expired'],
  ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'net.tls.unknownAuthority'],
  ['ECONNRESET', 'net.broken'],
])('maps %s to %s', (cause, code) => {
  const error = toNetworkError(Object.assign(new Error('words'), { code: cause }), {
    host: '::1',
    port: 9,
    tls: false,
  });
  expect(error.record).toMatchObject({ code, params: { address: '[::1]:9' }, detail: 'words' });
});
