import type { IncrementalField } from '#shared/filter/incremental-field.ts';
import type { ResolvedFilter } from '#shared/filter/resolved-filter.ts';
import type { SourceBatch } from '#shared/model/batch.ts';
import type { IncrementalRange } from '#shared/model/incremental.ts';
import { formatPath } from '#shared/model/path.ts';
import type { JobInput } from '#shared/model/run.ts';
import type { SourceSchema, TargetSchema } from '#shared/model/schema.ts';
import type { Source, Split, Target } from '#electron/connectors/api/connector.ts';
import type { StoredWatermark } from '#electron/persistence/formats/watermark.ts';
import { computeDigest } from '#electron/persistence/runs/run-index.ts';
import type { RunRecord } from '#electron/persistence/runs/run-record.ts';
import type { WatermarkStore } from '#electron/persistence/runs/watermark-store.ts';
import { createReadRequest } from '../filter/filtered-source.ts';
import { readWithResume } from '../resumable-read.ts';
import type { RetryContext } from '../retry.ts';
import { isSnapshotRead } from '../snapshot-read.ts';
import type { Transfer } from '../task.ts';
import { buildDatasetRefs, computeRunDigests } from '../transfer-identity.ts';
import { computeSourceRowDigest, SourceContinuity } from './source-continuity.ts';
import { identifyWatermark } from './watermark-id.ts';

export interface WatermarkRequest {
  watermarks: WatermarkStore;
  transfer: Transfer;
  input: JobInput;
  /** The range of the earlier attempts, if the run is resumed from a checkpoint. */
  resumedRange?: IncrementalRange;
  /** True if an earlier read of the same run has found that `hasNewSource`. */
  hasNewSource?: boolean;
}

interface ReadContext {
  field: IncrementalField;
  /** The job's own filter. */
  filter: ResolvedFilter | undefined;
  sourceSchema: SourceSchema;
  target: Target;
  targetSchema: TargetSchema;
}

/**
 * A bound such as `lt: today` on another field admits more rows each day, and they may be below the watermark. A rising
 * lower bound admits none.
 */
function computeComparisonDigest({ field, filter }: ReadContext): string {
  const operands = (filter?.conditions ?? [])
    .filter(({ path }) => formatPath(path) !== field.name)
    .flatMap(({ comparisons }) => comparisons.filter(({ operator }) => operator !== 'gt' && operator !== 'gte'))
    .map((comparison) => comparison.operands);
  return computeDigest(field.ordering, operands);
}

const computeJobDigests = ({ transfer: { job }, input }: WatermarkRequest) => ({
  jobFileDigest: computeDigest(input.file ?? ''),
  mappingDigest: computeDigest(job.to.mode, [job.key, job.fields, job.rules, job.otherFields]),
});

function findRestartReason(
  stored: StoredWatermark,
  request: WatermarkRequest,
  context: ReadContext,
): IncrementalRange['restartReason'] {
  if (context.targetSchema.datasetId !== stored.targetId) return 'new-target';
  if (request.hasNewSource) return 'new-source';
  if (stored.comparisonDigest !== computeComparisonDigest(context)) return 'changed-comparison';
  // Another job has read the rows below the watermark, and has written other fields of them.
  const { jobFileDigest, mappingDigest } = computeJobDigests(request);
  if (stored.jobFileDigest !== jobFileDigest && stored.mappingDigest !== mappingDigest) return 'changed-comparison';
  return request.input.isFullRefresh ? 'full-refresh' : undefined;
}

/** For these reasons the stored watermark is deleted before the first write, because the evidence may not last. */
const invalidatesWatermark = (reason: IncrementalRange['restartReason']) =>
  reason === 'new-target' || reason === 'new-source';

/** The range that one attempt of an incremental run reads, and its effects on the watermark. */
export class IncrementalRead {
  readonly range: IncrementalRange;
  readonly #request: WatermarkRequest;
  readonly #context: ReadContext;
  readonly #identity: ReturnType<typeof identifyWatermark>;
  readonly #findMax: ReturnType<IncrementalField['compileMaxFinder']>;
  #isTargetEmpty = false;
  /** True if `range.to` must not rise, because rows that were already scanned may since have gained lower values. */
  #isUpperBoundFixed: boolean;
  /** Undefined if the run does not continue from a watermark. */
  #continuity: SourceContinuity | undefined;
  /** A batch that has a row with the value `range.to`. */
  #highestBatch: SourceBatch | undefined;

  private constructor(request: WatermarkRequest, context: ReadContext) {
    const { transfer, input, resumedRange } = request;
    this.#request = request;
    this.#context = context;
    this.#identity = identifyWatermark(transfer, input);
    this.#isUpperBoundFixed = resumedRange !== undefined;
    this.#findMax = context.field.compileMaxFinder();
    this.range = resumedRange ?? { field: context.field.name, lookback: transfer.job.from.incremental!.lookback };
  }

  /** Resolves the range from the stored watermark, with no side effects. */
  static async resolveRange(request: WatermarkRequest, context: ReadContext): Promise<IncrementalRead> {
    const read = new IncrementalRead(request, context);
    const stored = await request.watermarks.findWatermark(read.#identity.id);
    if (!request.resumedRange) await read.#resolveLowerBound(stored);
    if (stored && stored.value === read.range.previousWatermark && !read.range.restartReason)
      read.#continuity = new SourceContinuity(context.field, context.sourceSchema, stored);
    return read;
  }

  async #resolveLowerBound(stored: StoredWatermark | undefined): Promise<void> {
    const { field, target, targetSchema } = this.#context;
    this.#isTargetEmpty = !targetSchema.exists || (await target.isEmpty?.()) === true;
    if (!stored) return;
    const restartReason = this.#isTargetEmpty ? 'new-target' : findRestartReason(stored, this.#request, this.#context);
    const from = restartReason ? undefined : field.getLowerBound(stored.value);
    const watermark = invalidatesWatermark(restartReason) ? undefined : stored.value;
    Object.assign(this.range, { from, previousWatermark: watermark, watermark, restartReason });
  }

  /**
   * After a complete read, whether the source was re-created or has lost its highest rows, so that it must be read from
   * the beginning. A resume does not see every row of its range, so it cannot decide that.
   */
  get hasNewSource(): boolean {
    return this.#continuity?.isConfirmed === false && !this.#request.resumedRange;
  }

  /** Raises `range.to` to the highest value of `batch`, unless it is fixed. */
  observeBatch(batch: SourceBatch): void {
    const { to } = this.range;
    this.#continuity?.observeBatch(batch);
    if (!this.#isUpperBoundFixed) this.range.to = this.#context.field.findMax(to, this.#findMax(batch));
    const hasHighestRow = this.#isUpperBoundFixed
      ? !this.#highestBatch && this.#findHighestRow(batch) !== undefined
      : this.range.to !== to;
    if (hasHighestRow) this.#highestBatch = batch;
  }

  #findHighestRow(batch: SourceBatch): number | undefined {
    const { to } = this.range;
    return to === undefined ? undefined : this.#context.field.compileRowFinder('in', to)(batch)[0];
  }

  /** Returns the digest of a row with the value `range.to`, or undefined if this attempt has read none. */
  #computeHighestRowDigest(): string | undefined {
    const batch = this.#highestBatch;
    const row = batch && this.#findHighestRow(batch);
    return row === undefined ? undefined : computeSourceRowDigest(batch!, row, this.#context.sourceSchema);
  }

  /**
   * Fixes `range.to` with a scan of the field alone, if the read of `splits` is no snapshot. That read could miss a row
   * that is written during the run, and still return a later row with a higher value. `source` calls `observeBatch`.
   */
  async scanUpperBound(source: Source, splits: Split[], context: RetryContext): Promise<void> {
    if (this.#context.field.isBoundedByStartTime || isSnapshotRead(this.#request.transfer.job, splits)) return;
    for (const split of splits)
      await readWithResume(context, {
        readPages: (startPosition) => source.read(split, createReadRequest([]), startPosition),
        onPage: () => undefined,
        onRestart: () => undefined,
      });
    this.#isUpperBoundFixed = true;
    // The batches of the scan lack the other fields.
    this.#highestBatch = undefined;
  }

  /**
   * Call it before the first write. A partly filled target could otherwise be mistaken for the original one, also by
   * the other transfers that write to it.
   */
  async removeStaleWatermarks(): Promise<void> {
    const { watermarks, transfer } = this.#request;
    if (invalidatesWatermark(this.range.restartReason)) await watermarks.removeWatermark(this.#identity.id);
    if (!this.#isTargetEmpty) return;
    const { targetDigest } = computeRunDigests(transfer);
    for (const stored of (await watermarks.listWatermarks()).watermarks)
      if (stored.targetDigest === targetDigest) await watermarks.removeWatermark(stored.id);
  }

  /** Stores the watermark of the completed run `record`, unless it was reset or moved since the run began. */
  async advanceWatermark({ datasetIds, targetDigest, progress: { receipt } }: RunRecord): Promise<void> {
    const { range } = this;
    const { watermarks, transfer } = this.#request;
    const stored = await watermarks.findWatermark(this.#identity.id);
    range.watermark = stored?.value;
    // If a resume has not seen the row at the watermark, the next run looks for it.
    if (stored?.value !== range.previousWatermark || this.#continuity?.isRowPending) return;
    const value = range.restartReason ? range.to : this.#context.field.findMax(stored?.value, range.to);
    if (value === undefined) await watermarks.removeWatermark(this.#identity.id);
    else
      await watermarks.saveWatermark({
        ...this.#identity,
        ...buildDatasetRefs(transfer),
        field: range.field,
        value,
        run: receipt.run,
        job: receipt.job,
        updatedAt: new Date().toISOString(),
        targetId: datasetIds?.target,
        sourceIds: this.#context.sourceSchema.creationIds,
        rowDigest: value === range.to ? this.#computeHighestRowDigest() : stored?.rowDigest,
        targetDigest,
        comparisonDigest: computeComparisonDigest(this.#context),
        ...computeJobDigests(this.#request),
      });
    range.watermark = value;
  }
}
