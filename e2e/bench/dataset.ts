import { stringifyExactJson } from '../support/http.ts';
import type { Row, Shape } from './shapes.ts';

export interface Dataset extends Shape {
  rowCount: number;
}

/** A table, index or collection that a candidate loads. It is read through the store's native API. */
export interface Target {
  clear(): Promise<unknown>;
  countRows(): Promise<number>;
  findRows(ids: number[]): Promise<Record<string, unknown>[]>;
}

const SAMPLE_SIZE = 1000;

export function createDataset(shape: Shape, requestedRowCount: number): Dataset {
  const rowCount = Math.max(1, Math.round(requestedRowCount));
  return { ...shape, name: `bench_${shape.name}_${rowCount}`, rowCount };
}

export function* generateRows(dataset: Dataset): Generator<Row> {
  for (let id = 0; id < dataset.rowCount; id++) yield dataset.createRow(id);
}

export function* generateBatches(dataset: Dataset, batchSize: number): Generator<Row[]> {
  for (let start = 0; start < dataset.rowCount; start += batchSize) {
    yield Array.from({ length: Math.min(batchSize, dataset.rowCount - start) }, (_, offset) =>
      dataset.createRow(start + offset),
    );
  }
}

/**
 * Wraps `load` so that each dataset is loaded once per process. The returned function resolves to the dataset's name.
 */
export function memoizeLoad(load: (dataset: Dataset) => Promise<unknown>): (dataset: Dataset) => Promise<string> {
  const loadedNames = new Set<string>();
  return async (dataset) => {
    if (!loadedNames.has(dataset.name)) await load(dataset);
    loadedNames.add(dataset.name);
    return dataset.name;
  };
}

/** Throws unless `target` has the row count of `dataset`, and its values in an evenly distributed sample of rows. */
export async function assertTargetMatches(target: Target, dataset: Dataset): Promise<void> {
  const rowCount = await target.countRows();
  if (rowCount !== dataset.rowCount) throw new Error(`The target has ${rowCount} rows, expected ${dataset.rowCount}`);
  const sampleSize = Math.min(SAMPLE_SIZE, dataset.rowCount);
  // The offset prevents all ids from being multiples of `stride`, which would exclude whole classes of rows.
  const stride = Math.floor(dataset.rowCount / sampleSize);
  const ids = Array.from({ length: sampleSize }, (_, index) => index * stride + (index % stride));
  const rowsById = new Map((await target.findRows(ids)).map((row) => [Number(row.id), row]));
  const mismatchedId = ids.find((id) => !isEquivalent(rowsById.get(id), dataset.createRow(id)));
  if (mismatchedId === undefined) return;
  const formatRow = (row: unknown) => stringifyExactJson(row ?? null).slice(0, 800);
  throw new Error(
    `The target has the row ${formatRow(rowsById.get(mismatchedId))}\nexpected ${formatRow(dataset.createRow(mismatchedId))}`,
  );
}

/** Compares values across store formats: a store may return a value as text, omit its time zone, or omit a null. */
function isEquivalent(actual: unknown, expected: unknown): boolean {
  if (expected === null || actual === null || actual === undefined) return (actual ?? null) === expected;
  const text = typeof actual === 'string' ? actual : stringifyExactJson(actual);
  if (expected instanceof Date) return Date.parse(text.replace(/ (.*)/, 'T$1Z')) === expected.getTime();
  if (typeof expected !== 'object') return expected === (typeof expected === 'string' ? text : JSON.parse(text));
  const members = JSON.parse(text) as Record<string, unknown>;
  return Object.entries(expected).every(([key, value]) => isEquivalent(members[key], value));
}
