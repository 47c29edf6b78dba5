import { checkSample, createCachedSample } from '#shared/mapping/sample/check-sample.ts';
import '#renderer/state/disable-zod-jit.ts';
import { compileConverter } from '#shared/mapping/converter.ts';
import { mapFields } from '#shared/mapping/map-fields.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import { MappingCache } from '#shared/mapping/resolve/mapping-cache.ts';
import { buildConvertedTable, buildSourceTable } from '#shared/mapping/sample/build-tables.ts';
import { previewSample } from '#shared/mapping/sample/preview.ts';
import { listPartitionColumns } from '#shared/mapping/sample/count-partitions.ts';
import { previewTransforms, type TransformPreview } from '#shared/mapping/sample/preview-transforms.ts';
import type { Profile } from '#shared/mapping/sample/profile.ts';
import { profileSample } from '#shared/mapping/sample/profiler.ts';
import type { SampleTable } from '#shared/mapping/sample/sample-table.ts';
import { selectRows, type SourceBatch, type TargetBatch } from '#shared/model/batch.ts';
import { type ErrorRecord, toErrorRecord } from '#shared/model/errors.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { Job } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { SourceSchema, TargetSchema } from '#shared/model/schema.ts';
import type { Dialect } from '#shared/connectors/dialect.ts';
import { dialects } from '#shared/connectors/dialects.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import { type PackedPreview, packPreview } from '#renderer/state/job/packed-preview.ts';

// All code that iterates over the sample's rows runs in this worker, so that a large sample never blocks the UI thread.

export interface SourceSample {
  schema: SourceSchema;
  sample: Sample;
}

export interface ConversionRequest {
  job: Job;
  /** The target schema. It is omitted if unchanged since the last request, because a wide schema is slow to clone. */
  target?: TargetSchema;
  problemsFirst: boolean;
  /** True only while the payload tab is visible, because the example is as large as the write schema. */
  includeExample: boolean;
  /** True only while the Data view shows converted values. */
  includeTable: boolean;
  previewedRowId: string | undefined;
}

export interface SampleResults {
  profile?: Profile;
  preview?: PackedPreview;
  sourceTable?: SampleTable;
  convertedTable?: SampleTable;
  /** The first converted rows, for the payload preview. */
  example?: { batch: TargetBatch; rows: Uint32Array; writeSchema: WriteSchema };
  keyBytes?: Uint8Array;
  transformPreviews?: { rowId: string; steps: TransformPreview[] };
  findings?: Finding[];
  error?: ErrorRecord;
}

/** `sampleId` increases with each sample, so that a late response for an earlier sample can be discarded. */
export type WorkerRequest = { sampleId: number } & (SourceSample | ConversionRequest | { tableTimezone: string });

/** `isConversion` marks the first response to a `ConversionRequest`. */
export type WorkerResponse = { sampleId: number; results: SampleResults; isConversion: boolean };

const PREVIEW_ROW_COUNT = 5;
const EXAMPLE_ROW_COUNT = 3;
/**
 * The first preview uses a profile of only `PARTIAL_PROFILE_ROW_COUNT` rows. The profile of the whole sample is
 * computed afterwards.
 */
const PARTIAL_PROFILE_ROW_COUNT = 20;
/** The debounce delay for checking every row, which is the slowest step. */
const CHECK_DELAY_MS = 150;

let currentSample: SourceSample & { profile: Profile; isPartial: boolean };
/** The rows of `currentSample` that each edit checks. */
let cachedSample: Sample | undefined;
const cache = new MappingCache();
let target: TargetSchema;
let timer: ReturnType<typeof setTimeout> | undefined;

function postResults(sampleId: number, computeResults: () => SampleResults, isConversion = false): void {
  try {
    const results = computeResults();
    const transfer = [results.sourceTable, results.convertedTable].flatMap((table) =>
      table ? [table.data.buffer, table.offsets.buffer, table.states.buffer] : [],
    );
    postMessage({ sampleId, results, isConversion }, { transfer });
  } catch (error) {
    postMessage({ sampleId, results: { error: toErrorRecord(error) }, isConversion });
  }
}

function takeFirstRows({ batches }: Sample, maxRowCount: number): SourceBatch[] {
  const firstBatch = batches.find(({ rowCount }) => rowCount > 0);
  if (!firstBatch) return [];
  const rowIndexes = Array.from({ length: Math.min(firstBatch.rowCount, maxRowCount) }, (_, row) => row);
  const columns = new Map([...firstBatch.columns].map(([name, column]) => [name, selectRows(column, rowIndexes)]));
  return [
    { rowCount: rowIndexes.length, columns, problems: firstBatch.problems?.filter(({ row }) => row < maxRowCount) },
  ];
}

function buildExample(mapping: Mapping): SampleResults['example'] {
  const [firstBatch] = takeFirstRows(currentSample.sample, EXAMPLE_ROW_COUNT);
  if (!firstBatch || mapping.findings.some(({ severity }) => severity === 'blocked')) return undefined;
  const { rows, problems: _problems, exploded: _exploded, ...batch } = compileConverter(mapping)(firstBatch);
  return { batch, rows: rows.slice(0, EXAMPLE_ROW_COUNT), writeSchema: mapping.writeSchema };
}

function computeProfile({ schema, sample }: SourceSample, isPartial: boolean): SampleResults {
  const batches = isPartial ? takeFirstRows(sample, PARTIAL_PROFILE_ROW_COUNT) : sample.batches;
  cachedSample = undefined;
  currentSample = { schema, sample, isPartial, profile: profileSample(schema, { ...sample, batches }) };
  return { profile: currentSample.profile };
}

function completeProfile(sampleId: number): void {
  if (currentSample.isPartial) postResults(sampleId, () => computeProfile(currentSample, false));
}

function postSourceTable(sampleId: number, timezone: string): void {
  completeProfile(sampleId);
  const { profile, sample } = currentSample;
  postResults(sampleId, () => ({ sourceTable: buildSourceTable(profile.schema, sample, timezone) }));
}

function encodeFirstKey(
  { batch, rows, writeSchema }: NonNullable<SampleResults['example']>,
  dialect: Dialect,
): Uint8Array | undefined {
  if (!dialect.createKeyEncoder || rows[0] === undefined) return undefined;
  const writer = new ByteWriter();
  try {
    dialect.createKeyEncoder(writeSchema)(batch, rows[0], writer);
    return writer.getBytes();
  } catch (error) {
    if (error instanceof InvalidValueError) return undefined;
    throw error;
  }
}

function convertSample(sampleId: number, request: ConversionRequest): SampleResults {
  const { job, problemsFirst, includeExample, includeTable, previewedRowId } = request;
  const { schema, sample, profile } = currentSample;
  const mapping = mapFields({ job, source: schema, target, profile, cache });
  const previewedField = mapping.fields.find(({ id }) => id === previewedRowId);
  const computeCheckResults = () => {
    const dialect = dialects[job.to.store];
    const example = includeExample || dialect.createKeyEncoder ? buildExample(mapping) : undefined;
    cachedSample ??= createCachedSample(sample, profile.fields.size);
    return {
      findings: checkSample(mapping, cachedSample, listPartitionColumns(job.to, target)),
      convertedTable: includeTable ? buildConvertedTable(mapping, sample) : undefined,
      example: includeExample ? example : undefined,
      keyBytes: example && encodeFirstKey(example, dialect),
    };
  };
  timer = currentSample.isPartial
    ? setTimeout(() => completeProfile(sampleId))
    : setTimeout(() => postResults(sampleId, computeCheckResults), CHECK_DELAY_MS);
  return {
    preview: packPreview(previewSample(mapping, sample, { maxRows: PREVIEW_ROW_COUNT, problemsFirst })),
    transformPreviews: previewedField && {
      rowId: previewedField.id,
      steps: previewTransforms(mapping, sample, previewedField),
    },
    error: undefined,
  };
}

addEventListener('message', ({ data }: MessageEvent<WorkerRequest>) => {
  if ('tableTimezone' in data) return postSourceTable(data.sampleId, data.tableTimezone);
  clearTimeout(timer);
  if ('job' in data) {
    target = data.target ?? target;
    postResults(data.sampleId, () => convertSample(data.sampleId, data), true);
  } else
    postResults(data.sampleId, () =>
      computeProfile(
        data,
        data.sample.batches.reduce((rowTotal, { rowCount }) => rowTotal + rowCount, 0) > PARTIAL_PROFILE_ROW_COUNT,
      ),
    );
});
