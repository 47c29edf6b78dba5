import type { SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import { findIndices, type MatchedIndex } from './matched-indices.ts';
import { addQueryFilter, type Selection } from './search-body.ts';

/** The definition of a split, as stored in a checkpoint. `shard` restricts the split to one shard of one index. */
export type SplitDefinition = {
  indices: string[];
  isDirect: boolean;
  /** See `MatchedIndex.expression`. */
  expression?: string;
  shardCount: number;
  maxPageSize: number;
  shard?: number;
};

interface IndexSplit {
  id: string;
  definition: SplitDefinition;
}

/** Each split costs several round trips, so above `TARGET_SPLIT_COUNT` splits, adjacent indices share a split. */
const TARGET_SPLIT_COUNT = 32;
export const INDICES_PER_SPLIT = 24;
/**
 * Each slice of a scroll opens a search context on every shard. A run reads three splits at a time, so it uses at most
 * 192 of the 500 contexts that a node allows.
 */
export const MAX_CONTEXTS_PER_SPLIT = 64;
/** An index with more documents is split by shard, because reading it again after a failure would take too long. */
const LARGE_INDEX_DOCUMENT_COUNT = 2_000_000;

/**
 * Creates one split per shard. A document never changes its shard, so shards partition an index stably, unlike slices.
 */
function splitByShard(split: IndexSplit): IndexSplit[] {
  const { definition } = split;
  if (definition.indices.length > 1 || !definition.isDirect || definition.shardCount === 1) return [split];
  return Array.from({ length: definition.shardCount }, (_, shard) => ({
    id: `${split.id}[${shard}]`,
    definition: { ...definition, shardCount: 1, shard },
  }));
}

/** Splits `indices` into chunks whose names fit in a URL, and whose shards fit in `MAX_CONTEXTS_PER_SPLIT`. */
function chunkIndices(indices: MatchedIndex[], maxIndexCount: number): MatchedIndex[][] {
  const remainingIndices = [...indices];
  const chunks: MatchedIndex[][] = [];
  for (const names of chunkIndexNames(
    indices.map(({ name }) => name),
    maxIndexCount,
  )) {
    let shardCount = Infinity;
    for (const index of remainingIndices.splice(0, names.length)) {
      if ((shardCount += index.shardCount) > MAX_CONTEXTS_PER_SPLIT) {
        chunks.push([]);
        shardCount = index.shardCount;
      }
      chunks.at(-1)!.push(index);
    }
  }
  return chunks;
}

export function splitByIndex(indices: MatchedIndex[], documentCount: number): IndexSplit[] {
  const areLarge = documentCount / indices.length > LARGE_INDEX_DOCUMENT_COUNT;
  const maxIndexCount = areLarge ? 1 : Math.min(Math.ceil(indices.length / TARGET_SPLIT_COUNT), INDICES_PER_SPLIT);
  const splits = [true, false].flatMap((isDirect) => {
    const groups = Map.groupBy(
      indices.filter((index) => index.isDirect === isDirect),
      ({ expression }) => expression,
    );
    return [...groups.values()]
      .flatMap((group) => chunkIndices(group, maxIndexCount))
      .map((members) => {
        const chunk = members.map(({ name }) => name);
        const definition: SplitDefinition = {
          indices: chunk,
          isDirect,
          expression: members[0]!.expression,
          shardCount: members.reduce((sum, { shardCount }) => sum + shardCount, 0),
          maxPageSize: Math.min(...members.map(({ maxPageSize }) => maxPageSize)),
        };
        return { id: chunk.length === 1 ? chunk[0]! : `${chunk[0]} … ${chunk.at(-1)}`, definition };
      });
  });
  return splits.flatMap((split) =>
    areLarge || split.definition.shardCount > MAX_CONTEXTS_PER_SPLIT ? splitByShard(split) : split,
  );
}

/**
 * Returns the selection of a split. An index of an alias or data stream is read through that name, so that its filter
 * and privileges apply.
 */
export function getSplitSelection(definition: SplitDefinition, baseSelection: Selection): Selection {
  const { indices, isDirect, shard, expression = baseSelection.index } = definition;
  if (!isDirect) {
    const query = addQueryFilter(baseSelection.query, { terms: { _index: indices } });
    return { ...baseSelection, index: expression, query, skipsIndices: true };
  }
  return {
    ...baseSelection,
    index: indices.join(','),
    preference: shard === undefined ? undefined : `_shards:${shard}`,
  };
}

/** Returns `selection`, or its splits if one scroll over all of its shards would exceed `MAX_CONTEXTS_PER_SPLIT`. */
export async function listBoundedSelections(server: SearchServer, selection: Selection): Promise<Selection[]> {
  const indices = await findIndices(server, selection.index);
  if (indices.reduce((sum, { shardCount }) => sum + shardCount, 0) <= MAX_CONTEXTS_PER_SPLIT) return [selection];
  return splitByIndex(indices, 0).map(({ definition }) => getSplitSelection(definition, selection));
}
