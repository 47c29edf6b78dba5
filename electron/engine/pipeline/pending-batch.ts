import type { ConvertedBatch } from '#shared/mapping/converter.ts';
import type { RowCounts } from '#shared/model/run.ts';
import type { ReadBatch } from '#electron/connectors/api/connector.ts';

/** A converted batch that is waiting to be written, with the source rows that its rejects need. */
export interface PendingBatch {
  splitIndex: number;
  splitId: string;
  /** The offset of the batch's first row in the split. */
  startOffset: number;
  sourcePage: ReadBatch;
  batch: ConvertedBatch;
  /**
   * `rowBytes` and `keyHashes` are indexed by row. `keyHashes` is set if rows with the same key are written to one
   * record.
   */
  rowBytes: Uint32Array;
  keyHashes?: Uint32Array;
  /** Adds the outcome of some of the batch's rows to the counts of its split. */
  addCounts: (counts: Partial<RowCounts>) => void;
}
