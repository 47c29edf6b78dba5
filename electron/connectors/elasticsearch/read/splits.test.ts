import { expect, test } from 'vitest';
import { getSplitSelection, splitByIndex } from './splits.ts';

const createIndices = (count) =>
  Array.from({ length: count }, (_, day) => ({
    name: `filebeat-7.17.0-day-${1000 + day}`,
    isDirect: true,
    shardCount: 1,
    maxPageSize: 10_000,
    settings: {},
  }));

test('creates one split per index for few indices, and groups many indices into shared splits', () => {
  expect(splitByIndex(createIndices(20), 20)).toHaveLength(20);
  const splits = splitByIndex(createIndices(1500), 1500);
  expect(splits.length).toBeLessThan(70);
  expect(splits.flatMap(({ definition }) => definition.indices)).toEqual(createIndices(1500).map(({ name }) => name));
  expect(
    Math.max(...splits.map(({ definition }) => getSplitSelection(definition, { index: '', query: '' }).index.length)),
  ).toBeLessThan(3000);
});

test('no split has more than 64 shards', () => {
  const indices = createIndices(800).map((index, n) => ({ ...index, shardCount: n === 0 ? 100 : 8 }));
  const shardCounts = splitByIndex(indices, 800).map(({ definition }) => definition.shardCount);
  expect(Math.max(...shardCounts)).toBe(64);
  expect(shardCounts.reduce((sum, count) => sum + count)).toBe(100 + 799 * 8);
});
