import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { writeJob } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import {
  getButton,
  checkScreen,
  launchApp,
  openJobFile,
  openSavedJob,
  resizeWindow,
  getRunStatus,
  startRun,
} from './app.fixture.ts';
import { getStatusCounts, listTruncatedNames, getFieldRow, getInspector, waitForSample } from './editor.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const POSTCODE = 'customerShippingAddressPostalCode';
const from = { elasticsearch: 'search', index: names.getName('orders') };
const createTarget = (label) => ({ elasticsearch: 'search', index: names.getName(label) });
let session, page, dialog;

test.describe.configure({ mode: 'serial' });
test.beforeAll(async () => {
  [session] = await Promise.all([
    launchApp({ connections: { warehouse: hive.url, search: search.url } }),
    putDocuments(search, from.index, { a: { [`${POSTCODE}Primary`]: '200000', [`${POSTCODE}Extension`]: '01' } }),
  ]);
  page = session.page;
  dialog = page.getByRole('dialog');
});
test.afterAll(() => Promise.all([names.cleanUp(), session.close()]));

test('a shortcut commits the pending input, and each run and job retains its parameters', async () => {
  const dayInput = page.getByRole('textbox', { name: 'day' });
  const file = await openSavedJob(session, { from, to: { elasticsearch: 'search' } });
  await page.getByRole('combobox', { name: 'Target name' }).fill(names.getName('day_${day}'));
  await page.keyboard.press('ControlOrMeta+R');
  await expect(dayInput).toBeFocused();
  await page.keyboard.type('1\n2');
  await page.keyboard.press('ControlOrMeta+R');
  await expect(dialog).toContainText(`Create the index ${names.getName('day_12')}.`);
  await getButton(dialog, 'Start').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  await page.keyboard.press('Tab');
  await expect(getButton(page, 'Open the job')).toBeFocused();
  await page.keyboard.press('Enter');
  await dayInput.fill('13');
  await page.keyboard.press('ControlOrMeta+W');
  await expect(dayInput).toBeHidden();
  await openJobFile(session, file);
  await expect(dayInput).toHaveValue('13');
  await getButton(page, `Run: ${names.getName('day_12')}`).click();
  await getButton(page, 'Open the job').click();
  await expect(dayInput).toHaveValue('12');
});

test('a job with params shows its defaults, retains them when saved, and reports a run without rows', async () => {
  const file = await openSavedJob(session, {
    params: { date: { type: 'date', default: 'yesterday', format: 'yyyyMMdd' } },
    from: { ...from, filter: [{ field: `${POSTCODE}Primary`, eq: '${date}' }] },
    to: createTarget('dated'),
  });
  const dateInput = page.getByRole('textbox', { name: 'date' });
  await expect(dateInput).toHaveValue('yesterday');
  await dateInput.fill('2026-12-24');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('group', { name: 'Parameters' })).toContainText('20261224');
  await dateInput.fill('');
  await page.keyboard.press('Enter');
  await expect(dateInput).toHaveValue('yesterday');
  await page.getByRole('combobox', { name: 'Target name' }).fill(names.getName('dated_${date}'));
  await page.keyboard.press('ControlOrMeta+S');
  await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/default: yesterday[^]*dated_\$\{date\}/);
  await checkScreen(page, 'editor-typed-parameters');
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Done');
  await expect(page.getByText('No rows were read')).toBeVisible();
  await checkScreen(page, 'run-no-rows');
  await getButton(page, 'Open the job').click();
  await expect(dateInput).toHaveValue(/^\d{4}-\d\d-\d\d$/);
});

test('long names are truncated in the middle in a narrow window, and one fix maps only the whole document', async () => {
  await openSavedJob(session, {
    from,
    to: { hive: 'warehouse', table: names.getName('whole') },
    fields: [{ from: '_source' }],
  });
  await waitForSample(page);
  await expect(getStatusCounts(page)).toContainText('4 ready');
  await resizeWindow(session.app, 1000, 720);
  await getFieldRow(page, `${POSTCODE}Extension`).click();
  await expect.poll(() => listTruncatedNames(page)).toContain('customer_shipping_address_postal_code');
  await expect(getFieldRow(page, `${POSTCODE}Extension`).getByText('_extension')).toBeInViewport({ ratio: 0.99 });
  await expect(getInspector(page)).toContainText('→ customer_shipping_address_postal_code_extension');
  await checkScreen(page, 'editor-long-names');
  await resizeWindow(session.app, 1280, 720);

  for (const suffix of ['Primary', 'Extension'])
    await getFieldRow(page, POSTCODE + suffix)
      .getByRole('checkbox')
      .click();
  await page.getByRole('tab', { name: /^Review/ }).click();
  await expect(getStatusCounts(page)).toContainText('1 blocked');
  await checkScreen(page, 'editor-emptied');
  await getButton(page, 'Remove the skips and take the document whole').click();
  await expect(page.getByRole('table', { name: 'Preview' }).getByRole('rowheader')).toHaveText([
    'doc_id',
    'doc_source',
  ]);
  await expect(page.getByRole('table', { name: 'Preview' })).toContainText(`"${POSTCODE}Primary":"200000"`);
});

test('planning does not repeat a slow Hive query, and the run shows its activity and can be cancelled', async () => {
  const view = names.getName('slow');
  const setViewDelay = (delayMs) =>
    queryHive(
      hive,
      `CREATE OR REPLACE VIEW ${view} AS SELECT max(reflect('java.lang.Thread', 'sleep', pause)) AS slept
       FROM (SELECT explode(array(${delayMs}L)) AS pause) pauses`,
    );
  await setViewDelay(0);
  await openJobFile(
    session,
    writeJob({ from: { hive: 'warehouse', query: `SELECT * FROM ${view}` }, to: createTarget('slow') }),
  );
  await getFieldRow(page, 'slept').waitFor();
  await waitForSample(page);
  // If planning ran the query again, the wait for the Start button would time out.
  await setViewDelay(90_000);
  await startRun(page);
  const progress = page.getByRole('region', { name: 'Progress' });
  await expect(progress.locator('[aria-current=step]')).toContainText('Query');
  await expect(progress.getByText(/^(Hive is running the statement|Waiting in Hive's queue)$/)).toBeVisible();
  await checkScreen(page, 'waiting-for-hive');
  await getButton(page, 'Cancel the run').click();
  await getButton(dialog, 'Cancel the run').click();
  await expect(getRunStatus(page)).toHaveText('Cancelled');
});

test('neither Escape nor closing the window discards edits without a confirmation', async () => {
  const file = await openSavedJob(session, { from, to: createTarget('unused') });
  await getButton(page, 'Target settings').click();
  await page.getByRole('textbox', { name: 'Max rejected rows' }).fill('5');
  // The run shortcut is ignored while the settings popover is open.
  await page.keyboard.press('ControlOrMeta+R');
  await page.keyboard.press('ControlOrMeta+S');
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('maxRejects: 5');
  await expect(page.getByRole('heading', { name: 'Before you start', includeHidden: true })).toHaveCount(0);
  await page.keyboard.press('Escape');

  await getButton(page, 'Lucene').click();
  await page.getByRole('textbox', { name: 'Lucene query' }).fill('_id:"b" ');
  await expect(dialog).toContainText('0 documents match');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('heading', { name: 'Discard the edits to this query?' })).toBeVisible();
  await checkScreen(page, 'editor-query-unapplied');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('textbox', { name: 'Lucene query' })).toBeFocused();
  await getButton(dialog, 'Apply').click();
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('_id:');

  await page.getByRole('tab', { name: 'Job file' }).click();
  await page.getByRole('textbox', { name: 'Job file' }).fill('fields: [{ from: half');
  await expect(page.getByText(/^Not saved/)).toBeVisible();
  const promptDetail = await session.app.evaluate(
    ({ BrowserWindow, dialog }) =>
      new Promise((resolve) => {
        dialog.showMessageBox = async (_window, { detail }) => (resolve(detail), { response: 0 });
        BrowserWindow.getAllWindows()[0].close();
      }),
  );
  expect(promptDetail).toContain('not valid YAML');
  // The window is still open. `close` later confirms discarding the edits.
  await expect(page.getByRole('textbox', { name: 'Job file' })).toHaveText('fields: [{ from: half');
});
