import { ForagerError } from '../model/errors.ts';
import { isNested, type LogicalType } from '../model/logical-type.ts';
import { type Cast, chainCasts, copyValue, toNonNullCast } from './cast.ts';
import { compileJsonCast, compileJsonTextCast } from './json-cast.ts';
import { selectJsonEncoder } from './json-write.ts';
import { type ConversionOptions, compileScalarCast } from './scalar-cast.ts';
import { findTimeZone } from './time-zone.ts';

export interface CastOptions extends ConversionOptions {
  form: 'text' | 'json';
  timezone: string;
  /**
   * The target name of each struct member, or null to omit it. The key is the `toPathKey` of the member's path in the
   * value.
   */
  memberNames?: Record<string, string | null>;
  /** If true, members that the target struct does not define are omitted instead of rejecting the row. */
  dropsUnknownMembers?: boolean;
  /** If true, a time is formatted only to name a period, as in an index pattern. */
  isPeriodLabel?: boolean;
}

/** Compiles a cast from a cell of type `from`, in `options.form`, to the canonical text of `to`. */
export function compileCast(from: LogicalType, to: LogicalType, options: CastOptions): Cast {
  const zone = findTimeZone(options.timezone);
  if (!zone) throw new ForagerError('usage', 'mapping.unknown-timezone', { zone: options.timezone });
  const context = { ...options, zone, isCanonical: options.form === 'text' };
  if (options.form === 'json' || isNested(from)) return compileJsonCast(from, to, context, []);
  if (!isNested(to)) return compileScalarCast(from, to, context);
  if (from.kind === 'string' && to.kind !== 'array' && to.kind !== 'point') {
    return chainCasts(
      compileJsonTextCast(to),
      to.kind === 'json' ? copyValue : compileJsonCast({ kind: 'json' }, to, context, []),
    );
  }
  return chainCasts(toNonNullCast(selectJsonEncoder(from)), compileJsonCast(from, to, context, []));
}
