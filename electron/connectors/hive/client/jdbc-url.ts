import { extractSecrets } from '#shared/connectors/connection-url.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { decodePercentEncoding, type JdbcSetting, splitJdbcUrl } from '#shared/model/jdbc-settings.ts';

/** The address and transport options of one HiveServer2. ZooKeeper supplies the options that the URL omits. */
export interface HiveEndpoint {
  host: string;
  port: number;
  tls?: boolean;
  http?: boolean;
  httpPath?: string;
  noSasl?: boolean;
  /** The server's Kerberos principal. */
  principal?: string;
  /** The allowed SASL quality-of-protection levels. */
  qop?: string[];
}

export interface HiveUrl {
  /** The connection, including the credentials and key stores from the URL. */
  endpoint: Endpoint;
  /**
   * The endpoints in connection order. If `zooKeeperPath` is set, their hosts and ports identify the ZooKeeper servers.
   */
  hiveEndpoints: HiveEndpoint[];
  zooKeeperPath?: string;
  database?: string;
  /** The configuration for the OpenSession request. */
  configuration: Record<string, string>;
  headers: Record<string, string>;
  cookies: Record<string, string>;
}

/**
 * The supported values of each setting. Other values are rejected, because ignoring them would change authentication or
 * query behavior.
 */
const SUPPORTED_SETTING_VALUES: Record<string, RegExp> = {
  auth: /^(nosasl|none|ldap|plain|custom|pam|kerberos|jwt)$/i,
  authMech: /^[0-3]$/,
  transportMode: /^(binary|http|sasl)$/i,
  serviceDiscoveryMode: /^(zookeeper|none)$/i,
  saslQop: /^(auth(-int|-conf)?,?)+$/i,
  ssl: /^(true|false|1|0)$/i,
  zooKeeperSSLEnable: /^false$/i,
  initFile: /^$/,
};

/** Parses a JDBC URL in the Apache driver's format, including the authentication settings of Cloudera's driver. */
export function parseHiveUrl({ connection, secrets }: Endpoint): HiveUrl {
  const extracted = extractSecrets(connection.url);
  const allSecrets = { ...extracted.secrets, ...secrets };
  const publicParts = splitJdbcUrl(extracted.url);
  const secretParts = splitJdbcUrl(allSecrets.urlSettings ?? '');
  const getSection = (name: 'session' | 'conf' | 'variables') =>
    [...publicParts[name], ...secretParts[name]].map(([key, value]): JdbcSetting => [
      key,
      decodePercentEncoding(value),
    ]);
  const session = getSection('session');
  const conf = getSection('conf');
  const findSetting = (settings: JdbcSetting[], name: string) =>
    settings.findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1].trim();
  const getSessionSetting = (name: string) => findSetting(session, name);

  for (const [name, valuePattern] of Object.entries(SUPPORTED_SETTING_VALUES)) {
    const value = getSessionSetting(name);
    if (value !== undefined && !valuePattern.test(value)) {
      throw new ForagerError('usage', 'hive.url.unsupported', { setting: `${name}=${value}` });
    }
  }
  const [, hosts, database] =
    /^jdbc:(?:hive2|kyuubi):\/\/([^/?#]+)(?:\/([^/?#]*))?[/?#]*$/i.exec(publicParts.head) ?? [];
  if (!hosts) throw new ForagerError('usage', 'hive.url.bad', { url: publicParts.head });

  const usesZooKeeper = getSessionSetting('serviceDiscoveryMode')?.toLowerCase() === 'zookeeper';
  const transport = getSessionSetting('transportMode') ?? findSetting(conf, 'hive.server2.transport.mode');
  const auth = getSessionSetting('auth')?.toLowerCase();
  const ssl = getSessionSetting('ssl');
  const clouderaPrincipal = `${getSessionSetting('krbServiceName') ?? 'hive'}/${getSessionSetting('krbHostFQDN') ?? '_HOST'}`;
  const endpointOptions = {
    tls: ssl === undefined ? undefined : /true|1/i.test(ssl),
    http: transport === undefined ? undefined : transport.toLowerCase() === 'http',
    httpPath: getSessionSetting('httpPath') ?? findSetting(conf, 'hive.server2.thrift.http.path'),
    noSasl: auth === 'nosasl' || getSessionSetting('authMech') === '0' || undefined,
    principal:
      getSessionSetting('principal') ??
      (getSessionSetting('authMech') === '1' || auth === 'kerberos' ? clouderaPrincipal : undefined),
    qop: (getSessionSetting('saslQop') ?? getSessionSetting('sasl.qop'))?.toLowerCase().split(','),
  };
  const proxyUser = getSessionSetting('hive.server2.proxy.user') ?? getSessionSetting('delegationUID');
  const jwt = getSessionSetting('jwt');
  const listSettingsByPrefix = (prefix: string) =>
    session
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, value]): JdbcSetting => [key.slice(prefix.length), value]);

  return {
    endpoint: {
      connection: {
        ...connection,
        user: connection.user || extracted.user,
        // A cluster that requires Kerberos for Hive also requires it for WebHDFS.
        kerberos: connection.kerberos ?? (endpointOptions.principal ? {} : undefined),
        ca: connection.ca ?? getSessionSetting('sslTrustStore'),
        clientCertificate: connection.clientCertificate ?? getSessionSetting('sslKeyStore'),
      },
      secrets: allSecrets,
    },
    hiveEndpoints: hosts
      .split(',')
      .map((host) => ({ ...endpointOptions, ...parseHost(host, usesZooKeeper ? 2181 : 10_000, publicParts.head) })),
    zooKeeperPath: usesZooKeeper
      ? `/${(getSessionSetting('zooKeeperNamespace') ?? 'hiveserver2').replace(/^\/|\/$/g, '')}`
      : undefined,
    database: database ? decodePercentEncoding(database) : undefined,
    configuration: Object.fromEntries([
      ...conf.map(([key, value]): JdbcSetting => [`set:hiveconf:${key}`, value]),
      ...getSection('variables').map(([key, value]): JdbcSetting => [`set:hivevar:${key}`, value]),
      ...(proxyUser ? [['hive.server2.proxy.user', proxyUser] satisfies JdbcSetting] : []),
      ...(database ? [['use:database', decodePercentEncoding(database)] satisfies JdbcSetting] : []),
    ]),
    headers: {
      ...(jwt && { authorization: `Bearer ${jwt}` }),
      ...Object.fromEntries(listSettingsByPrefix('http.header.').map(([key, value]) => [key.toLowerCase(), value])),
    },
    cookies: Object.fromEntries(listSettingsByPrefix('http.cookie.')),
  };
}

export function parseHost(text: string, defaultPort: number, url: string): { host: string; port: number } {
  const [, ipv6Host, hostName, portText] = /^(?:\[([\da-f:.]+)\]|([^\s:@]+))(?::(\d+))?$/i.exec(text.trim()) ?? [];
  const host = ipv6Host ?? hostName;
  const port = portText === undefined ? defaultPort : Number(portText);
  if (!host || port < 1 || port > 65_535) throw new ForagerError('usage', 'hive.url.bad', { url });
  return { host, port };
}
