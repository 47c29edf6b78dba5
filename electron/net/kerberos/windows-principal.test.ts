import { expect, test } from 'vitest';
import { assertLogonPrincipal } from './windows-principal.ts';

const ENVIRONMENT = { USERNAME: 'Ana', USERDNSDOMAIN: 'CORP.EXAMPLE' };

test.each(['ana', 'ana@CORP.EXAMPLE'])('%s is the logon user', (principal) => {
  expect(() => assertLogonPrincipal(principal, ENVIRONMENT)).not.toThrow();
});

test.each(['etl@CORP.EXAMPLE', 'ana@HADOOP.EXAMPLE', 'ana/admin@CORP.EXAMPLE'])('%s is refused', (principal) => {
  expect(() => assertLogonPrincipal(principal, ENVIRONMENT)).toThrow('net.kerberos.otherPrincipal');
});
