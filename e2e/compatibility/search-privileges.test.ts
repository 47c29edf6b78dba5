import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { elasticsearchConnector } from '#electron/connectors/elasticsearch/connector.ts';
import { createCopyJob, createIndex, generateDocuments } from '../connectors/elasticsearch/fixtures.ts';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';

const [unsecured, secure] = await Promise.all([getServer('es8'), getServer('es8-secure')]);
const { getName, cleanUp } = createScratchNames({ search: unsecured });

const requestAsAdmin = (method, path, body) =>
  new Promise((resolve, reject) => {
    const { url, ca, user, password } = secure;
    const options = {
      method,
      ca: readFileSync(ca),
      auth: `${user}:${password}`,
      headers: { 'content-type': 'application/json' },
    };
    request(url + path, options, (response) => resolve(json(response)))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });

afterAll(async () => {
  for (const index of Object.keys(await requestAsAdmin('GET', `/own_${getName('')}*?expand_wildcards=all`)))
    await requestAsAdmin('DELETE', `/${index}`);
  await cleanUp();
});

/** These users have no cluster privileges, and index privileges only on names that start with `own_`. */
const buildCredentialsEnv = (side, user) => ({
  [`FORAGER_${side}_USER`]: user,
  [`FORAGER_${side}_PASSWORD`]: secure.password,
  [`FORAGER_${side}_CA`]: secure.ca,
});
const runCopyAs = (user, to) =>
  runForager(['run'], {
    job: createCopyJob(unsecured, { index: getName('source') }, { elasticsearch: secure.url, ...to }),
    env: buildCredentialsEnv('TO', user),
  });

const DOCUMENTS = generateDocuments(2500, (n) => ({ n }));
await createIndex(unsecured, getName('source'), { n: 'long' }, DOCUMENTS);

test('an account with privileges only on its indices can load, replace, list and read them, and no others', async () => {
  const index = `own_${getName('mine')}`;
  for (const mode of ['append', 'replace']) {
    const { code, json, stdout } = await runCopyAs('owner', { index, mode });
    expect(code, stdout).toBe(0);
    expect(json).toMatchObject({ written: 2500, verified: true, warnings: [] });
  }
  const forbiddenRun = await runCopyAs('owner', { index: getName('theirs') });
  expect([forbiddenRun.code, forbiddenRun.json.error.code]).toEqual([1, 'net.http.forbidden']);

  const connection = { name: 'secure', store: 'elasticsearch', url: secure.url, ca: secure.ca, user: 'owner' };
  const { ok, steps } = await elasticsearchConnector.testConnection(
    { connection, secrets: { password: secure.password } },
    new AbortController().signal,
  );
  expect([ok, steps.at(-1).note.params]).toEqual([true, { count: 1 }]);

  const job = createCopyJob(unsecured, { elasticsearch: secure.url, index: `${index}*` }, { index: getName('back') });
  const { code, stdout } = await runForager(['run'], { job, env: buildCredentialsEnv('FROM', 'reader') });
  expect(code, stdout).toBe(0);
  expect(await fetchDocuments(unsecured, getName('back'))).toEqual(DOCUMENTS);
});

test('an account with the write but not the manage privilege still gets a verified run, whose rows are searchable', async () => {
  const index = `own_${getName('writer')}`;
  const { code, json, stdout } = await runCopyAs('writer', { index });
  expect(code, stdout).toBe(0);
  expect(json).toMatchObject({ written: 2500, verified: true });
  expect((await requestAsAdmin('GET', `/${index}/_count`)).count).toBe(2500);
  expect((await requestAsAdmin('GET', `/${index}/_mapping`))[index].mappings.properties).toEqual({
    n: { type: 'long' },
  });
});
