import { expect, test } from 'vitest';
import { suggestClusterEngine } from './plan-cluster-run.ts';

const listSuggestedEngines = (from, to, rowCount, engine) =>
  suggestClusterEngine({ job: { from: { store: from }, to: { store: to }, engine } }, rowCount).map(
    ({ fix }) => fix.setting.value,
  );

test('suggests the cluster engine only for a very large source, a supported pair of stores and a job without an engine', () => {
  expect(listSuggestedEngines('hive', 'elasticsearch', 2e9)).toEqual(['cluster']);
  expect(listSuggestedEngines('hbase', 'hive', 2e9)).toEqual(['cluster']);
  expect([
    ...listSuggestedEngines('hive', 'elasticsearch', 1e6),
    ...listSuggestedEngines('hive', 'elasticsearch', null),
    ...listSuggestedEngines('hive', 'elasticsearch', 2e9, 'local'),
    ...listSuggestedEngines('hive', 'solr', 2e9),
    ...listSuggestedEngines('hbase', 'elasticsearch', 2e9),
  ]).toEqual([]);
});
