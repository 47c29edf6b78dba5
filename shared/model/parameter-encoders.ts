import { ForagerError } from './errors.ts';

/** One occurrence of a parameter: its name, and the unsubstituted text before and after it. */
export interface ParameterUse {
  name: string;
  before: string;
  after: string;
}

/**
 * Returns the text that represents `value` as data at `use`, or throws if `value` cannot be represented as data at that
 * position.
 */
export type ValueEncoder = (value: string, use: ParameterUse) => string;

/** Returns `value` unless it is blank, because a blank value would remove a bound, a prefix or a part of a name. */
export function requireNonBlank(value: string, { name }: ParameterUse): string {
  if (value.trim() === '') throw new ForagerError('usage', 'job.parameterEmpty', { name });
  return value;
}

/** Returns `value` unless it matches `syntax`. The error quotes only the match, since the value may be a secret. */
export function rejectSyntax(value: string, syntax: RegExp, { name }: ParameterUse): string {
  const match = syntax.exec(value);
  if (match) throw new ForagerError('usage', 'job.parameterSyntax', { name, syntax: match[0] });
  return value;
}

/** The default encoder. It accepts a name or a part of a name, and rejects wildcard, list and placeholder syntax. */
export const encodeName: ValueEncoder = (value, use) => rejectSyntax(requireNonBlank(value, use), /[*,{}]/, use);

/** Also rejects the syntax of an index expression: exclusions, `_all`, date math and remote clusters. */
export const encodeIndexName: ValueEncoder = (value, use) => {
  const startsName = /(^|,)\s*$/.test(use.before);
  return rejectSyntax(encodeName(value, use), startsName ? /^\s*[-+_]|[?<>|:]/ : /[?<>|:]/, use);
};

/** Also rejects globs, which Hadoop expands, and `..`, which escapes the directory that the job specifies. */
export const encodePath: ValueEncoder = (value, use) =>
  rejectSyntax(encodeName(value, use), /[?[\]]|(?<=^|\/)\.\.?(?=\/|$)/, use);

/**
 * Encodes a parameter in a URL. The parameter may be the whole URL. As a part of a URL, its value cannot add a setting
 * or credentials, or terminate the host name.
 */
export const encodeUrl: ValueEncoder = (value, use) => {
  if (use.before + use.after === '') return value;
  const isInHost = /\/\/[^/]*$/.test(use.before) && /^[\w.:-]/.test(use.after);
  return rejectSyntax(requireNonBlank(value, use), isInHost ? /[,;?#@/\\]/ : /[;?#@]/, use);
};

/** Pairs a pattern for a dotted key path, without list indices, with the encoder for parameters in that key. */
export type ParameterRule = readonly [keyPattern: RegExp, encode: ValueEncoder];
