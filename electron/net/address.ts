import { ForagerError } from '#shared/model/errors.ts';

export interface Address {
  host: string;
  port: number;
  tls: boolean;
}

/** Returns `host:port` with an IPv6 host in brackets, as used in messages and in a proxy's CONNECT request. */
export function formatAddress({ host, port }: Pick<Address, 'host' | 'port'>): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function parseHttpUrl(text: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new ForagerError('usage', 'net.badUrl', { url: text.replace(/(?<=^|\/\/)[^/].*@/, '') });
}

export function getUrlAddress(url: URL): Address {
  const tls = url.protocol === 'https:';
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port) || (tls ? 443 : 80), tls };
}
