import { InvalidValueError } from './cast.ts';
import { DAYS } from './parsed-date-time.ts';

/**
 * The `accept` codes of losses that affect only some values. A row that would incur such a loss is rejected by default.
 */
export const ROW_LOSSES = [
  'judge.fraction',
  'judge.no-seconds',
  'judge.day-only',
  'judge.float32',
  'judge.repeated-hour',
  'judge.ambiguous-join',
  'judge.empty-text',
] as const;

export type RowLoss = (typeof ROW_LOSSES)[number];

export const isRowLoss = (code: string): code is RowLoss => (ROW_LOSSES as readonly string[]).includes(code);

/** An undefined `allowedLosses` allows every loss. */
export const isLossAllowed = (loss: RowLoss, allowedLosses: readonly RowLoss[] | undefined): boolean =>
  allowedLosses?.includes(loss) ?? true;

/** Returns the code for truncating a time to `precision`, which is a `TimeFormat.precision`. */
export function getTruncationLoss(precision: number): RowLoss {
  if (precision >= 0) return 'judge.fraction';
  return precision <= DAYS ? 'judge.day-only' : 'judge.no-seconds';
}

export const createPrecisionError = (value: string, type: string, loss: RowLoss): InvalidValueError =>
  new InvalidValueError('value.loses-precision', { value, type, loss });
