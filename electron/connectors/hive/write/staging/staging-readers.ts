import { type HiveSession, ignoreServerError } from '#electron/connectors/hive/client/session.ts';

const DEFAULT_SERVICE_USER = 'hive';
/** Matches the user names that are valid in an ACL, whose syntax reserves commas and colons. */
const ACL_USER_NAME = /^[A-Za-z_][\w.-]*\$?$/;

/**
 * Returns the users as which the server may read staged files: its service user, and `loginUser`, which it impersonates
 * if `hive.server2.enable.doAs` is true.
 */
export async function listStagingReaders(session: HiveSession, loginUser: string | undefined): Promise<string[]> {
  const serviceUser = session.hiveEndpoint.principal ?? (await getProcessUser(session)) ?? DEFAULT_SERVICE_USER;
  const shortNames = [serviceUser, loginUser].map((name) => name?.split(/[/@]/)[0] ?? '');
  return [...new Set(shortNames)].filter((name) => ACL_USER_NAME.test(name));
}

async function getProcessUser(session: HiveSession): Promise<string | undefined> {
  if (session.server.sqlEngine === 'hive') return session.getSetting('system:user.name');
  const rows = session.queryRows("SELECT reflect('java.lang.System', 'getProperty', 'user.name')");
  return (await ignoreServerError(rows, []))[0]?.[0] ?? undefined;
}
