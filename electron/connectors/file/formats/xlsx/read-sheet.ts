import type { Message } from '#shared/i18n/message.ts';
import type { Archive, XmlHandler } from './archive.ts';
import { formatColumnName, parseColumnIndex } from './cell-reference.ts';
import { MAX_PART_BYTES, MEGABYTE, SHEET_LIMITS } from './limits.ts';
import { formatSerial, type NumberFormat } from './number-formats.ts';
import { type CellElement, parsePlainRow, ROW_END_TAG } from './plain-rows.ts';
import { type SharedStrings, TextCollector } from './rich-text.ts';
import { unescapeText } from './text-escapes.ts';
import type { Sheet, Workbook } from './workbook.ts';

export interface SheetCell {
  columnIndex: number;
  /** The text of a `time` is ISO 8601 or a duration, and that of a `number` is a JSON number. */
  type: 'string' | 'number' | 'time' | 'boolean' | 'error';
  text: string;
  /** Whether the cell's style declares its string as text. */
  isDeclaredText: boolean;
}

export interface SheetRow {
  rowNumber: number;
  /** The cells that have a value, in column order. */
  cells: SheetCell[];
  problem?: Message;
}

/** The maximum length of a row's text. A few bytes of XML can reference a long shared string. */
const MAX_ROW_CHARACTERS = 64 * MEGABYTE;
/** The longest incomplete row that is held back for the fast path. */
const MAX_PENDING_CHARACTERS = 256 * 1024;

/** Excel stores a double with 17 digits (`1.1000000000000001`), which denotes the shortest text that parses to it. */
function normalizeNumber(text: string): string {
  if (/^(0|-?[1-9]\d*)$/.test(text)) return text;
  const value = Number(text);
  if (!Number.isFinite(value)) throw new Error(`a numeric cell has the value ${text.slice(0, 40)}`);
  return String(value);
}

class SheetHandler implements XmlHandler {
  /** The completed rows that the caller has not taken yet. */
  readonly rows: SheetRow[] = [];
  mergedRangeCount = 0;
  readonly #workbook: Workbook;
  readonly #getSharedString: SharedStrings;
  readonly #inlineText = new TextCollector();
  #row: SheetRow = { rowNumber: 0, cells: [] };
  #rowCharacterCount = 0;
  #isInData = false;
  #columnIndex = -1;
  #cell: CellElement = { hasFormula: false };
  #isInValue = false;
  /** Whether the parser's input ends with the end tag of a row, and so not inside a comment or CDATA. */
  #isBetweenRows = false;
  #pendingXml = '';

  constructor(workbook: Workbook, getSharedString: SharedStrings) {
    this.#workbook = workbook;
    this.#getSharedString = getSharedString;
  }

  interceptXml(chunk: string | undefined, writeToParser: (xml: string) => void): boolean {
    const xml = this.#pendingXml + (chunk ?? '');
    let offset = 0;
    let hasPlainRows = false;
    for (let end; (end = xml.indexOf(ROW_END_TAG, offset)) >= 0; offset = end + ROW_END_TAG.length) {
      const row = this.#isBetweenRows && parsePlainRow(xml, offset, end);
      if (!row) {
        writeToParser(xml.slice(offset, end));
        this.#isBetweenRows = false;
        writeToParser(ROW_END_TAG);
        continue;
      }
      hasPlainRows = true;
      this.#startRow(row.rowNumber);
      for (const cell of row.cells) {
        this.#startCell(cell);
        this.#finishCell();
      }
      this.rows.push(this.#row);
    }
    this.#pendingXml = xml.slice(offset);
    if (chunk === undefined || !this.#isBetweenRows || this.#pendingXml.length > MAX_PENDING_CHARACTERS) {
      writeToParser(this.#pendingXml);
      this.#pendingXml = '';
      this.#isBetweenRows = false;
    }
    return hasPlainRows;
  }

  onOpen(name: string, getAttributes: () => Record<string, string | undefined>): void {
    if (!this.#isInData) {
      this.#isInData = name === 'sheetData';
      if (name === 'mergeCell') this.mergedRangeCount++;
    } else if (name === 'c') {
      const { r: reference, s: style, t: type } = getAttributes();
      this.#startCell({ reference, style, type, hasFormula: false, value: undefined });
    } else if (name === 'v') {
      this.#cell.value = '';
      this.#isInValue = true;
    } else if (name === 'f') this.#cell.hasFormula = true;
    else if (name === 'row') this.#startRow(getAttributes().r);
    else this.#inlineText.onOpen(name);
  }

  onText(text: string): void {
    if (this.#isInValue) this.#cell.value += text;
    else this.#inlineText.onText(text);
  }

  onClose(name: string): void {
    if (!this.#isInData) return;
    this.#isBetweenRows = name === 'row';
    if (name === 'c') this.#finishCell();
    else if (name === 'v') this.#isInValue = false;
    else if (name === 'is') this.#cell.value = this.#inlineText.takeText();
    else if (name === 'row') this.rows.push(this.#row);
    else if (name === 'sheetData') this.#isInData = false;
    else this.#inlineText.onClose(name);
  }

  #startRow(reference: string | undefined): void {
    const rowNumber = Number(reference ?? this.#row.rowNumber + 1);
    if (!(Number.isInteger(rowNumber) && rowNumber > this.#row.rowNumber && rowNumber <= SHEET_LIMITS.rows))
      throw new Error(`row ${rowNumber} is out of order or past row ${SHEET_LIMITS.rows}`);
    this.#row = { rowNumber, cells: [] };
    this.#columnIndex = -1;
    this.#rowCharacterCount = 0;
  }

  #startCell(cell: CellElement): void {
    const columnIndex = cell.reference ? parseColumnIndex(cell.reference) : this.#columnIndex + 1;
    if (columnIndex <= this.#columnIndex || columnIndex >= SHEET_LIMITS.columns)
      throw new Error(`a cell of row ${this.#row.rowNumber} is out of order or past column XFD`);
    this.#columnIndex = columnIndex;
    this.#cell = cell;
  }

  #rejectRow(code: Message['code']): void {
    this.#row.problem ??= { code, params: { cell: formatColumnName(this.#columnIndex) + this.#row.rowNumber } };
  }

  #addCell(type: SheetCell['type'], text: string): void {
    if (type === 'string' && !text.isWellFormed()) this.#rejectRow('xlsx.row.unpairedSurrogate');
    if ((this.#rowCharacterCount += text.length) > MAX_ROW_CHARACTERS)
      throw new Error(`row ${this.#row.rowNumber} has over ${MAX_ROW_CHARACTERS} characters`);
    const formatKind = type === 'string' && this.#getFormat().kind;
    const isDeclaredText = formatKind === 'text' || formatKind === 'code';
    this.#row.cells.push({ columnIndex: this.#columnIndex, type, text, isDeclaredText });
  }

  #getFormat(): NumberFormat {
    return this.#workbook.numberFormats[Number(this.#cell.style ?? 0)] ?? { kind: 'number' };
  }

  #addNumberCell(value: string): void {
    const text = normalizeNumber(value);
    const format = this.#getFormat();
    if (format.kind === 'number' || format.kind === 'text') return this.#addCell('number', text);
    if (format.kind === 'code')
      return /^\d+$/.test(text)
        ? this.#addCell('string', text.padStart(format.width, '0'))
        : this.#addCell('number', text);
    const time = formatSerial(Number(text), format.kind, this.#workbook.uses1904Dates);
    this.#addCell(time ? 'time' : 'number', time ?? text);
  }

  #finishCell(): void {
    const { type = 'n', value: content, hasFormula } = this.#cell;
    // A formula returns an empty string for "no value", often in many rows below the table.
    if (type === 'str' && content === '') return;
    if (content !== undefined && (type === 'inlineStr' || type === 'str'))
      return this.#addCell('string', type === 'str' ? unescapeText(content) : content);
    const value = content?.trim();
    if (!value) {
      if (!hasFormula) return;
      this.#rejectRow('xlsx.row.noCachedValue');
      return this.#addCell('error', '#N/A');
    }
    switch (type) {
      case 'n':
        return this.#addNumberCell(value);
      case 's': {
        const text = this.#getSharedString(Number(value));
        if (text === undefined) throw new Error(`the shared string ${value.slice(0, 40)} is missing`);
        return this.#addCell('string', text);
      }
      case 'b':
        return this.#addCell('boolean', String(value === '1' || value === 'true'));
      case 'd':
        return this.#addCell('time', value);
      case 'e':
        return this.#addCell('error', value);
      default:
        throw new Error(`a cell has the unknown type ${type.slice(0, 40)}`);
    }
  }
}

/** Streams the rows of `sheet` in groups. `onMergedRanges` is called after the last row. */
export async function* readSheetRows(
  archive: Archive,
  workbook: Workbook,
  sheet: Sheet,
  getSharedString: SharedStrings,
  onMergedRanges?: (count: number) => void,
): AsyncGenerator<SheetRow[]> {
  const handler = new SheetHandler(workbook, getSharedString);
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- The results are in `handler`.
  for await (const _ of archive.streamPart(sheet.part, handler, MAX_PART_BYTES.worksheet))
    if (handler.rows.length > 0) yield handler.rows.splice(0);
  onMergedRanges?.(handler.mergedRangeCount);
}
