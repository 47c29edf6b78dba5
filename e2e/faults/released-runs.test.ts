import { globSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createNumberedDocuments, getLastRun, createRange } from './faults.fixture.ts';
import { getServer } from '../servers/index.ts';
import { runForager, startForager, createTempDirectory } from '../support/forager.ts';
import { dropHBaseTables, scanRows } from '../support/hbase.ts';
import { queryHive } from '../support/hive.ts';
import { installReleasedProgram } from '../support/released-program.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchAllHits, putDocuments } from '../support/search.ts';
import { fetchSolrDocuments } from '../support/solr.ts';

const [hive, search, solr, hbase] = await Promise.all(['hive4', 'es8', 'solr', 'hbase'].map((name) => getServer(name)));
const program = await installReleasedProgram();
const names = createScratchNames({ hive, search, solr });
const ROW_COUNT = 3000;

const TARGETS = {
  hive: {
    to: (table) => ({ hive: hive.url, table, staging: pathToFileURL(createTempDirectory()).href }),
    readNumbers: async (table) => (await queryHive(hive, `SELECT n FROM ${table}`)).flat(),
  },
  elasticsearch: {
    to: (index) => ({ elasticsearch: search.url, index }),
    readNumbers: async (index) => (await fetchAllHits(search, index)).map(({ _source }) => _source.n),
  },
  solr: {
    to: (collection) => ({ solr: solr.url, collection }),
    readNumbers: async (collection) => Object.values(await fetchSolrDocuments(solr, collection)).map(({ n }) => n),
  },
  hbase: {
    to: (table) => ({ hbase: hbase.url, table }),
    key: ['n'],
    readNumbers: async (table) => Object.keys(await scanRows(hbase, table)),
  },
};

function hasSentRows(home) {
  const [recordPath] = globSync(`${home}/runs/*/run.json`);
  return /"written":\s*[1-9]|"reserved":\s*[1-9]/.test(readFileSync(recordPath, 'utf8'));
}

beforeAll(async () => {
  for (const partIndex of createRange(3))
    await putDocuments(
      search,
      names.getName(`source_${partIndex}`),
      createNumberedDocuments(createRange(1000, partIndex * 1000), (n) => ({ label: `row ${n}` })),
    );
});
afterAll(() => Promise.all([names.cleanUp(), dropHBaseTables(hbase, names.getName(''))]));

test.each(
  Object.keys(TARGETS).flatMap((store) => [
    [store, 'append'],
    [store, 'replace'],
  ]),
)(
  'a run into %s with the mode %s that version 0.1.0 left interrupted resumes to an exact target',
  async (store, mode) => {
    const { to: createTargetSpec, key = [], readNumbers } = TARGETS[store];
    const name = names.getName(`target_${mode}`);
    const from = { elasticsearch: search.url, index: names.getName('source_*') };
    const job = {
      from,
      to: { ...createTargetSpec(name), mode },
      key,
      otherFields: 'skip',
      fields: [{ from: 'n' }, { from: 'label' }],
    };
    if (mode === 'replace') {
      const firstLoad = { ...job, from: { ...from, index: names.getName('source_0') }, to: createTargetSpec(name) };
      expect((await runForager(['run'], { job: firstLoad, program })).code).toBe(0);
    }

    const { child, home, finished } = startForager(['run'], { job: { ...job, maxRowsPerSecond: 700 }, program });
    await vi.waitFor(() => expect(hasSentRows(home)).toBe(true), { timeout: 120_000, interval: 50 });
    child.kill('SIGKILL');
    await finished;
    const interruptedRun = await getLastRun(home);
    expect(interruptedRun).toMatchObject({ status: 'interrupted', resumable: true });

    const { json, stderr } = await runForager(['resume', interruptedRun.run], { home });
    expect(json, stderr).toMatchObject({ status: 'done', written: ROW_COUNT, verified: true });
    expect((await readNumbers(name)).map(Number).sort((a, b) => a - b)).toEqual(createRange(ROW_COUNT));
  },
);
