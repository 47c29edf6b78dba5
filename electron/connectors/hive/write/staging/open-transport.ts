import type { Endpoint } from '#shared/model/connection.ts';
import type { HiveSessionPool } from '#electron/connectors/hive/client/session-pool.ts';
import type { JobSessionPool } from '../job-session-pool.ts';
import { type WriterState, getScratchNamePrefix } from '../writer-state.ts';
import { type StagingDirectory, createDirectoryTransport } from './directory-transport.ts';
import { openMountedDirectory } from './mounted-directory.ts';
import { createSpoolTransport } from './spool-transport.ts';
import { openSqlTransport } from './sql-transport.ts';
import type { StagingTransport } from './transport.ts';
import { WebHdfsDirectory } from './webhdfs-directory.ts';

export const SQL_STAGING = 'sql';

/**
 * Returns the directory URL in the `staging` setting, once for each host of a list such as `webhdfs://nn1,nn2:9870/dir`.
 * Returns undefined if it is not a supported URL.
 */
export function parseStagingUrls(staging: string): URL[] | undefined {
  const [, prefix = '', hosts, path = ''] =
    /^((?:s?webhdfs|https?):\/\/(?:[^/?#@]*@)?)([^/?#@]*)([/?#].*)?$/is.exec(staging) ?? [];
  const hostList = hosts?.split(',').map((host) => host.trim());
  if (hostList?.includes('')) return undefined;
  const urls = (hostList?.map((host) => prefix + host + path) ?? [staging]).map(parseDirectoryUrl);
  return urls.every((url) => url !== undefined) ? urls : undefined;
}

function parseDirectoryUrl(text: string): URL | undefined {
  const url = URL.parse(text);
  if (!url || url.password || url.search || url.hash) return undefined;
  if (url.protocol === 'file:') return url.host === '' || process.platform === 'win32' ? url : undefined;
  if (/^https?:$/.test(url.protocol)) return url.pathname.includes('/webhdfs/v1') ? url : undefined;
  return /^s?webhdfs:$/.test(url.protocol) && url.hostname ? url : undefined;
}

/**
 * Opens the transport that the `staging` setting selects. `location` is the job's `stagingLocation`, and
 * `workDirectory` is the run's local directory.
 */
export async function openStagingTransport(
  sessions: HiveSessionPool,
  jobSessions: JobSessionPool,
  state: WriterState,
  { location, workDirectory }: { location?: string; workDirectory: string },
): Promise<StagingTransport> {
  const { staging, isStagingTemporary: isTemporary = false } = state;
  const urls = parseStagingUrls(staging);
  if (!urls) {
    const sqlTransport = await openSqlTransport(jobSessions, await sessions.getServer(), isTemporary);
    return isTemporary ? createSpoolTransport(sqlTransport, workDirectory) : sqlTransport;
  }
  const loginUser = sessions.url.endpoint.connection.user;
  return createDirectoryTransport(jobSessions, openStagingDirectory(urls, sessions), {
    root: getScratchNamePrefix(state),
    location,
    loginUser,
    isTemporary,
  });
}

export function openStagingDirectory(urls: URL[], sessions: HiveSessionPool): StagingDirectory {
  return urls[0]!.protocol === 'file:' ? openMountedDirectory(urls[0]!) : openWebHdfsDirectory(urls, sessions);
}

export function openWebHdfsDirectory(urls: URL[], sessions: HiveSessionPool): WebHdfsDirectory {
  return new WebHdfsDirectory(urls, {
    getEndpoint: (url) => buildWebHdfsEndpoint(url, sessions.url.endpoint),
    signal: sessions.context.signal,
    getDefaultFileSystem: () => sessions.withSession((session) => session.getSetting('fs.defaultFS')),
  });
}

/**
 * Returns the endpoint for WebHDFS requests to `url`. A job file may be untrusted, so the password is included only for
 * the saved connection's staging hosts, and only over TLS.
 */
function buildWebHdfsEndpoint(url: URL, { connection, secrets }: Endpoint): Endpoint {
  const savedUrls = parseStagingUrls(connection.staging ?? '') ?? [];
  const isTrusted =
    savedUrls.some(({ protocol, host }) => protocol === url.protocol && host === url.host) &&
    /^(swebhdfs|https):$/.test(url.protocol);
  return { connection, secrets: { ...secrets, apiKey: undefined, password: isTrusted ? secrets.password : undefined } };
}
