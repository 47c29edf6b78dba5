import * as z from 'zod';

/**
 * A row key in HBase shell format, with `\xNN` for any byte. It must be a string, because a YAML number would lose its
 * leading zeros.
 */
const rowKeySchema = z.string().optional();

export const hbaseSourceSchema = z.strictObject({
  table: z.string().min(1),
  startRow: rowKeySchema,
  stopRow: rowKeySchema,
  prefix: rowKeySchema,
  /** The number of versions to read per cell. If above 1, the cells that share a timestamp form one row. */
  versions: z.number().int().positive().max(2_147_483_647).optional(),
});

export const hbaseTargetSchema = z.strictObject({
  table: z.string().min(1),
  family: z.string().min(1).optional(),
  versions: z.number().int().positive().max(2_147_483_647).optional(),
});
