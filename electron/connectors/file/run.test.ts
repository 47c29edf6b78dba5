import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createWorkspace, ignoreProgress, signal } from './workspace.fixture.ts';

const createJob = (from, to, settings) => ({ from: { file: from }, to: { file: to, ...settings } });
const listCodes = (findings) => findings.map(({ message }) => message.code);
const createLines = (rowCount, prefix = '') =>
  Array.from({ length: rowCount }, (_, row) => `${prefix}${row},${'x'.repeat(100)}\n`).join('');

const NESTED =
  '{"id":9223372036854775807,"@user":{"name":"北京, \\"x\\"","age":-3},"tags":["a"],"note":"=1+1"}\n' +
  '{"id":2,"@user":{"name":""},"tags":[],"note":null}\n';

test('writes CSV for a spreadsheet, counts the escaped formulas, and verifies it', async () => {
  const workspace = createWorkspace({ 'in.jsonl': NESTED });
  const job = createJob('in.jsonl', 'out/a.csv');
  const plan = await workspace.service.planJob(workspace.toInput(job), { signal });
  expect(plan.actions.map(({ code }) => code)).toEqual(['file.plan.create', 'file.plan.escapeFormulas']);
  expect(await workspace.runJob(job)).toMatchObject({
    status: 'done',
    written: 2,
    verified: true,
    to: { name: workspace.getPath('out/a.csv') },
    checks: { targetRowCount: 2, comparedCount: 2 },
    warnings: [{ message: { code: 'file.formulasEscaped', params: { count: 3 } } }],
  });
  expect(workspace.readText('out/a.csv')).toBe(
    `\ufeffid,'@user.name,'@user.age,tags,note\n9223372036854775807,"北京, ""x""",-3,"[""a""]","'=1+1"\n2,"",,[],\n`,
  );
  expect(readdirSync(workspace.getPath('out'))).toEqual(['a.csv']);
  expect(await workspace.verifyJob(job)).toMatchObject({ ok: true, targetRows: 2 });
  workspace.writeFile('out/a.csv', workspace.readText('out/a.csv').replace('-3', '-4'));
  expect(await workspace.verifyJob(job)).toMatchObject({ ok: false, missing: 1, extra: 1 });
});

test('copies JSON Lines unchanged, and writes a .json file as an array', async () => {
  const workspace = createWorkspace({ 'in.jsonl': NESTED });
  await workspace.runJob(createJob('in.jsonl', 'a.ndjson'));
  await workspace.runJob(createJob('in.jsonl', 'a.json'));
  expect(workspace.readText('a.ndjson')).toBe(NESTED);
  expect(workspace.readText('a.json')).toBe(`[\n${NESTED.trim().replace('\n', ',\n')}\n]\n`);
  const { blockers } = await workspace.runJob(createJob('in.jsonl', 'a.json', { mode: 'append' }), { again: true });
  expect(listCodes(blockers)).toEqual(['file.appendUnsupported']);
});

test('an existing file needs a mode, and a replace has the shrink guard and preserves links and permissions', async () => {
  const oldContent = `id,text\n${createLines(5)}`;
  const workspace = createWorkspace({ 'in.csv': 'id,text\n1,new\n', 'real.csv': oldContent });
  chmodSync(workspace.getPath('real.csv'), 0o600);
  symlinkSync('real.csv', workspace.getPath('a.csv'));
  const runWith = (settings) => workspace.runJob(createJob('in.csv', 'a.csv', { bom: false, ...settings }));
  expect(listCodes((await runWith({})).blockers)).toEqual(['file.exists']);
  expect(listCodes((await runWith({ mode: 'upsert' })).blockers)).toContain('file.unsupportedMode');
  expect((await runWith({ mode: 'replace' })).error.code).toBe('run.wouldShrink');
  expect(workspace.readText('real.csv')).toBe(oldContent);
  expect((await runWith({ mode: 'replace', allowShrink: true })).status).toBe('done');
  expect(workspace.readText('real.csv')).toBe('id,text\n1,new\n');
  expect(statSync(workspace.getPath('real.csv')).mode & 0o777).toBe(0o600);
  expect(readdirSync(workspace.getPath('.')).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});

test("an append follows the file's columns, delimiter, decimal separator and date pattern", async () => {
  const oldContent = 'Report\n\nDay;;Price;Note\n31.01.2024;;1,5;old';
  const workspace = createWorkspace({ 'in.csv': 'price,day\n2.25,2024-12-13\n', 'a.csv.gz': gzipSync(oldContent) });
  const job = createJob('in.csv', 'a.csv.gz', { mode: 'append' });
  expect(await workspace.runJob(job)).toMatchObject({ status: 'done', verified: true });
  expect(String(gunzipSync(readFileSync(workspace.getPath('a.csv.gz'))))).toBe(`${oldContent}\n13.12.2024;;2,25;\n`);
  expect(await workspace.verifyJob(job)).toMatchObject({ ok: true, extra: 1 });
  expect(listCodes((await workspace.runJob(job)).blockers)).toEqual(['plan.repeats']);
  workspace.writeFile('other.csv', 'price,unknown\n1,x\n');
  expect((await workspace.runJob(createJob('other.csv', 'a.csv.gz', { mode: 'append' }))).blockers).toMatchObject([
    { field: 'unknown' },
  ]);
});

test.each([
  ['a.csv', 'n,text\r\n1,"a\nb"\r\n', '2,x\r\n'],
  ['a.csv', 'n,text\r\n1,a', '\r\n2,x\r\n'],
  ['a.csv', 'n, text\n1, "a,\nb"\n3, c\n4, d\nshort\n', '2,x\n'],
  ['a.jsonl', '{"n":1}\r', '{"n":2,"text":"x"}\r'],
  ['a.jsonl', 'invalid\r\n{"n":1}\r\n', '{"n":2,"text":"x"}\r\n'],
])('an append to %s with %j has its line breaks', async (name, oldContent, expected) => {
  const workspace = createWorkspace({ 'in.csv': 'n,text\n2,x\n', [name]: oldContent });
  expect(await workspace.runJob(createJob('in.csv', name, { mode: 'append' }))).toMatchObject({ verified: true });
  expect(workspace.readText(name)).toBe(oldContent + expected);
});

test('an append matches an escaped header cell, and escapes its own formulas', async () => {
  const workspace = createWorkspace({ '1.jsonl': '{"@tag":"a"}', '2.jsonl': '{"@tag":"=1+1"}' });
  for (const name of ['1.jsonl', '2.jsonl']) {
    const receipt = await workspace.runJob(createJob(name, 'a.csv', { mode: 'append', bom: false }));
    expect(receipt).toMatchObject({ verified: true, warnings: [{ message: { params: { count: 1 } } }] });
  }
  expect(workspace.readText('a.csv')).toBe(`'@tag\na\n"'=1+1"\n`);
});

test.each(['a.csv', 'a.xlsx'])('%s preserves a row of NULLs, and rejects a row of empty strings', async (name) => {
  const workspace = createWorkspace({ 'in.jsonl': '{"a":"x"}\n{"a":null}\n{"a":""}\n' });
  expect(await workspace.runJob(createJob('in.jsonl', name))).toMatchObject({
    written: 2,
    rejected: 1,
    verified: true,
  });
  await workspace.runJob(createJob(name, 'out.jsonl'));
  expect(workspace.readText('out.jsonl')).toBe('{"a":"x"}\n{"a":null}\n');
});

test('the shrink guard protects a file whose header is ambiguous', async () => {
  const workspace = createWorkspace({ 'in.csv': 'id,text\n1,new\n', 'a.csv': createLines(9) });
  expect((await workspace.runJob(createJob('in.csv', 'a.csv', { mode: 'replace' }))).error.code).toBe(
    'run.wouldShrink',
  );
});

test('a glob that matches the target blocks the plan', async () => {
  const workspace = createWorkspace({ '1.csv': 'id\n1\n', '2.csv': 'id\n2\n' });
  const job = createJob('*.csv', 'all.csv', { mode: 'replace' });
  expect((await workspace.runJob(job)).written).toBe(2);
  expect(listCodes((await workspace.runJob(job)).blockers)).toEqual(['file.targetInGlob']);
  const filteredJob = { ...job, from: { ...job.from, filter: [{ field: 'id', gt: 0 }] } };
  expect(listCodes((await workspace.runJob(filteredJob)).blockers)).toEqual(['file.targetInGlob']);
});

test('each reject has its file and line, and a replay sends the corrected rows', async () => {
  const workspace = createWorkspace({ 'in.csv': 'id,n\n1,5\n2\n3,many\n' });
  const job = createJob('in.csv', 'a.jsonl', { mode: 'append' });
  const receipt = await workspace.runJob({ ...job, fields: [{ from: 'n', type: 'int32' }] });
  expect(readFileSync(receipt.rejects, 'utf8').trim().split('\n').map(JSON.parse)).toMatchObject([
    { file: workspace.getPath('in.csv'), line: 3, code: 'file.row.cellCount' },
    { line: 4, field: 'n', row: { id: 3, n: 'many' } },
  ]);
  workspace.toInput(job);
  const replay = await workspace.service.replayRun(receipt.run, {}, ignoreProgress);
  expect(await replay.finished).toMatchObject({ written: 1, rejected: 1 });
  expect(workspace.readText('a.jsonl')).toBe('{"id":1,"n":5}\n{"id":3,"n":"many"}\n');
});

/** Starts a run that is too slow to finish, and calls `interfere` once it has written rows. */
async function runWithInterference(workspace, job, interfere) {
  const { promise, resolve } = Promise.withResolvers();
  const input = workspace.toInput({ ...job, maxRowsPerSecond: 2000 });
  const { run, finished } = await workspace.service.startRun(input, {}, ({ receipt }) => {
    if (receipt.written > 0) resolve();
  });
  await Promise.race([promise, finished]);
  interfere();
  workspace.service.controlRun(run, { type: 'rate', maxRowsPerSecond: null });
  return finished;
}

test('a file that appears during the run is not overwritten', async () => {
  const workspace = createWorkspace({ 'in.csv': `id,text\n${createLines(20_000)}` });
  const receipt = await runWithInterference(workspace, createJob('in.csv', 'a.csv'), () =>
    workspace.writeFile('a.csv', 'other'),
  );
  expect([receipt.error.code, workspace.readText('a.csv')]).toEqual(['file.targetChanged', 'other']);
});

test('a run fails if its source changes', async () => {
  const workspace = createWorkspace({ 'in/1.csv': `id,text\n${createLines(20_000)}`, 'in/2.csv': 'id,text\n1,x\n' });
  const receipt = await runWithInterference(workspace, createJob('in/*.csv', 'a.csv'), () =>
    workspace.writeFile('in/2.csv', 'id,text\nnot a number,x\n'),
  );
  expect(receipt.error.code).toBe('file.changed');
  expect(readdirSync(workspace.getPath('.'))).not.toContain('a.csv');
});
