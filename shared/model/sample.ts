import type { SourceBatch } from './batch.ts';
import type { Path } from './path.ts';

/**
 * A subset of the source's rows, for the profile and the preview. It can be sent to the renderer by structured clone.
 */
export interface Sample {
  batches: SourceBatch[];
  /** How the rows were selected, unless they are the source's first rows. `regions` is the first rows of each region. */
  method?: 'random' | 'regions';
  /** The fields that the store reports as an array in at least one record, which need not be in the sample. */
  arrayPaths?: Path[];
}
