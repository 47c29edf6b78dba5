import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, writeJob } from '../support/forager.ts';
import { loadTable } from '../support/hive-load.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { countDocuments, fetchDocuments, putDocuments } from '../support/search.ts';
import {
  getButton,
  callMainProcess,
  getCatalogRow,
  clickCatalogRow,
  checkScreen,
  dropFile,
  getCounter,
  launchApp,
  getRunStatus,
  startRun,
  getUnsavedEditsBar,
} from './app.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const table = names.getName('orders');
const ORDERS = [
  { order_id: JSON.rawJSON('9007199254740993'), city: '上海', total: '12.50' },
  { order_id: 2, city: '<img src=x>', total: '0.10' },
  { order_id: 3, city: null, total: '99.99' },
];

const DAYS = ['01', '02', '03'];
const createEvents = (day) => ({
  [`web-${day}`]: {
    '@timestamp': `2026-03-${day}T23:59:59.123Z`,
    beat: { hostname: 'web-1', version: '6.8.23' },
    clientId: '李雷',
    http: { response: { statusCode: 200 } },
    offset: 9007199254740993n,
    tags: ['web', 'canary'],
  },
  // The last day's index has a field that the other indices lack.
  [`job-${day}`]: { '@timestamp': `2026-03-${day}T00:00:00.001Z`, ...(day === '03' && { cpuLoad: 0.25 }) },
});

let session;
let page;

test.describe.configure({ mode: 'serial' });
test.beforeAll(async () => {
  [session] = await Promise.all([
    launchApp(),
    loadTable(hive, table, { order_id: 'BIGINT', city: 'STRING', total: 'DECIMAL(8,2)' }, ORDERS),
    ...DAYS.map((day) => putDocuments(search, names.getName(`logs-2026.03.${day}`), createEvents(day))),
  ]);
  page = session.page;
});
test.afterAll(() => Promise.all([names.cleanUp(), session.close()]));

test('the start screen is shown without connections, and two connections can be added', async () => {
  const dialog = page.getByRole('dialog');
  await expect(page.getByRole('heading', { name: 'Move data in and out of Hive' })).toBeVisible();
  await checkScreen(page, 'first-start');

  await page.getByLabel('Paste a JDBC URL').fill(hive.url);
  await page.keyboard.press('Enter');
  await dialog.getByLabel('Name', { exact: true }).fill('warehouse');
  await getButton(dialog, 'Test').click();
  await expect(dialog.getByText(/^Connected to .*Hive/)).toBeVisible();
  await checkScreen(page, 'connection-tested');
  await getButton(dialog, 'Save').click();
  await expect(dialog).toBeHidden();

  await page.keyboard.press('ControlOrMeta+N');
  await dialog.getByLabel('URL', { exact: true }).fill(search.url);
  await expect(dialog.getByRole('radio', { name: 'Elasticsearch' })).toBeChecked();
  await dialog.getByLabel('Name', { exact: true }).fill('search');
  await getButton(dialog, 'Save').click();
  await expect(getCatalogRow(page, 'search')).toBeVisible();
});

test('five clicks and one typed name lead from saved connections to a verified receipt', async () => {
  const index = names.getName('copy');
  await page.evaluate(() => {
    window.clicks = 0;
    window.addEventListener('pointerdown', () => window.clicks++, true);
  });
  await clickCatalogRow(page, 'warehouse');
  await clickCatalogRow(page, 'default');
  await clickCatalogRow(page, table);
  await expect(page.getByRole('combobox', { name: 'Target name' })).toBeFocused();
  await page.keyboard.type(`${index}\n`);
  // The preview shows a value as text, and a big integer exactly.
  await expect(page.getByRole('tabpanel', { name: 'Preview' })).toContainText('<img src=x>');
  await expect(page.getByRole('tabpanel', { name: 'Preview' })).toContainText('9007199254740993');

  await getButton(page, 'Run').click();
  const preflight = page.getByRole('dialog');
  await expect(preflight.getByRole('list', { name: 'What this run will do' })).toContainText(index);
  await expect(getButton(preflight, 'Start')).toBeFocused();
  await checkScreen(page, 'preflight');
  await getButton(preflight, 'Start').click();

  await expect(getRunStatus(page)).toHaveText('Done');
  expect(await page.evaluate(() => window.clicks)).toBe(5);
  await expect(page.getByText(`3 rows written to ${index}. Checked against the target.`)).toBeVisible();
  await expect(getCounter(page, 'Read')).toHaveText('3');
  await checkScreen(page, 'receipt');
  expect(Object.values(await fetchDocuments(search, index))).toEqual(
    expect.arrayContaining([
      { order_id: 9007199254740993n, city: '上海', total: 12.5 },
      { order_id: 2, city: '<img src=x>', total: 0.1 },
      { order_id: 3, total: 99.99 },
    ]),
  );
  expect(await countDocuments(search, index)).toBe(3);
});

test('repeating an append requires a confirmation, and a dry run writes nothing', async () => {
  await getButton(page, 'Open the job').click();
  await page.keyboard.press('ControlOrMeta+R');
  const preflight = page.getByRole('dialog');
  await expect(preflight.getByRole('checkbox', { name: 'Append them again' })).not.toBeChecked();
  await expect(getButton(preflight, 'Start')).toBeDisabled();
  await getButton(preflight, 'Dry run').click();
  await expect(page.getByText('Dry run: 3 rows converted')).toBeVisible();
  expect(await countDocuments(search, names.getName('copy'))).toBe(3);
});

test('the catalog groups daily indices, and filters by name', async () => {
  await clickCatalogRow(page, 'search');
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill(names.getName('logs').toUpperCase());
  const pattern = page.getByRole('row', { name: new RegExp(`^${names.getName('logs')}.*\\*$`) });
  await expect(pattern.locator('.row-metrics')).toHaveText(/^6/);
  await expect(getCatalogRow(page, table)).toBeHidden();
  await pattern.getByRole('button', { name: 'Expand' }).click();
  await expect(getCatalogRow(page, names.getName('logs-2026.03.02'))).toBeVisible();
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
});

test('a save never overwrites a change made by another program', async () => {
  const {
    value: [savedJob],
  } = await callMainProcess(page, 'listJobs');
  await page.getByRole('grid', { name: 'Jobs' }).getByRole('row').click();
  const renameTarget = async (name) => {
    await page.getByRole('combobox', { name: 'Target name' }).fill(names.getName(name));
    await page.keyboard.press('Enter');
    await getButton(getUnsavedEditsBar(page), 'Save').click();
  };
  await renameTarget('second');
  await expect.poll(() => readFileSync(savedJob.file, 'utf8')).toContain(names.getName('second'));

  const externalText = readFileSync(savedJob.file, 'utf8').replace('_second', '_outside');
  writeFileSync(savedJob.file, externalText);
  await renameTarget('third');
  await expect(page.getByText('Not saved. Another program has changed the file')).toBeVisible();
  expect(readFileSync(savedJob.file, 'utf8')).toBe(externalText);

  await page.getByRole('grid', { name: 'Jobs' }).getByRole('row').click();
  await getButton(page, 'Discard the edits').click();
  await expect(page.getByRole('combobox', { name: 'Target name' })).toHaveValue(names.getName('outside'));
});

test('daily indices become one Hive table with no field entries, and the reverse job restores equal documents', async () => {
  const [eventsTable, roundTripIndex] = [names.getName('events'), names.getName('back')];
  const findJobTextByTarget = async (name) => {
    const { value: jobs } = await callMainProcess(page, 'listJobs');
    return jobs.map(({ file }) => readFileSync(file, 'utf8')).find((text) => text.endsWith(`: ${name}\n`));
  };
  const runToTarget = async (name) => {
    await expect(page.getByRole('combobox', { name: 'Target name' })).toHaveValue('');
    await page.getByRole('combobox', { name: 'Target name' }).fill(name);
    await page.keyboard.press('Enter');
    await startRun(page);
    await expect(page.getByText(`6 rows written to ${name}. Checked against the target.`)).toBeVisible();
  };
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill(names.getName('logs'));
  await page.getByRole('row', { name: /\*$/ }).getByText(/\*$/).click();
  await runToTarget(eventsTable);
  expect(
    await queryHive(
      hive,
      `SELECT beat_hostname, client_id, http_response_status_code, tags[1] FROM ${eventsTable} WHERE doc_id = 'web-02'`,
    ),
  ).toEqual([['web-1', '李雷', '200', 'canary']]);

  await getButton(page, 'Open the job').click();
  await getButton(page, 'Swap direction').click();
  await runToTarget(roundTripIndex);
  expect(await fetchDocuments(search, roundTripIndex)).toEqual(Object.assign({}, ...DAYS.map(createEvents)));
  for (const name of [eventsTable, roundTripIndex])
    expect(await findJobTextByTarget(name)).not.toMatch(/fields|rules|key/);
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
});

test('renaming a connection updates the open job and the saved jobs', async () => {
  await getButton(page, 'Open the job').click();
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill('warehouse');
  await getCatalogRow(page, 'warehouse').hover();
  await getCatalogRow(page, 'warehouse').getByRole('button', { name: /^Edit/ }).click();
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('lake');
  await getButton(page.getByRole('dialog'), 'Save').click();
  await page.getByRole('tab', { name: 'Job file' }).click();
  await expect(page.getByRole('textbox', { name: 'Job file' })).toContainText('hive: lake');
  await expect(page.getByText('Sample of 6 rows')).toBeVisible();
  const { value: jobs } = await callMainProcess(page, 'listJobs');
  expect(jobs.map(({ file }) => /hive: (.*)/.exec(readFileSync(file, 'utf8'))[1])).toEqual(['lake', 'lake', 'lake']);
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
});

test('a job file that is dropped on the window opens', async () => {
  const file = writeJob({ from: { hive: 'warehouse', table }, to: { elasticsearch: 'search', index: 'dropped' } });
  await dropFile(page, file);
  await expect(page.getByRole('combobox', { name: 'Target name' })).toHaveValue('dropped');
});

test('the page is sandboxed, and the main process rejects calls that violate the RPC contract', async () => {
  expect(await page.evaluate(() => [typeof require, typeof process, window.open('about:blank')])).toEqual([
    'undefined',
    'undefined',
    null,
  ]);
  const file = join(createTempDirectory(), 'not-chosen.yaml');
  writeFileSync(file, 'private');
  const getErrorCode = async (...callArguments) => (await callMainProcess(page, ...callArguments)).error.code;
  expect(await getErrorCode('readJob', { file })).toBe('app.fileNotChosen');
  expect(await getErrorCode('saveJob', { destination: { file }, text: '' })).toBe('app.fileNotChosen');
  expect(await getErrorCode('getRunDetails', { run: '../jobs' })).toBe('app.badCall');
  expect(await getErrorCode('constructor')).toBe('app.badCall');
  expect(readFileSync(file, 'utf8')).toBe('private');
});

test('theme and language change the page and the native menu', async () => {
  await getButton(page, 'Theme').click();
  await page.getByRole('menuitem', { name: 'Dark' }).click();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(23, 25, 28)');
  await getButton(page, 'Language').click();
  await page.getByRole('menuitem', { name: '简体中文' }).click();
  await getButton(page, '历史').click();
  await expect(page.getByRole('main').getByRole('row', { name: names.getName('copy') })).toHaveCount(2);
  const labels = await session.app.evaluate(({ Menu }) => Menu.getApplicationMenu().items.map(({ label }) => label));
  expect(labels).toContain('文件');
});
