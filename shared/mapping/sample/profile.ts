import type { SourceSchema } from '#shared/model/schema.ts';

/** Statistics about one field in the sample. */
export interface FieldProfile {
  /** The number of rows in which the field has a value. */
  filledRowCount: number;
  /** The number of values, counting each array element. */
  valueCount: number;
  /** Whether all values are distinct. */
  unique: boolean;
  /** The size in bytes of the longest value. */
  maxByteLength: number;
  /** Whether the values are sentences for full-text search, as opposed to codes for filtering. */
  isProse: boolean;
  /** The first distinct values, truncated for display. */
  examples: string[];
  /** Whether the field is in the sample but not in the store's schema. */
  unmapped?: boolean;
  /** The date format that all values match, if the field contains dates as text. */
  dateFormat?: string;
  /** True if every value is a date without a time, such as `2026-01-05`. */
  isDateOnly?: boolean;
}

export interface Profile {
  rowCount: number;
  /** The source schema, extended with the arrays and unmapped fields found in the sample. */
  schema: SourceSchema;
  /** The field profiles, keyed by `toPathKey`. */
  fields: Map<string, FieldProfile>;
  /** Each field's first non-empty array as truncated JSON, keyed by `toPathKey`. `examples` has only the elements. */
  arrayExamples: Map<string, string>;
}
