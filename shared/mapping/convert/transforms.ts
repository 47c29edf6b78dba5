import { type Column, ColumnBuilder, createColumn, NULL, selectRows, VALUE } from '#shared/model/batch.ts';
import type { CAST_TYPES, Transform } from '#shared/model/job.ts';
import { getInnermostElementType, isNested, isTime, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import { decodeText, encodeText } from '#shared/values/bytes.ts';
import { InvalidValueError, type Cast, copyValue, formatExcerpt } from '#shared/values/cast.ts';
import {
  CLOSE_ARRAY,
  forEachElement,
  skipToNextToken,
  NULL_START,
  skipValue,
  unescapeString,
} from '#shared/values/json-scan.ts';
import { compileCast } from '#shared/values/compile-cast.ts';
import { withJsonEncoding } from '#shared/values/json-value.ts';
import { isLossAllowed, ROW_LOSSES, type RowLoss } from '#shared/values/row-losses.ts';
import { checkTimeFormat, includesOffset, isDateOnlyFormat } from '#shared/values/time-format.ts';
import type { ColumnPlan } from '../mapping.ts';
import { applyCast, type ColumnStep, compileColumnCast, type RejectValue } from './cast-column.ts';
import { compileTextTransform, isTextTransform, mapJsonElements, mapTextElements } from './element-casts.ts';

const CAST_TARGETS: Record<(typeof CAST_TYPES)[number], LogicalType> = {
  string: TEXT,
  integer: { kind: 'integer', bits: 64 },
  double: { kind: 'float', bits: 64 },
  boolean: { kind: 'boolean' },
  date: { kind: 'date' },
  timestamp: { kind: 'timestamp' },
  json: { kind: 'json' },
};
const TEXT_ARRAY: LogicalType = { kind: 'array', element: TEXT };
/** The text type that accepts any value. A nested value is serialized as JSON. */
export const SERIALIZED_TEXT: LogicalType = { kind: 'string', isJsonText: true };

/** Returns `type` with its innermost element type replaced by `elementType`. Array nesting is preserved. */
const replaceElementType = (type: LogicalType, elementType: LogicalType): LogicalType =>
  type.kind === 'array' ? { kind: 'array', element: replaceElementType(type.element, elementType) } : elementType;

export function getTypeAfterTransform(type: LogicalType, transform: Transform): LogicalType {
  if (typeof transform === 'string') return replaceElementType(type, TEXT);
  if ('cast' in transform)
    return transform.cast === 'json' ? CAST_TARGETS.json : replaceElementType(type, CAST_TARGETS[transform.cast]);
  if ('parseDate' in transform)
    return replaceElementType(type, {
      kind: [transform.parseDate].flat().every(isDateOnlyFormat) ? 'date' : 'instant',
    });
  if ('default' in transform || ('nullIf' in transform && !isNested(getInnermostElementType(type)))) return type;
  if ('concat' in transform || 'constant' in transform) return TEXT;
  return replaceElementType(type, 'split' in transform ? TEXT_ARRAY : TEXT);
}

export function getTypeAfterShape(type: LogicalType, shape: ColumnPlan['shape']): LogicalType {
  if (shape === 'join') return TEXT;
  return shape === 'first' && type.kind === 'array' ? type.element : type;
}

/** Joins the non-NULL values of each row with `separator`. A row without values is NULL. */
function mergeColumns(columns: Column[], separator: string): Column {
  const rowCount = columns[0]!.states.length;
  const separatorBytes = encodeText(separator);
  const builder = new ColumnBuilder(rowCount);
  for (let row = 0; row < rowCount; row++) {
    let partCount = 0;
    for (const { states, data, starts, ends } of columns) {
      if (states[row] !== VALUE) continue;
      if (partCount++ > 0) builder.out.writeBytes(separatorBytes);
      builder.out.writeBytes(data, starts[row], ends[row]);
    }
    builder.finishCell(row, partCount > 0 ? VALUE : NULL);
  }
  return builder.build();
}

/**
 * Compiles a step that replaces missing values with `text`, parsed as `type`. If `text` is invalid for `type`, only the
 * rows that need the default are rejected.
 */
function compileDefault(type: LogicalType, text: string, timezone: string): ColumnStep {
  const compileTypeCast = (from: LogicalType, targetType: LogicalType) =>
    compileColumnCast(from, targetType, { timezone });
  const readValues = compileTypeCast(type, type);
  const steps = isNested(type)
    ? [compileTypeCast(TEXT, CAST_TARGETS.json), compileTypeCast(CAST_TARGETS.json, type)]
    : [compileTypeCast(TEXT, type)];
  const defaultCells = createColumn([null, text]);
  return (column, rejectValue) => {
    const values = readValues(column, rejectValue);
    const missingFlags = values.states.map((state) => (state === VALUE ? 0 : 1));
    const defaults = steps.reduce((texts, step) => step(texts, rejectValue), selectRows(defaultCells, missingFlags));
    return mergeColumns([values, defaults], '');
  };
}

/** Compiles a step that replaces each NULL element with `text`. A NULL array becomes an array of that one element. */
function compileElementDefault(type: LogicalType, text: string, timezone: string): ColumnStep {
  const elementType = getInnermostElementType(type);
  const writeDefault = withJsonEncoding(compileCast(TEXT, elementType, { form: 'text', timezone }), elementType);
  const defaultBytes = encodeText(text);
  const fillElements = mapJsonElements((bytes, start, end, out) =>
    bytes[start] === NULL_START
      ? writeDefault(defaultBytes, 0, defaultBytes.length, out)
      : copyValue(bytes, start, end, out),
  );
  const fillArrays = compileDefault(type, JSON.stringify([text]), timezone);
  return (column, rejectValue) => applyCast(fillArrays(column, rejectValue), fillElements, rejectValue);
}

/** Compiles a step that formats each time in `timezone`, or in UTC if `format` includes an offset. */
function compileFormatDate(type: LogicalType, format: string, timezone: string): ColumnStep {
  const problem = checkTimeFormat(format);
  const rejectAnyValue: Cast = () => {
    throw new InvalidValueError(problem!.code, problem!.params);
  };
  if (problem) return (column, rejectValue) => applyCast(column, rejectAnyValue, rejectValue);
  const localKind = isDateOnlyFormat(format) ? 'date' : 'timestamp';
  const kind = includesOffset(format) ? 'instant' : localKind;
  const options = { timezone, isPeriodLabel: true };
  // Text and numbers are parsed in a separate step, because a direct cast would also parse them with `format`.
  const timeType = isTime(getInnermostElementType(type)) ? type : replaceElementType(type, { kind });
  const parseTimes = timeType === type ? undefined : compileColumnCast(type, timeType, options);
  const formatTimes = compileColumnCast(timeType, replaceElementType(type, { kind, formats: [format] }), options);
  return (column, rejectValue) => formatTimes(parseTimes?.(column, rejectValue) ?? column, rejectValue);
}

/**
 * `operands` contains the text columns that this and later transforms reference. Each transform removes its operands
 * from the front of the array.
 */
export type TransformStep = (column: Column, rejectValue: RejectValue, operands: Column[]) => Column;

export interface StepOptions {
  timezone: string;
  allowedLosses?: RowLoss[];
  /** See `ColumnPlan.perElement`. */
  perElement?: boolean;
}

export function compileTransform(type: LogicalType, transform: Transform, options: StepOptions): TransformStep {
  const { timezone } = options;
  // A transform requests the precision of its result type, but not an ambiguous local time.
  const allowedLosses = ROW_LOSSES.filter(
    (loss) => loss !== 'judge.repeated-hour' || isLossAllowed(loss, options.allowedLosses),
  );
  const compileCastTo = (target: LogicalType, from = type) =>
    compileColumnCast(from, target, { timezone, allowedLosses });
  const castToText = compileCastTo(SERIALIZED_TEXT);
  if (isTextTransform(transform)) {
    const elementType = getInnermostElementType(type);
    const cast = compileTextTransform(transform, elementType, timezone);
    const [castToTexts, castValue] =
      type.kind === 'array'
        ? [
            compileCastTo(replaceElementType(type, TEXT)),
            mapTextElements(cast, getTypeAfterTransform(elementType, transform)),
          ]
        : [castToText, cast];
    return (column, rejectValue) => applyCast(castToTexts(column, rejectValue), castValue, rejectValue);
  }
  if ('cast' in transform) return compileCastTo(getTypeAfterTransform(type, transform));
  if ('formatDate' in transform) return compileFormatDate(type, transform.formatDate, timezone);
  if ('constant' in transform)
    return (column) => selectRows(createColumn([transform.constant]), new Uint32Array(column.states.length));
  if ('parseDate' in transform) {
    const formats = [transform.parseDate].flat();
    const castToTexts = compileCastTo(replaceElementType(type, TEXT));
    const parseTimes = compileCastTo(
      getTypeAfterTransform(type, transform),
      replaceElementType(type, { kind: formats.every(isDateOnlyFormat) ? 'date' : 'timestamp', formats }),
    );
    return (column, rejectValue) => parseTimes(castToTexts(column, rejectValue), rejectValue);
  }
  if ('concat' in transform) {
    return (column, rejectValue, operands) =>
      mergeColumns(
        [castToText(column, rejectValue), ...operands.splice(0, transform.concat.length)],
        transform.separator ?? '',
      );
  }
  // A default in JSON syntax, such as `[]`, is the value of the whole array.
  const isElementDefault =
    options.perElement && type.kind === 'array' && !isNested(type.element) && !/^\s*["[]/.test(transform.default);
  return (isElementDefault ? compileElementDefault : compileDefault)(type, transform.default, timezone);
}

const copyFirstElement: Cast = (bytes, start, _end, out) => {
  const firstOffset = skipToNextToken(bytes, start + 1);
  return bytes[firstOffset] !== CLOSE_ARRAY && copyValue(bytes, firstOffset, skipValue(bytes, firstOffset), out);
};

/** Throws unless splitting the joined text at `separator` restores the JSON array in `bytes[start..end)`. */
function assertReversibleJoin(bytes: Uint8Array, start: number, end: number, separator: string): void {
  const elements = JSON.parse(decodeText(bytes, start, end)) as (string | null)[];
  const parts = elements.join(separator).split(separator);
  if (elements.every((element, index) => element === parts[index])) return;
  const value = formatExcerpt(bytes, start, end);
  throw new InvalidValueError('value.ambiguous-join', { value, separator, loss: 'judge.ambiguous-join' });
}

/** Joins an array of texts, without its NULL elements. With `isChecked`, an irreversible join rejects the row. */
function joinElements(separator: string, isChecked: boolean): Cast {
  const separatorBytes = encodeText(separator);
  return (bytes, start, end, out) => {
    if (isChecked) assertReversibleJoin(bytes, start, end, separator);
    let elementCount = 0;
    forEachElement(bytes, start, (elementStart, elementEnd) => {
      if (bytes[elementStart] === NULL_START) return;
      if (elementCount++ > 0) out.writeBytes(separatorBytes);
      unescapeString(bytes, elementStart, elementEnd, out);
    });
    return true;
  };
}

/** Compiles a step that reduces an array to one value: its elements joined as text, or its first element. */
export function compileArrayReducer(
  type: LogicalType,
  shape: 'join' | 'first',
  separator: string,
  { timezone, allowedLosses }: StepOptions,
): ColumnStep {
  if (shape === 'join') {
    // An empty separator requests plain concatenation.
    const isChecked = separator !== '' && !isLossAllowed('judge.ambiguous-join', allowedLosses);
    const [castToTexts, joinCast] = [
      compileColumnCast(type, TEXT_ARRAY, { timezone }),
      joinElements(separator, isChecked),
    ];
    return (column, rejectValue) => applyCast(castToTexts(column, rejectValue), joinCast, rejectValue);
  }
  const castToArray = compileColumnCast(type, type.kind === 'array' ? type : { kind: 'array', element: type }, {
    timezone,
  });
  return (column, rejectValue) => ({
    ...applyCast(castToArray(column, rejectValue), copyFirstElement, rejectValue),
    form: 'json',
  });
}
