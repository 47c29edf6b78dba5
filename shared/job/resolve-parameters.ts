import type { Message } from '../i18n/message.ts';
import type { ParameterDeclaration } from '../model/parameters.ts';
import type { JobInput } from '../model/run.ts';
import { findTimeZone } from '../values/time-zone.ts';
import { compileDateFormat, type DateReference, isRelativeDate } from './date-parameters.ts';
import { substituteParameters } from './parameters.ts';
import { type DeclaredParameter, parseParameterValue } from './typed-parameters.ts';
import { truncateText } from './value-reader.ts';

export interface ParameterOptions extends Pick<JobInput, 'referenceTime' | 'defaultTimezone'> {
  /** The parameters whose values are substituted without validation, such as the placeholders of an export. */
  untypedNames?: readonly string[];
}

export interface ResolvedParameters {
  declaredParameters: DeclaredParameter[];
  /** The text that replaces each `${name}`. */
  substitutions: Record<string, string>;
  dateReference: DateReference;
  hasRelativeDate: boolean;
  /** The problems, each with the name of its parameter. */
  problems: (Message & { name: string })[];
}

/** Applies the defaults, types and formats of `declarations` to `params`. `timezoneText` is the job's raw `timezone`. */
export function resolveParameters(
  declarations: Record<string, ParameterDeclaration>,
  params: Record<string, string>,
  timezoneText: string | undefined,
  { referenceTime, defaultTimezone = 'UTC', untypedNames = [] }: ParameterOptions,
): ResolvedParameters {
  const declaredParameters = Object.entries(declarations).map(([name, declaration]): DeclaredParameter => ({
    ...declaration,
    name,
  }));
  const defaults = declaredParameters.flatMap(({ name, default: text }) => (text === undefined ? [] : [[name, text]]));
  const texts = new Map([...defaults, ...Object.entries(params)] as [string, string][]);
  const zoneName = substituteParameters(timezoneText ?? defaultTimezone, (name) => texts.get(name));
  const zone = findTimeZone(zoneName);
  const nowMs = referenceTime === undefined ? Date.now() : Date.parse(referenceTime);
  // An unknown `timezone` blocks the plan, so no run uses the fallback.
  const dateReference = { nowMs, zone: zone ?? findTimeZone('UTC')! };
  const substitutions = new Map(texts);
  const problems: ResolvedParameters['problems'] = [];
  let hasRelativeDate = false;

  for (const parameter of declaredParameters.filter(({ name }) => !untypedNames.includes(name))) {
    const { name, type } = parameter;
    const text = texts.get(name);
    substitutions.delete(name);
    const problem = findDeclarationProblem(parameter, dateReference);
    const result = problem ?? (text === undefined ? undefined : parseParameterValue(parameter, text, dateReference));
    if (result === undefined) continue;
    if ('code' in result) problems.push({ ...result, name });
    else {
      parameter.value = result;
      substitutions.set(name, result.text);
      hasRelativeDate ||= type === 'date' && isRelativeDate(text!);
    }
  }
  return {
    declaredParameters,
    substitutions: Object.fromEntries(substitutions),
    dateReference,
    hasRelativeDate,
    problems,
  };
}

function findDeclarationProblem(parameter: DeclaredParameter, reference: DateReference): Message | undefined {
  const { name, type, format } = parameter;
  if (format !== undefined && type !== 'date') return { code: 'job.parameterFormatUnused', params: { name } };
  if (format !== undefined && !compileDateFormat(format))
    return { code: 'job.parameterBadFormat', params: { name, format: truncateText(format) } };
  if (parameter.default === undefined) return undefined;
  const defaultValue = parseParameterValue(parameter, parameter.default, reference);
  return 'code' in defaultValue ? defaultValue : undefined;
}
