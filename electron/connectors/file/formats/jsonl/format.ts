import { withNativeName } from '#shared/connectors/file/types.ts';
import type { Message } from '#shared/i18n/message.ts';
import {
  ABSENT,
  type Column,
  createEmptyColumn,
  NULL,
  type RowProblem,
  type SourceBatch,
  VALUE,
} from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Finding } from '#shared/model/finding.ts';
import { LIMITS } from '#shared/model/limits.ts';
import { isNested, TEXT } from '#shared/model/logical-type.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { formatExcerpt } from '#shared/values/cast.ts';
import { NULL_START, OPEN_OBJECT, readString } from '#shared/values/json-scan.ts';
import type { FileFormat } from '../file-format.ts';
import { createJsonlEncoder } from './encode-jsonl.ts';
import { readBoundedPages, readRecordPages, type RecordPage } from './parse-records.ts';
import { RecordScanner } from './record-scanner.ts';
import { addRecordValues, ValueStatistics } from './value-statistics.ts';

const scanRecord = (scanner: RecordScanner<unknown>, { data, starts, ends }: RecordPage, row: number) =>
  scanner.scanRecord(data, starts[row]!, ends[row]!);

/** Returns the reason why `scanRecord` did not accept record `row`. */
function describeInvalidRecord({ data, starts, ends, lineNumbers }: RecordPage, row: number): Message {
  const params = { line: lineNumbers[row]! };
  try {
    JSON.parse(decodeText(data, starts[row], ends[row]));
  } catch {
    return { code: 'file.row.invalidJson', params };
  }
  if (data[starts[row]!] !== OPEN_OBJECT) return { code: 'file.row.notAnObject', params };
  return { code: 'value.too-deep', params: { limit: LIMITS.depth } };
}

/** Returns a scanner that resolves only the keys that `isRequested` accepts. It is shared by the pages of a file. */
const createColumnScanner = (isRequested: (name: string) => boolean) =>
  new RecordScanner((name) => (isRequested(name) ? name : undefined));

/** Splits the records into one column for each top-level key that `scanner` resolves and that occurs in the page. */
function splitRecords(page: RecordPage, scanner: RecordScanner<string | undefined>): SourceBatch {
  const { data, starts, ends, lineNumbers } = page;
  const rowCount = starts.length;
  const columns = new Map<string, Column>();
  const problems: RowProblem[] = [];
  const createColumn = () => Object.assign(createEmptyColumn(rowCount, 'json', data), { hasPlainStrings: true });
  const addProblem = (row: number, reason: Message) =>
    problems.push({ row, reason, detail: formatExcerpt(data, starts[row]!, ends[row]!) });
  const { spans, isPlainString, fields } = scanner;
  for (let row = 0; row < rowCount; row++) {
    if (!scanRecord(scanner, page, row)) {
      addProblem(row, describeInvalidRecord(page, row));
      continue;
    }
    for (let member = 0, index = 0; member < scanner.memberCount; member++, index += 4) {
      const name = fields[member];
      if (name === undefined) continue;
      const column = columns.getOrInsertComputed(name, createColumn);
      if (column.states[row] !== ABSENT) {
        const params = { line: lineNumbers[row]!, key: readString(data, spans[index]!, spans[index + 1]!) };
        addProblem(row, { code: 'file.row.duplicateKey', params });
      }
      const isNull = data[spans[index + 2]!] === NULL_START;
      if (!isNull && !isPlainString[member]) column.hasPlainStrings = false;
      column.states[row] = isNull ? NULL : VALUE;
      column.starts[row] = spans[index + 2]!;
      column.ends[row] = spans[index + 3]!;
    }
  }
  return { rowCount, columns, problems, lineNumbers: new Uint32Array(lineNumbers) };
}

/** JSON Lines, and a JSON array of objects. */
export const jsonlFormat: FileFormat = {
  async openReader(paths, { file, encoding, textColumns }, signal) {
    const statistics = new ValueStatistics();
    const scanner = statistics.createScanner();
    let firstProblem: Message | undefined;
    let rowCount = 0;
    let isAppendable = true;
    for (const path of paths) {
      for await (const page of readRecordPages({ path, encoding, reusesBuffer: true }, signal)) {
        isAppendable &&= page.isLineDelimited;
        rowCount += page.starts.length;
        for (let row = 0; row < page.starts.length; row++) {
          if (scanRecord(scanner, page, row)) addRecordValues(page.data, scanner);
          else firstProblem ??= describeInvalidRecord(page, row);
        }
        if (statistics.hasTooManyMembers)
          throw new ForagerError('usage', 'file.tooManyColumns', { file: path, limit: LIMITS.fields });
      }
    }
    const findings: Finding[] = [];
    const fields = statistics.inferMembers([], findings).map(({ name, type }) => ({
      name,
      type: textColumns?.includes(name) && !isNested(type) ? withNativeName(TEXT) : type,
    }));
    if (fields.length === 0)
      throw new ForagerError('usage', firstProblem?.code ?? 'file.empty', { file, ...firstProblem?.params });
    return {
      schema: { fields, findings },
      rowCount,
      isAppendable,
      async *readBatches(path, readSignal, fieldNames) {
        const columnScanner = createColumnScanner((name) => fieldNames?.has(name) ?? true);
        for await (const page of readBoundedPages({ path, encoding }, fieldNames?.size ?? fields.length, readSignal))
          yield splitRecords(page, columnScanner);
      },
    };
  },

  createEncoder: createJsonlEncoder,

  async countNewRecords(path, { existingRowCount = 0 }, signal) {
    let rowOffset = -existingRowCount;
    let recordCount = 0;
    const scanner = new RecordScanner(() => undefined);
    for await (const page of readRecordPages({ path, reusesBuffer: true }, signal)) {
      for (let row = Math.max(0, -rowOffset); row < page.starts.length; row++)
        if (scanRecord(scanner, page, row)) recordCount++;
      rowOffset += page.starts.length;
    }
    return recordCount;
  },

  async *readStoredBatches(path, { writeSchema }, signal) {
    const names = writeSchema.fields.map((field) => field.path[0]!);
    const nameSet = new Set(names);
    const scanner = createColumnScanner((name) => nameSet.has(name));
    for await (const page of readBoundedPages({ path }, names.length, signal)) {
      const { rowCount, columns } = splitRecords(page, scanner);
      yield {
        rowCount,
        values: { columns: names.map((name) => columns.get(name) ?? createEmptyColumn(rowCount, 'json')) },
      };
    }
  },
};
