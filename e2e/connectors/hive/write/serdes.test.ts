import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects, createTempDirectory } from '#e2e/support/forager.ts';
import { openHiveSession } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { querySortedRows } from './hive-tables.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const sql = await openHiveSession(hive);
const names = createScratchNames({ hive, search });
afterAll(() => Promise.all([names.cleanUp(), sql.close()]));

const TEXTS = ['a|b,"c"', null, '\\N', 'a||b', 'x|', 'a\nb'];
const index = names.getName('texts');
const getTime = (id) => `2024-03-01T00:00:00.123${id === 0 ? '456789' : ''}Z`;
await putDocuments(search, index, Object.fromEntries(TEXTS.map((msg, id) => [id, { msg, at: getTime(id) }])));

const formatSerDeClause = (name) => `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.${name}'`;

async function loadIntoTable(label, storage, accept?) {
  const table = names.getName(label);
  await sql.query(`CREATE TABLE ${table} (doc_id STRING, msg STRING, at TIMESTAMP) ${storage}`);
  const to = { hive: hive.url, table, staging: `file://${createTempDirectory()}` };
  const { json, stderr } = await runForager(['run'], {
    job: { from: { elasticsearch: search.url, index }, to, timezone: 'UTC', accept },
  });
  expect(json.verified, stderr).toBe(true);
  return { receipt: json, rows: await querySortedRows(sql, `SELECT doc_id, msg, at FROM ${table}`) };
}

test.each([
  ['csv', formatSerDeClause('OpenCSVSerde'), [1, 2, 5]],
  ['accepting_csv', formatSerDeClause('OpenCSVSerde'), [2, 5], ['hive.target.csv']],
  ['multi', `${formatSerDeClause('MultiDelimitSerDe')} WITH SERDEPROPERTIES ('field.delim' = '||')`, [2, 3, 4, 5]],
  ['rcfile', `${formatSerDeClause('columnar.ColumnarSerDe')} STORED AS RCFILE`, [2]],
])(
  'an existing %s table rejects the strings that it would alter',
  async (label, storage, expectedRejectIds, accept?) => {
    const { receipt, rows } = await loadIntoTable(label, storage, accept);
    expect(
      readRejects(receipt)
        .map(({ key }) => Number(key))
        .sort(),
    ).toEqual(expectedRejectIds);
    expect(rows.map(([, msg]) => msg)).toEqual(
      TEXTS.filter((_, id) => !expectedRejectIds.includes(id)).map((msg) => msg ?? (accept ? '' : null)),
    );
  },
);

test('an existing Avro table rejects a timestamp with sub-millisecond precision', async () => {
  const { receipt, rows } = await loadIntoTable('avro', 'STORED AS AVRO');
  expect(rows).toEqual(TEXTS.map((msg, id) => [String(id), msg, '2024-03-01 00:00:00.123']).slice(1));
  expect(readRejects(receipt)).toMatchObject([{ key: '0', field: 'at' }]);
});
