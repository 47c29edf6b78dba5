import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments, putDocuments } from '../support/search.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
afterAll(names.cleanUp);

test('the plan and the receipt name the changed columns, and a replace applies the new type on request', async () => {
  const [table, index, home] = [names.getName('orders'), names.getName('orders'), createTempDirectory()];
  await queryHive(
    hive,
    `CREATE EXTERNAL TABLE ${table} (id INT, total INT, note STRING) STORED AS TEXTFILE TBLPROPERTIES ('external.table.purge' = 'true')`,
    `INSERT INTO ${table} VALUES (1, 7, 'a')`,
  );
  const createJob = (to) => ({
    from: { hive: hive.url, table },
    to: { elasticsearch: search.url, index, mode: 'replace', ...to },
    key: ['id'],
  });
  const firstRun = await runForager(['run'], { job: createJob(), home });
  expect([firstRun.code, firstRun.json.drift], firstRun.stderr).toEqual([0, undefined]);

  await queryHive(hive, `ALTER TABLE ${table} REPLACE COLUMNS (id INT, total STRING, remark STRING)`);
  const [plan, planText] = await Promise.all(
    [true, false].map((json) => runForager(['plan'], { job: createJob(), home, json })),
  );
  const changes = [
    { field: 'total', change: 'retyped', oldType: 'INT', newType: 'STRING' },
    { field: 'note', change: 'removed', oldType: 'STRING' },
    { field: 'remark', change: 'added', newType: 'STRING' },
  ];
  expect(plan.json.drift).toMatchObject({ since: firstRun.json.run, changes });
  expect(planText.stdout).toContain('New type: total (INT → STRING)');
  expect(planText.stdout).toContain('Let Replace change it to keyword. Under "to", write: retype: [ total ]');
  expect(planText.stdout).toContain('Read it from remark. Under "fields", write: [ { from: remark, to: note } ]');

  const secondRun = await runForager(['run'], { job: createJob({ retype: ['total'] }), home });
  expect(secondRun.json, secondRun.stderr).toMatchObject({
    verified: true,
    drift: { changes },
    addedFields: ['remark'],
  });
  expect((await runForager(['show', secondRun.json.run], { home, json: false })).stdout).toContain(
    'Removed: note (STRING)',
  );
  const [{ mappings }] = Object.values(await callJson(search, 'GET', `/${index}/_mapping`));
  expect(mappings.properties).toMatchObject({ id: { type: 'integer' }, total: { type: 'keyword' } });
  expect(await fetchDocuments(search, index)).toEqual({ 1: { id: 1, total: '7', remark: 'a' } });
});

test('the plan names the partition and the indices that change, and says what its row count covers', async () => {
  const [source, table] = [names.getName('source'), names.getName('daily')];
  await Promise.all([
    putDocuments(search, source, { 1: { dt: 'a', n: 1 } }),
    putDocuments(search, `${table}-a`, { 1: { n: 1 } }),
    queryHive(
      hive,
      `CREATE EXTERNAL TABLE ${table} (n BIGINT) PARTITIONED BY (dt STRING) TBLPROPERTIES ('external.table.purge' = 'true')`,
      `INSERT INTO ${table} PARTITION (dt) VALUES (1, 'a'), (2, 'b'), (3, 'b')`,
    ),
  ]);
  const planJob = async (to) =>
    (await runForager(['plan'], { job: { from: { elasticsearch: search.url, index: source }, to } })).json;
  const [staticPlan, dynamicPlan, appendPlan, patternPlan] = await Promise.all([
    planJob({ hive: hive.url, table, mode: 'replace', partition: { dt: 'a' } }),
    planJob({ hive: hive.url, table, mode: 'replace', partition: '*' }),
    planJob({ hive: hive.url, table, partition: { dt: 'a' } }),
    planJob({ elasticsearch: search.url, index: `${table}-{dt}`, mode: 'replace' }),
  ]);
  expect(staticPlan).toMatchObject({ existingRows: 1, existingRowsScope: 'partition' });
  expect(dynamicPlan).toMatchObject({ existingRows: 3, existingRowsScope: 'upperBound' });
  expect(appendPlan.actions).toContain('Write new rows to the partition dt=a.');
  expect(patternPlan.actions).toContain(
    `Existing indices that change if a source row belongs to them (1): ${table}-a.`,
  );
});

test('a Hive URL with the port of an HTTP server fails without waiting for its timeout', async () => {
  const job = { from: { hive: `jdbc:hive2://${new URL(search.url).host}`, table: 't' }, to: { file: 'out.csv' } };
  expect((await runForager(['plan'], { job })).json.error.code).toBe('hive.transport.http');
});
