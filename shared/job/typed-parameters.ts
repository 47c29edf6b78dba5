import type { Message } from '../i18n/message.ts';
import type { ParameterDeclaration } from '../model/parameters.ts';
import {
  compileDateFormat,
  type DateReference,
  formatDate,
  ISO_DATE_FORMAT,
  ISO_DATE_PATTERN,
  parseDateValue,
} from './date-parameters.ts';
import { truncateText } from './value-reader.ts';

interface ParameterValue {
  /** The text that replaces `${name}`. */
  text: string;
  /** The value that reproduces `text` at any later time. For a date, it is the ISO date. */
  absoluteValue: string;
}

export interface DeclaredParameter extends ParameterDeclaration {
  name: string;
  /** Undefined if the parameter has no valid value. */
  value?: ParameterValue;
}

export const isIntegerText = (text: string): boolean => /^-?\d{1,38}$/.test(text);

/** Validates `text` as a value of `parameter`. Returns the value, or the message that explains why it is invalid. */
export function parseParameterValue(
  { name, type, format: pattern }: DeclaredParameter,
  text: string,
  reference: DateReference,
): ParameterValue | Message {
  const params = { name, value: truncateText(text) };
  if (type === 'integer' && !isIntegerText(text)) return { code: 'job.parameterNotInteger', params };
  if (type !== 'date') return { text, absoluteValue: text };
  const format = compileDateFormat(pattern)!;
  const epochDays = parseDateValue(text, format, reference);
  if (epochDays === undefined)
    return { code: 'job.parameterNotDate', params: { ...params, format: pattern ?? ISO_DATE_PATTERN } };
  return { text: formatDate(epochDays, format), absoluteValue: formatDate(epochDays, ISO_DATE_FORMAT) };
}
