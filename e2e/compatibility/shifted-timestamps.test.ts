import { afterAll, expect, test } from 'vitest';
import { createExporter, createLocation } from '../connectors/hive/read/reading-jobs.fixture.ts';
import { getServer } from '../servers/index.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';

const hive = await getServer('hive2-new-york');
const names = createScratchNames({ hive });
const exportRows = createExporter(hive);
afterAll(names.cleanUp);

test('Hive 2 rejects a time after a daylight-saving gap only if a text file has a time in that gap', async () => {
  const table = names.getName('times');
  const location = createLocation({
    'p=a/rows': '1\x012024-03-10 01:30:00\n2\x012024-03-10 02:30:00\n',
    'p=b/rows': '3\x012023-03-12 03:30:00\n4\x012024-03-10 04:00:00\n',
  });
  await queryHive(
    hive,
    `CREATE EXTERNAL TABLE ${table} (id INT, ts TIMESTAMP) PARTITIONED BY (p STRING) ${location}`,
    `MSCK REPAIR TABLE ${table}`,
  );
  const { ids, rejects } = await exportRows({ table });
  expect(ids).toEqual([1, 3, 4]);
  expect(rejects.map(({ code }) => code)).toEqual(['hive.read.skippedHour']);
  const accepted = await exportRows({ query: `SELECT id, ts FROM ${table}` }, { accept: ['hive.read.skippedHour'] });
  expect(accepted.ids).toEqual([1, 2, 3, 4]);
});
