import { hash, randomBytes } from 'node:crypto';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { compileLauncher } from '../install/java.ts';
import { ensureJars } from '../install/maven.ts';
import type { Launch } from '../launch.ts';
import { createCertificate } from './certificate.ts';
import { type Settings, spawnJava } from './jvm.ts';
import { fetchHttpsText, fetchText } from './readiness-probes.ts';

export interface SolrServer {
  /** The base URL of the SolrCloud node, which ends in `/solr`. */
  url: string;
  port: number;
  /**
   * The URL of a Solr without ZooKeeper. It has the core `own`, whose configuration is in `own/conf` under
   * `standaloneHome`.
   */
  standaloneUrl: string;
  standaloneHome: string;
}

export interface SecureSolrServer {
  url: string;
  port: number;
  /**
   * The password of `admin`, `loader` and `reader`. Each user has the role of its name, and `admin` also has `loader`.
   */
  password: string;
  /** The PEM file that a client must trust. */
  ca: string;
}

const CONFIG_SET_DIRECTORY = join(import.meta.dirname, '../solr-config');

async function startSolrCloud(launch: Launch, properties: Settings, tls?: { ca: string; auth: string }) {
  const classPath = [join(await ensureJars('solr-9.10.1', ['org.apache.solr:solr-test-framework:9.10.1']), '*')];
  classPath.push(await compileLauncher('SolrNodes', 17, classPath));
  const port = await launch.allocatePort();
  await spawnJava(launch, {
    heapMb: launch.profile === 'bench' ? 2048 : 1024,
    classPath,
    properties,
    main: ['SolrNodes', String(port), launch.resolvePath('cloud'), CONFIG_SET_DIRECTORY],
  });
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${port}/solr`;
  await launch.waitUntil(async () => {
    const listUrl = `${url}/admin/configs?action=LIST`;
    const configSets = await (tls ? fetchHttpsText(listUrl, tls.ca, tls.auth) : fetchText(listUrl));
    if (!configSets.includes('"ready"')) throw new Error(`The config sets are not uploaded yet: ${configSets}`);
  });
  return { url, port };
}

/**
 * Starts a one-node SolrCloud and a standalone Solr. The `_default` config set of both is the directory `solr-config`.
 */
export async function startSolr(launch: Launch): Promise<SolrServer> {
  const standalonePort = await launch.allocatePort();
  const standaloneHome = launch.resolvePath('standalone');
  launch.writeFile('standalone/solr.xml', '<solr/>');
  launch.writeFile('standalone/own/core.properties', 'name=own');
  for (const core of ['configsets/_default', 'own'])
    await cp(CONFIG_SET_DIRECTORY, join(standaloneHome, core, 'conf'), { recursive: true });
  const cloud = await startSolrCloud(launch, { standaloneHome, standalonePort });
  return { ...cloud, standaloneUrl: `http://127.0.0.1:${standalonePort}/solr`, standaloneHome };
}

/** Returns `password` in the format of Solr's Sha256AuthenticationProvider. */
function hashPassword(password: string): string {
  const salt = randomBytes(32);
  const digest = hash('sha256', Buffer.concat([salt, Buffer.from(password)]), 'buffer');
  return `${hash('sha256', digest, 'base64')} ${salt.toString('base64')}`;
}

/**
 * Starts a one-node SolrCloud with TLS, Basic authentication and rule-based authorization. Only `admin` can read the
 * rules.
 */
export async function startSecureSolr(launch: Launch): Promise<SecureSolrServer> {
  const password = randomBytes(12).toString('hex');
  const roles = { admin: ['admin', 'loader'], loader: ['loader'], reader: ['reader'] };
  const credentials = Object.fromEntries(Object.keys(roles).map((user) => [user, hashPassword(password)]));
  const permissions = [
    { name: 'security-read', role: 'admin' },
    { name: 'security-edit', role: 'admin' },
    { name: 'read', role: '*' },
    { name: 'all', role: 'loader' },
  ];
  const security = {
    authentication: { class: 'solr.BasicAuthPlugin', blockUnknown: true, credentials },
    authorization: { class: 'solr.RuleBasedAuthorizationPlugin', 'user-role': roles, permissions },
  };
  launch.writeFile('security.json', JSON.stringify(security));
  const { ca, keyStore, keyStorePassword } = await createCertificate(launch);
  const properties = {
    securityFile: launch.resolvePath('security.json'),
    // JettySolrRunner ignores its SSLConfig unless this property is set.
    'jetty.testMode': true,
    'javax.net.ssl.trustStore': keyStore,
    'javax.net.ssl.trustStorePassword': keyStorePassword,
  };
  return { ...(await startSolrCloud(launch, properties, { ca, auth: `admin:${password}` })), password, ca };
}
