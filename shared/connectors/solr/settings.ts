import * as z from 'zod';

export const solrSourceSchema = z.strictObject({ collection: z.string().min(1), query: z.string().optional() });

export const solrTargetSchema = z.strictObject({
  collection: z.string().min(1),
  /** Parameters for creating a new collection, such as `numShards`. */
  settings: z.record(z.string(), z.string()).optional(),
});
