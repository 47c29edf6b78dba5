import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { writeJob } from '../support/forager.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import {
  getButton,
  getCatalogRow,
  clickCatalogRow,
  checkScreen,
  launchApp,
  getRunStatus,
  startRun,
} from './app.fixture.ts';

const PASSWORD = 'marked-Pa55word';
const BASIC_CREDENTIALS = Buffer.from(`ada:${PASSWORD}`).toString('base64');
const search = await getServer('es8');
const names = createScratchNames({ search });
test.afterAll(names.cleanUp);

/** Records every response and event that the main process sends to the page in `globalThis.sentMessages`. */
const recordMessages = (app) =>
  app.evaluate(({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows();
    const recordMessage = (message) => (globalThis.sentMessages.push(JSON.stringify(message)), message);
    globalThis.sentMessages = [];
    const send = webContents.send.bind(webContents);
    webContents.send = (...message) => send(...recordMessage(message));
    const handleCall = webContents.ipc._invokeHandlers.get('call');
    webContents.ipc.removeHandler('call');
    webContents.ipc.handle('call', async (...callArguments) => recordMessage(await handleCall(...callArguments)));
  });

const findFilesContaining = (directory, text) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => ['utf8', 'utf16le'].some((encoding) => readFileSync(file).includes(text, 0, encoding)));

test('a password is sent to the server, and never to the page or a file', async () => {
  // The proxy requires basic authentication, and echoes the password when it rejects a write.
  const gateway = await startHttpProxy(search, ({ path, headers }) => {
    if (headers.authorization !== `Basic ${BASIC_CREDENTIALS}`) return { status: 401, body: 'who are you?' };
    return path.includes('_bulk')
      ? { status: 403, body: `${PASSWORD} (${BASIC_CREDENTIALS}) may not write` }
      : undefined;
  });
  await putDocuments(search, names.getName('source'), { a: { n: 1 } });

  const firstSession = await launchApp();
  await recordMessages(firstSession.app);
  // Disables encryption, so that the test never writes to the host's keychain.
  await firstSession.app.evaluate(({ safeStorage }) => {
    safeStorage.isAsyncEncryptionAvailable = async () => false;
    safeStorage.isEncryptionAvailable = () => false;
  });
  const dialog = firstSession.page.getByRole('dialog');
  await firstSession.page.getByLabel('Paste a JDBC URL').fill(gateway.url.replace('//', `//ada:${PASSWORD}@`));
  await getButton(firstSession.page, 'Connect').click();
  await expect(dialog.getByLabel('URL', { exact: true })).toHaveValue(gateway.url);
  await expect(dialog.getByLabel('User', { exact: true })).toHaveValue('ada');
  await dialog.getByLabel('Name', { exact: true }).fill('guarded');
  await expect(dialog).toContainText('the secret is not stored');
  for (const sectionTitle of ['Certificates', 'SSH tunnel']) await getButton(dialog, sectionTitle).click();
  await checkScreen(firstSession.page, 'connection-advanced');
  await getButton(dialog, 'Save').click();
  await getCatalogRow(firstSession.page, 'guarded').click();
  await expect(getCatalogRow(firstSession.page, names.getName('source'))).toBeVisible();
  const sentMessages = await firstSession.app.evaluate(() => globalThis.sentMessages);
  await firstSession.close();

  const job = writeJob({
    from: { elasticsearch: 'guarded', index: names.getName('source') },
    to: { elasticsearch: 'guarded', index: names.getName('target') },
  });
  const { app, page, close } = await launchApp({ home: firstSession.home, job });
  await recordMessages(app);
  const passwordInput = page.getByRole('dialog', { name: 'Log in to guarded' }).getByLabel('Password');
  await passwordInput.fill('wrong');
  await checkScreen(page, 'password');
  await passwordInput.press('Enter');
  await getButton(page, 'Try again').first().click();
  await passwordInput.fill(PASSWORD);
  await passwordInput.press('Enter');
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Failed');

  await gateway.close();
  await clickCatalogRow(page, 'guarded');
  await expect(page.getByRole('complementary').getByRole('alert')).toContainText('refused the connection');
  await checkScreen(page, 'server-down');
  sentMessages.push(...(await app.evaluate(() => globalThis.sentMessages)));
  await close();

  expect(sentMessages.join()).toContain('may not write');
  for (const secret of [PASSWORD, BASIC_CREDENTIALS]) {
    expect(sentMessages.filter((message) => message.includes(secret))).toEqual([]);
    expect(findFilesContaining(firstSession.home, secret)).toEqual([]);
  }
});

test('the URL and credentials are extracted from a pasted command, and other text is rejected', async () => {
  const { app, page, home, close } = await launchApp();
  await app.evaluate(({ safeStorage }) => {
    safeStorage.isAsyncEncryptionAvailable = async () => false;
    safeStorage.isEncryptionAvailable = () => false;
  });
  const dialog = page.getByRole('dialog');
  const urlField = dialog.getByLabel('URL', { exact: true });
  const hiveUrl = `jdbc:hive2://127.0.0.1:${search.port}/default`;
  await page.getByLabel('Paste a JDBC URL').fill(`beeline -u "${hiveUrl}" -n ada -p ${PASSWORD}`);
  await getButton(page, 'Connect').click();
  await expect(urlField).toHaveValue(hiveUrl);
  await expect(dialog.getByLabel('User', { exact: true })).toHaveValue('ada');

  await urlField.fill(`${hiveUrl} ada ${PASSWORD}`);
  await getButton(dialog, 'Save').click();
  await expect(dialog).toContainText('This is not a valid URL');
  await checkScreen(page, 'connection-invalid-url');

  for (const [pastedText, expectedUrl] of [
    [`ada:${PASSWORD}@127.0.0.1:${search.port}`, `https://127.0.0.1:${search.port}`],
    [`curl -u ada:${PASSWORD} ${search.url}/_cat/indices`, search.url],
  ]) {
    await urlField.fill(pastedText);
    await urlField.blur();
    await expect(urlField).toHaveValue(expectedUrl);
  }
  await getButton(dialog, 'Save').click();
  await expect(getCatalogRow(page, 'elasticsearch')).toBeVisible();
  await close();
  expect(findFilesContaining(home, search.url)).not.toEqual([]);
  expect(findFilesContaining(home, PASSWORD)).toEqual([]);
});
