import * as z from 'zod';
import { fieldNameSchema } from './path.ts';

export const incrementalSchema = z.strictObject({
  /** A time, a number or a text that does not decrease when a row is inserted or updated. */
  field: fieldNameSchema,
  /** How far before the watermark a run starts: a duration such as `10m`, or an integer for a numeric field. */
  lookback: z.string().min(1).optional(),
});

export type IncrementalSettings = z.infer<typeof incrementalSchema>;

/** The reasons for which a run ignores a stored watermark. */
export const RESTART_REASONS = ['full-refresh', 'new-target', 'new-source', 'changed-comparison'] as const;

/** The range that an incremental run reads. Each value is the canonical text of a value of `field`. */
export interface IncrementalRange {
  field: string;
  lookback?: string;
  /** The inclusive lower bound, which is the watermark less `lookback`. Undefined if the run reads every row. */
  from?: string;
  /** The highest value read so far. A time after the start of the run is excluded. */
  to?: string;
  /** The stored watermark at the start of the run. */
  previousWatermark?: string;
  /** The stored watermark. It differs from `previousWatermark` only after the run has completed. */
  watermark?: string;
  restartReason?: (typeof RESTART_REASONS)[number];
}
