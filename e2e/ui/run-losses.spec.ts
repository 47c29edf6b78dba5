import { readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { startHttpProxy } from '../support/http-proxy.ts';
import { callJson } from '../support/http.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import { getButton, checkScreen, launchApp, openSavedJob, getRunStatus } from './app.fixture.ts';

const search = await getServer('es8');
const names = createScratchNames({ search });
const source = names.getName('source');

const createJob = (to) => ({
  from: { elasticsearch: 'search', index: source },
  to: { elasticsearch: 'gateway', ...to },
});

let session;
let page;
let gateway;
let onGatewayRequest;

test.beforeAll(async () => {
  gateway = await startHttpProxy(search, (request) => onGatewayRequest?.(request));
  [session] = await Promise.all([
    launchApp({ connections: { search: search.url, gateway: gateway.url } }),
    putDocuments(search, source, { a: { n: 1, quantity: 2 } }),
  ]);
  page = session.page;
});
test.afterAll(async () => {
  await session.close();
  await Promise.all([names.cleanUp(), gateway.close()]);
});

test('the preflight dialog lists added fields and accepts a loss, and the receipt shows both', async () => {
  const [index, pipeline] = [names.getName('piped'), names.getName('pipeline')];
  await putDocuments(search, index, { old: { n: 0 } });
  await openSavedJob(session, createJob({ index, mode: 'append', pipeline }));
  await callJson(search, 'PUT', `/_ingest/pipeline/${pipeline}`, { processors: [] });
  try {
    await expect(page.getByText('quantity').first()).toBeVisible();
    await callJson(search, 'PUT', `/${index}/_settings`, { 'index.default_pipeline': names.getName('masking') });
    await getButton(page, 'Run').click();
    const dialog = page.getByRole('dialog');
    await expect(dialog.getByRole('definition')).toContainText(['quantity']);
    await expect(getButton(dialog, 'Start')).toBeDisabled();
    await checkScreen(page, 'preflight-loss');
    await getButton(dialog, 'Accept this loss').click();
    await getButton(dialog, 'Start').click();
    const receipt = page.getByRole('region', { name: 'Receipt' });
    await expect(receipt.getByRole('definition')).toContainText(['quantity', 'es.plan.pipelineBypassed']);
    await checkScreen(page, 'receipt-loss');
  } finally {
    await callJson(search, 'PUT', `/${index}/_settings`, { 'index.default_pipeline': null });
    await callJson(search, 'DELETE', `/_ingest/pipeline/${pipeline}`);
  }
});

test('a loss that is found at run time is accepted with a button', async () => {
  const index = names.getName('replaced');
  await putDocuments(search, index, { old: { n: 0 } });
  onGatewayRequest = async ({ path }) => {
    if (path.includes('_bulk')) await putDocuments(search, index, { concurrent: { n: 5 } });
  };
  const file = await openSavedJob(session, createJob({ index, mode: 'replace' }));
  await getButton(page, 'Run').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel(`Type ${index} to confirm`).fill(index);
  await getButton(dialog, 'Start').click();
  await expect(getRunStatus(page)).toHaveText('Failed');
  await checkScreen(page, 'run-time-loss');
  await getButton(page, 'Accept this loss in the job').click();
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('es.replace.targetChanged');
});
