import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { writeJob } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments, putDocuments } from '../support/search.ts';
import {
  getButton,
  getCatalogRow,
  checkScreen,
  clickCatalogRow,
  launchApp,
  openJobFile,
  openSavedJob,
  getRunStatus,
  startRun,
  getUnsavedEditsBar,
} from './app.fixture.ts';
import { selectOption, getFieldRow, getInspector, waitForSample, getSearchBox } from './editor.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const [orders, refunds] = [names.getName('orders'), names.getName('refunds')];
const EMAIL = 'ann@example.com';
const createIndexSpec = (label) => ({ elasticsearch: 'search', index: names.getName(label) });
const readText = (file) => readFileSync(file, 'utf8');
let session, page;

test.beforeAll(async () => {
  const buildCreateTableSql = (name) =>
    `CREATE EXTERNAL TABLE ${name} (id BIGINT) PARTITIONED BY (dt STRING) TBLPROPERTIES ('external.table.purge' = 'true')`;
  [session] = await Promise.all([
    launchApp({ connections: { warehouse: hive.url, search: search.url } }),
    queryHive(
      hive,
      buildCreateTableSql(orders),
      buildCreateTableSql(refunds),
      `ALTER TABLE ${orders} ADD PARTITION (dt = '2024-03-01') PARTITION (dt = '2024-03-02')`,
    ),
    putDocuments(search, names.getName('people'), { a: { email: EMAIL, tags: ['a', 'b,c'] } }),
  ]);
  page = session.page;
  page.setDefaultTimeout(30_000);
});
test.afterAll(() => Promise.all([names.cleanUp(), session.close()]));

async function commitText(label, text) {
  await page.getByRole('combobox', { name: label }).fill(text);
  await page.keyboard.press('Enter');
}

/** Closing the tab runs any pending autosave first, so the file is final afterwards. */
async function closeAndDiscardEdits(file) {
  await page.keyboard.press('ControlOrMeta+W');
  await getButton(page.getByRole('dialog'), 'Discard the edits').click();
  await expect(page.getByRole('navigation').getByTitle(file)).not.toBeAttached();
}

async function openTableFromCatalog(name) {
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
  for (const parent of ['warehouse', 'default']) {
    if ((await getCatalogRow(page, parent).getAttribute('aria-expanded')) !== 'true')
      await clickCatalogRow(page, parent);
  }
  await page.getByRole('searchbox', { name: 'Filter by name' }).fill(name);
  await clickCatalogRow(page, name);
  await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
}

test('a change of source keeps the filter, and is not autosaved', async () => {
  const from = { hive: 'warehouse', table: orders, where: "dt = '${date}'" };
  const file = await openSavedJob(session, { from, to: createIndexSpec('unused') });
  const originalText = readText(file);
  await commitText('Source name', refunds);
  await expect(getUnsavedEditsBar(page)).toContainText("these edits change the job's source");
  await expect(page.getByRole('region', { name: 'Filters', exact: true })).toContainText(from.where);
  await checkScreen(page, 'editor-unsaved');

  await getButton(page, 'Save as a new job').click();
  await expect(getUnsavedEditsBar(page)).toBeHidden();
  const copyFileName = readdirSync(join(session.home, 'jobs')).find((name) => name.includes('refunds'));
  expect(readText(join(session.home, 'jobs', copyFileName))).toBe(originalText.replace(orders, refunds));
  expect(readText(file)).toBe(originalText);
});

test('a source name replaces a query only after a confirmation', async () => {
  const from = { hive: 'warehouse', query: "SELECT '${date}' AS day" };
  const file = await openSavedJob(session, { from, to: createIndexSpec('unused') });
  const originalText = readText(file);
  await commitText('Source name', refunds);
  await getButton(page.getByRole('dialog'), 'Go back').click();
  await expect(page.getByRole('region', { name: 'Filters', exact: true })).toContainText(from.query);
  await commitText('Source name', refunds);
  await getButton(page.getByRole('dialog'), 'Remove the query').click();
  await closeAndDiscardEdits(file);
  expect(readText(file)).toBe(originalText);
});

test('a misspelled key, a blocked mapping and an empty file are not autosaved', async () => {
  const file = await openSavedJob(session, { from: createIndexSpec('people'), to: createIndexSpec('unused') });
  const originalText = readText(file);
  await waitForSample(page);
  await page.getByRole('tab', { name: 'Job file' }).click();
  const editor = page.getByRole('textbox', { name: 'Job file' });
  for (const text of [`${originalText}timzone: UTC\n`, `${originalText}key: [nope]\n`]) {
    await editor.fill(text);
    await expect(getUnsavedEditsBar(page)).toContainText('the job cannot run with these edits');
    await getButton(page, 'Revert').click();
    await expect(getUnsavedEditsBar(page)).toBeHidden();
  }
  await editor.clear();
  await closeAndDiscardEdits(file);
  expect(readText(file)).toBe(originalText);
});

test('a file outside the data directory is written only on request', async () => {
  const file = writeJob({ from: createIndexSpec('people'), to: createIndexSpec('unused') });
  const originalText = readText(file);
  await openJobFile(session, file);
  await getFieldRow(page, 'tags').getByRole('checkbox').click();
  await page.keyboard.press('ControlOrMeta+W');
  await expect(page.getByRole('dialog')).toContainText('edits that are not saved');
  await checkScreen(page, 'editor-leave-unsaved');
  expect(readText(file)).toBe(originalText);
  await getButton(page.getByRole('dialog'), 'Save').click();
  await expect(page.getByRole('navigation').getByTitle(file)).not.toBeAttached();
  expect(readText(file)).toContain('{ from: tags, skip: true }');
});

test('a skip that is saved as a rule also excludes metadata fields from the target', async () => {
  const source = names.getName('sparse');
  await callJson(search, 'PUT', `/${source}`, { mappings: { properties: { unused: { type: 'keyword' } } } });
  await callJson(search, 'PUT', `/${source}/_doc/a?refresh=true`, { n: 1 });
  const fields = [{ from: 'unused', to: 'renamed' }];
  const file = await openSavedJob(session, { from: createIndexSpec('sparse'), to: createIndexSpec('dense'), fields });
  await waitForSample(page);
  await getSearchBox(page).fill('fill<1%');
  await page.getByRole('button', { name: /^Select \d+ fields$/ }).click();
  const include = getInspector(page).getByRole('checkbox', { name: 'Include' });
  if (!(await include.isChecked())) await getInspector(page).getByText('Include').click();
  await getInspector(page).getByText('Include').click();
  await getButton(page, 'Keep as a rule').click();
  await expect.poll(() => readText(file)).toContain('rules:');
  for (const name of ['_routing', '_version', 'unused'])
    await expect(getFieldRow(page, name).getByRole('checkbox')).not.toBeChecked();
  expect(readText(file)).not.toMatch(/from: _(routing|version)/);
});

test('a loss is accepted after its lossless fix is offered, undone and withdrawn', async () => {
  const fields = [
    { from: 'email', transforms: [{ hash: 'sha256' }] },
    { from: 'email', to: 'contact' },
    { from: 'tags', shape: 'join' },
  ];
  const file = await openSavedJob(session, {
    from: createIndexSpec('people'),
    to: createIndexSpec('accepted'),
    fields,
  });
  await waitForSample(page);
  const findCard = (code) => getInspector(page).locator('.notice', { has: page.getByText(code, { exact: true }) });
  const [leakCard, joinCard] = [findCard('mapping.clear-copy'), findCard('judge.ambiguous-join')];
  await expect(leakCard.getByRole('button')).toHaveText(['email', 'Hash this field too', 'Accept this loss']);
  await expect(joinCard.getByRole('button')).toHaveText(['tags', 'Keep it as JSON text', 'Accept this loss']);
  await checkScreen(page, 'editor-losses');

  await getButton(leakCard, 'Accept this loss').click();
  await getButton(page, 'Undo').click();
  await getButton(leakCard, 'Accept this loss').click();
  await getButton(joinCard, 'Accept this loss').click();
  await expect.poll(() => readText(file)).toContain('accept: [ mapping.clear-copy, judge.ambiguous-join ]');
  await getButton(leakCard, 'Withdraw acceptance').click();
  await getButton(leakCard, 'Hash this field too').click();
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Done');
  const { a: document } = await fetchDocuments(search, names.getName('accepted'));
  expect(document).toEqual({ email: expect.stringMatching(/^\w{64}$/), contact: document.email, tags: 'a,b,c' });
});

test('the automatic partition filter is shown, and one click removes it', async () => {
  await openTableFromCatalog(orders);
  const bar = page.getByRole('region', { name: 'Automatic filter' });
  await expect(bar).toContainText("Only the newest partition is read (1 of 2): dt = '2024-03-02'");
  await checkScreen(page, 'editor-automatic-filter');
  await getButton(bar, 'Read all partitions').click();
  await expect(page.getByRole('main')).not.toContainText('2024-03-02');
});

test('a production connection is never the default target, and has a badge once selected', async () => {
  await getCatalogRow(page, 'search').hover();
  await getCatalogRow(page, 'search').getByRole('button', { name: /^Edit/ }).click();
  await page.getByRole('dialog').getByText('Production').click();
  await getButton(page.getByRole('dialog'), 'Save').click();
  await expect(getCatalogRow(page, 'search')).toContainText('PROD');

  await openTableFromCatalog(refunds);
  const target = page.getByRole('region', { name: 'To', exact: true });
  await expect(getFieldRow(page, 'id')).toBeVisible();
  await expect(target).toContainText('Choose the target connection');
  await expect(page.getByRole('alert')).toHaveCount(0);
  await checkScreen(page, 'editor-no-default-target');
  await getButton(page, 'Run').click();
  await expect(target.getByRole('button', { name: /Target connection$/ })).toBeFocused();

  await selectOption(page, 'Target connection', /^search\s*PROD/);
  await expect(target).toContainText('PROD');
  await commitText('Target name', names.getName('live'));
  await checkScreen(page, 'editor-production');
  await getButton(page, 'Run').click();
  await expect(page.getByRole('dialog')).toContainText('search is marked as production');
  await getButton(page.getByRole('dialog'), 'Cancel').click();
});
