import { type HiveSession, ignoreServerError } from './session.ts';

export async function getServerTimeZone(session: HiveSession): Promise<string | undefined> {
  const zone = await getJavaZoneId(session);
  return zone && normalizeJavaZoneId(zone);
}

async function getJavaZoneId(session: HiveSession): Promise<string | undefined> {
  const { sqlEngine, major } = session.server;
  if (sqlEngine === 'spark') return session.getSetting('spark.sql.session.timeZone');
  if (sqlEngine === 'impala')
    return (await session.queryRows('SET')).find(([name]) => name === 'TIMEZONE')?.[1] ?? undefined;
  const sessionZone = major >= 3 ? await session.getSetting('hive.local.time.zone') : undefined;
  if (sessionZone && sessionZone.toUpperCase() !== 'LOCAL') return sessionZone;
  const systemZone = await session.getSetting('system:user.timezone');
  if (systemZone || major < 3) return systemZone;
  // If the time zone settings are hidden, the text of a TIMESTAMP WITH LOCAL TIME ZONE still includes the zone id.
  const timestampQuery = session.queryRows('SELECT CAST(current_timestamp AS TIMESTAMP WITH LOCAL TIME ZONE)');
  return (await ignoreServerError(timestampQuery, []))[0]?.[0]?.split(' ')[2];
}

/** Converts Java's fixed-offset ids, such as `Z` and `GMT+8`, to the standard forms `UTC` and `+08:00`. */
export function normalizeJavaZoneId(zone: string): string {
  const [, sign, hours, minutes = '00'] = /^(?:GMT|UTC?)?([+-])(\d\d?):?(\d\d)?$/.exec(zone) ?? [];
  if (hours) return `${sign}${hours.padStart(2, '0')}:${minutes}`;
  return zone === 'Z' ? 'UTC' : zone;
}

/** Returns whether `timeZone`, a result of `normalizeJavaZoneId`, has no daylight-saving transitions. */
export const isFixedOffsetZone = (timeZone = ''): boolean => /^(UTC|GMT|Etc\/.*|[+-].*)$/.test(timeZone);
