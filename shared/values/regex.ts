import { RE2JS, RE2JSException, RE2JSSyntaxException } from 're2js';
import type { Message } from '../i18n/message.ts';
import { LIMITS } from '../model/limits.ts';
import { InvalidValueError } from './cast.ts';

// A job's regular expressions run on RE2, whose search time is at most proportional to the length of the text multiplied
// by the size of the compiled pattern.

/** Replacing all matches repeats the search, which is quadratic for a pattern such as `a*b|a`, so it has a timeout. */
const REPLACE_BASE_TIMEOUT_MS = 2000;
const REPLACE_TIMEOUT_MS_PER_CHARACTER = 0.01;

/** Returns the compiled `pattern`, or the reason that it is invalid. */
function compileRegex(pattern: string): RE2JS | Message {
  const tooComplex: Message = {
    code: 'transform.regex-too-complex',
    params: { characters: LIMITS.regexCharacters, instructions: LIMITS.regexInstructions },
  };
  if (pattern === '') return { code: 'transform.regex-empty' };
  if (pattern.length > LIMITS.regexCharacters) return tooComplex;
  try {
    const regex = RE2JS.compile(pattern);
    return regex.programSize() > LIMITS.regexInstructions ? tooComplex : regex;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const reason = error instanceof RE2JSSyntaxException ? error.getDescription() : error.message;
    return { code: 'transform.regex-invalid', params: { pattern, reason } };
  }
}

export function checkRegex(pattern: string): Message | undefined {
  const regex = compileRegex(pattern);
  return regex instanceof RE2JS ? undefined : regex;
}

/** An invalid `pattern` blocks the plan. The GUI still converts the sample, so the result then rejects each value. */
function createMatcherFactory(pattern: string) {
  const regex = compileRegex(pattern);
  return (text: string) => {
    if (!(regex instanceof RE2JS)) throw new InvalidValueError(regex.code, regex.params);
    const limit = Math.floor(LIMITS.regexSteps / regex.programSize());
    if (text.length > limit) throw new InvalidValueError('value.regex-input', { size: text.length, limit, pattern });
    return regex.matcher(text);
  };
}

/** The result returns the first group of the first match, or the whole match if `pattern` has no group. */
export function compileRegexExtractor(pattern: string): (text: string) => string | null {
  const createMatcher = createMatcherFactory(pattern);
  return (text) => {
    const matcher = createMatcher(text);
    return matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null;
  };
}

/** The result replaces every match with `replacement`, in which `$` and `\` are ordinary characters. */
export function compileRegexReplacer(pattern: string, replacement: string): (text: string) => string {
  const createMatcher = createMatcherFactory(pattern);
  return (text) => {
    const matcher = createMatcher(text);
    const deadline = Date.now() + REPLACE_BASE_TIMEOUT_MS + text.length * REPLACE_TIMEOUT_MS_PER_CHARACTER;
    let result = '';
    let copiedLength = 0;
    while (matcher.find()) {
      result += text.slice(copiedLength, matcher.start()) + replacement;
      copiedLength = matcher.end();
      if (result.length > LIMITS.rowBytes)
        throw new InvalidValueError('value.row-too-large', { size: result.length, limit: LIMITS.rowBytes });
      if (Date.now() > deadline) throw new InvalidValueError('value.regex-timeout', { size: text.length, pattern });
    }
    return result + text.slice(copiedLength);
  };
}
