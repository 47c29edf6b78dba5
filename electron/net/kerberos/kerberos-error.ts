import type { MessageCode } from '#shared/i18n/message.ts';
import { type ErrorClass, ForagerError } from '#shared/model/errors.ts';
import type { ContextRequest } from './security-context.ts';

/**
 * Patterns for the error messages of MIT Kerberos and Heimdal, and for Windows error names. The first match applies.
 */
const ERROR_PATTERNS: [RegExp, ErrorClass, MessageCode][] = [
  [/Cannot (contact|find|resolve).*(KDC|realm)|unable to reach|NO_AUTHENTICATING/i, 'connection', 'net.kerberos.noKdc'],
  [/skew/i, 'fatal', 'net.kerberos.clock'],
  [/Server.*(not found|unknown)|TARGET_UNKNOWN/i, 'fatal', 'net.kerberos.unknownService'],
  [/(entry in database|password).* expired/i, 'fatal', 'net.kerberos.failed'],
  // A new ticket resolves these two errors, so a run keeps its staging. Some caches delete a ticket when it expires.
  [/expired/i, 'connection', 'net.kerberos.expired'],
  [
    /No (Kerberos )?credential|credentials? cache|credential not found|NO_CREDENTIALS/i,
    'connection',
    'net.kerberos.noTicket',
  ],
];

export function createKerberosError(reason: string, { service, keytab }: ContextRequest): ForagerError {
  const [, errorClass = 'fatal', code = 'net.kerberos.failed'] =
    ERROR_PATTERNS.find(([pattern]) => pattern.test(reason)) ?? [];
  if (keytab && (code === 'net.kerberos.noTicket' || /key ?tab|key table|preauth|Client.*not found/i.test(reason))) {
    return new ForagerError('fatal', 'net.kerberos.keytab', { file: keytab }, reason);
  }
  return new ForagerError(errorClass, code, { service, reason }, reason);
}
