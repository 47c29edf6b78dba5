import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory, writeJob } from '../support/forager.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { countDocuments, fetchDocuments, putDocuments } from '../support/search.ts';
import {
  stubNativeDialog,
  getButton,
  checkScreen,
  getCounter,
  launchApp,
  openJobFile,
  openSavedJob,
  getCatalogRow,
  clickCatalogRow,
  resizeWindow,
  dispatchWindowFocus,
  getRunStatus,
  startRun,
} from './app.fixture.ts';

const ROW_COUNT = 3000;
const search = await getServer('es8');
const names = createScratchNames({ search });
const source = names.getName('source');
const documents = Object.fromEntries(
  Array.from({ length: ROW_COUNT }, (_, id) => [
    `d${id}`,
    { id, amount: id % 1000 === 7 ? `=unknown ${id}` : String(id) },
  ]),
);

const createJob = (label, settings = {}, to = {}) => ({
  from: { elasticsearch: 'search', index: source },
  to: { elasticsearch: 'gateway', index: names.getName(label), ...to },
  ...settings,
});

let session;
let page;
let gateway;
/** The gateway's response to a write, or undefined to forward it. */
let writeReply;

test.describe.configure({ mode: 'serial' });
test.beforeAll(async () => {
  gateway = await startHttpProxy(search, ({ path }) => (path.includes('_bulk') ? writeReply : undefined));
  [session] = await Promise.all([
    launchApp({ connections: { search: search.url, gateway: gateway.url } }),
    putDocuments(search, source, documents),
  ]);
  page = session.page;
});
test.afterAll(async () => {
  await session.close();
  await Promise.all([names.cleanUp(), gateway.close()]);
});

const getWrittenCount = async () => Number((await getCounter(page, 'Written').innerText()).replaceAll(',', ''));

/** Starts a run limited to 40 rows per second, so that a test can control it, and waits until it has written rows. */
async function startSlowRun(label, to) {
  await openJobFile(session, writeJob(createJob(label, { maxRowsPerSecond: 40 }, to)));
  await startRun(page);
  await expect.poll(getWrittenCount).toBeGreaterThan(0);
}

async function killWorker() {
  const workers = await session.app.evaluate(({ app }) =>
    app.getAppMetrics().filter(({ name }) => name === 'Forager run'),
  );
  expect(workers).toHaveLength(1);
  process.kill(workers[0].pid, 'SIGKILL');
  await expect(getRunStatus(page)).toHaveText('Interrupted');
}

async function setRateLimit(currentLimit, newLimit) {
  await getButton(page, `At most ${currentLimit} rows/s`).click();
  await page.getByLabel('Max rows per second').fill(newLimit);
  await getButton(page, 'Apply').click();
}

test('a run can be paused, continued and have its rate limit removed, and closing the window requires a confirmation', async () => {
  await startSlowRun('paused');
  await checkScreen(page, 'running');
  await stubNativeDialog(session.app, 'showMessageBox', { response: 0 });
  await session.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());

  await getButton(page, 'Pause').click();
  await expect(getRunStatus(page)).toHaveText('Paused');
  await setRateLimit(40, '');
  await checkScreen(page, 'paused');
  // The rate limit is removed, so only the pause can have prevented the run from completing.
  expect(await getWrittenCount()).toBeLessThan(ROW_COUNT);

  await getButton(page, 'Continue').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  expect(await fetchDocuments(search, names.getName('paused'))).toEqual(documents);
});

test('verify finds a changed and a missing row', async () => {
  await callJson(search, 'DELETE', `/${names.getName('paused')}/_doc/d1`);
  await putDocuments(search, names.getName('paused'), { d2: { id: 2, amount: 'changed' } });
  await getButton(page, 'Verify every row').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('The source and the target differ.');
  await expect(dialog).toContainText('with the job as it was run on');
  await expect(dialog.getByRole('row', { name: 'd1 Missing' })).toBeVisible();
  await expect(dialog.getByRole('row', { name: 'd2 Different amount' })).toBeVisible();
  await checkScreen(page, 'verify');
  await getButton(dialog, 'Done').click();
});

test('a run whose process is killed is interrupted, and Resume finishes it under the last rate limit', async () => {
  await startSlowRun('killed');
  await setRateLimit(40, '60');
  await expect(getButton(page, 'At most 60 rows/s')).toBeVisible();
  await killWorker();
  await checkScreen(page, 'interrupted');

  await getButton(page, 'Resume').click();
  await expect(page.getByRole('dialog')).toContainText('A resume will read');
  await checkScreen(page, 'preflight-resume');
  await getButton(page.getByRole('dialog'), 'Start').click();
  await setRateLimit(60, '');
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(getCounter(page, 'Written')).toHaveText('3,000');
  expect(await fetchDocuments(search, names.getName('killed'))).toEqual(documents);
});

test('Discard removes what an interrupted run had staged', async () => {
  const listIndices = () =>
    callJson(search, 'GET', `/_cat/indices/${names.getName('discarded')}*?format=json&expand_wildcards=all`);
  await startSlowRun('discarded', { mode: 'replace' });
  await killWorker();
  expect(await listIndices()).toHaveLength(1);
  await getButton(page, 'Discard').click();
  await getButton(page.getByRole('dialog'), 'Discard').click();
  await expect(getButton(page, 'Discard')).toBeHidden();
  expect(await listIndices()).toEqual([]);
});

test('a replace requires typing the target name, and cancelling it preserves the old data', async () => {
  const index = names.getName('replaced');
  await putDocuments(search, index, { old: { id: -1 } });
  await openJobFile(session, writeJob(createJob('replaced', { maxRowsPerSecond: 40 }, { mode: 'replace' })));
  await getButton(page, 'Run').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel(`Type ${index} to confirm`).fill('replaced');
  await expect(getButton(dialog, 'Start')).toBeDisabled();
  await dialog.getByLabel(`Type ${index} to confirm`).fill(index);
  await checkScreen(page, 'preflight-replace');
  await getButton(dialog, 'Start').click();

  await expect.poll(getWrittenCount).toBeGreaterThan(0);
  await getButton(page, 'Cancel the run').click();
  await getButton(dialog, 'Cancel the run').click();
  await expect(getRunStatus(page)).toHaveText('Cancelled');
  await expect(getCounter(page, 'Not published')).toBeVisible();
  await checkScreen(page, 'cancelled');
  expect(await fetchDocuments(search, index)).toEqual({ old: { id: -1 } });
});

test('rejects are grouped, saved, and replayed through the corrected job', async () => {
  const file = writeJob(createJob('rejects', { fields: [{ from: 'amount', type: 'long' }] }));
  await openJobFile(session, file);
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Done with rejects');
  const rejects = page.getByRole('region', { name: 'Rejects' });
  await expect(rejects.getByRole('listitem')).toHaveText(/^3amount/);
  await getButton(rejects, 'Examples').click();
  await checkScreen(page, 'rejects');

  const filePath = join(createTempDirectory(), 'saved');
  const readSavedFile = () => readFileSync(filePath, { encoding: 'utf8', flag: 'a+' });
  await stubNativeDialog(session.app, 'showSaveDialog', { filePath });
  await getButton(rejects, 'Save as CSV').click();
  await expect.poll(readSavedFile).toContain('unknown 2007');
  await getButton(page, 'Save a report').click();
  await expect.poll(readSavedFile).toMatch(/2,?997/);
  expect(readSavedFile()).not.toContain('unknown 2007');

  await getButton(rejects, 'Show in the mapping').click();
  await expect(page.getByRole('row', { selected: true })).toContainText('amount');
  writeFileSync(file, readFileSync(file, 'utf8').replace('type: long', 'to: amount_text'));
  await dispatchWindowFocus(page);
  await expect(page.getByRole('tabpanel', { name: 'Preview' })).toContainText('amount_text');

  await getButton(page, `Run: ${names.getName('rejects')}`).click();
  await getButton(page, 'Verify every row').click();
  await getButton(page, 'Verify the edited job').click();
  await expect(page.getByRole('dialog')).toContainText('with the job as it is now');
  await page.keyboard.press('Escape');

  await getButton(rejects, 'Replay the rejects').click();
  await getButton(page.getByRole('dialog'), 'Start').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(getCounter(page, 'Written')).toHaveText('3');
  expect(await countDocuments(search, names.getName('rejects'))).toBe(ROW_COUNT);
  expect((await fetchDocuments(search, names.getName('rejects'))).d7).toEqual({ id: 7, amount_text: '=unknown 7' });
});

test("a failed run shows the server's error message", async () => {
  await openJobFile(session, writeJob(createJob('failed', {}, { mode: 'replace' })));
  writeReply = { status: 403, body: { error: { type: 'security_exception', reason: 'writes are frozen' } } };
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Failed');
  await getButton(page, 'Server message').click();
  await expect(page.getByText('writes are frozen').last()).toBeVisible();
  await checkScreen(page, 'failed');
  writeReply = undefined;
  await getButton(page, 'Open the job').click();
  await expect(page.getByRole('region', { name: 'Last run' })).toContainText('The last run failed');
});

test('an outage shows the error that is retried, and is not attributed to the rate limit', async () => {
  await startSlowRun('outage');
  writeReply = 'drop';
  const retryNote = page.getByText(/^Retrying after an error: The connection to \S+ was closed/);
  await expect(retryNote).toBeVisible();
  await expect(page.getByText('requests to a server are failing')).toBeVisible();
  writeReply = undefined;
  await setRateLimit(40, '');
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(retryNote).toBeHidden();
});

test('a CLI run is listed in the history', async () => {
  const job = createJob('cli', {}, { elasticsearch: 'search' });
  expect((await runForager(['run'], { job, home: session.home })).code).toBe(0);
  await getButton(page, 'History').click();
  const row = page.getByRole('row', { name: names.getName('cli') });
  await expect(row).toContainText('3,000');
  const topRow = page.getByRole('grid', { name: 'History' }).getByRole('row').nth(1);
  await expect(topRow).toContainText(names.getName('cli'));
  await page.getByRole('columnheader', { name: 'Rejected' }).click();
  await expect(topRow).toContainText('Done with rejects');
  await page.getByRole('columnheader', { name: 'Target' }).click();
  await page.getByRole('columnheader', { name: 'Target' }).click();
  await expect(topRow).toContainText(names.getName('replaced'));
  await checkScreen(page, 'history');
  await row.click();
  await expect(page.getByText(`3,000 rows written to ${names.getName('cli')}`)).toBeVisible();
});

test('the preflight dialog and the receipt name the schema drift, and one click locks the field list', async () => {
  const [people, copy] = [names.getName('people'), names.getName('people_copy')];
  await putDocuments(search, people, { a: { age: 1 } });
  const job = {
    from: { elasticsearch: 'search', index: people },
    to: { elasticsearch: 'search', index: copy, mode: 'upsert' },
  };
  const file = await openSavedJob(session, job);
  expect((await runForager(['run', file], { home: session.home })).code).toBe(0);
  await expect(page.getByText('Sample of 1 row')).toBeVisible();
  await putDocuments(search, people, { a: { age: 2, phone: 5551234 } });
  await resizeWindow(session.app, 1000, 600);
  await getButton(page, 'Target settings').click();
  await expect(page.getByLabel('Max rejected rows')).toHaveAccessibleDescription(/^The run fails above this/);
  await checkScreen(page, 'settings');
  await page.keyboard.press('Escape');

  await getButton(page, 'Run').click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('list', { name: 'Changes in the source' })).toContainText('Added phone long');
  await checkScreen(page, 'preflight-drift');
  await getButton(dialog, 'Lock the field list').click();
  await expect(dialog).toContainText('The job does not write it.');
  await getButton(dialog, 'Start').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(page.getByRole('list', { name: 'Changes in the source' })).toHaveText('Added phone long');
  await checkScreen(page, 'receipt-drift');
  expect(await fetchDocuments(search, copy)).toEqual({ a: { age: 2 } });
  expect(readFileSync(file, 'utf8')).toContain('otherFields: skip');
  // The editor has reloaded the source, so it does not report the new field as removed.
  await getButton(page, 'Open the job').click();
  await expect(page.getByRole('list', { name: 'Changes in the source' })).toContainText('Added phone long');

  await openSavedJob(session, { ...job, to: { ...job.to, mode: 'delete' } });
  await getButton(page, 'Run').click();
  await dialog.getByLabel(`Type ${copy} to confirm`).fill(copy);
  await getButton(dialog, 'Start').click();
  await expect(page.getByText(`1 row deleted from ${copy}.`)).toBeVisible();
  await expect(getCounter(page, 'Deleted')).toHaveText('1');
  await resizeWindow(session.app, 1280, 720);
});

test('the catalog does not count nested documents, and a test result is cleared when the URL changes', async () => {
  const index = names.getName('with_nested_lines_2027');
  await callJson(search, 'PUT', `/${index}`, { mappings: { properties: { lines: { type: 'nested' } } } });
  await putDocuments(search, index, { a: { lines: [{ n: 1 }, { n: 2 }] }, b: { lines: [{ n: 3 }] } });
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill(names.getName('with'));
  await clickCatalogRow(page, 'search');
  await expect(getCatalogRow(page, index).getByTitle(/\n2 rows/)).toBeVisible();

  await getButton(page, 'Add a connection').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('URL', { exact: true }).fill(search.url);
  await getButton(dialog, 'Test').click();
  await expect(dialog).toContainText('Connected to');
  await dialog.getByLabel('URL', { exact: true }).fill(gateway.url);
  await expect(dialog).not.toContainText('Connected to');
  await checkScreen(page, 'connection-cleared');
  await getButton(dialog, 'Cancel').click();
});

test('the window closes if the run ends while the close prompt is open', async () => {
  const closingSession = await launchApp({ connections: { search: search.url, gateway: gateway.url } });
  await openJobFile(closingSession, writeJob(createJob('closing', { maxRowsPerSecond: 1000 })));
  await startRun(closingSession.page);
  await expect(getRunStatus(closingSession.page)).toHaveText('Running');
  await closingSession.app.close();
  expect(await countDocuments(search, names.getName('closing'))).toBe(ROW_COUNT);
});
