import { expect, test } from 'vitest';
import { createExporter } from '../connectors/hive/read/reading-jobs.fixture.ts';
import { getServer } from '../servers/index.ts';

const spark = await getServer('spark');
const exportRows = createExporter(spark);

/** 01:30 in America/New_York, before and after the end of daylight saving time. */
const [FIRST_OCCURRENCE, SECOND_OCCURRENCE] = ['05:30', '06:30'].map((time) => `TIMESTAMP '2024-11-03 ${time}:00Z'`);
const query = `SELECT * FROM VALUES
  (1, ${FIRST_OCCURRENCE}, map('k', array(named_struct('t', ${FIRST_OCCURRENCE})))),
  (2, ${SECOND_OCCURRENCE}, NULL),
  (3, NULL, map('k', array(named_struct('t', ${SECOND_OCCURRENCE})))) AS times(id, time, nested)`;
const getUrl = (zone) => `${spark.url}?spark.sql.session.timeZone=${zone}`;

test('a TIMESTAMP in the second occurrence of a repeated hour rejects its row, unless the job accepts it', async () => {
  const from = { hive: getUrl('America/New_York'), query };
  const { documents, rejects } = await exportRows(from);
  expect(documents.map(({ time }) => time)).toEqual(['2024-11-03T05:30:00Z']);
  expect(rejects.map(({ field, code }) => [field, code])).toEqual([
    ['time', 'hive.read.repeatedHour'],
    ['nested', 'hive.read.repeatedHour'],
  ]);
  expect((await exportRows(from, { accept: ['hive.read.repeatedHour'] })).ids).toEqual([1, 2, 3]);
});

test('both occurrences of a repeated hour are exact in a UTC session', async () => {
  const { documents } = await exportRows({ hive: getUrl('UTC'), query });
  expect(documents.slice(0, 2).map(({ time }) => time)).toEqual(['2024-11-03T05:30:00Z', '2024-11-03T06:30:00Z']);
});

// Apache Spark stores this Kyuubi setting without applying it, so the query returns exactly the capped row count.
test("a result that reaches Kyuubi's forcedMaxOutputRows fails the run", async () => {
  const hive = `${spark.url}?spark.sql.watchdog.forcedMaxOutputRows=3`;
  expect((await exportRows({ hive, query: 'SELECT id FROM range(2)' })).ids).toEqual([0, 1]);
  const { receipt } = await exportRows({ hive, query: 'SELECT id FROM range(3)' });
  expect(receipt.error?.code).toBe('hive.read.capReached');
});
