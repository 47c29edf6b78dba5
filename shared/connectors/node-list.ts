import type { Message } from '../i18n/message.ts';
import { ForagerError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';

export const isHttpUrl = (url: string): boolean => /^https?:\/\//i.test(url);

/** Splits `url` at each comma that precedes another HTTP URL. Any other URL is returned whole. */
export const splitUrlList = (url: string): string[] =>
  isHttpUrl(url) ? url.split(/,\s*(?=https?:\/\/)/i).map((part) => part.trim()) : [url];

/**
 * Returns the URL of each node in `url`, which has no user info. Both `https://a:9200,b:9200/path` and
 * `https://a:9200/path,https://b:9200/path` list two nodes. A URL of another scheme is one node.
 */
export function listNodeUrls(url: string): string[] {
  return splitUrlList(url).flatMap((part) => {
    const [, scheme, hosts, path] = /^(https?:\/\/)([^/?#]*)(.*)$/is.exec(part) ?? [];
    return hosts?.split(',').map((host) => `${scheme}${host.trim()}${path}`) ?? part;
  });
}

/** Returns the problem if `url` exceeds a limit, or lists nodes both with and without TLS. */
export function findUrlProblem(url: string): Message | undefined {
  if (url.length > LIMITS.urlCharacters) return { code: 'net.urlTooLong', params: { limit: LIMITS.urlCharacters } };
  const nodeUrls = listNodeUrls(url.trim());
  if (nodeUrls.length > LIMITS.nodes) return { code: 'net.tooManyNodes', params: { limit: LIMITS.nodes } };
  const tlsNodeCount = nodeUrls.filter((nodeUrl) => /^https:/i.test(nodeUrl)).length;
  return tlsNodeCount > 0 && tlsNodeCount < nodeUrls.length ? { code: 'net.mixedSchemes' } : undefined;
}

/** Throws the result of `findUrlProblem` as a usage error. */
export function assertSupportedUrl(url: string): void {
  const problem = findUrlProblem(url);
  if (problem) throw new ForagerError('usage', problem.code, problem.params);
}
