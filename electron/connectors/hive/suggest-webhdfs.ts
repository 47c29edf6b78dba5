import { type HiveSession, ignoreServerError } from './client/session.ts';

type SettingReader = (name: string) => Promise<string | undefined>;

/**
 * Returns a staging URL in the user's HDFS home directory, derived from the cluster's settings. It sends no request to
 * that URL.
 */
export async function suggestStagingUrl(
  session: HiveSession,
  loginUser: string | undefined,
): Promise<string | undefined> {
  const origin = await findWebHdfsOrigin((name) => session.getSetting(name));
  if (!origin) return undefined;
  const user = loginUser ?? (await ignoreServerError(session.queryRows('SELECT current_user()'), []))[0]?.[0];
  const shortName = user?.split(/[/@]/)[0];
  return shortName ? `${origin}/user/${encodeURIComponent(shortName)}/forager-staging` : undefined;
}

/** Returns the scheme and the comma-separated addresses of the default file system's NameNodes. */
export async function findWebHdfsOrigin(getSetting: SettingReader): Promise<string | undefined> {
  const [, nameService] = /^hdfs:\/\/([^:/]+)/.exec((await getSetting('fs.defaultFS')) ?? '') ?? [];
  if (!nameService) return undefined;
  const isSecure = (await getSetting('dfs.http.policy')) === 'HTTPS_ONLY';
  // With high availability, the name service is not a host name, and each NameNode has its own settings.
  const nameNodes = (await getSetting(`dfs.ha.namenodes.${nameService}`))?.split(',');
  const addresses: string[] = [];
  for (const suffix of nameNodes?.map((nameNode) => `.${nameService}.${nameNode.trim()}`) ?? ['']) {
    const address = await getSetting(
      `dfs.namenode.${isSecure ? 'https' : 'http'}-address${suffix}`.replace(/[^\w.-]/g, ''),
    );
    if (address) addresses.push(address.replace(/^0\.0\.0\.0(?=:)/, nameService));
  }
  return addresses.length > 0 ? `${isSecure ? 'swebhdfs' : 'webhdfs'}://${addresses.join()}` : undefined;
}
