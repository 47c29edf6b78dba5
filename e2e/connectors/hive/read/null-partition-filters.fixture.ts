import { afterAll, beforeAll, expect, test } from 'vitest';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { createExporter, createLocation } from './reading-jobs.fixture.ts';
import { withSource } from './reading.fixture.ts';

const DEFAULT_PARTITION_NAME = '__HIVE_DEFAULT_PARTITION__';
const COMPUTED_NULL_CODE = 'hive.read.computedNull';

export function testNullPartitionFilters(hive) {
  const names = createScratchNames({ hive });
  const [table, view] = ['nulls', 'nulls_view'].map(names.getName);
  const exportRows = createExporter(hive);

  afterAll(names.cleanUp);
  beforeAll(() => {
    const files = {
      [`dt=${DEFAULT_PARTITION_NAME}/rows`]: '1\n',
      'dt=2023/rows': '2\n',
      'dt=2024/rows': '3\n',
      'dt=2025/rows': '4\n',
    };
    return queryHive(
      hive,
      `CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (dt STRING) ${createLocation(files)}`,
      `MSCK REPAIR TABLE ${table}`,
      `CREATE VIEW ${view} AS SELECT id, substr(dt, 3) AS suffix FROM ${table}`,
    );
  });

  test.each([
    ['dt IS NULL', [1]],
    ["dt >= '2024'", [3, 4]],
  ])('the filter %s evaluates a NULL partition value as NULL', async (where, ids) => {
    expect(await exportRows({ table, where })).toMatchObject({ code: 0, ids });
  });

  test('a filter on a partition column with a NULL partition still prunes partitions', () =>
    withSource(hive.url, { table, where: "dt = '2024'" }, async (source) => {
      const [[plan]] = await queryHive(
        hive,
        `EXPLAIN DEPENDENCY SELECT id FROM ${(await source.getSqlRelation()).fromClause}`,
      );
      expect(plan.match(/dt=\d+/g)).toEqual(['dt=2024']);
    }));

  test('a view that computes with a NULL partition value is blocked, unless the job accepts it', async () => {
    const { receipt } = await exportRows({ table: view });
    expect(receipt.blockers?.map(({ code }) => code)).toEqual([COMPUTED_NULL_CODE]);
    expect((await exportRows({ table: view }, { accept: [COMPUTED_NULL_CODE] })).ids).toEqual([1, 2, 3, 4]);
  });

  test.each([
    ['SELECT id FROM t WHERE dt IS NULL', [COMPUTED_NULL_CODE]],
    ["SELECT id FROM t WHERE dt >= '2024'", [COMPUTED_NULL_CODE]],
    [`SELECT id FROM t WHERE dt >= '2024' AND dt <> '${DEFAULT_PARTITION_NAME}'`, []],
    ["SELECT id FROM t WHERE dt = '2024'", []],
    [`SELECT id FROM t WHERE dt = '${DEFAULT_PARTITION_NAME}'`, []],
    ['SELECT dt, count(*) AS n FROM t GROUP BY dt', []],
  ])('%s has the findings %j', (query, expectedCodes) =>
    withSource(hive.url, { query: query.replace('FROM t', `FROM ${table}`) }, async (source) => {
      expect((await source.getSchema()).findings.map(({ message }) => message.code)).toEqual(expectedCodes);
    }),
  );
}
