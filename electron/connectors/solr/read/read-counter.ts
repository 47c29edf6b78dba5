import { serializeObject } from '#shared/formats/stored-object.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Json } from '#shared/model/json.ts';
import type { Page } from './parse-response.ts';
import { positionSchema } from './split-schema.ts';

/** Compares the rows read from one split with Solr's `numFound`, across resumes. */
export class ReadCounter {
  readonly mark: string | undefined;
  /** The number of rows read. Undefined after a position that is only a cursor mark, which has no count. */
  #rowCount: number | undefined = 0;
  #minMatchCount = Infinity;
  #maxMatchCount = 0;

  /** `storedPosition` is a result of `addPage`, or a cursor mark. */
  constructor(storedPosition?: Json) {
    const position = positionSchema.optional().parse(storedPosition);
    if (typeof position === 'string') [this.mark, this.#rowCount] = [position, undefined];
    else if (position) {
      const { mark, rowCount, minMatchCount, maxMatchCount } = position;
      [this.mark, this.#rowCount] = [mark, rowCount];
      [this.#minMatchCount, this.#maxMatchCount] = [minMatchCount, maxMatchCount];
    }
  }

  addMatchCount(matchCount: number): void {
    this.#minMatchCount = Math.min(this.#minMatchCount, matchCount);
    this.#maxMatchCount = Math.max(this.#maxMatchCount, matchCount);
  }

  /** Returns the position after `page`. */
  addPage({ documentCount, nextCursorMark }: Page): Json {
    const mark = nextCursorMark!;
    if (this.#rowCount === undefined) return mark;
    this.#rowCount += documentCount;
    return serializeObject(positionSchema, {
      mark,
      rowCount: this.#rowCount,
      minMatchCount: this.#minMatchCount,
      maxMatchCount: this.#maxMatchCount,
    });
  }

  /**
   * Throws unless the row count is within the range of the reported `numFound` values, which are all equal if no other
   * client writes.
   */
  checkRowCount(split: string): void {
    if (this.#rowCount === undefined) return;
    const expected = Math.min(Math.max(this.#rowCount, this.#minMatchCount), this.#maxMatchCount);
    if (expected !== this.#rowCount)
      throw new ForagerError('fatal', 'solr.readCount', { split, read: this.#rowCount, expected });
  }
}
