import { ForagerError, toErrorRecord, hasReason } from '#shared/model/errors.ts';
import { isResponseError, UNAVAILABLE_STATUSES } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { type Cursor, type Page, readPages, type PagingOptions, type CursorPosition } from './cursor.ts';
import { openPointInTime, createPointInTimeCursor } from './point-in-time.ts';
import { createScrollCursor } from './scroll.ts';

const RELEASE_TIMEOUT_MS = 5000;

/**
 * With a point in time, each page evaluates the query again, so `now-1d` would change between pages. A scroll evaluates
 * the query once, and can also include frozen indices.
 */
const needsScroll = ({ query, hasFrozenIndices }: PagingOptions): boolean =>
  hasFrozenIndices === true || /\bnow\b/.test(query);

/**
 * Reads all documents of a selection, with a point in time if the server can page a point in time efficiently, and
 * otherwise with a scroll.
 */
export class CursorManager {
  readonly #server: SearchServer;
  readonly #openCursors = new Set<Cursor>();
  #canUsePointInTime = true;

  constructor(server: SearchServer) {
    this.#server = server;
  }

  async *read(paging: PagingOptions, resumePosition?: CursorPosition): AsyncGenerator<Page> {
    if (needsScroll(paging)) this.#canUsePointInTime = false;
    const startPosition =
      resumePosition ?? (this.#canUsePointInTime ? await openPointInTime(this.#server, paging) : undefined);
    if (startPosition) {
      let hasYielded = false;
      try {
        for await (const page of this.#readCursor(
          createPointInTimeCursor(this.#server, paging, startPosition),
          paging.index,
        )) {
          hasYielded = true;
          yield page;
        }
        return;
      } catch (error) {
        const isUnavailable = isResponseError(error, ...UNAVAILABLE_STATUSES);
        // The result of an alias filter or a terms lookup can also change between pages.
        if (hasReason(error, 'count-mismatch')) this.#canUsePointInTime = false;
        if (hasYielded) throw error;
        // The point in time has expired or has lost a shard, so a retry cannot succeed.
        if (resumePosition && (isUnavailable || hasReason(error, 'session-lost', 'partial-result', 'count-mismatch'))) {
          const { detail } = toErrorRecord(error);
          throw new ForagerError('connection', 'run.positionLost', {}, detail).withReason('cursor-expired');
        }
        // Before Elasticsearch 7.15, a point in time does not support this sort and slicing, and a gateway may allow
        // only index-scoped paths.
        if (!isUnavailable || hasReason(error, 'session-lost')) throw error;
      }
    }
    this.#canUsePointInTime = false;
    yield* this.#readCursor(createScrollCursor(this.#server, paging), paging.index);
  }

  async releaseAll(): Promise<void> {
    await Promise.all([...this.#openCursors].map((cursor) => this.#releaseCursor(cursor)));
  }

  /**
   * After a transient error, a cursor that has positions stays open, so that the engine can resume from the last
   * position.
   */
  async *#readCursor(cursor: Cursor, index: string): AsyncGenerator<Page> {
    this.#openCursors.add(cursor);
    let isResumable = false;
    try {
      yield* readPages(cursor, index);
    } catch (error) {
      isResumable =
        cursor.getPosition !== undefined && ['connection', 'overloaded'].includes(toErrorRecord(error).class);
      throw error;
    } finally {
      if (!isResumable) await this.#releaseCursor(cursor);
    }
  }

  /**
   * Ignores errors, because an unreleased cursor expires and a release error must not mask the error that ended the
   * read.
   */
  async #releaseCursor(cursor: Cursor): Promise<void> {
    if (this.#openCursors.delete(cursor))
      await cursor.release(AbortSignal.timeout(RELEASE_TIMEOUT_MS)).catch(() => undefined);
  }
}
