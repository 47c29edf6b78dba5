import * as z from 'zod';

export const elasticsearchSourceSchema = z.strictObject({
  index: z.union([z.string().min(1), z.array(z.string()).min(1)]),
  /** A query string, or query DSL as YAML or as JSON text. */
  query: z.union([z.string(), z.record(z.string(), z.json())]).optional(),
});

export const elasticsearchTargetSchema = z.strictObject({
  index: z.string().min(1),
  /** Index settings of a new index. */
  settings: z.record(z.string(), z.json()).optional(),
  /** The source field that routes each document. */
  routing: z.string().optional(),
  /** The source field that contains each document's external version. */
  version: z.string().optional(),
  pipeline: z.string().optional(),
  /** The fields that a `replace` maps as in a new index, instead of copying their mapping from the old index. */
  retype: z.array(z.string().min(1)).optional(),
});
