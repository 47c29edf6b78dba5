import { readdirSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchColumnTypes, querySortedRows, listStagingTables } from './hive-tables.ts';
import { createJsonTable, generateRandomTable } from './random-table.ts';

const [hive, search, hdfs] = await Promise.all([getServer('hive4'), getServer('es8'), getServer('hdfs')]);
const sql = await openHiveSession(hive);
const names = createScratchNames({ hive, search });
afterAll(() => Promise.all([names.cleanUp(), sql.close()]));

const SEED = Number(process.env.FORAGER_SEED ?? 1);
const stagingDirectory = createTempDirectory();
const hdfsStagingDirectory = `/tmp/${names.getName('staging')}`;

const formatRejectReasons = (receipt) =>
  [
    ...new Map(
      readRejects(receipt).map(({ field, reason, detail = '' }) => [field, `${field}: ${reason} ${detail}`]),
    ).values(),
  ].join('\n');

async function runTransfer(job) {
  const { code, json, stderr } = await runForager(['run'], { job });
  expect(code, code === 3 ? formatRejectReasons(json) : stderr).toBe(0);
  expect(json).toMatchObject({ read: 150, written: 150, verified: true });
  return json;
}

async function expectSameTable(copy, original) {
  expect(await fetchColumnTypes(sql, copy)).toEqual(await fetchColumnTypes(sql, original));
  const columns = Object.keys(await fetchColumnTypes(sql, original)).join();
  const [actualRows, expectedRows] = [
    await querySortedRows(sql, `SELECT ${columns} FROM ${copy}`),
    await querySortedRows(sql, `SELECT ${columns} FROM ${original}`),
  ];
  expect(actualRows).toHaveLength(expectedRows.length);
  expectedRows.forEach((row, rowIndex) => expect(actualRows[rowIndex]).toEqual(row));
}

test.each([
  { route: 'sql', seed: SEED, staging: 'sql' },
  { route: 'directory', seed: SEED + 1, staging: `file://${stagingDirectory}` },
  { route: 'webhdfs', seed: SEED + 2, staging: hdfs.url + hdfsStagingDirectory },
])(
  'a random table round-trips exactly through Elasticsearch, with $route staging',
  async ({ route, seed, staging }) => {
    const [original, index, copy] = ['original', 'index', 'copy'].map((label) => names.getName(`${route}_${label}`));
    await createJsonTable(sql, original, await generateRandomTable(seed, { finite: true, nanoseconds: true }));

    await runTransfer({
      from: { hive: hive.url, table: original },
      to: { elasticsearch: search.url, index },
      key: ['id'],
    });
    const receipt = await runTransfer({
      from: { elasticsearch: search.url, index },
      to: { hive: hive.url, table: copy, staging },
    });

    await expectSameTable(copy, original);
    expect(await listStagingTables(sql, receipt)).toEqual([]);
    expect(readdirSync(stagingDirectory)).toEqual([]);
    if (route !== 'webhdfs') return;
    const listing = await callJson({ url: hdfs.restUrl }, 'GET', `${hdfsStagingDirectory}?op=LISTSTATUS`);
    expect(listing.FileStatuses.FileStatus).toEqual([]);
  },
);

test.each(['orc', 'parquet'])(
  'a random table with NaN and the infinities is copied exactly into %s',
  async (format) => {
    const [original, copy] = ['original', 'copy'].map((label) => names.getName(`${format}_${label}`));
    await createJsonTable(sql, original, await generateRandomTable(SEED + format.length, { nanoseconds: true }));
    await runTransfer({ from: { hive: hive.url, table: original }, to: { hive: hive.url, table: copy, format } });
    await expectSameTable(copy, original);
  },
);
