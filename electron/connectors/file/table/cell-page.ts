import type { RowProblem } from '#shared/model/batch.ts';
import { ByteWriter } from '#shared/values/bytes.ts';

/** Text whose type is inferred. An empty cell is NULL. */
export const PLAIN_CELL = 0;
/** Like `PLAIN_CELL`, but an empty cell in a text column is an empty string. */
export const QUOTED_CELL = 1;
/** Text that the file declares as text. Its column is a string column. */
export const STRING_CELL = 2;
/** A JSON number, regardless of `decimalSeparator`. */
export const NUMBER_CELL = 3;

export type CellKind = typeof PLAIN_CELL | typeof QUOTED_CELL | typeof STRING_CELL | typeof NUMBER_CELL;

/**
 * Consecutive rows of a table, before the header is known. Row `r` has the cells from `rowStarts[r]` to
 * `rowStarts[r + 1]`, and cell `c` is the UTF-8 text `data[starts[c]..ends[c])`.
 */
export interface CellPage {
  rowCount: number;
  data: Uint8Array;
  rowStarts: Uint32Array;
  starts: Uint32Array;
  ends: Uint32Array;
  kinds: Uint8Array;
  /** The 1-based line, or sheet row, on which each row starts. */
  lineNumbers: Uint32Array;
  /** The rows that are malformed. They are rejected, and do not affect the inferred types. */
  problems: RowProblem[];
}

/** Builds a page from strings, for a format whose library returns them. */
export class CellPageBuilder {
  readonly #out = new ByteWriter();
  readonly #rowStarts = [0];
  readonly #offsets = [0];
  readonly #kinds: CellKind[] = [];
  readonly #lineNumbers: number[] = [];
  readonly problems: RowProblem[] = [];

  get rowCount(): number {
    return this.#lineNumbers.length;
  }

  get byteCount(): number {
    return this.#out.length;
  }

  /** A date or a time is a `PLAIN_CELL` in ISO 8601, and a boolean is `true` or `false`. */
  addCell(text: string, kind: CellKind = PLAIN_CELL): void {
    this.#out.writeText(text);
    this.#offsets.push(this.#out.length);
    this.#kinds.push(kind);
  }

  finishRow(lineNumber: number): void {
    this.#rowStarts.push(this.#kinds.length);
    this.#lineNumbers.push(lineNumber);
  }

  build(): CellPage {
    const offsets = Uint32Array.from(this.#offsets);
    return {
      rowCount: this.rowCount,
      data: this.#out.getBytes(),
      rowStarts: Uint32Array.from(this.#rowStarts),
      starts: offsets.subarray(0, -1),
      ends: offsets.subarray(1),
      kinds: Uint8Array.from(this.#kinds),
      lineNumbers: Uint32Array.from(this.#lineNumbers),
      problems: this.problems,
    };
  }
}

/** One file's table of untyped cells. */
export interface Table {
  path: string;
  /** Reads the table from its first row, including any title rows and the header. It is called several times. */
  readPages(signal: AbortSignal): AsyncIterable<CellPage>;
  /** Whether the format omits a row's trailing empty cells, as a worksheet does, so that a short row is not ragged. */
  isSparse?: boolean;
  /** The decimal separator of text such as `1.234`, if no value decides it. If undefined, such text is an error. */
  defaultDecimalSeparator?: '.' | ',';
  /** Whether text such as `1,2` is more likely a list, so that it is a number only if the job says so. */
  excludesDecimalComma?: boolean;
}
