import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getServer } from '#e2e/servers/index.ts';
import { createTempDirectory } from '#e2e/support/forager.ts';
import { formatColumnList } from '#e2e/support/hive-load.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { callJson } from '#e2e/support/http.ts';
import { createLoadCandidate, postRequestBodies, measureForagerRun } from '../candidates.ts';
import type { BenchmarkCase } from '../comparison.ts';
import { generateBatches, createDataset, memoizeLoad, type Dataset, type Target } from '../dataset.ts';
import { logs } from '../shapes.ts';
import {
  createOrcCopyCandidate,
  fileStaging,
  hive,
  generateHiveRows,
  loadSourceTable,
  createTableTarget,
} from '../stores/hive.ts';

const solr = await getServer('solr', 'bench');

const FIELD_TYPES: Record<string, string> = {
  BIGINT: 'plong',
  INT: 'pint',
  DOUBLE: 'pdouble',
  TIMESTAMP: 'pdate',
  BOOLEAN: 'boolean',
  STRING: 'string',
};

interface SelectResponse {
  response: { numFound: number; docs: Record<string, unknown>[] };
}

/**
 * Returns a target that is reset to an empty collection with the fields of `dataset`, so that all candidates start from
 * the same state.
 */
function createCollectionTarget(collection: string, dataset: Dataset): Target {
  const callCollectionsApi = (query: string) => callJson(solr, 'GET', `/admin/collections?action=${query}`);
  const selectDocuments = async (query: string, limit: number) =>
    ((await callJson(solr, 'POST', `/${collection}/select`, { query, limit })) as SelectResponse).response;
  const fields = Object.entries(dataset.columns)
    .filter(([name]) => name !== 'id')
    .map(([name, type]) => ({
      name,
      type: name === 'message' ? 'text_general' : FIELD_TYPES[type],
      multiValued: false,
    }));
  return {
    clear: async () => {
      const { collections } = (await callCollectionsApi('LIST')) as { collections: string[] };
      if (collections.includes(collection)) await callCollectionsApi(`DELETE&name=${collection}`);
      await callCollectionsApi(`CREATE&name=${collection}&numShards=1`);
      await callJson(solr, 'POST', `/${collection}/schema`, { 'add-field': fields });
      await callJson(solr, 'POST', `/${collection}/config`, {
        'set-user-property': { 'update.autoCreateFields': 'false' },
      });
    },
    countRows: async () => (await selectDocuments('*:*', 0)).numFound,
    findRows: async (ids) => (await selectDocuments(`{!terms f=id}${ids.join()}`, ids.length)).docs,
  };
}

function buildUpdateBodies(dataset: Dataset): Buffer<ArrayBuffer>[] {
  return Array.from(generateBatches(dataset, 5000), (rows) =>
    Buffer.from(JSON.stringify(rows, (_, value: unknown) => value ?? undefined)),
  );
}

async function postUpdates(collection: string, bodies: Buffer<ArrayBuffer>[]): Promise<void> {
  await postRequestBodies(`${solr.url}/${collection}/update`, bodies.values());
  await callJson(solr, 'POST', `/${collection}/update`, { commit: {} });
}

const loadSourceCollection = memoizeLoad(async (dataset) => {
  await createCollectionTarget(dataset.name, dataset).clear();
  await postUpdates(dataset.name, buildUpdateBodies(dataset));
});

/** Fetches every page of `collection`, and parses only the `nextCursorMark` of each page. */
async function fetchAllPages(collection: string): Promise<void> {
  for (let cursorMark = '', nextMark = '*'; cursorMark !== nextMark;) {
    cursorMark = nextMark;
    const query = new URLSearchParams({ q: '*:*', sort: 'id asc', rows: '10000', indent: 'false', cursorMark });
    const page = Buffer.from(await (await fetch(`${solr.url}/${collection}/select?${query}`)).arrayBuffer());
    nextMark = (
      JSON.parse(`{${page.toString('utf8', page.lastIndexOf('"nextCursorMark"'))}`) as { nextCursorMark: string }
    ).nextCursorMark;
  }
}

async function createStagedTable(dataset: Dataset): Promise<string> {
  const [table, directory] = ['bench_staged', createTempDirectory()];
  await writeFile(
    join(directory, 'rows.json'),
    Array.from(generateHiveRows(dataset), (row) => JSON.stringify(row)).join('\n'),
  );
  await queryHive(
    hive,
    `DROP TABLE IF EXISTS ${table}`,
    `CREATE EXTERNAL TABLE ${table} (${formatColumnList(dataset.columns)})
     ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe' LOCATION 'file://${directory}'`,
  );
  return table;
}

export const prepareHiveToSolrBenchmark: BenchmarkCase = async (rowCount) => {
  const dataset = createDataset(logs, rowCount);
  const [foragerCollection, baselineCollection] = ['bench_forager', 'bench_peer'];
  const job = {
    from: { hive: hive.url, table: await loadSourceTable(dataset) },
    to: { solr: solr.url, collection: foragerCollection },
    key: ['id'],
  };
  const bodies = buildUpdateBodies(dataset);
  const baseline = createLoadCandidate(
    'prebuilt bodies',
    dataset,
    createCollectionTarget(baselineCollection, dataset),
    () => postUpdates(baselineCollection, bodies),
  );
  const subject = createLoadCandidate('Forager', dataset, createCollectionTarget(foragerCollection, dataset), () =>
    measureForagerRun(job),
  );
  return [{ title: 'Hive to Solr', subjects: [subject], baselines: [{ ...baseline, goal: 0.9 }] }];
};

export const prepareSolrToHiveBenchmark: BenchmarkCase = async (rowCount) => {
  const dataset = createDataset(logs, rowCount);
  const collection = await loadSourceCollection(dataset);
  const job = {
    from: { solr: solr.url, collection },
    to: { hive: hive.url, table: 'bench_forager', staging: fileStaging },
  };
  const load = createOrcCopyCandidate(
    'pages thrown away, plus the Hive load',
    dataset,
    await createStagedTable(dataset),
  );
  const baseline = { ...load, run: () => fetchAllPages(collection).then(() => load.run()), goal: 0.9 };
  const subject = createLoadCandidate('Forager', dataset, createTableTarget(job.to.table, dataset), () =>
    measureForagerRun(job),
  );
  return [{ title: 'Solr to a Hive ORC table', subjects: [subject], baselines: [baseline] }];
};
