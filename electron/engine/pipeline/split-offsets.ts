import type { Json } from '#shared/model/json.ts';
import type { RowCounts, SplitProgress } from '#shared/model/run.ts';
import type { SplitCheckpoint } from '#electron/persistence/runs/run-record.ts';
import { createEmptyCounts } from '../counts.ts';

interface SplitOffset {
  counts: RowCounts;
  sourceRowCount: number;
  position?: Json;
  done: boolean;
}

/** The three offsets of a split: submitted to the target, acknowledged contiguously by the target, and saved. */
export class SplitOffsets {
  readonly splitIndex: number;
  readonly saved: SplitCheckpoint;
  live: Pick<SplitOffset, 'counts'>;
  acknowledged: SplitOffset;
  isStarted = false;

  constructor(splitIndex: number, saved: SplitCheckpoint) {
    this.splitIndex = splitIndex;
    this.saved = saved;
    const { counts, sourceRowCount = 0, position, done } = saved;
    this.live = { counts: { ...counts } };
    this.acknowledged = { counts: { ...counts }, sourceRowCount, position, done };
  }

  get progress(): SplitProgress {
    const unfinishedState = this.isStarted ? 'reading' : 'waiting';
    const state = this.acknowledged.done ? 'done' : unfinishedState;
    return { id: this.saved.split.id, state, read: this.live.counts.read, restartCount: this.saved.restartCount };
  }

  restart(): void {
    this.live = { counts: createEmptyCounts() };
    this.acknowledged = { counts: createEmptyCounts(), sourceRowCount: 0, done: false };
    Object.assign(this.saved, {
      counts: createEmptyCounts(),
      sourceRowCount: 0,
      position: undefined,
      restartCount: this.saved.restartCount + 1,
    });
  }

  /**
   * Captures the acknowledged offset, and returns a function that saves it in the checkpoint after the writer has
   * flushed. Staged rows can be rolled back only by whole splits, so without `allowsPartialSplit` it advances only at
   * the split's end.
   */
  prepareCheckpoint(allowsPartialSplit: boolean): (() => void) | undefined {
    const { counts, sourceRowCount, position, done } = this.acknowledged;
    const hasAdvanced = done
      ? !this.saved.done
      : allowsPartialSplit && position !== undefined && counts.read > this.saved.counts.read;
    if (!hasAdvanced) return undefined;
    const offset = { counts: { ...counts }, sourceRowCount, position, done };
    const { restartCount } = this.saved;
    return () => {
      if (this.saved.restartCount === restartCount) Object.assign(this.saved, offset);
    };
  }
}
