import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { buildNumberedSql, readSortedNumbers, createRange } from '../faults/faults.fixture.ts';
import { getServer } from '../servers/index.ts';
import { runForager, readRejects, createTempDirectory, writeJob } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments, putDocuments } from '../support/search.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ search });
afterAll(names.cleanUp);

const indexExists = async (index) => (await fetch(`${search.url}/${index}`, { method: 'HEAD' })).ok;
const createNumberedJob = (index, overrides) => ({
  from: { hive: hive.url, query: buildNumberedSql(20, "n, concat('${word}', n) AS v") },
  to: { elasticsearch: search.url, index },
  ...overrides,
});
const paramArgs = ['--param', "word=it's=仓库"];

test('plan, preview and a dry run report the expected result and change nothing', async () => {
  const index = names.getName('untouched');
  const job = createNumberedJob(index, { key: ['n'] });
  const [plan, preview, dryRun] = await Promise.all([
    runForager(['plan', ...paramArgs], { job, json: false, env: { LC_ALL: 'zh_CN.UTF-8' } }),
    runForager(['preview', ...paramArgs], { job }),
    runForager(['run', '--dry-run', ...paramArgs], { job }),
  ]);
  expect([plan.code, preview.code, dryRun.code]).toEqual([0, 0, 0]);
  expect(plan.stdout).toMatch(/v +STRING +v +keyword +精确/);
  expect(preview.json.rows.map(({ values }) => values.v)).toEqual(createRange(5).map((n) => `it's=仓库${n}`));
  expect(dryRun.json).toMatchObject({ status: 'done', dryRun: true, read: 20, written: 0, skipped: 20 });
  expect(await indexExists(index)).toBe(false);
});

test('invalid rows go to the rejects file, valid rows are written, and a replay uses the corrected job', async () => {
  const index = names.getName('rejects');
  const columns = "n AS id, if(n = 40, 3000000000, n) AS n, if(n = 70, repeat('仓', 11000), 'k') AS k";
  const createJob = (numberOptions, keywordOptions, to) => ({
    from: { hive: hive.url, query: buildNumberedSql(100, columns) },
    to: { elasticsearch: search.url, index, ...to },
    key: ['id'],
    fields: [
      { from: 'n', ...numberOptions },
      { from: 'k', ...keywordOptions },
    ],
  });
  const narrowTypes = [{ type: 'integer' }, { type: 'keyword' }];
  const file = writeJob(createJob(...narrowTypes));
  const [{ code, json, home }, strictRun] = await Promise.all([
    runForager(['run', file]),
    runForager(['run'], { job: createJob(...narrowTypes, { index: names.getName('strict'), maxRejects: 1 }) }),
  ]);
  expect({ code, ...json }).toMatchObject({
    code: 3,
    status: 'done',
    read: 100,
    written: 98,
    rejected: 2,
    retries: 0,
    verified: true,
  });
  expect(readRejects(json)).toMatchObject([
    { key: '40', field: 'n', reason: expect.stringContaining('3000000000') },
    { key: '70', field: 'k', reason: expect.stringMatching(/32,?766/) },
  ]);
  expect([strictRun.code, strictRun.json.error.code]).toEqual([1, 'run.tooManyRejects']);

  writeFileSync(
    file,
    stringify({ version: 1, ...createJob({ to: 'wide', type: 'long' }, { to: 'prose', type: 'text' }) }),
  );
  expect((await runForager(['replay', json.run], { home })).json).toMatchObject({
    status: 'done',
    read: 2,
    written: 2,
  });
  const documents = await fetchDocuments(search, index);
  expect([Object.keys(documents).length, documents[40].wide, documents[70].prose]).toEqual([
    100,
    3e9,
    '仓'.repeat(11_000),
  ]);
});

test('verify lists the changed, the missing and the extra row', async () => {
  const index = names.getName('verified');
  const job = createNumberedJob(index, { key: ['n'] });
  const { home } = await runForager(['run', ...paramArgs], { job });
  expect((await runForager(['verify', ...paramArgs], { job, home })).code).toBe(0);
  await callJson(search, 'DELETE', `/${index}/_doc/3`);
  await putDocuments(search, index, { 5: { n: 5, v: 'changed' }, 99: { n: 99 } });
  const { code, json } = await runForager(['verify', ...paramArgs], { job, home });
  expect([code, json.mismatches.toSorted((left, right) => left.key - right.key)]).toEqual([
    1,
    [
      { kind: 'missing', key: '3' },
      { kind: 'different', key: '5', fields: ['v'] },
      { kind: 'extra', key: '99' },
    ],
  ]);
});

test('concurrent runs share a history and saved connections, and an append is repeated only with --again', async () => {
  const home = createTempDirectory();
  const addResults = await Promise.all([
    runForager(['connections', 'add', 'warehouse', hive.url], { home }),
    runForager(['connections', 'add', 'search', search.url], { home }),
  ]);
  expect(addResults.map(({ json }) => json.store)).toEqual(['hive', 'elasticsearch']);
  const createJob = (label) => ({
    from: { hive: 'warehouse', query: buildNumberedSql(20, 'n') },
    to: { elasticsearch: 'search', index: names.getName(label) },
  });
  const results = await Promise.all(
    ['one', 'two'].map((label) => runForager(['run'], { job: createJob(label), home })),
  );
  expect(results.map(({ code }) => code)).toEqual([0, 0]);

  const rejectedRun = await runForager(['run'], { job: createJob('one'), home });
  expect([rejectedRun.code, rejectedRun.stderr]).toEqual([2, expect.stringContaining('--again')]);
  expect(await readSortedNumbers(search, names.getName('one'))).toEqual(createRange(20));
  const repeatedRun = await runForager(['run', '--again'], { job: createJob('one'), home });
  expect(await readSortedNumbers(search, names.getName('one'))).toHaveLength(40);

  const { json: runs } = await runForager(['runs'], { home });
  expect(runs).toHaveLength(3);
  expect(runs[0]).toEqual(repeatedRun.json);
  expect(readFileSync(runs[0].rejects, 'utf8')).toBe('');
});

test('a job without a mode replays into an existing index after a field was renamed', async () => {
  const [source, index] = [names.getName('nightly_source'), names.getName('nightly')];
  await putDocuments(search, source, { a: { n: '1' }, b: { n: 'two' } });
  await putDocuments(search, index, { old: { n: 0 } });
  const createJob = (field) => ({
    from: { elasticsearch: search.url, index: source },
    to: { elasticsearch: search.url, index },
    fields: [{ from: 'n', ...field }],
  });
  const { code, json, home } = await runForager(['run', writeJob(createJob({ type: 'long' }))]);
  expect(code).toBe(3);
  const replay = await runForager(['replay', json.run, writeJob(createJob({ to: 'label' }))], { home });
  expect(replay.json).toMatchObject({ status: 'done', written: 1, addedFields: expect.arrayContaining(['label']) });
  expect(await fetchDocuments(search, index)).toEqual({ old: { n: 0 }, a: { n: 1 }, b: { label: 'two' } });
});
