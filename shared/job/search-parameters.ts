import { ForagerError } from '../model/errors.ts';
import {
  type ParameterUse,
  rejectSyntax,
  requireNonBlank,
  type ValueEncoder,
  encodeIndexName,
  encodeName,
} from '../model/parameter-encoders.ts';
import {
  encodeNumberOrName,
  substituteSubstringParameters,
  substituteParameters,
  isNumberLiteral,
  type ParameterResolver,
  maskParameters,
  throwUnquotedValueError,
} from './parameters.ts';

/**
 * Matches date math, which a date field evaluates even in quotes: `now-1d`, `NOW/DAY`, `2024-03-01||+1d`,
 * `2024-03-01T00:00:00Z+1DAY`.
 */
const DATE_MATH = /^now(?=[-+]\d|\/[a-z])|(?<=^\d[\w:.+/-]*)\|\||(?<=^\d{4}-[\d:.T-]+Z)[-+/]/i;

/** `now` and `*` are syntax in a range bound, and an empty bound makes the range unbounded. */
const encodeBound: ValueEncoder = (value, use) => rejectSyntax(requireNonBlank(value, use), /^(now|\*)$|^\|\|/i, use);

/** Returns the query text before a parameter without escapes and closed phrases, so that only its syntax remains. */
const getSyntaxBefore = ({ before }: ParameterUse) =>
  maskParameters(before).replace(/\\[^]|"(?:[^"\\]|\\[^])*("|$)/g, (_, close) => (close === '' ? '"' : 'x'));

function encodeInQueryString(value: string, use: ParameterUse): string {
  const syntax = getSyntaxBefore(use);
  rejectSyntax(value, DATE_MATH, use);
  if (/[[{](?!!)[^\]}]*$|:[<>]=?\S*$/.test(syntax)) encodeBound(value, use);
  if (/(_exists_|_index):"$/.test(syntax)) encodeName(value, use);
  // Solr parses the quoted text of `_query_` and of local parameters again.
  const isPhrase = syntax.endsWith('"') && !/(_query_|_val_):"$|^\s*\{!|\{![^}]*$/.test(syntax);
  if (isPhrase) return value.replace(/["\\]/g, '\\$&');
  // Dates and times are accepted unquoted like names, because range bounds are rarely quoted.
  if (!/^[\p{L}\p{N}_.:-]+$/u.test(value) || /^(AND|OR|NOT|TO)$/.test(value)) throwUnquotedValueError(use);
  const isInRegex = /(^|[\s:(])\/[^/]*$/.test(syntax);
  return value.replace(isInRegex ? /[.:-]/g : /^-|:/g, '\\$&');
}

function substituteQueryStringParameters(
  query: string,
  resolveParameter: ParameterResolver,
  encode = encodeInQueryString,
): string {
  return query.replace(/\\[^]|[^\\]+/g, (part, offset: number) =>
    substituteSubstringParameters(query, part, offset, resolveParameter, encode),
  );
}

const encodeInUriQuery: ValueEncoder = (value, use) => encodeURIComponent(encodeInQueryString(value, use));

/** Returns the encoder for a string in query DSL. `keys` is the path of the string, without array indices. */
function chooseDslEncoder(keys: string[]): ValueEncoder {
  const [grandparent, parent, key] = [keys.at(-3), keys.at(-2), keys.at(-1) ?? ''];
  const isOperandOf = (clause: RegExp) =>
    clause.test(parent ?? '') || (clause.test(grandparent ?? '') && /^(value|wildcard|query)$/.test(key));
  if (key === 'script' || (parent === 'script' && /^(source|inline)$/.test(key))) return encodeNumberOrName;
  if (parent === 'wrapper') return (_value, use) => throwUnquotedValueError(use);
  if (isOperandOf(/^wildcard$/)) return (value, use) => requireNonBlank(value, use).replace(/[\\*?]/g, '\\$&');
  if (isOperandOf(/^regexp$/)) return (value, use) => requireNonBlank(value, use).replace(/[^\p{L}\p{N}]/gu, '\\$&');
  if (isOperandOf(/prefix$/)) return requireNonBlank;
  if (key === '_index' || parent === '_index') return encodeIndexName;
  if (/^(field|fields|default_field)$/.test(key) && !isOperandOf(/^(terms?|match(_phrase)?)$/)) return encodeName;
  return (value, use) => rejectSyntax(grandparent === 'range' ? encodeBound(value, use) : value, DATE_MATH, use);
}

/** Substitutes the parameters in one string of query DSL. `path` locates the string, and determines its syntax. */
export function substituteDslStringParameters(
  text: string,
  path: readonly unknown[],
  resolveParameter: ParameterResolver,
): string {
  const keys = path.filter((key) => typeof key === 'string');
  const isQueryString = keys.at(-1) === 'query' && /^(simple_)?query_string$/.test(keys.at(-2) ?? '');
  return isQueryString
    ? substituteQueryStringParameters(text, resolveParameter)
    : substituteParameters(text, resolveParameter, chooseDslEncoder(keys));
}

const encodeJsonLiteral: ValueEncoder = (value, use) =>
  isNumberLiteral(value) || value === 'true' || value === 'false' ? value : throwUnquotedValueError(use);

function substituteDslParameters(json: string, resolveParameter: ParameterResolver): string {
  const keys: string[] = [];
  return json.replace(
    /("(?:[^"\\]|\\[^])*"?)(\s*:)?|\$+\{[^{}"]*\}|[{}]/g,
    (token, quoted?: string, colon?: string) => {
      if (token === '{') keys.push('');
      if (token === '}') keys.pop();
      if (quoted === undefined) return substituteParameters(token, resolveParameter, encodeJsonLiteral);
      if (!quoted.includes('${')) {
        if (colon) keys.splice(-1, 1, quoted.slice(1, -1));
        return token;
      }
      if (!colon) return JSON.stringify(substituteDslStringParameters(parseString(quoted), keys, resolveParameter));
      const key = substituteParameters(parseString(quoted), resolveParameter, encodeName);
      keys.splice(-1, 1, key);
      return JSON.stringify(key) + colon;
    },
  );
}

function parseString(quoted: string): string {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    throw new ForagerError('usage', 'job.badJson');
  }
}

/**
 * Substitutes the parameters in a query string, `?q=...`, or query DSL as JSON text. Solr's `{!parser}` is a query
 * string.
 */
export function substituteSearchQueryParameters(query: string, resolveParameter: ParameterResolver): string {
  if (/^\s*\{\s*["}]/.test(query)) return substituteDslParameters(query, resolveParameter);
  return substituteQueryStringParameters(
    query,
    resolveParameter,
    /^\s*\?q=/.test(query) ? encodeInUriQuery : encodeInQueryString,
  );
}
