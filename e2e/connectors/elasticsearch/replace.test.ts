import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { startHttpProxy } from '#e2e/support/http-proxy.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex } from './fixtures.ts';

const es = await getServer('es8');
const { getName, cleanUp } = createScratchNames({ search: es });
afterAll(cleanUp);

const NEW_DOCUMENTS = { 2: { team: 'a' }, 3: { team: 'b' }, 4: { team: 'b' } };
const OLD_DOCUMENTS = { 1: { team: 'a' }, 2: { team: 'old' }, 3: { team: 'old' } };
const runReplace = (to, from = {}) =>
  runForager(['run'], { job: createCopyJob(es, { index: getName('source'), ...from }, { mode: 'replace', ...to }) });
const fetchMatchingIndices = (substring) => callJson(es, 'GET', `/*${substring}*?expand_wildcards=all`);

beforeAll(() => createIndex(es, getName('source'), { team: 'keyword' }, NEW_DOCUMENTS));

test('a concrete index is swapped atomically, keeps its mapping, settings and aliases, and can be replaced again', async () => {
  const index = getName('plain');
  const settings = {
    number_of_shards: 2,
    refresh_interval: '7s',
    analysis: { analyzer: { mine: { tokenizer: 'standard' } } },
  };
  const aliases = { [getName('team_a')]: { filter: { term: { team: 'a' } } } };
  const fields = { team: { type: 'text', analyzer: 'mine' } };
  await createIndex(es, index, fields, OLD_DOCUMENTS, { settings, aliases });

  const documentsBeforeSwap = [];
  let isReplyDropped = false;
  const proxy = await startHttpProxy(es, async ({ path }, forward) => {
    if (path !== '/_aliases' || isReplyDropped) return undefined;
    documentsBeforeSwap.push(await fetchDocuments(es, `${index}*`));
    await forward();
    isReplyDropped = true;
    return 'drop';
  });
  const firstRun = await runReplace({ index, elasticsearch: proxy.url });
  await proxy.close();
  expect(firstRun.code, firstRun.stderr).toBe(0);
  expect(documentsBeforeSwap).toEqual([OLD_DOCUMENTS]);
  expect(await fetchDocuments(es, index)).toEqual(NEW_DOCUMENTS);

  const secondRun = await runReplace({ index }, { query: 'NOT _id:4' });
  expect(secondRun.code, secondRun.stderr).toBe(0);
  expect(await fetchDocuments(es, `${index}*`)).toEqual({ 2: NEW_DOCUMENTS[2], 3: NEW_DOCUMENTS[3] });
  expect(await fetchDocuments(es, getName('team_a'))).toEqual({ 2: NEW_DOCUMENTS[2] });
  const remainingIndices = Object.values(await fetchMatchingIndices(index));
  expect(remainingIndices).toMatchObject([
    { mappings: { properties: fields }, settings: { index: { ...settings, number_of_shards: '2' } } },
  ]);
  expect(remainingIndices[0].settings.index.hidden).toBeUndefined();
});

test('a replace that would shrink the index keeps the old data and leaves no temporary index', async () => {
  const index = getName('shrunk');
  await putDocuments(es, index, OLD_DOCUMENTS);
  expect((await runReplace({ index }, { query: 'team:nobody' })).code).toBe(1);
  expect(await fetchDocuments(es, index)).toEqual(OLD_DOCUMENTS);
  expect(Object.keys(await fetchMatchingIndices(index))).toEqual([index]);
});

test('a replace of an alias moves the alias, and does not delete its previous index', async () => {
  await createIndex(es, getName('v1'), { team: 'keyword' }, OLD_DOCUMENTS, { aliases: { [getName('live')]: {} } });
  const { code, json, stderr } = await runReplace({ index: getName('live') });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, getName('live'))).toEqual(NEW_DOCUMENTS);
  expect(await fetchDocuments(es, getName('v1'))).toEqual(OLD_DOCUMENTS);
  expect(JSON.stringify(json.warnings)).toContain(getName('v1'));
});

test('with a pattern, only the indices that receive rows are replaced and verified', async () => {
  await createIndex(es, getName('by-a'), { team: 'keyword' }, { 1: OLD_DOCUMENTS[1] });
  await createIndex(es, getName('by-c'), { team: 'keyword' }, { 9: { team: 'c' } });
  const { code, stderr } = await runReplace({ index: getName('by-{team}') });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, getName('by-*'))).toEqual({ ...NEW_DOCUMENTS, 9: { team: 'c' } });
  expect(await fetchDocuments(es, getName('by-b'))).toEqual({ 3: NEW_DOCUMENTS[3], 4: NEW_DOCUMENTS[4] });

  await putDocuments(es, getName('by-a'), { 8: { team: 'a' } });
  const job = createCopyJob(es, { index: getName('source') }, { mode: 'replace', index: getName('by-{team}') });
  expect((await runForager(['verify'], { job })).json.mismatches).toEqual([{ kind: 'extra', key: '8' }]);
});
