import type { Message } from '#shared/i18n/message.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import { redactSecrets } from '../net/redact-secrets.ts';

export const redactEndpointSecrets = (text: string, endpoints: Endpoint[]): string =>
  endpoints.reduce(redactSecrets, text);

export function redactMessageSecrets<Kind extends Message>(message: Kind, endpoints: Endpoint[]): Kind {
  const params = Object.entries(message.params ?? {}).map(
    ([name, value]) => [name, typeof value === 'string' ? redactEndpointSecrets(value, endpoints) : value] as const,
  );
  return { ...message, params: Object.fromEntries(params) };
}

/**
 * Converts any thrown value to a record without secrets, for storage and display. File system errors get specific
 * codes.
 */
export function sanitizeError(error: unknown, endpoints: Endpoint[] = []): ErrorRecord {
  const record = redactMessageSecrets(toDiskErrorRecord(error) ?? toErrorRecord(error), endpoints);
  return { ...record, detail: record.detail && redactEndpointSecrets(record.detail, endpoints) };
}

function toDiskErrorRecord(error: unknown): ErrorRecord | undefined {
  const { code, path, message } = (error ?? {}) as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT' || code === 'EFBIG') {
    return { class: 'fatal', code: 'store.diskFull', detail: message };
  }
  return path === undefined
    ? undefined
    : { class: 'fatal', code: 'store.fileFailed', params: { path }, detail: message };
}
