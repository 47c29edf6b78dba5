import { expect, test } from 'vitest';
import { runForager } from '../support/forager.ts';
import {
  callAsAdmin,
  callCollectionsApi,
  getName,
  listCollections,
  sendRequestAs,
  solr,
} from './secure-solr.fixture.ts';

const listIds = async (collection) =>
  (await callAsAdmin(`/${collection}/select?q=*:*`)).response.docs.map(({ id }) => id);
const getReaderStatus = async (collection) => (await sendRequestAs('reader', `/${collection}/select?q=*:*`)).status;

async function createCollection(label, id) {
  await callCollectionsApi(`CREATE&name=${getName(label)}&numShards=1`);
  await callAsAdmin(`/${getName(label)}/update?commit=true`, [{ id }]);
  return getName(label);
}

const source = await createCollection('source', 'new');

async function replaceAs(user, collection) {
  const job = { from: { solr: solr.url, collection: source }, to: { solr: solr.url, collection, mode: 'replace' } };
  const env = {
    NODE_EXTRA_CA_CERTS: solr.ca,
    FORAGER_FROM_USER: user,
    FORAGER_TO_USER: user,
    FORAGER_FROM_PASSWORD: solr.password,
    FORAGER_TO_PASSWORD: solr.password,
  };
  const { code, stdout, stderr } = await runForager(['run'], { job, env });
  expect(code, stdout + stderr).toBe(0);
  expect(await listIds(collection)).toEqual(['new']);
}

test.each(['admin', 'loader'])('a replace by %s preserves the permission that names the collection', async (user) => {
  const collection = await createCollection(`private_${user}`, 'old');
  await callAsAdmin('/admin/authorization', {
    'set-permission': { name: 'read', collection, role: 'loader', before: 1 },
  });
  await expect.poll(() => getReaderStatus(collection), { timeout: 30_000 }).toBe(403);
  await replaceAs(user, collection);
  expect(await getReaderStatus(collection)).toBe(403);
});

test('a collection that no permission names is swapped', async () => {
  const collection = await createCollection('public', 'old');
  await replaceAs('admin', collection);
  expect(await listCollections(collection)).toEqual([expect.stringContaining('_forager_')]);
  expect(await getReaderStatus(collection)).toBe(200);
});
