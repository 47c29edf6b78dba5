import type { Column, SourceBatch } from '#shared/model/batch.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import { compileShredder, type ShredRequest } from './shredder.ts';

/** The converter and the id leak check each need one result. The third is for an undone edit. */
const MAX_RESULTS_PER_COLUMN = 3;

/** The columns that `request` extracted without rejecting a value. */
interface ShredResult {
  request: ShredRequest;
  columns: Column[];
}

const resultsByColumn = new WeakMap<Column, ShredResult[]>();

/** Retains the values that are extracted from `batch`, so that a later mapping need not parse its JSON again. */
export function enableShredCache({ columns }: SourceBatch): void {
  for (const column of columns.values()) resultsByColumn.set(column, []);
}

/** Makes `result` the most recently used result of `objects`. */
function storeResult(objects: Column, result: ShredResult): void {
  const otherResults = resultsByColumn.get(objects)!.filter((other) => other !== result);
  resultsByColumn.set(objects, [result, ...otherResults].slice(0, MAX_RESULTS_PER_COLUMN));
}

const listPrefixKeys = (path: Path): string[] => path.map((_, index) => toPathKey(path.slice(0, index + 1)));

/**
 * Returns the index in `previous.requested` of each requested path, if `request` differs from `previous` only by skipping
 * values that `previous` extracts. It then visits no other member, so it can neither reject nor extract another value.
 */
function findColumnIndices(request: ShredRequest, previous: ShredRequest): number[] | undefined {
  if (request.strict !== previous.strict) return undefined;
  const skippedKeys = new Set(request.skippedPaths.map(toPathKey));
  const previousSkippedKeys = new Set(previous.skippedPaths.map(toPathKey));
  if (!previousSkippedKeys.isSubsetOf(skippedKeys)) return undefined;
  const addedKeys = skippedKeys.difference(previousSkippedKeys);
  const previousPaths = [...previous.requested.map(({ path }) => path), ...previous.skippedPaths];
  const ancestorKeys = new Set(previousPaths.flatMap((path) => listPrefixKeys(path.slice(0, -1))));
  const matchedKeys = new Set<string>();
  const columnIndices: number[] = [];
  for (const [index, { path, nested }] of previous.requested.entries()) {
    const next = request.requested[columnIndices.length];
    if (next?.nested === nested && toPathKey(next.path) === toPathKey(path)) {
      columnIndices.push(index);
      continue;
    }
    const skippedKey = listPrefixKeys(path).find((key) => addedKeys.has(key));
    // Whether a value is extracted determines how its members are visited.
    if (skippedKey === undefined || ancestorKeys.has(toPathKey(path))) return undefined;
    matchedKeys.add(skippedKey);
  }
  return columnIndices.length === request.requested.length && matchedKeys.size === addedKeys.size
    ? columnIndices
    : undefined;
}

/** Has the effect of `compileShredder`, and reuses an earlier result for a batch that was passed to `enableShredCache`. */
export function compileCachedShredder(request: ShredRequest): ReturnType<typeof compileShredder> {
  let shredObjects: ReturnType<typeof compileShredder> | undefined;
  const indicesByRequest = new Map<ShredRequest, number[] | undefined>();
  return (objects, rejectValue) => {
    const results = resultsByColumn.get(objects);
    for (const result of results ?? []) {
      const columnIndices = indicesByRequest.getOrInsertComputed(result.request, (previous) =>
        findColumnIndices(request, previous),
      );
      if (!columnIndices) continue;
      storeResult(objects, result);
      return columnIndices.map((index) => result.columns[index]!);
    }
    let hasRejects = false;
    const columns = (shredObjects ??= compileShredder(request))(objects, (row, error) => {
      hasRejects = true;
      rejectValue(row, error);
    });
    // A rejected value ends its row, so the values after it are not extracted.
    if (results && !hasRejects) storeResult(objects, { request, columns });
    return columns;
  };
}
