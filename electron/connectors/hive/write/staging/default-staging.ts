import { toErrorRecord } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { HiveSessionPool } from '#electron/connectors/hive/client/session-pool.ts';
import { suggestStagingUrl } from '#electron/connectors/hive/suggest-webhdfs.ts';
import { openWebHdfsDirectory, SQL_STAGING, parseStagingUrls } from './open-transport.ts';

/**
 * Returns the job's `staging` setting, or else the connection's setting, or else the default transport. On a production
 * connection the default is the cluster's WebHDFS, because the server logs the statements of `sql` staging. Returns
 * undefined if WebHDFS is not usable.
 */
export async function resolveStaging(spec: TargetSpec<'hive'>, sessions: HiveSessionPool): Promise<string | undefined> {
  const { connection } = sessions.url.endpoint;
  const configuredStaging = spec.staging ?? connection.staging;
  if (configuredStaging !== undefined) return configuredStaging;
  if (!connection.production) return SQL_STAGING;

  const { staging, hiveEndpoint } = await sessions.withSession(async (session) => ({
    staging: await suggestStagingUrl(session, connection.user),
    hiveEndpoint: session.hiveEndpoint,
  }));
  const urls = parseStagingUrls(staging ?? '');
  const isHiveEncrypted = hiveEndpoint.tls === true || hiveEndpoint.qop?.includes('auth-conf') === true;
  if (!urls || (isHiveEncrypted && urls[0]!.protocol !== 'swebhdfs:')) return undefined;
  const directory = openWebHdfsDirectory(urls, sessions);
  try {
    await directory.assertParentExists();
    return staging;
  } catch (error) {
    if (toErrorRecord(error).class === 'cancelled') throw error;
    return undefined;
  } finally {
    await directory.close();
  }
}
