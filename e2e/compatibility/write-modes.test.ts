import { afterAll, expect, test } from 'vitest';
import { createIndex } from '../connectors/elasticsearch/fixtures.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { deleteIndices, fetchDocuments } from '../support/search.ts';
import { callAsAdmin, getName, solr } from './secure-solr.fixture.ts';

const [origin, openSearch] = await Promise.all([getServer('es8'), getServer('opensearch3')]);
afterAll(() => Promise.all([origin, openSearch].map((search) => deleteIndices(search, getName('')))));

/** Each mode, the labels that it writes by id, and the labels that the target then has. */
const STEPS = [
  ['append', { a: 'append', b: 'append' }, { a: 'append', b: 'append' }],
  ['create', { b: 'create', c: 'create' }, { a: 'append', b: 'append', c: 'create' }],
  ['update', { a: 'update', d: 'update' }, { a: 'update', b: 'append', c: 'create' }],
  ['upsert', { b: 'upsert', d: 'upsert' }, { a: 'update', b: 'upsert', c: 'create', d: 'upsert' }],
  ['delete', { c: 'delete', e: 'delete' }, { a: 'update', b: 'upsert', d: 'upsert' }],
  ['replace', { a: 'replace', f: 'replace' }, { a: 'replace', f: 'replace' }],
];

const toDocuments = (labels) => Object.fromEntries(Object.entries(labels).map(([id, label]) => [id, { label }]));

for (const [mode, labels] of STEPS) await createIndex(origin, getName(mode), { label: 'keyword' }, toDocuments(labels));

test.each([
  {
    server: 'OpenSearch 3',
    connection: [openSearch.url],
    dataset: { elasticsearch: 'target', index: getName('modes') },
    idField: '_id',
    readDocuments: () => fetchDocuments(openSearch, getName('modes')),
  },
  {
    server: 'Solr with TLS and a password',
    connection: [solr.url, '--ca', solr.ca, '--user', 'admin', '--password-env', 'PASSWORD'],
    dataset: { solr: 'target', collection: getName('modes') },
    idField: 'id',
    readDocuments: async () => {
      const { response } = await callAsAdmin(`/${getName('modes')}/select?q=*:*`);
      return Object.fromEntries(response.docs.map(({ id, label }) => [id, { label }]));
    },
  },
])(
  'every mode writes to $server, and the result is read back',
  async ({ connection, dataset, idField, readDocuments }) => {
    const home = createTempDirectory();
    async function runCommand(args, job) {
      const { code, json, stdout, stderr } = await runForager(args, { job, home, env: { PASSWORD: solr.password } });
      expect(code, stdout + stderr).toBe(0);
      return json;
    }
    await runCommand(['connections', 'add', 'target', ...connection]);
    for (const [mode, , expected] of STEPS) {
      const from = { elasticsearch: origin.url, index: getName(mode) };
      const job = { from, to: { ...dataset, mode }, fields: [{ from: '_id', to: idField }] };
      expect(await runCommand(['run'], job)).toMatchObject({ read: 2, verified: true });
      expect(await readDocuments(), mode).toEqual(toDocuments(expected));
    }
    const index = getName(`copy${idField}`);
    await runCommand(['run'], { from: dataset, to: { elasticsearch: origin.url, index } });
    expect(await fetchDocuments(origin, index)).toMatchObject(toDocuments(STEPS.at(-1)[2]));
  },
);
