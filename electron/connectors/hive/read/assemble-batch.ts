import {
  getCellText,
  type Column,
  ColumnBuilder,
  NULL,
  selectRows,
  type RowProblem,
  type SourceBatch,
  VALUE,
} from '#shared/model/batch.ts';
import { isNested, type LogicalType } from '#shared/model/logical-type.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { InvalidValueError, formatExcerpt } from '#shared/values/cast.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { type JsonEncoder, selectJsonEncoder, writeJsonString } from '#shared/values/json-write.ts';
import { compileNestedRewriter } from './nested-text.ts';
import type { ValuePlan, Projection } from './projection.ts';
import { formatInstant, compileScalarRewriter, findScalarTrimmer } from './scalar-text.ts';

/** A page of result rows that starts at a source row boundary. `levels` is set if source rows are repeated. */
export interface Page {
  rowCount: number;
  columns: Column[];
  levels?: Uint8Array;
}

/** Appends a value's canonical text to `out` and returns true, or returns false for NULL. */
type ValueWriter = (page: Page, row: number, out: ByteWriter) => boolean;

/** Compiles a function that converts a result page to a batch. A column that is already canonical is not copied. */
export function compileBatchAssembler({ fields, valueChecks = [] }: Projection): (page: Page) => SourceBatch {
  const compiledFields = fields.map(({ name, valuePlan }) => ({
    name,
    valuePlan,
    write: compileValueWriter(valuePlan),
  }));
  return (page) => {
    const firstRowIndices = page.levels && [...page.levels.keys()].filter((row) => page.levels?.[row] === 0);
    const rowCount = firstRowIndices?.length ?? page.rowCount;
    const problems: RowProblem[] = [];
    const columns = new Map<string, Column>();
    for (const { name, valuePlan, write } of compiledFields) {
      const trimmedColumn =
        valuePlan.kind === 'direct' && trimColumnInPlace(page.columns[valuePlan.columnIndex]!, valuePlan.type);
      if (trimmedColumn) {
        columns.set(name, firstRowIndices ? selectRows(trimmedColumn, firstRowIndices) : trimmedColumn);
        continue;
      }
      const builder = new ColumnBuilder(rowCount);
      for (let row = 0; row < rowCount; row++) {
        try {
          builder.finishCell(row, write(page, firstRowIndices?.[row] ?? row, builder.out) ? VALUE : NULL);
        } catch (error) {
          if (!(error instanceof InvalidValueError)) throw error;
          builder.finishCell(row, NULL);
          problems.push({ row, field: name, reason: error.reason });
        }
      }
      columns.set(name, builder.build());
    }
    for (const { field, code, columnIndex } of valueChecks) {
      const { starts, ends, states } = page.columns[columnIndex]!;
      for (let row = 0; row < rowCount; row++) {
        const pageRow = firstRowIndices?.[row] ?? row;
        if (states[pageRow] !== VALUE || ends[pageRow]! - starts[pageRow]! !== 'true'.length) continue;
        const { data, starts: valueStarts, ends: valueEnds } = columns.get(field)!;
        const params = { value: formatExcerpt(data, valueStarts[row]!, valueEnds[row]!), loss: code };
        problems.push({ row, field, reason: { code, params } });
      }
    }
    return problems.length > 0 ? { rowCount, columns, problems } : { rowCount, columns };
  };
}

function trimColumnInPlace(column: Column, type: LogicalType): Column | undefined {
  const trim = findScalarTrimmer(type);
  if (!trim) return isNested(type) ? undefined : column;
  const { data, starts, ends, states } = column;
  for (let row = 0; row < states.length; row++) {
    const end = states[row] === VALUE ? trim(data, starts[row]!, ends[row]!) : ends[row]!;
    if (end < 0) return undefined;
    ends[row] = end;
  }
  return column;
}

function compileValueWriter(valuePlan: ValuePlan): ValueWriter {
  switch (valuePlan.kind) {
    case 'direct':
      return compileColumnWriter(valuePlan.columnIndex, valuePlan.type);
    case 'instant':
      return compileInstantWriter(valuePlan);
    case 'struct':
      return compileStructWriter(valuePlan);
    case 'sized-array':
      return compileSizedArrayWriter(valuePlan);
    case 'unrolled':
      return compileUnrolledWriter(valuePlan);
  }
}

const getPageCellText = (page: Page, columnIndex: number, row: number) => getCellText(page.columns[columnIndex]!, row);

function compileColumnWriter(columnIndex: number, type: LogicalType): ValueWriter {
  const rewrite = isNested(type) ? compileNestedRewriter(type) : compileScalarRewriter(type);
  return (page, row, out) => {
    const { data, starts, ends, states } = page.columns[columnIndex]!;
    if (states[row] !== VALUE) return false;
    rewrite(data, starts[row]!, ends[row]!, out);
    return true;
  };
}

function compileInstantWriter({ columnIndex, epochMsColumnIndex }: ValuePlan & { kind: 'instant' }): ValueWriter {
  return (page, row, out) => {
    const serverText = getPageCellText(page, columnIndex, row);
    if (!serverText) return false;
    const text = formatInstant(getPageCellText(page, epochMsColumnIndex, row) ?? 'NaN', serverText);
    if (!text) throw new InvalidValueError('hive.read.badValue', { value: serverText });
    out.writeText(text);
    return true;
  };
}

/** Compiles a writer that encodes the value as JSON, for use inside a nested value. */
function compileJsonWriter(valuePlan: ValuePlan, encode: JsonEncoder = selectJsonEncoder(valuePlan.type)): ValueWriter {
  const write = compileValueWriter(valuePlan);
  if (isNested(valuePlan.type)) return write;
  const text = new ByteWriter();
  return (page, row, out) => {
    text.length = 0;
    const isNonNull = write(page, row, text);
    if (isNonNull) encode(text.buffer, 0, text.length, out);
    return isNonNull;
  };
}

function compileStructWriter({ nullFlagColumnIndex, members }: ValuePlan & { kind: 'struct' }): ValueWriter {
  const writers = members.map(({ name, valuePlan }, index) => ({
    label: `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`,
    write: compileJsonWriter(valuePlan),
  }));
  return (page, row, out) => {
    if (getPageCellText(page, nullFlagColumnIndex, row) !== 'false') return false;
    for (const { label, write } of writers) {
      out.writeText(label);
      if (!write(page, row, out)) out.writeText('null');
    }
    out.writeByte(CLOSE_OBJECT);
    return true;
  };
}

/** Restores single-element arrays, which Hive returns as NULL if the element is NULL and as `[]` if it is empty. */
function compileSizedArrayWriter({
  columnIndex,
  sizeColumnIndex,
  type,
}: ValuePlan & { kind: 'sized-array' }): ValueWriter {
  const write = compileColumnWriter(columnIndex, type);
  const emptyElementJson = type.kind === 'array' && type.element.kind === 'map' ? '[{}]' : '[""]';
  return (page, row, out) => {
    const { starts, ends, states } = page.columns[columnIndex]!;
    const singleElementJson =
      states[row] !== VALUE ? '[null]' : ends[row]! - starts[row]! === '[]'.length && emptyElementJson;
    if (!singleElementJson || getPageCellText(page, sizeColumnIndex, row) !== '1') return write(page, row, out);
    out.writeText(singleElementJson);
    return true;
  };
}

function compileUnrolledWriter({ sizeColumnIndex, depth, key, value }: ValuePlan & { kind: 'unrolled' }): ValueWriter {
  const writeKey = key && compileJsonWriter(key, writeJsonString);
  const writeValue = compileJsonWriter(value);
  return (page, row, out) => {
    const elementCount = Number(getPageCellText(page, sizeColumnIndex, row) ?? -1);
    if (elementCount < 0) return false;
    const levels = page.levels!;
    out.writeByte(key ? OPEN_OBJECT : OPEN_ARRAY);
    for (let elementIndex = 0; elementIndex < elementCount; elementIndex++) {
      if (elementIndex > 0) {
        do row++;
        while (levels[row]! > depth);
        if (levels[row] !== depth) throw new Error('Hive returned the nested elements of a row out of order');
        out.writeByte(COMMA);
      }
      if (writeKey) {
        if (!writeKey(page, row, out)) throw new InvalidValueError('hive.read.badValue', { value: '{null:…}' });
        out.writeByte(COLON);
      }
      if (!writeValue(page, row, out)) out.writeText('null');
    }
    out.writeByte(key ? CLOSE_OBJECT : CLOSE_ARRAY);
    return true;
  };
}
