import { expect, test } from 'vitest';
import { groupPartitions, listPartitions } from './partitions.ts';

const columns = [
  { name: 'day', type: 'string' },
  { name: 'hour', type: 'int' },
];
const buildConditions = (partitions) => groupPartitions(columns, partitions, 0).map(({ condition }) => condition);

test('1,000 partitions form 16 groups, and the last excludes exactly the partitions of the others', () => {
  const partitions = Array.from({ length: 1000 }, (_, index) => [`d${Math.floor(index / 24)}`, String(index % 24)]);
  const groups = buildConditions(partitions);
  const listedPartitions = groups.flatMap((condition) =>
    [...condition.matchAll(/'(\w+)' AND `hour` IN \((.*?)\)/g)].flatMap(([, day, hours]) =>
      hours.split(', ').map((hour) => [day, hour]),
    ),
  );
  const excludedPartitions = [...groups.at(-1).matchAll(/\\002(d\d+)\\001(\d+)/g)].map(([, day, hour]) => [day, hour]);
  expect(groups).toHaveLength(16);
  expect(listedPartitions).toEqual(partitions.slice(0, 15 * 63));
  expect(excludedPartitions).toEqual(listedPartitions);
});

test('a table with very many partitions is split on its leading column', () => {
  const partitions = Array.from({ length: 4800 }, (_, index) => [`d${Math.floor(index / 24)}`, String(index % 24)]);
  expect(buildConditions(partitions).join()).not.toContain('hour');
});

test.each(['0000-00-00', '2024-02-30'])('a DATE column with the partition %s is not split on', (value) => {
  expect(groupPartitions([{ name: 'day', type: 'date' }], [['2024-03-01'], [value]], 0)).toEqual([]);
});

test('a column with values that may compare equal or be NULL is not used for splitting', () => {
  expect(
    buildConditions([
      ['a', '1'],
      ['a', '01'],
      ['b', '1'],
    ]),
  ).toEqual(["`day` IN ('a')", expect.not.stringContaining('hour')]);
  expect(
    buildConditions([
      ['a', '1'],
      ['A', '2'],
    ]),
  ).toEqual([]);
  expect(
    buildConditions([
      ['a', '1'],
      ['__HIVE_DEFAULT_PARTITION__', '2'],
    ]),
  ).toEqual([]);
});

test.each([
  [
    ['day=a%2Fb/hour=10', 'day=a%2Fb/hour=9'],
    [
      ['a/b', '9'],
      ['a/b', '10'],
    ],
  ],
  [['2024/01', '2024/02'], []],
  [['day=a/hour_bucket=1', 'day=a/hour_bucket=2'], []],
  [['day=a/hour=1', 'day=b'], []],
])('partition names are parsed only if they contain each column name: %j', async (names, expected) => {
  const session = { server: { sqlEngine: 'spark' }, queryRows: async () => names.map((name) => [name]) };
  expect(await listPartitions(session, 'logs', columns)).toEqual(expected);
});
