import { setTimeout as sleep } from 'node:timers/promises';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { measureForagerRun } from '../candidates.ts';
import type { BenchmarkCase, Candidate } from '../comparison.ts';
import { createDataset } from '../dataset.ts';
import { logs } from '../shapes.ts';
import {
  FORAGER_INDEX,
  createFromIndexCandidate,
  createToIndexCandidate,
  createJobToElasticsearch,
  search,
} from '../stores/elasticsearch.ts';
import { fileStaging, hive, loadSourceTable } from '../stores/hive.ts';

const STALL_MS = 20_000;

/** Measures peak memory, which must not grow with the row count or while the target stalls. */
export const prepareScaleBenchmark: BenchmarkCase = async (rowCount) => {
  const [small, large] = [await createRoundTripCandidates(rowCount / 10), await createRoundTripCandidates(rowCount)];
  const subjects = [...small, await createStalledCandidate(small[0]), ...large];
  return [{ title: 'Ten times the rows', subjects, baselines: [] }];
};

/** Returns three candidates. The second and third candidates read the index that the first candidate loads. */
async function createRoundTripCandidates(rowCount: number): Promise<[Candidate, Candidate, Candidate]> {
  const dataset = createDataset(logs, rowCount);
  await loadSourceTable(dataset);
  const indexingCandidate = createToIndexCandidate('Hive to Elasticsearch', dataset);
  const runVerify = () => measureForagerRun(createJobToElasticsearch(dataset), { command: 'verify' });
  return [
    indexingCandidate,
    { ...indexingCandidate, name: 'verify', prepare: () => Promise.resolve(), run: runVerify },
    createFromIndexCandidate('Elasticsearch to Hive', { ...dataset, name: FORAGER_INDEX }, fileStaging),
  ];
}

async function createStalledCandidate({ dataset }: Candidate): Promise<Candidate> {
  let stall: Promise<undefined> | undefined;
  // Only a connection that carries bulk requests reaches this offset.
  const proxy = await startTcpProxy(search, {
    inspect: ({ offset }) => (offset > 2 ** 22 ? (stall ??= sleep(STALL_MS, undefined)) : undefined),
  });
  const job = createJobToElasticsearch(dataset, { hive: hive.url, search: proxy.url });
  const candidate = createToIndexCandidate(`into a target that stalls for ${STALL_MS / 1000} s`, dataset, job);
  return { ...candidate, prepare: () => candidate.prepare().then(() => (stall = undefined)) };
}
