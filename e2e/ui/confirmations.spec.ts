import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { runForager, writeJob } from '../support/forager.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { createScratchNames } from '../support/scratch.ts';
import { countDocuments, fetchDocuments, putDocuments } from '../support/search.ts';
import { getButton, checkScreen, launchApp, openJobFile, getRunStatus } from './app.fixture.ts';
import { selectOption } from './editor.fixture.ts';

const search = await getServer('es8');
const names = createScratchNames({ search });
const source = names.getName('source');
const documents = { a: { n: '1' }, b: { n: 'two' }, c: { n: '3' } };

const createJob = (label, to, from) => ({
  from: { elasticsearch: 'search', index: source, ...from },
  to: { elasticsearch: 'gateway', index: names.getName(label), ...to },
});

let session;
let page;
let dialog;
let gateway;
let onGatewayRequest;

test.beforeAll(async () => {
  gateway = await startHttpProxy(search, (request) => onGatewayRequest?.(request));
  [session] = await Promise.all([
    launchApp({ connections: { search: search.url, gateway: gateway.url } }),
    putDocuments(search, source, documents),
  ]);
  page = session.page;
  dialog = page.getByRole('dialog');
});
test.afterAll(async () => {
  await session.close();
  await Promise.all([names.cleanUp(), gateway.close()]);
});

test('the preflight dialog and the receipt show both addresses and the source filter', async () => {
  await openJobFile(session, writeJob(createJob('filtered', {}, { query: 'n:1' })));
  await getButton(page, 'Run').click();
  const expectedTexts = [search.url, gateway.url, 'n:1'];
  await expect(dialog.getByRole('definition')).toContainText(expectedTexts);
  await getButton(dialog, 'Start').click();
  await expect(page.getByRole('region', { name: 'Receipt' }).getByRole('definition')).toContainText(expectedTexts);
  await checkScreen(page, 'receipt-filter');
});

test('a sync of a filtered source needs a delete scope and the target name, and shows four counts', async () => {
  const index = names.getName('synced');
  await putDocuments(search, index, { a: { n: '1' }, b: { n: 'edited' }, stray: { n: '4' } });
  await openJobFile(session, writeJob(createJob('synced', {}, { query: 'n:*' })));
  await selectOption(page, 'Write mode', /^Sync/);
  const fixButton = getButton(page, 'Delete every record that the source lacks').first();
  await expect(fixButton).toBeVisible();
  await checkScreen(page, 'sync-scope');
  await fixButton.click();
  await getButton(page, 'Run').click();
  const nameField = dialog.getByLabel(`Type ${index} to confirm`);
  await expect(nameField).toBeVisible();
  await expect(getButton(dialog, 'Start')).toBeDisabled();
  await nameField.fill(index);
  await checkScreen(page, 'preflight-sync');
  await getButton(dialog, 'Start').click();
  await expect(page.getByRole('region', { name: 'Receipt' })).toContainText('Inserted1Updated1Deleted1Unchanged1');
  await checkScreen(page, 'receipt-sync');
  expect(await fetchDocuments(search, index)).toEqual(documents);
});

test('a replay with a job changed to mode delete requires a confirmation and the target name', async () => {
  const index = names.getName('replayed');
  const file = writeJob({ ...createJob('replayed', { mode: 'append' }), fields: [{ from: 'n', type: 'long' }] });
  expect((await runForager(['run', file], { home: session.home })).code).toBe(3);
  await putDocuments(search, index, { b: { n: 2 } });
  writeFileSync(file, readFileSync(file, 'utf8').replace('mode: append', 'mode: delete'));

  await getButton(page, 'History').click();
  await page.getByRole('row', { name: index }).click();
  await getButton(page, 'Replay the rejects').click();
  await expect(dialog).toContainText('used mode Append, but the job now has mode Delete');
  await dialog.getByLabel(`Type ${index} to confirm`).fill(index);
  await expect(getButton(dialog, 'Start')).toBeDisabled();
  await checkScreen(page, 'preflight-replay');
  expect(await countDocuments(search, index)).toBe(3);

  await dialog.getByText('Replay through the changed job').click();
  await getButton(dialog, 'Start').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  expect(Object.keys(await fetchDocuments(search, index)).sort()).toEqual(['a', 'c']);
});

test('a pause at the start of the Publish phase delays the alias swap', async () => {
  const index = names.getName('paused');
  await putDocuments(search, index, { old: { n: '0' } });
  const [publishStarted, paused] = [Promise.withResolvers(), Promise.withResolvers()];
  let hasWritten = false;
  onGatewayRequest = ({ path }) => {
    hasWritten ||= path.includes('_bulk');
    if (!hasWritten || !path.includes('_refresh')) return undefined;
    publishStarted.resolve();
    return paused.promise;
  };
  await openJobFile(session, writeJob(createJob('paused', { mode: 'replace' })));
  await getButton(page, 'Run').click();
  await dialog.getByLabel(`Type ${index} to confirm`).fill(index);
  await getButton(dialog, 'Start').click();
  await publishStarted.promise;
  await getButton(page, 'Pause').click();
  await expect(getRunStatus(page)).toHaveText('Paused');
  paused.resolve();

  // The verification before the alias swap is the last step that runs during the pause.
  const getReceipt = async () => (await runForager(['runs'], { home: session.home })).json[0];
  await expect.poll(async () => (await getReceipt()).checks?.lookedUp).toBe(3);
  expect((await getReceipt()).status).toBe('running');
  expect(await fetchDocuments(search, index)).toEqual({ old: { n: '0' } });
  await getButton(page, 'History').click();
  await expect(page.getByRole('row', { name: index })).toContainText('Paused');
  await page.getByRole('row', { name: index }).click();
  await getButton(page, 'Continue').click();
  await expect(getRunStatus(page)).toHaveText('Done');
  expect(await fetchDocuments(search, index)).toEqual(documents);
});

test('History sets the retention period that the command line uses', async () => {
  await getButton(page, 'History').click();
  const select = page.getByRole('button', { name: 'Delete rejects after' });
  await expect(select).toHaveText('30 days');
  await select.click();
  await page.getByRole('option', { name: '7 days' }).click();
  await getButton(dialog, 'Shorten and delete').click();
  await expect(select).toHaveText('7 days');
  await checkScreen(page, 'history-retention');
  expect((await runForager(['retention'], { home: session.home })).json.days).toBe(7);
});
