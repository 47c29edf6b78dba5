import type { MessageCode } from '#shared/i18n/message.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { type ErrorClass, ForagerError } from '#shared/model/errors.ts';
import type { HttpResponse } from './http-exchange.ts';
import { redactSecrets } from './redact-secrets.ts';

const MAX_DETAIL_LENGTH = 2000;

const ERRORS_BY_STATUS: Record<number, [ErrorClass, MessageCode]> = {
  401: ['fatal', 'net.http.unauthorized'],
  403: ['fatal', 'net.http.forbidden'],
  404: ['fatal', 'net.http.notFound'],
  408: ['connection', 'net.http.gateway'],
  413: ['too-large', 'net.http.tooLarge'],
  429: ['overloaded', 'net.http.overloaded'],
  502: ['connection', 'net.http.gateway'],
  503: ['overloaded', 'net.http.overloaded'],
  504: ['connection', 'net.http.gateway'],
};

export function createHttpError(endpoint: Endpoint, { url, status, headers, body }: HttpResponse, reason?: string) {
  const params = { address: url.host, path: url.pathname, status };
  const detail = redactSecrets(reason ?? body.toString(), endpoint).slice(0, MAX_DETAIL_LENGTH) || undefined;
  const { location } = headers;
  if (status < 400 && typeof location === 'string' && URL.canParse(location, url.href)) {
    const { origin, pathname } = new URL(location, url);
    return new ForagerError('fatal', 'net.http.redirected', { ...params, location: origin + pathname });
  }
  if (status === 401 && !endpoint.connection.kerberos && /^negotiate\s*$/i.test(String(headers['www-authenticate']))) {
    return new ForagerError('fatal', 'net.http.wantsKerberos', params);
  }
  const [errorClass, code] = ERRORS_BY_STATUS[status] ?? ['fatal', 'net.http.status'];
  return new ForagerError(errorClass, code, params, detail).withReason(
    status in ERRORS_BY_STATUS ? undefined : 'unexpected-status',
  );
}
