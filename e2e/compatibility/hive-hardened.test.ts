import { globSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { afterAll, expect, test } from 'vitest';
import { createExporter } from '../connectors/hive/read/reading-jobs.fixture.ts';
import { getBatchRows, readAllRows, withSource } from '../connectors/hive/read/reading.fixture.ts';
import { listStagingTables, querySortedRows } from '../connectors/hive/write/hive-tables.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { openHiveSession } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';

const [hive, search] = await Promise.all([getServer('hive4-hardened'), getServer('es8')]);
const sql = await openHiveSession(hive);
await sql.query('SET ROLE ADMIN');
const names = createScratchNames({ search });
const table = names.getName('orders');

let cutPattern;
const balancer = await startTcpProxy(hive, {
  selectPort: (connection) => (connection % 2 === 0 ? hive.port : hive.secondPort),
  inspect({ bytes }) {
    if (!cutPattern?.test(bytes.toString('latin1'))) return undefined;
    cutPattern = undefined;
    return 'cut';
  },
});
// This user has no role, and owns the staging directory, which SQL-standard authorization requires for a LOCATION.
const url = `${balancer.url};user=${userInfo().username}`;
const exportRows = createExporter({ url });
afterAll(async () => {
  await sql.query(`DROP TABLE IF EXISTS ${table}`);
  await Promise.all([names.cleanUp(), sql.close(), balancer.close()]);
});

const readTable = async () =>
  (await querySortedRows(sql, `SELECT id, note, dt FROM ${table} WHERE dt > ''`)).map((row) => row.join('')).join(' ');

test('the server enforces strict mode and its list of allowed settings', async () => {
  await expect(sql.query('SELECT 1 AS id ORDER BY id')).rejects.toThrow(/disabled for safety/);
  await expect(sql.query('SET hive.local.time.zone=UTC')).rejects.toThrow(/not in list of params/);
});

// Each case continues from the table that the previous one left. A row is its id, its note and its partition.
test.each([
  ['a first load', { partitionBy: ['dt'], staging: 'sql' }, '1xa 2xb', '1xa 2xb'],
  ['an append whose statement is lost', { mode: 'append' }, '3xb 4xc', '1xa 2xb 3xb 4xc'],
  ['replace', { mode: 'replace', partition: '*' }, '5xa', '2xb 3xb 4xc 5xa'],
  ['create', { mode: 'create' }, '2yb 6ya', '2xb 3xb 4xc 5xa 6ya'],
  ['update', { mode: 'update' }, '2yb 7ya', '2yb 3xb 4xc 5xa 6ya'],
  ['upsert', { mode: 'upsert', staging: 'sql' }, '3yb 7ya', '2yb 3yb 4xc 5xa 6ya 7ya'],
  ['delete', { mode: 'delete' }, '4xc 8xa', '2yb 3yb 5xa 6ya 7ya'],
])('%s is verified through a load balancer', async (label, to, sourceRows, expectedRows) => {
  const index = names.getName(label.replaceAll(' ', '_'));
  const documents = sourceRows.split(' ').map(([id, note, dt]) => [id, { id: Number(id), note, dt }]);
  await putDocuments(search, index, Object.fromEntries(documents));
  if (to.mode === 'append') cutPattern = new RegExp(`(?<!EXPLAIN )INSERT INTO TABLE \`${table}\``);
  const job = {
    from: { elasticsearch: search.url, index },
    to: { hive: url, table, staging: `file://${createTempDirectory()}`, ...to },
    fields: [{ from: '_id', skip: true }],
    key: ['id'],
  };
  const { json, stderr } = await runForager(['run'], { job });
  expect(json, stderr).toMatchObject({ status: 'done', verified: true });
  expect(cutPattern).toBeUndefined();
  expect(await readTable()).toBe(expectedRows);
  expect(await listStagingTables(sql, json)).toEqual([]);
});

test('a partitioned table is read and counted without a filter', async () => {
  expect(await exportRows({ table })).toMatchObject({ code: 0, ids: [2, 3, 5, 6, 7] });
  expect(await withSource(url, { table }, (source) => source.auditRowCount())).toBe(5);
});

test("strict mode stays in force for the user's own query", async () => {
  const query = `SELECT id FROM ${table}`;
  await expect(withSource(url, { query }, (source) => readAllRows(source))).rejects.toThrow('hive.session.strictMode');
  expect(
    await withSource(`${url}?hive.mapred.mode=nonstrict`, { query }, (source) => readAllRows(source)),
  ).toHaveLength(5);
});

test('a read returns every row if the files of a transactional table are deleted after its first page', async () => {
  await sql.query(
    `INSERT INTO ${table} PARTITION (dt = 'b') SELECT 10 + id, 'z' FROM (SELECT posexplode(split(space(1999), ' ')) AS (id, blank)) ids`,
  );
  await sql.query(`INSERT INTO ${table} PARTITION (dt = 'd') VALUES (9, 'z')`);
  const rows = [];
  await withSource(url, { query: `SELECT id FROM ${table} WHERE dt > 'a'` }, async (source) => {
    const [split] = await source.listSplits();
    for await (const batch of source.read(split, { fields: [['id']], skipped: [], includesUnknownFields: false })) {
      rows.push(...getBatchRows(batch));
      // Hive's cleaner deletes these directories after a compaction.
      for (const path of globSync(`${hive.directory}/warehouse/${table}/dt=d/delta_*`))
        rmSync(path, { recursive: true });
    }
  });
  expect(rows).toHaveLength(2003);
  expect(globSync(`${hive.directory}/warehouse/${table}/dt=d{,/delta_*}`)).toHaveLength(1);
});
