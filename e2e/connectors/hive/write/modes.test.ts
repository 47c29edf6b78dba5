import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { fetchColumnTypes, querySortedRows, listStagingTables } from './hive-tables.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const sql = await openHiveSession(hive);
const acidSession = await openHiveSession(hive);
await acidSession.query('SET hive.support.concurrency=true');
await acidSession.query('SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager');
const names = createScratchNames({ hive, search });
afterAll(async () => {
  for (const table of ['acid', 'daily']) await acidSession.query(`DROP TABLE IF EXISTS ${names.getName(table)}`);
  await Promise.all([names.cleanUp(), sql.close(), acidSession.close()]);
});

const stagingDirectory = createTempDirectory();
let sourceCount = 0;

/** Creates an index with `documents` in order, and returns a job that reads it. */
async function createJob(documents, to, jobOptions = {}) {
  const index = names.getName(`source${sourceCount++}`);
  await putDocuments(search, index, Object.fromEntries(documents.entries()));
  const fields = [{ from: '_id', skip: true }, ...(jobOptions.fields ?? [])];
  return {
    from: { elasticsearch: search.url, index },
    to: { hive: hive.url, staging: `file://${stagingDirectory}`, ...to },
    ...jobOptions,
    fields,
  };
}

async function runJob(job, expectedCode = 0) {
  const result = await runForager(['run'], { job });
  expect(result.code, result.stderr).toBe(expectedCode);
  expect(readdirSync(stagingDirectory)).toEqual([]);
  if (result.json?.run) expect(await listStagingTables(sql, result.json)).toEqual([]);
  return { ...result.json, text: result.stdout + result.stderr };
}

const withTarget = (job, to) => ({ ...job, to: { ...job.to, ...to } });
const generateRows = (firstId, lastId) =>
  Array.from({ length: lastId - firstId + 1 }, (_, offset) => ({ id: firstId + offset }));

test("append adds rows and columns, and Hive's statistics are correct afterwards", async () => {
  const table = names.getName('appended');
  await sql.query(`CREATE TABLE ${table} (id INT, tags ARRAY<STRING>) PARTITIONED BY (dt STRING) STORED AS ORC`);
  const firstJob = await createJob(generateRows(1, 10), { table, partition: { dt: '2024-03-01' } });
  expect(await runJob(firstJob)).toMatchObject({ written: 10, verified: true });
  await sql.query('SET hive.compute.query.using.stats=true');
  expect(await sql.query(`SELECT count(*) FROM ${table}`)).toEqual([['10']]);

  const documents = [{ id: 11, note: 'new', dt: '2024-03-01' }, { id: 12, dt: '2024-03-02' }, { id: 13 }];
  const widerJob = await createJob(documents, { table });
  expect((await runForager(['plan'], { job: widerJob })).json.blocked).toBe(true);
  const addColumnsJob = withTarget(widerJob, { addColumns: true });
  expect((await runForager(['plan'], { job: addColumnsJob, json: false })).stdout).toMatch(/already has 10 rows/);

  const receipt = await runJob(addColumnsJob, 3);
  expect(readRejects(receipt)).toMatchObject([{ field: 'dt' }]);
  expect(await querySortedRows(sql, `SELECT id, tags, note, dt FROM ${table} WHERE id >= 10`)).toEqual([
    ['10', null, null, '2024-03-01'],
    ['11', null, 'new', '2024-03-01'],
    ['12', null, null, '2024-03-02'],
  ]);
  expect(await sql.query(`SHOW PARTITIONS ${table}`)).toEqual([['dt=2024-03-01'], ['dt=2024-03-02']]);
});

test("no row is written to a partition whose schema or format differs from its altered table's", async () => {
  const table = names.getName('altered');
  await sql.query(`CREATE TABLE ${table} (id INT) PARTITIONED BY (dt STRING) STORED AS TEXTFILE`);
  await sql.query(`ALTER TABLE ${table} ADD PARTITION (dt = 'old')`);
  await sql.query(`ALTER TABLE ${table} ADD COLUMNS (note STRING)`);
  const job = await createJob(
    ['new', 'old'].map((dt) => ({ id: 1, note: 'kept', dt })),
    { table },
  );
  expect((await runJob(job, 1)).error.code).toBe('hive.write.partition-columns');
  await sql.query(`ALTER TABLE ${table} PARTITION (dt = 'old') ADD COLUMNS (note STRING)`);
  await runJob(job);
  await sql.query(`ALTER TABLE ${table} SET FILEFORMAT ORC`);
  const replaceJob = withTarget(job, { mode: 'replace', partition: '*' });
  expect((await runJob(replaceJob, 1)).error.code).toBe('hive.write.partition-format');
  expect(await querySortedRows(sql, `SELECT * FROM ${table}`)).toEqual([
    ['1', 'kept', 'new'],
    ['1', 'kept', 'old'],
  ]);
});

test('replace swaps a table, unless the new data is much smaller', async () => {
  const table = names.getName('replaced');
  await sql.query(`CREATE TABLE ${table} STORED AS PARQUET AS SELECT explode(array(1, 2, 3)) AS id`);
  const readIds = async () => (await querySortedRows(sql, `SELECT id FROM ${table}`)).join();
  const job = await createJob(generateRows(2, 4), { table, mode: 'replace' });
  await runJob(job);
  expect(await readIds()).toBe('2,3,4');

  const emptyJob = { ...job, from: { ...job.from, query: 'id:99' } };
  await runJob(emptyJob, 1);
  expect(await readIds()).toBe('2,3,4');
  await runJob(withTarget(emptyJob, { allowShrink: true }));
  expect(await readIds()).toBe('');
});

test('a nightly load never deletes the hours that the previous load wrote to the same local day', async () => {
  const table = names.getName('nights');
  const generateHours = (day) =>
    Array.from({ length: 24 }, (_, hour) => ({ at: new Date(Date.UTC(2024, 2, day, hour)).toISOString() }));
  const settings = { timezone: 'Asia/Shanghai', fields: [{ from: 'at' }, { from: 'at', to: 'dt', type: 'DATE' }] };
  const readDayCounts = async () =>
    (await querySortedRows(sql, `SELECT dt, count(*) FROM ${table} GROUP BY dt`)).join(' ');
  await runJob(await createJob(generateHours(1), { table, partitionBy: ['dt'] }, settings));
  expect(await readDayCounts()).toBe('2024-03-01,16 2024-03-02,8');

  const secondJob = await createJob(generateHours(2), { table, mode: 'replace' }, settings);
  expect((await runJob(secondJob, 2)).text).toMatch(/specify the partitions to replace/);
  // Eight of its hours fall in the next local day, and a replace with rejects retains the old data.
  await runJob(withTarget(secondJob, { partition: { dt: '2024-03-02' } }), 1);
  expect(await readDayCounts()).toBe('2024-03-01,16 2024-03-02,8');

  const bothDaysJob = {
    ...secondJob,
    from: { ...secondJob.from, index: `${names.getName(`source${sourceCount - 2}`)},${secondJob.from.index}` },
  };
  const job = withTarget(bothDaysJob, { partition: { dt: '2024-03-02' }, maxRejects: 24 });
  expect(await runJob(job, 3)).toMatchObject({ written: 24, rejected: 24, verified: true });
  expect(await readDayCounts()).toBe('2024-03-01,16 2024-03-02,24');
});

test('replacing a day empties its hours that are absent from the source, and does not change other days', async () => {
  const table = names.getName('hours');
  const rows = [
    { id: 1, dt: 'a', hr: 1 },
    { id: 2, dt: 'a', hr: 2 },
    { id: 3, dt: 'b', hr: 1 },
    { id: 4, dt: 'c/d e', hr: 1 },
  ];
  await runJob(await createJob(rows, { table, partitionBy: ['dt', 'hr'] }));
  await runJob(
    await createJob([{ id: 5, hr: 1 }], { table, mode: 'replace', partition: { dt: 'a' }, allowShrink: true }),
  );
  const dynamicReplaceJob = await createJob([{ id: 6, dt: 'c/d e', hr: 1 }], {
    table,
    mode: 'replace',
    partition: '*',
  });
  await runJob(dynamicReplaceJob);
  expect((await querySortedRows(sql, `SELECT * FROM ${table}`)).join(' ')).toBe('3,b,1 5,a,1 6,c/d e,1');

  // This job is verified only against the partitions of its rows, not against others with the same day or hour.
  const otherRows = [
    { id: 7, dt: 'a', hr: 2 },
    { id: 8, dt: 'b', hr: 1 },
  ];
  const { json } = await runForager(['verify'], { job: await createJob(otherRows, dynamicReplaceJob.to) });
  expect(json).toMatchObject({ targetRows: 1, missing: 2, extra: 1 });
});

describe('the keyed modes', () => {
  const table = names.getName('acid');
  const readRows = async () => (await querySortedRows(acidSession, `SELECT id, a, b, dt FROM ${table}`)).join(' ');
  const runMerge = async (mode, documents, jobOptions = {}, expectedCode = 0) =>
    runJob(
      await createJob(
        documents,
        { table, mode, partitionBy: ['dt'], settings: { transactional: true } },
        { key: ['id'], ...jobOptions },
      ),
      expectedCode,
    );
  const createRow = (id, a, b = 'b') => ({ id, a, b, dt: 'x' });

  test('MERGE applies rows with the same key in source order', async () => {
    const createReceipt = await runMerge('create', [
      createRow(1, 'first'),
      createRow(1, 'second'),
      createRow(2, 'two'),
    ]);
    expect(createReceipt).toMatchObject({ read: 3, written: 2, skipped: 1, verified: true });
    expect(await readRows()).toBe('1,first,b,x 2,two,b,x');

    const changes = [
      createRow(1, 'old', 'kept'),
      createRow(1, 'new', null),
      createRow(2, null, null),
      createRow(3, 'three'),
    ];
    const upsertReceipt = await runMerge('upsert', changes, { fields: [{ from: 'b', nulls: 'omit' }] });
    expect(upsertReceipt).toMatchObject({ written: 4, skipped: 0, overwritten: 3, verified: true });
    expect(await readRows()).toBe('1,new,kept,x 2,,b,x 3,three,b,x');

    expect(await runMerge('update', [createRow(3, 'changed'), createRow(4, 'absent')])).toMatchObject({
      written: 1,
      skipped: 1,
    });
    expect(await runMerge('delete', [{ id: 2 }, { id: 9 }])).toMatchObject({ written: 1, skipped: 1, verified: true });
    expect(await readRows()).toBe('1,new,kept,x 3,changed,b,x');
  });

  test('a row that would have to change its partition fails the run', async () => {
    const { text } = await runMerge('upsert', [{ ...createRow(1, 'moved'), dt: 'y' }, createRow(7, 'new')], {}, 1);
    expect(text).toMatch(/cannot change partition/);
    expect(await readRows()).toBe('1,new,kept,x 3,changed,b,x');
  });

  test('a non-transactional table blocks the keyed modes', async () => {
    const plainTable = names.getName('not_acid');
    await sql.query(`CREATE TABLE ${plainTable} (id INT) STORED AS ORC`);
    const { text } = await runJob(
      await createJob([{ id: 1 }], { table: plainTable, mode: 'upsert' }, { key: ['id'] }),
      2,
    );
    expect(text).toMatch(/not a fully transactional table/);
  });
});

describe('a table with constraints, and each key in several partitions', () => {
  const table = names.getName('daily');
  const readRows = async (columns) => (await acidSession.query(`SELECT ${columns} FROM ${table}`)).map(String).sort();

  test('an unmapped column gets its DEFAULT, and an unmapped NOT NULL column causes a warning', async () => {
    await acidSession.query(String.raw`CREATE TABLE ${table} (
      id INT, state STRING DEFAULT 'it\'s, \\ 新', loaded DATE DEFAULT CURRENT_DATE(), owner STRING NOT NULL DISABLE
    ) PARTITIONED BY (dt STRING) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')`);
    const days = ['a', 'b'].map((dt) => ({ id: 1, dt }));
    const { warnings } = await runJob(await createJob(days, { table }));
    expect(warnings).toEqual([expect.stringMatching(/is mapped to owner, .* NOT NULL/)]);
    await runJob(await createJob([{ id: 2, dt: 'a' }], { table, mode: 'upsert' }, { key: ['id'] }));
    expect(await readRows('state, loaded IS NOT NULL, owner')).toEqual(Array(3).fill("it's, \\ 新,true,"));
  });

  test('a delete is limited to the partition that the job specifies', async () => {
    const keys = [
      { id: 1, dt: 'a' },
      { id: 2, dt: 'b' },
    ];
    const job = await createJob(keys, { table, mode: 'delete', partition: { dt: 'a' } }, { key: ['id'] });
    const { json } = await runForager(['run'], { job });
    expect(await readRows('id, dt')).toEqual(['1,b', '2,a']);
    expect(json).toMatchObject({ written: 1, rejected: 1, verified: true });
  });
});

test('a new table is created at its location unless that contains files, and a failed run removes the table', async () => {
  const [table, directory] = [names.getName('placed'), createTempDirectory()];
  const documents = [
    { id: 1, at: '1969-12-31T23:59:58.500Z' },
    { id: 2, at: '1969-12-31T23:59:59.500Z' },
  ];
  const job = await createJob(documents, { table, location: `file://${directory}/new` }, { timezone: 'UTC' });

  writeFileSync(join(directory, 'theirs'), 'data\n');
  expect((await runJob(withTarget(job, { location: `file://${directory}` }), 2)).text).toMatch(
    /already contains files/,
  );
  await runJob(withTarget(job, { maxRejects: 0 }), 1);
  await expect(fetchColumnTypes(sql, table)).rejects.toThrow(/not found/);
  expect(readdirSync(directory)).toEqual(['theirs']);

  expect(readRejects(await runJob(job, 3))).toMatchObject([{ field: 'at' }]);
  expect(await sql.query(`SELECT id, at FROM ${table}`)).toEqual([['1', '1969-12-31 23:59:58.5']]);
  expect(readdirSync(join(directory, 'new'))).not.toEqual([]);
});
