import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { addDocuments, fetchSolrDocuments } from '#e2e/support/solr.ts';

const { standaloneUrl: url, standaloneHome } = await getServer('solr');
const solr = { url };
const [dedicatedCore, sourceCore, sharedConfigCore] = ['own', 'source', 'sharer'].map(createScratchNames().getName);

cpSync(join(standaloneHome, 'configsets/_default/conf'), join(standaloneHome, dedicatedCore, 'conf'), {
  recursive: true,
});
await callJson(solr, 'GET', `/admin/cores?action=CREATE&name=${dedicatedCore}`);
for (const core of [sourceCore, sharedConfigCore])
  await callJson(solr, 'GET', `/admin/cores?action=CREATE&name=${core}&configSet=_default`);
await addDocuments(solr, sourceCore, [
  { id: '1', name_s: 'new' },
  { id: '2', name_s: 'new' },
]);
afterAll(async () => {
  for (const core of [dedicatedCore, sourceCore, sharedConfigCore]) {
    await callJson(solr, 'GET', `/admin/cores?action=UNLOAD&core=${core}&deleteInstanceDir=true`);
  }
});

const createJob = (collection, mode) => ({
  from: { solr: url, collection: sourceCore },
  to: { solr: url, collection, mode },
  fields: [{ from: 'name_s', to: 'name' }],
});

test('a replace warns that it cannot swap, adds its field, and deletes the old documents last', async () => {
  await addDocuments(solr, dedicatedCore, [{ id: '1', old_s: 'x' }, { id: 'gone' }]);
  const { json, stderr } = await runForager(['run'], { job: createJob(dedicatedCore, 'replace') });
  expect(json, stderr).toMatchObject({ status: 'done', written: 2, verified: true });
  expect(json.warnings.join()).toContain('cannot be swapped');
  expect(await fetchSolrDocuments(solr, dedicatedCore)).toEqual({ 1: { name: 'new' }, 2: { name: 'new' } });
});

test.each([
  [sharedConfigCore, 'solr.frozen.shared'],
  ['missing', 'solr.cannotCreateCore'],
])('a core that would share its schema is neither changed nor created (%#)', async (core, blocker) => {
  const { json } = await runForager(['run'], { job: createJob(core, 'append') });
  expect(json.blockers.map(({ code }) => code)).toEqual([blocker]);
});
