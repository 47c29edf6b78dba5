import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { getServer } from '../servers/index.ts';
import { createTempDirectory } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';
import {
  getButton,
  getCatalogRow,
  clickCatalogRow,
  checkScreen,
  launchApp,
  getRunStatus,
  startRun,
} from './app.fixture.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
const [index, table] = [names.getName('orders'), names.getName('plain')];
let session;

test.beforeAll(async () => {
  [session] = await Promise.all([
    launchApp({ connections: { warehouse: hive.url, search: search.url } }),
    queryHive(hive, `CREATE TABLE ${table} (id INT) TBLPROPERTIES ('es.net.http.auth.pass' = 'marked-secret')`),
  ]);
});
test.afterAll(() => Promise.all([names.cleanUp(), session.close()]));

const SCRIPT = `Loading the orders, from the team's wiki:

ADD JAR /opt/elasticsearch-hadoop.jar;
CREATE EXTERNAL TABLE es_orders (id BIGINT, user_name STRING)
STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
TBLPROPERTIES (
  ‘es.nodes’ = ‘old-cluster’,
  'es.resource' = '${index}/doc',
  'es.mapping.id' = 'id',
  'es.mapping.names' = 'user_name:userName',
  'es.index.refresh_interval' = '30s',
  'es.net.http.auth.pass' = 'marked-secret');
INSERT OVERWRITE TABLE es_orders SELECT 7, '上海';
CREATE TABLE orders_back AS SELECT * FROM es_orders;
CREATE TABLE broken (id INT name STRING);
`;

test('a pasted script shows its jobs and the report on its properties, and its first job runs', async () => {
  const { page, home } = session;
  const dialog = page.getByRole('dialog');
  const scriptEditor = dialog.getByRole('textbox', { name: 'HiveQL' });

  await clickCatalogRow(page, 'warehouse');
  await clickCatalogRow(page, 'default');
  await page.getByRole('complementary').getByRole('searchbox').fill(table);
  await getCatalogRow(page, table).hover();
  await getButton(getCatalogRow(page, table), 'Import as a storage-handler table').click();
  await expect(scriptEditor).toContainText(/CREATE .*TABLE[^]*'es.net.http.auth.pass'='…'/);
  await expect(dialog.getByText('It has no storage-handler table')).toBeVisible();
  const file = join(createTempDirectory(), 'script.hql');
  writeFileSync(file, 'CREATE TABLE from_file AS SELECT 1;');
  await dialog.locator('input[type=file]').setInputFiles(file);
  await expect(dialog.getByRole('listitem')).toHaveText([/from_file/]);
  await getButton(dialog, 'Cancel').click();
  await page.getByRole('complementary').getByRole('searchbox').clear();

  await getButton(page.getByRole('main'), 'Import a script…').click();
  await checkScreen(page, 'import-empty');
  await scriptEditor.fill(SCRIPT);
  await expect(dialog.getByRole('listitem')).toHaveText([new RegExp(index), /orders_back/]);
  await expect(dialog.getByRole('alert')).toContainText('Line 15');
  await expect(dialog.getByRole('row', { name: /es\.index\.refresh_interval/ })).toContainText('misspelt');
  await expect(dialog.getByRole('row', { name: /es\.mapping\.id/ })).toContainText("Became the job's key");
  await dialog.getByRole('button', { name: /Elasticsearch$/ }).click();
  await page.getByRole('option', { name: 'search' }).click();
  await expect(dialog.getByRole('row', { name: /es\.nodes/ })).toContainText('not needed');
  await checkScreen(page, 'import');

  await getButton(dialog, 'Save and open').click();
  await expect(page.getByRole('combobox', { name: 'Target name' })).toHaveValue(index);
  expect(readFileSync(join(home, 'jobs', 'orders_back.yaml'), 'utf8')).toContain('elasticsearch: search');
  expect(readFileSync(join(home, 'jobs', `${index}.yaml`), 'utf8')).not.toContain('marked-secret');
  await startRun(page);
  await expect(getRunStatus(page)).toHaveText('Done');
  expect(await fetchDocuments(search, index)).toEqual({ 7: { id: 7, userName: '上海' } });
});
