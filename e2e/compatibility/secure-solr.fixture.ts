import { readFileSync } from 'node:fs';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { afterAll, expect } from 'vitest';
import { getServer } from '../servers/index.ts';
import { createScratchNames } from '../support/scratch.ts';

export const solr = await getServer('solr-secure');
export const { getName } = createScratchNames();

// `fetch` has no option for a certificate authority.
setDefaultCACertificates([...getCACertificates(), readFileSync(solr.ca, 'utf8')]);

export const sendRequestAs = (user, path, body) =>
  fetch(solr.url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Basic ${btoa(`${user}:${solr.password}`)}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });

export async function callAsAdmin(path, body) {
  const responseBody = await (await sendRequestAs('admin', path, body)).json();
  expect(responseBody.error ?? responseBody.errorMessages).toBeUndefined();
  return responseBody;
}

export const callCollectionsApi = (query) => callAsAdmin(`/admin/collections?action=${query}`);
export const listCollections = async (prefix) =>
  (await callCollectionsApi('LIST')).collections.filter((collection) => collection.startsWith(prefix));

afterAll(async () => {
  const { aliases } = await callCollectionsApi('LISTALIASES');
  for (const alias of Object.keys(aliases))
    if (alias.startsWith(getName(''))) await callCollectionsApi(`DELETEALIAS&name=${alias}`);
  for (const collection of await listCollections(getName(''))) await callCollectionsApi(`DELETE&name=${collection}`);
});
