import { isNumeric, isTime, type LogicalType } from '../model/logical-type.ts';
import { isIsoFormat } from './time-format.ts';

/** Returns whether the job's time zone can change the result of a cast between the scalar types `from` and `to`. */
export function dependsOnTimeZone(from: LogicalType, to: LogicalType): boolean {
  // A time is cast to an integer as an epoch value, which is an instant.
  if (!isTime(to)) return from.kind === 'timestamp' && to.kind === 'integer';
  if (from.kind === 'date') return false;
  if (isTime(from)) return (from.kind === 'instant') !== (to.kind === 'instant');
  // Text or a number with a time of day is rejected as a date, and is never truncated.
  if (to.kind === 'date') return false;
  // A number is an epoch value, unless a pattern such as `yyyyMMddHHmmss` parses it as a local date-time.
  if (isNumeric(from) && to.kind === 'instant')
    return (to.formats ?? []).some((format) => !isIsoFormat(format) && !format.startsWith('epoch_'));
  return true;
}
