/** A JSON-serializable value. Row data never uses this type, because `number` rounds large integers. */
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };
