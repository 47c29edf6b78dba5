import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import { isTime, mapLeaves } from '#shared/model/logical-type.ts';
import { getTruncationLoss, isLossAllowed } from '#shared/values/row-losses.ts';
import { getStoredPrecision } from '#shared/values/time-format.ts';
import { findTimeZone, hasRepeatedHours } from '#shared/values/time-zone.ts';
import type { HandlerTablePlan } from './handler-table-plan.ts';
import { formatTimeZoneLiteral } from './time-expressions.ts';

// SQL conditions that find the times which a local run rejects, and which Hive or the target would change.

const NANOSECOND_DIGITS = 9;

/** Returns the job's time zone as an SQL literal, or undefined if its offset is constant. */
function getVariableZone({ context }: HandlerTablePlan): string | undefined {
  const zone = findTimeZone(context.mapping.writeSchema.timezone);
  return zone && hasRepeatedHours(zone) ? formatTimeZoneLiteral(zone.name) : undefined;
}

/**
 * Adds a row check for values of `sql` with more fraction digits than `type` stores. SQL cannot check a nested time.
 */
export function checkTimePrecision(
  tablePlan: HandlerTablePlan,
  { from, type, allowedLosses }: ColumnPlan,
  sql: string,
): void {
  mapLeaves(type, (leaf) => {
    if (!isTime(leaf) || leaf.kind === 'date') return leaf;
    const digits = getStoredPrecision(leaf);
    if (digits >= NANOSECOND_DIGITS || isLossAllowed(getTruncationLoss(digits), allowedLosses)) return leaf;
    if (!isTime(type) || digits < 0) tablePlan.addUnsupportedFeature(from, 'handler.gap.time-precision');
    else
      tablePlan.addRowCheck(
        from,
        'handler.doubt.fraction',
        `CAST(${sql} AS STRING) RLIKE ${quoteLiteral(`[.][0-9]{${digits},}[1-9]`)}`,
      );
    return leaf;
  });
}

/**
 * Adds a row check for instants in the second occurrence of a repeated hour. `utcTime` is a TIMESTAMP expression in
 * UTC.
 */
export function checkRepeatedHour(
  tablePlan: HandlerTablePlan,
  { from, allowedLosses }: ColumnPlan,
  utcTime: string,
): void {
  const zone = getVariableZone(tablePlan);
  if (!zone || isLossAllowed('judge.repeated-hour', allowedLosses)) return;
  const localTime = `from_utc_timestamp(${utcTime}, ${zone})`;
  // The second condition does not depend on which occurrence the server's to_utc_timestamp returns.
  tablePlan.addRowCheck(
    from,
    'handler.doubt.repeated-hour',
    `to_utc_timestamp(${localTime}, ${zone}) < ${utcTime} OR from_utc_timestamp(${utcTime} - INTERVAL '1' HOUR, ${zone}) = ${localTime}`,
  );
}

/**
 * Adds a row check for values of the TIMESTAMP `localTime` that are in a daylight-saving gap of the job's time zone.
 */
export function checkDaylightSavingGap(tablePlan: HandlerTablePlan, { from }: ColumnPlan, localTime: string): void {
  const zone = getVariableZone(tablePlan);
  if (!zone) return;
  const roundTrip = `from_utc_timestamp(to_utc_timestamp(${localTime}, ${zone}), ${zone})`;
  tablePlan.addRowCheck(from, 'handler.doubt.skipped-time', `${roundTrip} <> ${localTime}`);
}
