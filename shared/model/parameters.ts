import * as z from 'zod';

const declarationSchema = z.strictObject({
  /** The default is `text`. */
  type: z.enum(['date', 'integer', 'text']).optional(),
  default: z.string().optional(),
  /** The date pattern in which a `date` is substituted. The default is ISO 8601. */
  format: z.string().optional(),
});

/** The top-level key that declares parameters. An undeclared parameter is text without a default. */
export const parameterSettings = z.strictObject({ params: z.record(z.string(), declarationSchema).optional() });

export type ParameterDeclaration = z.infer<typeof declarationSchema>;
