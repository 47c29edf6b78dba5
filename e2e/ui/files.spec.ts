import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { readSheet } from 'read-excel-file/node';
import { getServer } from '../servers/index.ts';
import { createTempDirectory } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import {
  checkScreen,
  clickCatalogRow,
  dropFile,
  getButton,
  getCatalogRow,
  getCounter,
  getRunStatus,
  launchApp,
  saveConnections,
  startRun,
  stubNativeDialog,
} from './app.fixture.ts';
import { getFieldRow, selectOption, waitForSample } from './editor.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const index = names.getName('orders');
const directory = createTempDirectory();
let session;
let page;

const getFileSettings = () => page.getByRole('group', { name: 'File settings' });

test.describe.configure({ mode: 'serial' });
test.beforeAll(async () => {
  [session] = await Promise.all([
    launchApp(),
    putDocuments(search, index, {
      o1: { city: '上海', paymentId: 9007199254740993n, note: '=1+1' },
      o2: { city: 'Dresden', paymentId: 2, note: 'plain' },
    }),
  ]);
  page = session.page;
});
test.afterAll(() => Promise.all([names.cleanUp(), session.close()]));

test('the sample file is converted to Excel without any connection', async () => {
  await checkScreen(page, 'files-start');
  await getButton(page, 'Try the sample file').click();
  await waitForSample(page);
  await expect(page.getByRole('tabpanel', { name: 'Preview' })).toContainText('02108');
  await checkScreen(page, 'files-sample');
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(page.getByText('500 rows written to sample-orders.xlsx. Checked against the target.')).toBeVisible();
  await checkScreen(page, 'files-receipt');

  const workbook = join(session.home, 'samples', 'sample-orders.xlsx');
  const rows = await readSheet(workbook);
  expect(rows).toHaveLength(501);
  expect(rows[1]).toEqual([
    ...['O100001', new Date('2026-01-05T08:00:00Z'), 'Ada Novak', 'Boston', '02108', 'PAID'],
    ...[1, 4.95, false, '620104202601050001', null],
  ]);
  await session.app.evaluate(({ shell }) => void (shell.showItemInFolder = (path) => (globalThis.revealedPath = path)));
  await getButton(page, 'Show the file in its directory').click();
  await expect.poll(() => session.app.evaluate(() => globalThis.revealedPath)).toBe(workbook);
});

test('an index is exported from the catalog to Excel in three clicks', async () => {
  await saveConnections(page, { warehouse: hive.url, search: search.url });
  await clickCatalogRow(page, 'search');
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill(index);
  const workbook = join(directory, 'orders.xlsx');
  // The stub replaces the second click, on the dialog's Save button.
  await stubNativeDialog(session.app, 'showSaveDialog', { filePath: workbook });
  await getCatalogRow(page, index).hover();
  await getButton(getCatalogRow(page, index), 'Export…').click();
  await expect(page.getByRole('list', { name: 'What this run will do' })).toContainText(workbook);
  await checkScreen(page, 'files-export');
  await getButton(page.getByRole('dialog'), 'Start').click();
  await expect(page.getByText('2 rows written to orders.xlsx.')).toBeVisible();

  expect((await readSheet(workbook)).sort()).toEqual([
    ['doc_id', 'city', 'note', 'paymentId'],
    ['o1', '上海', '=1+1', '9007199254740993'],
    ['o2', 'Dresden', 'plain', 2],
  ]);
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
});

test('a dropped CSV shows its inferred settings, and is loaded into Hive', async () => {
  const [file, table] = [join(directory, 'customers.csv'), names.getName('customers')];
  writeFileSync(file, 'Customer list\nzip;city;total\n01067;Köln;12,50\n00501;"A;B";0,10\nSumme;;12,60\n', 'latin1');
  await dropFile(page, file);
  await expect(page.getByText(/is not valid UTF-8 text/)).toBeVisible();
  await getFileSettings().getByRole('combobox', { name: 'Encoding' }).fill('windows-1252');
  await page.keyboard.press('Enter');
  await expect(getFieldRow(page, 'total')).toBeVisible();
  await expect(getFileSettings().getByRole('combobox', { name: 'Delimiter' })).toHaveAttribute(
    'placeholder',
    'Auto (;)',
  );
  await expect(getFileSettings().getByLabel('Header row')).toHaveAttribute('placeholder', 'Auto (2)');
  await expect(getFileSettings().getByLabel('Footer rows')).toHaveAttribute('placeholder', 'Auto (1)');
  await expect(getFileSettings().getByRole('button', { name: /Decimal separator$/ })).toHaveText('Auto (,)');

  await page.getByRole('combobox', { name: 'Target name' }).fill(table);
  await page.keyboard.press('Enter');
  await waitForSample(page);
  await checkScreen(page, 'files-dropped');
  await startRun(page);
  await expect(page.getByText(`2 rows written to ${table}.`)).toBeVisible();
  expect(
    await queryHive(hive, `SELECT zip, city, CAST(total * 100 AS INT) FROM ${table}`).then((rows) => rows.sort()),
  ).toEqual([
    ['00501', 'A;B', '10'],
    ['01067', 'Köln', '1250'],
  ]);
});

test('a typed path needs a native confirmation, and a chosen existing target is replaced by name', async () => {
  const [source, target] = ['typed.csv', 'existing.csv'].map((name) => join(directory, name));
  writeFileSync(source, 'code,formula\nk1,=1+1\n');
  writeFileSync(target, 'old\nrow\n');
  await getButton(page, 'Open the job').click();
  await page.getByRole('tab', { name: 'Job file' }).click();
  await page
    .getByRole('textbox', { name: 'Job file' })
    .fill(`version: 1\nfrom: { file: ${source} }\nto: { hive: warehouse }\n`);
  await expect(getButton(page, 'Allow access…')).toBeVisible();
  await checkScreen(page, 'files-typed');
  await stubNativeDialog(session.app, 'showMessageBox', { response: 1 });
  await getButton(page, 'Allow access…').click();
  await expect(getFieldRow(page, 'formula')).toBeVisible();

  await stubNativeDialog(session.app, 'showSaveDialog', { filePath: target });
  await selectOption(page, 'Target connection', /^File/);
  await expect(page.getByRole('button', { name: /Write mode$/ })).toHaveText('Replace');
  await getButton(page, 'Target settings').click();
  await checkScreen(page, 'files-target-settings');
  await page.getByText('Escape text that looks like a formula').click();
  await page.keyboard.press('Escape');
  await getButton(page, 'Run').click();
  await page.getByLabel('Type existing.csv to confirm').fill('existing.csv');
  await getButton(page.getByRole('dialog'), 'Start').click();
  await expect(page.getByText('1 row written to existing.csv.')).toBeVisible();
  await expect(getCounter(page, 'Read')).toHaveText('1');
  expect(readFileSync(target, 'utf8').replaceAll('\r', '')).toBe('\uFEFFcode,formula\nk1,=1+1\n');
  await getButton(page, 'History').click();
  await checkScreen(page, 'files-history');
});
