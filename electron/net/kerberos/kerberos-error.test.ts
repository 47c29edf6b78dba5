import { expect, test } from 'vitest';
import { createKerberosError } from './kerberos-error.ts';

test.each([
  ['Ticket expired. The referenced credential has expired', 'connection', 'net.kerberos.expired'],
  ['SEC_E_CONTEXT_EXPIRED', 'connection', 'net.kerberos.expired'],
  ['No Kerberos credentials available (default cache: KEYRING:persistent:1000)', 'connection', 'net.kerberos.noTicket'],
  ["Client's entry in database has expired", 'fatal', 'net.kerberos.failed'],
  ['Password has expired', 'fatal', 'net.kerberos.failed'],
])('%s has the class %s', (reason, errorClass, code) => {
  expect(createKerberosError(reason, { service: 'hive/host' }).record).toMatchObject({ class: errorClass, code });
});
