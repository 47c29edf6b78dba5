/** The number of rows that contain `value`, which is in the canonical text of the field's type. */
export interface ValueCount {
  value: string;
  rowCount: number;
}

/** The number of rows with a value from `start`, inclusive, to `end`, exclusive. Times are in the job's time zone. */
export interface HistogramBucket {
  start: string;
  end: string;
  rowCount: number;
}

/** The distribution of one field's values. A row with an array counts once for each distinct element. */
export interface FieldSummary {
  rowCount: number;
  /** The number of rows in which the field is NULL, absent or an empty array. */
  nullCount: number;
  distinctCount: number;
  /** True if the server estimated `distinctCount`. */
  isDistinctCountEstimated?: boolean;
  /** Up to `MAX_TOP_VALUES` values, most frequent first. */
  topValues: ValueCount[];
  /** True if the server merged truncated lists from several shards, so that a count in `topValues` may be too low. */
  areTopCountsEstimated?: boolean;
  /** `min`, `max` and `histogram` are set only for numbers and times. */
  min?: string;
  max?: string;
  histogram?: HistogramBucket[];
}

export const MAX_TOP_VALUES = 100;
