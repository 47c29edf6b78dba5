import { ForagerError } from '#shared/model/errors.ts';
import { toParseError } from '../parse-error.ts';
import { Archive } from './archive.ts';
import { readSheetRows, type SheetRow } from './read-sheet.ts';
import { readSharedStrings, type SharedStrings } from './rich-text.ts';
import { readWorkbook, type Sheet, type Workbook } from './workbook.ts';

const MAX_NOTE_ROWS = 10;

export const formatSheetNames = (sheets: Sheet[]): string => sheets.map(({ name }) => JSON.stringify(name)).join(', ');

/** The parsed structure of an XLSX file. It opens the archive for each read, and so holds no open file. */
export class WorkbookFile {
  readonly path: string;
  /** The number of merged ranges in the sheet that was last read to its end. */
  mergedRangeCount = 0;
  readonly #workbook: Workbook;
  /** The reference is weak, because a glob may match many workbooks. */
  #sharedStrings: WeakRef<SharedStrings> | undefined;

  private constructor(path: string, workbook: Workbook) {
    this.path = path;
    this.#workbook = workbook;
  }

  static async open(path: string, signal: AbortSignal): Promise<WorkbookFile> {
    let archive;
    try {
      archive = await Archive.open(path, signal);
      return new WorkbookFile(path, await readWorkbook(archive));
    } catch (error) {
      throw toParseError(error, 'usage', 'xlsx.invalid', path);
    } finally {
      archive?.close();
    }
  }

  get sheets(): Sheet[] {
    return this.#workbook.sheets;
  }

  async *readRows(
    sheet: Sheet,
    signal: AbortSignal,
    { checksCompressionRatio = true } = {},
  ): AsyncGenerator<SheetRow[]> {
    let archive;
    try {
      archive = await Archive.open(this.path, signal);
      archive.checksCompressionRatio = checksCompressionRatio;
      const sharedStrings =
        this.#sharedStrings?.deref() ?? (await readSharedStrings(archive, this.#workbook.sharedStringsPart));
      this.#sharedStrings = new WeakRef(sharedStrings);
      yield* readSheetRows(archive, this.#workbook, sheet, sharedStrings, (count) => (this.mergedRangeCount = count));
    } catch (error) {
      throw toParseError(error, 'usage', 'xlsx.invalid', this.path);
    } finally {
      archive?.close();
    }
  }

  /** A sheet of notes has a few rows with one string each. */
  async #classifySheet(sheet: Sheet, signal: AbortSignal): Promise<'empty' | 'notes' | 'table'> {
    let rowCount = 0;
    for await (const rows of this.readRows(sheet, signal)) {
      for (const { cells } of rows) {
        if (cells.length === 0) continue;
        if (cells.length > 1 || cells[0]!.type !== 'string' || ++rowCount > MAX_NOTE_ROWS) return 'table';
      }
    }
    return rowCount > 0 ? 'notes' : 'empty';
  }

  /** Returns the sheet `name`, ignoring case as Excel does. If `name` is undefined, returns the only visible sheet with a table. */
  async selectSheet(name: string | undefined, signal: AbortSignal): Promise<Sheet> {
    const formatParams = (sheets: Sheet[]) => ({
      file: this.path,
      sheets: formatSheetNames(sheets),
    });
    if (name !== undefined) {
      const sheet = this.sheets.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
      if (!sheet) throw new ForagerError('usage', 'xlsx.sheetNotFound', { ...formatParams(this.sheets), sheet: name });
      return sheet;
    }
    if (this.sheets.length === 1) return this.sheets[0]!;
    const sheetsByClass: Record<'empty' | 'notes' | 'table', Sheet[]> = { empty: [], notes: [], table: [] };
    for (const sheet of this.sheets)
      if (!sheet.isHidden) sheetsByClass[await this.#classifySheet(sheet, signal)].push(sheet);
    const candidates = sheetsByClass.table.length > 0 ? sheetsByClass.table : sheetsByClass.notes;
    if (candidates.length === 1) return candidates[0]!;
    throw new ForagerError(
      'usage',
      'xlsx.ambiguousSheet',
      formatParams(candidates.length > 0 ? candidates : this.sheets),
    );
  }
}
