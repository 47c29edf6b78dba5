import { expect, test } from 'vitest';
import { replacePartitionFilter } from './replace-partition.ts';

test.each([
  ['', "dt = 'b'"],
  ["dt = 'a' AND hr = '00'", "dt = 'b'"],
  ["total > 5 and `DT` = '${day}'", "dt = 'b' AND total > 5"],
  ["(dt IS NULL OR dt = '__HIVE_DEFAULT_PARTITION__') AND note = 'x AND dt = 1'", "dt = 'b' AND note = 'x AND dt = 1'"],
  ['total BETWEEN 1 AND 2 AND dt = 3', "dt = 'b' AND total BETWEEN 1 AND 2"],
  ["CASE WHEN a AND dt = 'a' AND b THEN true END", "dt = 'b' AND CASE WHEN a AND dt = 'a' AND b THEN true END"],
  ["a = 1 OR dt = 'a'", "dt = 'b' AND (a = 1 OR dt = 'a')"],
  ['a = 1 OR b = 2 -- why', "dt = 'b' AND (a = 1 OR b = 2 -- why\n)"],
  ["dt = 'a' AND a = 1 -- why", "dt = 'b' AND a = 1 -- why"],
])('picking a partition preserves the other conditions of %j', (where, expected) => {
  expect(replacePartitionFilter(where, "dt = 'b'", ['dt', 'hr'])).toBe(expected);
});
