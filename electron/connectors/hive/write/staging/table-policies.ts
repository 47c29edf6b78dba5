import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { HiveSession } from '#electron/connectors/hive/client/session.ts';

export const UNMASKED_STAGING_LOSS = 'hive.staging.unmasked';

/**
 * Authorizers under which a new table is no more readable than the target. Any other authorizer may mask columns or
 * filter rows.
 */
const NON_MASKING_AUTHORIZER = /\.(SQLStd|DefaultHive|FallbackHive|Sentry)\w*$/;

export const isUnmaskedStagingAccepted = ({ acceptedLosses = [] }: WriteSchema): boolean =>
  acceptedLosses.includes(UNMASKED_STAGING_LOSS);

/**
 * Returns whether the server may protect the target with policies that would not apply to a permanent staging table.
 */
export async function hasTablePolicies(session: HiveSession): Promise<boolean> {
  if (session.server.sqlEngine !== 'hive')
    return /ranger|authz/i.test((await session.getSetting('spark.sql.extensions')) ?? '');
  if (!NON_MASKING_AUTHORIZER.test((await session.getSetting('hive.security.authorization.manager')) ?? ''))
    return true;
  // Storage-based authorization uses the permissions of each table's own directory.
  return /AuthorizationPreEventListener/.test((await session.getSetting('hive.metastore.pre.event.listeners')) ?? '');
}
