import { getServer } from '#e2e/servers/index.ts';
import { callJson } from '#e2e/support/http.ts';
import { countDocuments, deleteIndices } from '#e2e/support/search.ts';
import { createLoadCandidate, postRequestBodies, measureForagerRun } from '../candidates.ts';
import type { Candidate } from '../comparison.ts';
import { generateBatches, memoizeLoad, type Dataset, type Target } from '../dataset.ts';
import { createHandlerTable, hive, loadSourceTable, createTableTarget } from './hive.ts';

// The ES-Hadoop release on Maven Central does not support Elasticsearch 8.
export const search = await getServer('es7', 'bench');

export const FORAGER_INDEX = 'bench_forager';

const DIRECT_URLS = { hive: hive.url, search: search.url };

export function createIndexTarget(index: string): Target {
  return {
    // Also deletes the baseline's index, so that its segment merges do not run while the next candidate is timed.
    clear: () => deleteIndices(search, 'bench_peer').then(() => deleteIndices(search, index)),
    countRows: () => countDocuments(search, index),
    findRows: async (ids) => {
      const reply = (await callJson(search, 'POST', `/${index}/_mget`, { ids })) as {
        docs: { _source?: Record<string, unknown> }[];
      };
      return reply.docs.flatMap((document) => (document._source ? [document._source] : []));
    },
  };
}

export function createJobToElasticsearch(dataset: Dataset, urls = DIRECT_URLS) {
  return {
    from: { hive: urls.hive, table: dataset.name },
    to: { elasticsearch: urls.search, index: FORAGER_INDEX },
    key: ['id'],
  };
}

export function createToIndexCandidate(
  name: string,
  dataset: Dataset,
  job: object = createJobToElasticsearch(dataset),
): Candidate {
  return createLoadCandidate(name, dataset, createIndexTarget(FORAGER_INDEX), () => measureForagerRun(job));
}

export function createJobToHive(dataset: Dataset, staging: string, urls = DIRECT_URLS) {
  return {
    from: { elasticsearch: urls.search, index: dataset.name },
    to: { hive: urls.hive, table: 'bench_forager', staging },
  };
}

export function createFromIndexCandidate(
  name: string,
  dataset: Dataset,
  staging: string,
  urls = DIRECT_URLS,
): Candidate {
  const job = createJobToHive(dataset, staging, urls);
  // Forager flattens a struct into a column for each leaf.
  const ownerExpression =
    "named_struct('name', owner_name, 'place', named_struct('city', owner_place_city, 'zip', owner_place_zip))";
  const target = createTableTarget(job.to.table, dataset, (column) =>
    column === 'owner' ? ownerExpression : `\`${column}\``,
  );
  return createLoadCandidate(name, dataset, target, () => measureForagerRun(job));
}

/**
 * Creates `index` with the fields of `FORAGER_INDEX` and settings tuned for bulk loading. The origins metadata is not
 * copied.
 */
export async function createIndexWithForagerMapping(index: string): Promise<void> {
  const reply = (await callJson(search, 'GET', `/${FORAGER_INDEX}/_mapping`)) as Record<
    string,
    { mappings: { properties: object } }
  >;
  const mappings = { properties: Object.values(reply)[0]?.mappings.properties };
  await callJson(search, 'PUT', `/${index}`, { mappings, settings: { refresh_interval: -1, number_of_replicas: 0 } });
}

export function* generateBulkBodies(dataset: Dataset): Generator<Buffer<ArrayBuffer>> {
  const rowsPerBody = Math.min(5000, Math.ceil(5e6 / JSON.stringify(dataset.createRow(0)).length));
  const omitNulls = (_: string, value: unknown) => value ?? undefined;
  for (const rows of generateBatches(dataset, rowsPerBody)) {
    yield Buffer.from(rows.map((row) => `{"index":{"_id":"${row.id}"}}\n${JSON.stringify(row, omitNulls)}\n`).join(''));
  }
}

export async function loadBulkBodies(index: string, bodies: IterableIterator<Buffer<ArrayBuffer>>): Promise<void> {
  await postRequestBodies(`${search.url}/${index}/_bulk?filter_path=errors`, bodies);
  await callJson(search, 'POST', `/${index}/_refresh`);
}

export const loadSourceIndex = memoizeLoad(async (dataset) => {
  const job = createJobToElasticsearch({
    ...dataset,
    name: await loadSourceTable({
      ...dataset,
      name: `${dataset.name}_head`,
      rowCount: Math.min(dataset.rowCount, 1000),
    }),
  });
  await createIndexTarget(FORAGER_INDEX).clear();
  await measureForagerRun(job);
  await callJson(search, 'DELETE', `/${dataset.name}?ignore_unavailable=true`);
  await createIndexWithForagerMapping(dataset.name);
  await loadBulkBodies(dataset.name, generateBulkBodies(dataset));
});

export function createEsHadoopTable(
  table: string,
  dataset: Dataset,
  index: string,
  settings: Record<string, string>,
): Promise<string> {
  const properties = { 'es.resource': index, 'es.nodes': search.url, 'es.nodes.wan.only': 'true', ...settings };
  const assignments = Object.entries(properties).map(([key, value]) => `'${key}'='${value}'`);
  return createHandlerTable(
    table,
    dataset,
    `STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler' TBLPROPERTIES (${assignments.join()})`,
  );
}
