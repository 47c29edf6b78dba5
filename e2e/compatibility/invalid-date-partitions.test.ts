import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createExporter, createLocation } from '../connectors/hive/read/reading-jobs.fixture.ts';
import { withSource } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';

const hive = await getServer('hive3');
const names = createScratchNames({ hive });
const exportRows = createExporter(hive);
afterAll(names.cleanUp);

const table = names.getName('dates');
const location = createLocation({ 'd=2024-03-01/rows': '1\n', 'd=2024-02-30/rows': '2\n', 'd=0000-00-00/rows': '3\n' });
await queryHive(
  hive,
  `CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (d DATE) ${location}`,
  `MSCK REPAIR TABLE ${table}`,
);

test('rows of a DATE partition that Hive 3 reads as another date are rejected', async () => {
  const { ids, rejects } = await exportRows({ table });
  expect(ids).toEqual([1]);
  expect(rejects.map(({ code }) => code)).toEqual(['hive.read.invalidDate', 'hive.read.invalidDate']);
});

test('a query that reads an invalid DATE partition is blocked', () =>
  withSource(hive.url, { query: `SELECT id, d FROM ${table}` }, async (source) => {
    const { findings } = await source.getSchema();
    expect(findings).toMatchObject([{ severity: 'blocked', message: { code: 'hive.read.invalidDateInQuery' } }]);
  }));

test('rows of an invalid DATE partition are rejected on Hive 1, whose partitions are not listed for splits', async () => {
  const oldHive = await getServer('hive1');
  const oldLocation = createLocation({ 'd=2024-03-01/rows': '1\n', 'd=2024-02-30/rows': '2\n' });
  await queryHive(
    oldHive,
    `CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (d DATE) ${oldLocation}`,
    `MSCK REPAIR TABLE ${table}`,
  );
  onTestFinished(async () => void (await queryHive(oldHive, `DROP TABLE ${table}`)));
  const { ids, rejects } = await createExporter(oldHive)({ table });
  expect(ids).toEqual([1]);
  expect(rejects.map(({ code }) => code)).toEqual(['hive.read.invalidDate']);
});
