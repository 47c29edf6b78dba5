/** Excel's limits. The row count includes the header, and characters are UTF-16 code units. */
export const SHEET_LIMITS = { rows: 1_048_576, columns: 16_384, cellCharacters: 32_767 } as const;

export const MEGABYTE = 1024 * 1024;

/** The maximum uncompressed size of each kind of part. A worksheet is streamed, and the other parts are retained. */
export const MAX_PART_BYTES = {
  worksheet: 4000 * MEGABYTE,
  sharedStrings: 512 * MEGABYTE,
  other: 64 * MEGABYTE,
} as const;
