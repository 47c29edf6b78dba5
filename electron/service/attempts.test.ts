import { globSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createNumberedRows, createTestHarness } from '../engine/test-harness.fixture.ts';

const REJECTED_VALUE = '987654321';
const BLOCKED_JOB = { key: ['no_such_field'] };
const REJECTING_JOB = { fields: [{ from: 'id', type: 'short' }], key: ['v'], to: { mode: 'upsert' } };
const PRUNE_ALL = { minAgeDays: 0, includesRejects: false, includesBaselines: false };

function createHarness(splits = [[[REJECTED_VALUE, 'v'], ...createNumberedRows(3)]]) {
  const harness = createTestHarness({ splits });
  const { service, createJobInput } = harness;
  return Object.assign(harness, {
    saveJob: async (name, spec) => (await service.saveJob({ name }, createJobInput(spec).text)).file,
    async runFile(file, params = {}, options = {}) {
      const job = { text: await service.readJob(file), params, file };
      return (await service.startRun(job, options, () => undefined)).finished;
    },
    listAttempts: async () => (await service.listAttempts()).attempts,
    findLastAttempt: async (file) => (await service.listLastAttempts([file]))[0],
  });
}

test('a blocked run and a blocked plan are attempts with the name and parameters of their job, and are no runs', async () => {
  const harness = createHarness();
  const { service, call } = harness;
  const file = await harness.saveJob('nightly', BLOCKED_JOB);
  const { blockers } = await harness.runFile(file, { day: 'monday' });
  await service.planAttempt({ ...harness.createJobInput(BLOCKED_JOB), params: { day: 'tuesday' }, file }, call);
  await service.planAttempt({ ...harness.createJobInput(), file }, call);
  await service.planJob(harness.createJobInput(BLOCKED_JOB), call);
  const blocked = { error: { code: 'plan.blocked' }, blockers: [{ message: blockers[0].message }], to: { name: 'i' } };
  expect(await harness.listAttempts()).toMatchObject(
    ['tuesday', 'monday'].map((day) => ({ jobName: 'nightly', jobFile: file, params: { day }, blocked })),
  );
  expect((await service.listRuns()).runs).toEqual([]);
});

test('an invalid job is an attempt, and its secret is not stored', async () => {
  const { service, dataDirectory, createJobInput, listAttempts } = createHarness();
  for (const to of [{ password: 'sesame' }, { elasticsearch: 'http://ann:sesame@fake' }])
    await expect(service.startRun(createJobInput({ to }), {}, () => undefined)).rejects.toThrow();
  expect(await listAttempts()).toMatchObject(Array(2).fill({ blocked: { error: { class: 'usage' } } }));
  expect(
    globSync(join(dataDirectory, 'blocked/*'))
      .map((file) => readFileSync(file, 'utf8'))
      .join(),
  ).not.toContain('sesame');
});

test('the last attempt of a job follows a rename, ignores a dry run, and is not inherited by a job of the same name', async () => {
  const harness = createHarness();
  const { service, findLastAttempt } = harness;
  const oldFile = await harness.saveJob('nightly');
  const { run } = await harness.runFile(oldFile);
  const { file } = await service.renameJob(oldFile, 'daily');
  await harness.runFile(file, {}, { dryRun: true });
  expect(await findLastAttempt(file)).toMatchObject({ id: run, jobName: 'daily' });
  expect(await findLastAttempt(await harness.saveJob('nightly'))).toBeUndefined();

  await harness.runFile(file);
  expect((await findLastAttempt(file)).blocked).toBeDefined();
  await service.removeJob('daily');
  expect(await findLastAttempt(await harness.saveJob('daily'))).toBeUndefined();
  expect((await harness.listAttempts()).at(-1)).toMatchObject({ jobName: 'daily', jobFile: undefined });
});

test.each([
  [' ', 'jobs.badName'],
  ['x'.repeat(61), 'jobs.badName'],
  ['OTHER', 'jobs.nameInUse'],
])('a job is not renamed to "%s"', async (name, code) => {
  const harness = createHarness();
  await harness.saveJob('other');
  await expect(harness.service.renameJob(await harness.saveJob('nightly'), name)).rejects.toThrow(code);
  expect(await harness.service.listJobs()).toHaveLength(2);
});

test('a name with path separators stays in the jobs directory', async () => {
  const { service, saveJob } = createHarness();
  await service.renameJob(await saveJob('nightly'), '../a/b');
  expect(await service.listJobs()).toMatchObject([{ name: '../a/b' }]);
});

test('a replay reads a renamed job, and a job that another program moved once it is located', async () => {
  const harness = createHarness();
  const { service, call, dataDirectory } = harness;
  const oldFile = await harness.saveJob('nightly', REJECTING_JOB);
  const { run } = await harness.runFile(oldFile);
  const { file } = await service.renameJob(oldFile, 'daily');
  await harness.saveJob('nightly', BLOCKED_JOB);
  expect(await service.planReplay(run, call)).toMatchObject({ blocked: false, job: { file } });

  const movedFile = join(dataDirectory, 'moved.yaml');
  renameSync(file, movedFile);
  await expect(service.planReplay(run, call)).rejects.toThrow('replay.jobMissing');
  await service.relocateRunJob(run, movedFile);
  expect((await service.planReplay(run, call)).job.file).toBe(movedFile);
});

test('pruning retains a resumable run, and retains rejects and baselines unless they are included', async () => {
  const harness = createHarness();
  const { service } = harness;
  const listIds = async () => (await harness.listAttempts()).map(({ id }) => id).sort();
  await harness.run(BLOCKED_JOB);
  const rejecting = await harness.run({ ...REJECTING_JOB, to: { index: 'rejecting', mode: 'upsert' } });
  const appended = await harness.run({ to: { index: 'appended' } });
  harness.disconnectAtRequest(1);
  const interrupted = await harness.run({ to: { index: 'interrupted' } });
  expect([rejecting.rejected, appended.status, interrupted.resumable]).toEqual([1, 'done', true]);

  expect(await service.pruneHistory({ ...PRUNE_ALL, minAgeDays: 1 }, false)).toMatchObject({ deletedCount: 0 });
  const expectedCounts = { deletedCount: 1, unfinishedCount: 1, withRejectsCount: 1, baselineCount: 1 };
  expect(await service.pruneHistory(PRUNE_ALL, true)).toEqual(expectedCounts);
  expect(await listIds()).toHaveLength(4);
  expect(await service.pruneHistory(PRUNE_ALL, false)).toEqual(expectedCounts);
  expect(await listIds()).toEqual([rejecting.run, appended.run, interrupted.run].sort());
  await service.pruneHistory({ ...PRUNE_ALL, includesRejects: true, includesBaselines: true }, false);
  expect(await listIds()).toEqual([interrupted.run]);
});

test('pruning retains the newer run that a retained run must not overwrite', async () => {
  const harness = createHarness();
  const older = await harness.run(REJECTING_JOB);
  await harness.run({ from: { hive: 'jdbc:hive2://fake', table: 'other' }, key: ['v'], to: { mode: 'upsert' } });
  expect(await harness.service.pruneHistory(PRUNE_ALL, false)).toMatchObject({ deletedCount: 0 });
  expect((await harness.service.planReplay(older.run, harness.call)).findings).toContainEqual(
    expect.objectContaining({ message: expect.objectContaining({ code: 'plan.overwritesNewer' }) }),
  );
});

test('a blocked attempt loses its example values after the retention period, and keeps its cause', async () => {
  const harness = createHarness();
  const { run } = await harness.run(BLOCKED_JOB);
  const [file] = globSync(join(harness.dataDirectory, 'blocked/*'));
  const stored = JSON.parse(readFileSync(file, 'utf8'));
  stored.blockers[0].example = { value: REJECTED_VALUE };
  writeFileSync(file, JSON.stringify(stored));
  vi.setSystemTime(Date.now() + 31 * 86_400_000);
  onTestFinished(() => vi.useRealTimers());
  await harness.service.pruneRowData();
  const attempts = await harness.listAttempts();
  expect(attempts).toMatchObject([
    { id: run, blocked: { blockers: [{ message: { code: stored.blockers[0].message.code } }] } },
  ]);
  expect(JSON.stringify(attempts)).not.toContain(REJECTED_VALUE);
});

test('an alias makes a job use a saved connection until it is removed', async () => {
  const { service, call, createJobInput } = createHarness();
  await service.saveConnection({ name: 'mine', store: 'elasticsearch', url: 'http://fake:9200' }, {});
  const planJob = () => service.planJob(createJobInput({ to: { elasticsearch: 'theirs' } }), call);
  await service.setConnectionAlias('theirs', 'mine');
  expect((await planJob()).to.address).toContain('fake:9200');
  await service.setConnectionAlias('theirs');
  await expect(planJob()).rejects.toThrow('connection.unknown');
});
