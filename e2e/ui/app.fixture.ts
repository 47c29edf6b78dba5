import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { _electron, expect } from '@playwright/test';
import { detectUrlStore } from '#shared/connectors/connection-url.ts';
import { getElectronLaunchOptions } from '../support/electron.ts';
import { createTempDirectory, writeJob } from '../support/forager.ts';

/** Calls an RPC `method` of the main process from the page, and returns the response: `{ value }` or `{ error }`. */
export const callMainProcess = (page, method, input = {}) =>
  page.evaluate(([method, input]) => window.forager.call(Math.random(), method, input), [method, input]);

/**
 * Launches the built app in English at 1280x720. `connections` maps connection names to URLs, and `job` is the path of
 * a job file to open. The returned `close` fails the test if the page has thrown or logged an error.
 */
export async function launchApp({ home = createTempDirectory(), connections = {}, job } = {}) {
  const options = await getElectronLaunchOptions([...(job ? [job] : []), '--lang=en-US'], { FORAGER_HOME: home });
  const app = await _electron.launch({ ...options, colorScheme: null });
  const page = await app.firstWindow();
  const pageErrors = [];
  page.setDefaultTimeout(60_000);
  page.on('pageerror', (error) => pageErrors.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));
  await resizeWindow(app, 1280, 720);
  await page.getByRole('main').waitFor();

  await saveConnections(page, connections);

  async function close() {
    // Confirms the close prompt, which would otherwise block the teardown of a test that failed during a run.
    await stubNativeDialog(app, 'showMessageBox', { response: 1 });
    await app.close();
    expect(pageErrors).toEqual([]);
  }
  return { app, page, home, close };
}

/** Saves `connections`, which maps names to URLs, and waits until the catalog lists them. */
export async function saveConnections(page, connections) {
  for (const [name, url] of Object.entries(connections)) {
    const response = await callMainProcess(page, 'saveConnection', {
      connection: { name, store: detectUrlStore(url), url },
      secrets: {},
    });
    expect(response.error).toBeUndefined();
  }
  await dispatchWindowFocus(page);
  for (const name of Object.keys(connections)) await getCatalogRow(page, name).waitFor();
}

export const resizeWindow = (app, width, height) =>
  app.evaluate(({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size), [width, height]);

/** Simulates switching back from another application. A display without a window manager emits no focus events. */
export const dispatchWindowFocus = (page) => page.evaluate(() => window.dispatchEvent(new Event('focus')));

/**
 * Makes all later calls of `dialog[dialogMethod]` return `dialogResult`, because Playwright cannot control native
 * dialogs.
 */
export const stubNativeDialog = (app, dialogMethod, dialogResult) =>
  app.evaluate(
    ({ dialog }, [dialogMethod, dialogResult]) => void (dialog[dialogMethod] = async () => dialogResult),
    [dialogMethod, dialogResult],
  );

/** Drops `file` on the window, as a file manager does. */
export async function dropFile(page, file) {
  const devTools = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devTools.send('Input.dispatchDragEvent', {
      type,
      x: 700,
      y: 20,
      data: { items: [], files: [file], dragOperationsMask: 1 },
    });
  }
}

/** Opens a job file through the Open dialog. */
export async function openJobFile({ app, page }, file) {
  await stubNativeDialog(app, 'showOpenDialog', { filePaths: [file] });
  await page.getByRole('complementary').getByRole('button', { name: 'Open a job file…' }).click();
  await expect(page.getByRole('navigation').getByTitle(file)).toBeAttached();
}

/** Writes a job to the data directory, where autosave applies, opens it, and returns its path. */
export async function openSavedJob(session, job) {
  const file = join(session.home, 'jobs', `${randomUUID()}.yaml`);
  cpSync(writeJob(job), file);
  await dispatchWindowFocus(session.page);
  await session.page.getByRole('grid', { name: 'Jobs' }).getByTitle(file).click();
  await expect(session.page.getByRole('navigation').getByTitle(file)).toBeAttached();
  return file;
}

export const getUnsavedEditsBar = (page) => page.getByRole('region', { name: 'Unsaved edits' });

export const getCatalogRow = (page, name) =>
  page.getByRole('treegrid', { name: 'Connections' }).getByRole('row', { name, exact: true });

/**
 * Clicks the catalog row `name`. It hovers first to scroll the row into view, because on focus the tree reverts a
 * scroll whose event it has not yet processed.
 */
export async function clickCatalogRow(page, name) {
  await getCatalogRow(page, name).hover();
  await getCatalogRow(page, name).click();
}

export const getButton = (scope, name) => scope.getByRole('button', { name, exact: true });

export const getRunStatus = (page) => page.getByRole('status', { name: 'Status' });

export const getCounter = (page, name) => page.getByRole('group', { name, exact: true }).locator('strong');

/** Clicks Run in the workspace and Start in the preflight dialog, which must require no confirmation. */
export async function startRun(page) {
  await getButton(page, 'Run').click();
  await getButton(page.getByRole('dialog'), 'Start').click();
}

/**
 * Fails on any serious or critical axe violation on the current screen. If `FORAGER_SCREENSHOTS` is set to a directory,
 * saves a screenshot there for each theme and language, and runs axe on both themes in English.
 */
export async function checkScreen(page, name) {
  const screenshotDirectory = process.env.FORAGER_SCREENSHOTS;
  if (!screenshotDirectory) return expectAccessible(page);
  for (const [theme, language] of [
    ['dark', 'zh-CN'],
    ['light', 'zh-CN'],
    ['dark', 'en'],
    ['light', 'en'],
  ]) {
    await callMainProcess(page, 'setPreferences', { preferences: { theme, language } });
    await page.locator(`html[lang=${language}][data-theme=${theme}]`).waitFor();
    await page.screenshot({ path: join(screenshotDirectory, `${name}-${theme}-${language}.png`) });
    if (language === 'en') await expectAccessible(page);
  }
}

async function expectAccessible(page) {
  // The default mode of axe opens a second page, which Electron does not allow.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  const seriousViolations = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect
    .soft(
      seriousViolations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    )
    .toEqual([]);
}
