import { globSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  startBulkProxy,
  createNumberedDocuments,
  isBulkRequest,
  createKillableRun,
  getLastRun,
  startTestProxy,
  createRange,
} from '../faults/faults.fixture.ts';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory, writeJob } from '../support/forager.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { countDocuments, fetchDocuments, putDocuments } from '../support/search.ts';

const [search, otherSearch] = await Promise.all([getServer('es8'), getServer('opensearch')]);
const names = createScratchNames({ search });
const otherNames = createScratchNames({ search: otherSearch });
const [smallSource, largeSource] = [names.getName('small'), names.getName('large')];
const LARGE_ROW_COUNT = 600;
/** The row count is large enough that a first load disables refresh and replicas. */
const TUNED_ROW_COUNT = 3000;
const tunedSource = names.getName('tuned');

beforeAll(() =>
  Promise.all([
    putDocuments(search, smallSource, { a: { n: '1' }, b: { n: 'two' }, c: { n: '3' } }),
    putDocuments(search, tunedSource, createNumberedDocuments(createRange(TUNED_ROW_COUNT))),
    putDocuments(search, largeSource, createNumberedDocuments(createRange(LARGE_ROW_COUNT))),
  ]),
);
afterAll(() => Promise.all([names.cleanUp(), otherNames.cleanUp()]));

const createJob = (source, label, { from, to, ...overrides } = {}) => ({
  from: { elasticsearch: search.url, index: source, ...from },
  to: { elasticsearch: search.url, index: names.getName(label), mode: 'append', ...to },
  ...overrides,
});

function expectConfirmationRequired({ code, json, stderr }, expectedCode, flag) {
  expect([code, json.blockers?.map((blocker) => blocker.code)]).toEqual([2, [expectedCode]]);
  expect(stderr).toContain(flag);
}

async function countAfterRefresh(index) {
  await callJson(search, 'POST', `/${index}/_refresh`);
  return countDocuments(search, index);
}

/** Starts a rate-limited run, and sends it `signal` at its third bulk request. */
async function stopRun(label, signal, { to, ...overrides } = {}) {
  const killableRun = createKillableRun();
  const proxy = await startBulkProxy(
    search,
    (requestNumber) => void (requestNumber === 3 && killableRun.signal(signal)),
  );
  const job = createJob(largeSource, label, {
    maxRowsPerSecond: 400,
    to: { elasticsearch: proxy.url, ...to },
    ...overrides,
  });
  const { home } = await killableRun.run(['run'], { job });
  return { home, job, proxy, run: (await getLastRun(home)).run };
}

describe('replay', () => {
  /** Runs a job that rejects row `b`, then rewrites its file so that the row converts. */
  async function runWithReject(label, changes) {
    const file = writeJob(createJob(smallSource, label, { fields: [{ from: 'n', type: 'long' }] }));
    const { code, json, home } = await runForager(['run', file]);
    expect(code).toBe(3);
    const corrected = createJob(smallSource, label, { fields: [{ from: 'n', to: 'text' }], ...changes });
    writeFileSync(file, stringify({ version: 1, ...corrected }));
    return { file, home, run: json.run, replay: (...flags) => runForager(['replay', json.run, ...flags], { home }) };
  }

  test('after the mode changed to delete needs --allow-changed-job', async () => {
    const { replay } = await runWithReject('mode', { to: { mode: 'delete' } });
    await putDocuments(search, names.getName('mode'), { b: { n: 2 } });
    expectConfirmationRequired(await replay(), 'plan.replayModeChanged', '--allow-changed-job');
    expect(await countDocuments(search, names.getName('mode'))).toBe(3);
  });

  test('after the target changed needs --allow-changed-job', async () => {
    const index = names.getName('second_target');
    const { replay } = await runWithReject('first_target', { to: { index } });
    expectConfirmationRequired(await replay(), 'plan.replayTargetChanged', '--allow-changed-job');
    await expect(countDocuments(search, index)).rejects.toThrow('404');
    expect((await replay('--allow-changed-job')).code).toBe(0);
    expect(await fetchDocuments(search, index)).toEqual({ b: { text: 'two' } });
  });

  test.each(['replay', 'run'])('after a %s delivered the rejects needs --again', async (command) => {
    const label = `delivered_${command}`;
    const { file, home, run, replay } = await runWithReject(label);
    const delivery = await runForager([command, command === 'run' ? file : run], { home });
    expect(delivery.code).toBe(0);
    await putDocuments(search, names.getName(label), { b: { text: 'newer' } });
    expectConfirmationRequired(await replay(), 'plan.rejectsDelivered', '--again');
    expect((await fetchDocuments(search, names.getName(label))).b).toEqual({ text: 'newer' });
    expect((await runForager(['show', run], { home })).json.rejectsDeliveredBy).toBe(delivery.json.run);
  });
});

describe('resume', () => {
  test('of a replace after a newer one finished needs --overwrite-newer', async () => {
    const index = names.getName('replaced');
    const { home, run, job } = await stopRun('replaced', 'SIGINT', { to: { mode: 'replace' } });
    expect((await runForager(['run'], { job: { ...job, from: { ...job.from, index: smallSource } }, home })).code).toBe(
      0,
    );
    expectConfirmationRequired(
      await runForager(['resume', run], { home }),
      'plan.overwritesNewer',
      '--overwrite-newer',
    );
    expect(await countDocuments(search, index)).toBe(3);
    expect((await runForager(['resume', run, '--overwrite-newer'], { home })).code).toBe(0);
    expect(await countDocuments(search, index)).toBe(LARGE_ROW_COUNT);
  });

  test('that is cancelled immediately reports the rows of the first attempt', async () => {
    const killableRun = createKillableRun();
    let isResuming = false;
    const sourceProxy = await startTestProxy(search, ({ path }) => {
      // The resumed run resets its counts before it opens a cursor.
      if (!isResuming || !/_pit|scroll=/.test(path)) return undefined;
      killableRun.signal('SIGINT');
      isResuming = false;
      return 'stall';
    });
    const { home, run } = await stopRun('cancelled', 'SIGINT', { from: { elasticsearch: sourceProxy.url } });
    isResuming = true;
    const { code, json } = await killableRun.run(['resume', run], { home });
    const rowCount = await countAfterRefresh(names.getName('cancelled'));
    expect(rowCount).toBeGreaterThan(0);
    expect([code, json.written]).toEqual([130, rowCount]);
  });
});

test('a connection name that points to another server needs --allow-new-server, and receipts show addresses and filters', async () => {
  const home = createTempDirectory();
  const index = otherNames.getName('moved');
  await runForager(['connections', 'add', 'target', otherSearch.url], { home });
  const file = writeJob(
    createJob(smallSource, 'moved', { from: { query: 'n:${n}' }, to: { elasticsearch: 'target', index } }),
  );
  const runCommand = (command, ...flags) => runForager([command, file, '--param', 'n=3', ...flags], { home });
  const firstRun = await runCommand('run');
  await runForager(['connections', 'remove', 'target'], { home });
  await runForager(['connections', 'add', 'target', search.url], { home });

  expectConfirmationRequired(await runCommand('run'), 'plan.serverChanged', '--allow-new-server');
  await expect(countDocuments(search, index)).rejects.toThrow('404');
  expect(firstRun.json).toMatchObject({ from: { filters: { query: 'n:3' } }, to: { address: otherSearch.url } });
  const plan = await runForager(['plan', file, '--param', 'n=3'], { home, json: false });
  expect(plan.stdout).toContain(`Target server: ${search.url}\n  Source query: n:3`);
  const report = join(home, 'report.txt');
  await runForager(['show', firstRun.json.run, '--report', report], { home });
  expect(readFileSync(report, 'utf8')).not.toContain('n:3');

  expect((await runCommand('run', '--allow-new-server')).code).toBe(0);
  await callJson(search, 'DELETE', `/${index}`);
});

describe('the duplicate-run guard', () => {
  test.each([
    ['restores the load settings', true],
    ['names the load settings if the backup is lost too', false],
  ])('remains active if run.json is truncated, and %s', async (_, hasBackup) => {
    const label = `truncated_${hasBackup}`;
    const killableRun = createKillableRun();
    let hasLoadSettings = false;
    const proxy = await startTestProxy(search, async (request, forward) => {
      hasLoadSettings ||= request.path.includes('/_settings') && request.body.includes('"-1"');
      if (!hasLoadSettings || !isBulkRequest(request)) return undefined;
      await forward();
      killableRun.signal();
      return 'drop';
    });
    const job = createJob(tunedSource, label, { key: [], to: { elasticsearch: proxy.url } });
    const { home } = await killableRun.run(['run'], { job });
    const [file] = globSync(join(home, 'runs/*/run.json'));
    truncateSync(file, 100);
    if (!hasBackup) rmSync(join(file, '../backup.json'), { force: true });

    expectConfirmationRequired(await runForager(['run'], { job, home }), 'plan.recordUnreadable', '--again');
    const index = names.getName(label);
    const { settings } = (await callJson(search, 'GET', `/${index}/_settings`))[index];
    const { findings } = (await runForager(['plan'], { job, home })).json;
    expect(settings.index.refresh_interval).toBe(hasBackup ? undefined : '-1');
    expect(findings.some(({ code }) => code === 'run.settingsNotRestored')).toBe(!hasBackup);
    expect(await countAfterRefresh(index)).toBeLessThanOrEqual(TUNED_ROW_COUNT);
  });

  test.each(['append', 'replace'])('matches a second host name and an alias after a first %s', async (mode) => {
    const label = `aliased_${mode}`;
    const [index, alias] = [names.getName(label), names.getName(`${label}_alias`)];
    if (mode === 'replace') await putDocuments(search, index, { old: { n: '0' } });
    const { home, code } = await runForager(['run'], { job: createJob(smallSource, label, { key: [], to: { mode } }) });
    expect(code).toBe(0);
    const [concreteIndex] = Object.keys(await callJson(search, 'GET', `/${index}/_alias`));
    await callJson(search, 'PUT', `/${concreteIndex}/_alias/${alias}`);
    const elasticsearch = (await startTestProxy(search)).url;
    for (const overrides of [
      { to: { index: alias } },
      { to: { elasticsearch } },
      { from: { elasticsearch }, to: { elasticsearch } },
    ]) {
      const job = createJob(smallSource, label, { key: [], ...overrides });
      expectConfirmationRequired(await runForager(['run'], { job, home }), 'plan.repeats', '--again');
    }
    expect(await countDocuments(search, index)).toBe(3);
  });
});

test('rejects are deleted after the retention period', async () => {
  const job = createJob(smallSource, 'pruned', { fields: [{ from: 'n', type: 'long' }] });
  const { home, json } = await runForager(['run'], { job });
  const startedAt = new Date(Date.now() - 40 * 86_400_000).toISOString();
  const run = startedAt.slice(0, 10).replaceAll('-', '') + json.run.slice(8);
  const directory = join(home, 'runs', run);
  renameSync(join(home, 'runs', json.run), directory);
  const record = JSON.parse(readFileSync(join(directory, 'run.json'), 'utf8'));
  Object.assign(record.progress.receipt, { run, startedAt, endedAt: startedAt });
  writeFileSync(join(directory, 'run.json'), JSON.stringify(record));
  const readRejects = () => readFileSync(join(directory, 'rejects.jsonl'), 'utf8');

  await runForager(['retention', '60'], { home });
  await runForager(['runs'], { home });
  expect(readRejects()).toContain('two');
  rmSync(join(home, 'retention.json'), { force: true });
  await runForager(['runs'], { home });
  expect(readRejects()).toBe('');
  expect((await runForager(['replay', run], { home })).json.error.code).toBe('run.rejectsPruned');
});
