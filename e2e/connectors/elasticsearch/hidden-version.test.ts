import { afterAll, expect, test } from 'vitest';
import { startTestProxy } from '#e2e/faults/faults.fixture.ts';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { fetchDocuments } from '#e2e/support/search.ts';
import { createCopyJob, createIndex } from './fixtures.ts';

const es = await getServer('es8');
const { getName, cleanUp } = createScratchNames({ search: es });
afterAll(cleanUp);

const FIELDS = { embedding: { type: 'dense_vector', dims: 2 }, price: 'double' };

/** Starts a proxy that removes `index.version.created` from each response. `rewriteBody` may change a request. */
const startVersionlessProxy = (rewriteBody = (body) => body) =>
  startTestProxy(es, async ({ body }, forward) => {
    const reply = await forward({ body: Buffer.from(rewriteBody(body.toString())) });
    return { ...reply, body: reply.body.toString().replace(/(?<=version(?:\.|":\{"))created/g, 'upgraded') };
  });

test('an index with vectors is copied on a server before 9.2 that hides its version', async () => {
  const [source, index] = [getName('old_source'), getName('old_target')];
  const documents = { 1: { embedding: [0.5, 1.5], price: 2.5 } };
  await createIndex(es, source, FIELDS, documents);
  const proxy = await startVersionlessProxy();
  const { code, stderr } = await runForager(['run'], { job: createCopyJob(proxy, { index: source }, { index }) });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, index)).toEqual(documents);
  expect(proxy.requests.some(({ body }) => body.includes('exclude_vectors'))).toBe(true);
});

test('a long fraction is sent as a string to an index whose server removes vectors from _source', async () => {
  const [source, index] = [getName('new_source'), getName('new_target')];
  await createIndex(es, source, { price: 'double' }, { 1: { price: JSON.rawJSON('0.12345678901234567890') } });
  await createIndex(es, index, FIELDS);
  // Without the option, this server responds like one that supports it.
  const proxy = await startVersionlessProxy((body) => body.replace('{"exclude_vectors":false}', 'true'.padEnd(25)));
  const job = createCopyJob(es, { index: source }, { elasticsearch: proxy.url, index });
  const { code, stderr } = await runForager(['run'], {
    job: { ...job, otherFields: 'skip', fields: [{ from: '_id', to: '_id' }, { from: '_source' }] },
  });
  expect(code, stderr).toBe(0);
  expect(await fetchDocuments(es, index)).toEqual({ 1: { price: '0.12345678901234567890' } });
});
