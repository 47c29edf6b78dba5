import type { HiveServer } from '../client/server-kind.ts';
import type { HiveSessionPool } from '../client/session-pool.ts';
import { SettingProbe } from './setting-probe.ts';

/** If this setting names a class, Hive ignores STORED AS and gives every new table that storage handler. */
export const DEFAULT_HANDLER_SETTING = 'hive.default.storage.handler.class';

/** Apache Hive has the setting from version 4. Distributions that report version 3 backport features of version 4. */
export const mayHaveDefaultHandler = ({ sqlEngine, major }: HiveServer): boolean => sqlEngine === 'hive' && major >= 3;

/** Returns the class of the server's default storage handler, if it has one that a session may not clear. */
export async function findEnforcedHandler(sessions: HiveSessionPool): Promise<string | undefined> {
  if (!mayHaveDefaultHandler(await sessions.getServer())) return undefined;
  const handler = await sessions.withSession((session) => session.getSetting(DEFAULT_HANDLER_SETTING));
  if (handler === undefined) return undefined;
  const settingProbe = new SettingProbe(sessions);
  await settingProbe.probeSettings({ [DEFAULT_HANDLER_SETTING]: '' });
  return settingProbe.isRejected(DEFAULT_HANDLER_SETTING) ? handler : undefined;
}
