import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type { HiveSession } from './session.ts';

const serverIds = new WeakMap<HiveSession, Promise<string | undefined>>();

/** Returns a value that identifies the server's process, or undefined if the server reports none. */
export function getServerId(session: HiveSession): Promise<string | undefined> {
  if (!serverIds.has(session)) serverIds.set(session, readServerId(session));
  return serverIds.get(session)!;
}

async function readServerId(session: HiveSession): Promise<string | undefined> {
  const getSetting = (name: string) => session.getSetting(name, NO_SIGNAL);
  if (session.server.sqlEngine !== 'hive') return getSetting('spark.app.id');
  // HiveServer2 records its start time in `startcode` if its web UI is enabled. Two containers may have identical
  // values for all other settings.
  const startTime = await getSetting('startcode');
  if (startTime === undefined) return undefined;
  const address = await Promise.all(['hive.server2.thrift.bind.host', 'hive.server2.thrift.port'].map(getSetting));
  return [...address, startTime].join('/');
}
