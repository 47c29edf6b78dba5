import * as z from 'zod';

export const hiveSourceSchema = z.strictObject({
  table: z.string().min(1).optional(),
  where: z.string().optional(),
  query: z.string().min(1).optional(),
  /** Names the columns by position, as INSERT ... SELECT matches them. Each element is `name` or `name TYPE`. */
  columns: z.array(z.string()).min(1).optional(),
});

export const hiveTargetSchema = z.strictObject({
  table: z.string().min(1),
  format: z.enum(['orc', 'parquet', 'text', 'avro']).optional(),
  /** The SerDe properties of a new text table, such as `field.delim`. They replace Forager's escaping. */
  serdeProperties: z.record(z.string(), z.string()).optional(),
  /** Creates a table that Impala can read: Parquet, non-transactional, and without complex types. */
  impala: z.boolean().optional(),
  partitionBy: z.array(z.string()).optional(),
  partition: z.union([z.literal('*'), z.record(z.string(), z.string())]).optional(),
  addColumns: z.boolean().optional(),
  /**
   * Maps fields to the columns of an existing table by position, as INSERT ... SELECT does, regardless of their names.
   */
  byPosition: z.boolean().optional(),
  location: z.string().optional(),
  staging: z.string().optional(),
  stagingLocation: z.string().optional(),
  stagingDatabase: z.string().optional(),
  /** Table properties of a new table. */
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
});
