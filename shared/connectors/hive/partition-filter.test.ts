import { expect, test } from 'vitest';
import { findNewestPartitionFilter, listPartitionFilters } from './partition-filter.ts';

test('partitions are listed newest first, and the NULL partition is never the newest', () => {
  const values = [
    ['2024-03-01', "o'clock"],
    ['2024-03-02', '00'],
    ['__HIVE_DEFAULT_PARTITION__', '00'],
  ];
  const schema = {
    fields: [{ name: 'date', type: { kind: 'date' } }],
    partitions: { columns: ['date', 'hr'], values },
  };
  expect(findNewestPartitionFilter(schema)).toBe("`date` = '2024-03-02' AND hr = '00'");
  expect(listPartitionFilters(schema)[0]).toBe('`date` IS NULL');
  expect(listPartitionFilters({ ...schema, fields: [{ name: 'date', type: { kind: 'string' } }] })[0]).toBe(
    "(`date` IS NULL OR `date` = '__HIVE_DEFAULT_PARTITION__')",
  );
  expect(listPartitionFilters(schema).slice(-2)).toEqual([
    "`date` = '2024-03-01'",
    "`date` = '2024-03-01' AND hr = 'o\\'clock'",
  ]);
});
