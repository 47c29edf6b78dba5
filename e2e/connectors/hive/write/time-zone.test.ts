import { expect, test } from 'vitest';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { querySortedRows } from './hive-tables.ts';
import { createWriteFixture } from './write.fixture.ts';

const { search, sql, names, createJob } = await createWriteFixture('hive4-new-york');

// In America/New_York the first local time does not exist, and the second occurs twice. The last two instants have the
// same local time there.
const TIMES = ['2024-03-10 02:30:00', '2024-11-03 01:30:00', '2024-11-03 05:30:00', '2024-11-03 06:30:00'];
const index = names.getName('times');
await putDocuments(
  search,
  index,
  Object.fromEntries(TIMES.map((time, id) => [id, { id, at: `${time.replace(' ', 'T')}Z` }])),
);

async function loadTimes(table, definition) {
  await sql.query(`CREATE TABLE ${table} ${definition}`);
  const job = { ...createJob({ table }), from: { elasticsearch: search.url, index }, timezone: 'UTC' };
  return (await runForager(['run'], { job })).json;
}

test.each(['parquet', 'avro'])(
  "a time in the daylight-saving gap of the server's time zone is rejected by a %s table",
  async (format) => {
    const table = names.getName(format);
    const receipt = await loadTimes(table, `(id INT, at TIMESTAMP) STORED AS ${format}`);
    expect((await querySortedRows(sql, `SELECT at FROM ${table}`)).flat()).toEqual(TIMES.slice(1));
    expect(readRejects(receipt)).toMatchObject([{ code: 'hive.value.zone-gap' }]);
  },
);

test('both occurrences of the repeated hour remain distinct instants in a text table', async () => {
  const table = names.getName('instants');
  const receipt = await loadTimes(table, '(id INT, at TIMESTAMP WITH LOCAL TIME ZONE) STORED AS TEXTFILE');
  await sql.query('SET hive.local.time.zone=UTC');
  const rows = await querySortedRows(sql, `SELECT id, at FROM ${table}`);
  await sql.query('SET hive.local.time.zone=LOCAL');
  expect(rows.map(([, timestamp]) => timestamp.slice(0, 19))).toEqual(TIMES);
  expect(receipt).toMatchObject({ status: 'done', verified: true });
});
