import { hasReason } from '#shared/model/errors.ts';
import type { Json } from '#shared/model/json.ts';
import { Backoff, type RetryContext } from './retry.ts';

interface ResumableRead<Page> {
  startPosition?: Json;
  readPages: (startPosition?: Json) => AsyncIterable<Page & { position?: Json }>;
  onPage: (page: Page) => void | Promise<void>;
  /** Discards all pages so far, because the source may now return the rows in another order. */
  onRestart: () => void | Promise<void>;
  /**
   * If `hasReadRows` returns false, a read without a position is repeated with no restart, because there is nothing to
   * discard.
   */
  hasReadRows?: () => boolean;
  maxRestarts?: number;
}

/**
 * Reads all pages. After a transient error, it continues from the last position if a position exists, and otherwise
 * restarts.
 */
export async function readWithResume<Page>(
  context: RetryContext,
  {
    startPosition,
    readPages,
    onPage,
    onRestart,
    hasReadRows = () => true,
    maxRestarts = Infinity,
  }: ResumableRead<Page>,
): Promise<void> {
  const [resumeBackoff, restartBackoff] = [new Backoff(context), new Backoff(context)];
  let position = startPosition;
  for (let restartCount = 0; ;) {
    try {
      for await (const page of readPages(position)) {
        await onPage(page);
        position = page.position;
        if (position !== undefined) resumeBackoff.reset();
        resumeBackoff.resetTimeout();
        restartBackoff.resetTimeout();
      }
      return;
    } catch (error) {
      const isPositionLost = hasReason(error, 'cursor-expired');
      if (!isPositionLost && (position !== undefined || !hasReadRows())) {
        await resumeBackoff.waitOrThrow(error);
        continue;
      }
      if (++restartCount > maxRestarts) throw error;
      await restartBackoff.waitOrThrow(error);
      position = undefined;
      await onRestart();
    }
  }
}
