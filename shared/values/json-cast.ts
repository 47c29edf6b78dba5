import { getInnermostElementType, isNested, type LogicalType, type OfKind } from '../model/logical-type.ts';
import type { Path } from '../model/path.ts';
import { InvalidValueError, type Cast, chainCasts, toNonNullCast } from './cast.ts';
import { compileObjectCast } from './json-object-cast.ts';
import {
  CLOSE_ARRAY,
  COMMA,
  forEachElement,
  NULL_START,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipPlainString,
} from './json-scan.ts';
import {
  withJsonEncoding,
  type JsonContext,
  createTypeMismatchError,
  withArrayUnwrapping,
  unquoteJsonString,
  UNTYPED,
} from './json-value.ts';
import { writeValidatedJson, writeCompactJson, writeJsonString } from './json-write.ts';
import { isCoordinatePair, isJsonList, compilePointCast } from './point.ts';
import { compileScalarCast, compileTextCast } from './scalar-cast.ts';
import { compileVerbatimCheck } from './verbatim-json.ts';

const NUMBER_TYPE: LogicalType = { kind: 'float', bits: 64, preservesDigits: true };

const compactJson = toNonNullCast(writeCompactJson);
const toJson: Cast = (bytes, start, end, out) => bytes[start] !== NULL_START && compactJson(bytes, start, end, out);

/**
 * Compiles a cast that validates text as JSON and compacts it. With `to.allowsPlainText`, plain text becomes a JSON
 * string.
 */
export function compileJsonTextCast(to: LogicalType): Cast {
  const orText = to.kind === 'json' && to.allowsPlainText;
  return (bytes, start, end, out) => {
    const outputStart = out.length;
    const isText = orText && (start === end || ![OPEN_OBJECT, OPEN_ARRAY, QUOTE].includes(bytes[start]!));
    (isText ? writeJsonString : writeValidatedJson)(bytes, start, end, out);
    return out.buffer[outputStart] !== NULL_START;
  };
}

function compileToScalarCast(from: LogicalType, to: LogicalType, context: JsonContext): Cast {
  const castUnquoted = compileScalarCast(from, to, context);
  const castQuoted = chainCasts(unquoteJsonString, castUnquoted);
  const cast = withArrayUnwrapping((bytes, start, end, out) => {
    if (bytes[start] === OPEN_OBJECT) throw createTypeMismatchError(to, bytes, start, end);
    if (bytes[start] !== QUOTE) return castUnquoted(bytes, start, end, out);
    const isPlainString = skipPlainString(bytes, start) === end;
    return isPlainString ? castUnquoted(bytes, start + 1, end - 1, out) : castQuoted(bytes, start, end, out);
  }, to);
  cast.maxUnchangedStringBytes = castUnquoted.maxUnchangedBytes;
  cast.isUnchanged = castUnquoted.isUnchanged;
  return cast;
}

/** Returns the element type of `type`. A non-array value is treated as an array with one element. */
function getElementType(type: LogicalType): LogicalType {
  if (type.kind === 'array') return type.element;
  return type.kind === 'json' ? UNTYPED : type;
}

function compileToArrayCast(from: LogicalType, to: OfKind<'array'>, context: JsonContext, path: Path): Cast {
  const fromElement = to.allowsSingleValue ? getInnermostElementType(from) : getElementType(from);
  const castSingleValue = withJsonEncoding(
    compileJsonCast(fromElement, to.element, context, path),
    to.element,
    compileVerbatimCheck(fromElement, to.element),
  );
  const castValueOrArray: Cast = (bytes, start, end, out) =>
    (isJsonList(bytes, start, end, fromElement) ? castArray : castSingleValue)(bytes, start, end, out);
  const castElement = to.allowsSingleValue ? castValueOrArray : castSingleValue;
  const castArray: Cast = (bytes, start, end, out) => {
    if (bytes[start] === NULL_START) return false;
    out.writeByte(OPEN_ARRAY);
    const contentStart = out.length;
    const appendElement = (elementStart: number, elementEnd: number) => {
      if (out.length > contentStart) out.writeByte(COMMA);
      if (!castElement(bytes, elementStart, elementEnd, out) && to.rejectsNullElements)
        throw new InvalidValueError('value.null-element');
    };
    if (isJsonList(bytes, start, end, fromElement)) forEachElement(bytes, start, appendElement);
    else appendElement(start, end);
    out.writeByte(CLOSE_ARRAY);
    return true;
  };
  return to.allowsSingleValue ? castValueOrArray : castArray;
}

function compileToJsonTextCast(from: LogicalType, to: OfKind<'string'>): Cast {
  const serializeJson: Cast = (bytes, start, end, out) => {
    if (bytes[start] === NULL_START) return false;
    // A single value of an array type is wrapped in brackets, so that the JSON text is always an array.
    const needsBrackets = from.kind === 'array' && bytes[start] !== OPEN_ARRAY;
    if (needsBrackets) out.writeByte(OPEN_ARRAY);
    writeCompactJson(bytes, start, end, out);
    if (needsBrackets) out.writeByte(CLOSE_ARRAY);
    return true;
  };
  return chainCasts(serializeJson, compileTextCast(to));
}

/**
 * Compiles a cast from untyped JSON to text. An object or an array becomes JSON text, and a scalar becomes its unquoted
 * text.
 */
function compileUntypedToTextCast(to: OfKind<'string'>, context: JsonContext): Cast {
  const [castToJsonText, castScalar] = [compileToJsonTextCast(UNTYPED, to), compileToScalarCast(UNTYPED, to, context)];
  return (bytes, start, end, out) =>
    (bytes[start] === OPEN_OBJECT || bytes[start] === OPEN_ARRAY ? castToJsonText : castScalar)(bytes, start, end, out);
}

/** Compiles a cast that formats a point as `[lon, lat]` if `to` is an array, and otherwise as an object. */
function compileFromPointCast(to: LogicalType, context: JsonContext, path: Path): Cast {
  const castPoint =
    to.kind === 'array'
      ? chainCasts(compilePointCast('array'), compileJsonCast(NUMBER_TYPE, to, context, path))
      : chainCasts(compilePointCast('object'), compileJsonCast(UNTYPED, to, context, path));
  return withArrayUnwrapping(castPoint, to, isCoordinatePair);
}

/**
 * Compiles a cast that parses the content of a string as JSON. A value that is not a string, such as an object, is cast
 * directly.
 */
function compileFromJsonTextCast(to: LogicalType, context: JsonContext, path: Path): Cast {
  const castJson = compileJsonCast({ kind: 'json' }, to, context, path);
  const castString = chainCasts(chainCasts(unquoteJsonString, compileJsonTextCast(to)), castJson);
  return (bytes, start, end, out) => (bytes[start] === QUOTE ? castString : castJson)(bytes, start, end, out);
}

/**
 * Compiles a cast from a JSON value, which need not match `from`, to the canonical text of `to`. `path` is the value's
 * path in the cell.
 */
export function compileJsonCast(from: LogicalType, to: LogicalType, context: JsonContext, path: Path): Cast {
  if (to.kind === 'string' && (from === UNTYPED || from.kind === 'point') && !to.isJsonText)
    return compileUntypedToTextCast(to, context);
  if (to.kind === 'string' && isNested(from) && (from.kind !== 'array' || to.isJsonText))
    return compileToJsonTextCast(from, to);
  if (to.kind === 'point') return withArrayUnwrapping(compilePointCast('object'), to, isCoordinatePair);
  const isNestedElementTarget = to.kind === 'array' && isNested(to.element);
  if (from.kind === 'point' && to.kind !== 'json' && !isNestedElementTarget)
    return compileFromPointCast(to, context, path);
  if (to.kind === 'array' && from.kind === 'string' && from.parsesAsArray)
    return compileFromJsonTextCast(to, context, path);
  if (to.kind === 'array') return compileToArrayCast(from, to, context, path);
  if (from.kind === 'array' && to.kind !== 'json') return compileJsonCast(from.element, to, context, path);
  if (!isNested(to)) return compileToScalarCast(from, to, context);
  if (from.kind === 'string') return compileFromJsonTextCast(to, context, path);
  if (to.kind === 'json') return toJson;
  return compileObjectCast({ from, context, path, compileMemberCast: compileJsonCast }, to);
}
