import { afterAll, expect, test } from 'vitest';
import { createLocation, withRewritingProxy } from '../connectors/hive/read/reading-jobs.fixture.ts';
import { readAllRows, withSource } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';

const [hive1, hive3] = await Promise.all([getServer('hive1'), getServer('hive3')]);
const [hive1Names, hive3Names] = [createScratchNames({ hive: hive1 }), createScratchNames({ hive: hive3 })];
afterAll(() => Promise.all([hive1Names.cleanUp(), hive3Names.cleanUp()]));

// Hive rejects an unknown setting under `hive.`, so a proxy that changes a name makes the server reject that setting.

test('Hive 1, whose allowed settings lack the result format, is read unless a job would split lines', async () => {
  const table = hive1Names.getName('lines');
  await queryHive(
    hive1,
    `CREATE EXTERNAL TABLE ${table} (id INT, words STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ${createLocation({ rows: '1,a\n2,b\n' })}`,
  );
  await withRewritingProxy(hive1, 'request', 'result.fileformat=', 'result.fileforma_=', async (url) => {
    const readSource = (spec) =>
      withSource(`${url}?hive.fetch.task.conversion=none`, spec, (source) => readAllRows(source));
    expect(await readSource({ table, where: 'id > 1' })).toEqual([{ id: '2', words: 'b' }]);
    const query = `SELECT id, concat(words, '\\n', words) AS words FROM ${table}`;
    expect((await readSource({ query })).map(({ words }) => words)).toEqual(['a\na', 'b\nb']);
    await expect(readSource({ query: `${query} ORDER BY id` })).rejects.toThrow('hive.read.splitsLines');
  });
});

function loadInStrictMode(url, table) {
  const from = { hive: hive3.url, query: "SELECT 1 AS id, 'a' AS dt" };
  const staging = `file://${createTempDirectory()}`;
  const to = { hive: `${url}?hive.mapred.mode=strict`, table, partitionBy: ['dt'], staging };
  return runForager(['run'], { job: { from, to } });
}

test('Hive 3 in strict mode loads a new partitioned table', async () => {
  const table = hive3Names.getName('strict');
  const { json, stderr } = await loadInStrictMode(hive3.url, table);
  expect(json, stderr).toMatchObject({ status: 'done', verified: true });
  expect(await queryHive(hive3, `SELECT id, dt FROM ${table}`)).toEqual([['1', 'a']]);
});

test('a load that Hive 3 cannot count in strict mode removes its new table', async () => {
  const table = hive3Names.getName('refused');
  const { json } = await withRewritingProxy(
    hive3,
    'request',
    /mapred\.mode(?=\0\0\0.nonstrict)/s,
    'mapred.mod_',
    (url) => loadInStrictMode(url, table),
  );
  expect(json.error?.code).toBe('hive.session.strictMode');
  expect((await queryHive(hive3, 'SHOW TABLES')).flat()).not.toContain(table);
});
