import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { measureForagerRun } from '../candidates.ts';
import type { BenchmarkCase, Candidate, Comparison } from '../comparison.ts';
import { assertTargetMatches, type Dataset, createDataset } from '../dataset.ts';
import { logs, type Row } from '../shapes.ts';
import {
  FORAGER_INDEX,
  createFromIndexCandidate,
  createToIndexCandidate,
  createJobToElasticsearch,
  createIndexTarget,
  createJobToHive,
  loadSourceIndex,
} from '../stores/elasticsearch.ts';
import { fileStaging, hive, loadSourceTable } from '../stores/hive.ts';

const TRANSFORMS = [
  { from: 'message', transforms: ['trim'] },
  { from: 'status', transforms: [{ cast: 'string' }] },
  { from: 'email', transforms: [{ default: 'none' }] },
  { from: 'ip', transforms: [{ split: '.' }] },
  { from: 'host', transforms: [{ concat: ['status'], separator: ':' }] },
  { from: 'url', transforms: [{ hash: 'sha256' }] },
  { to: 'origin', transforms: [{ constant: 'bench' }] },
];

const applyTransforms = (row: Row): Row => ({
  ...row,
  email: row.email ?? 'none',
  ip: (row.ip as string).split('.'),
  host: [row.host, row.status].join(':'),
  url: hash('sha256', row.url as string),
  origin: 'bench',
});

/** Times each feature against a plain load, to detect a feature that forces a run onto a much slower code path. */
export const prepareFeaturesBenchmark: BenchmarkCase = async (rowCount) => {
  const dataset = createDataset(logs, rowCount);
  await loadSourceTable(dataset);
  await loadSourceIndex(dataset);
  return [createElasticsearchComparison(dataset), createHiveComparison(dataset)];
};

function createElasticsearchComparison(dataset: Dataset): Comparison {
  const job = createJobToElasticsearch(dataset);
  const target = createIndexTarget(FORAGER_INDEX);
  const createModeCandidate = (mode: string) =>
    createToIndexCandidate(mode, dataset, { ...job, to: { ...job.to, mode } });
  const withPreload = (candidate: Candidate): Candidate => ({
    ...candidate,
    prepare: () => target.clear().then(() => measureForagerRun(job)),
  });
  const createCountCheck = (expectedCount: number) => async () => assert.equal(await target.countRows(), expectedCount);
  const createRowCheck = (transformRow: (row: Row) => Row) => () =>
    assertTargetMatches(target, { ...dataset, createRow: (id) => transformRow(dataset.createRow(id)) });
  const jobWithRejects = {
    ...job,
    from: { hive: hive.url, query: `SELECT *, IF(id % 20 = 0, 'none', '1') AS code FROM ${dataset.name}` },
    fields: [{ from: 'code', type: 'integer' }],
  };
  const subjects: Candidate[] = [
    createModeCandidate('create'),
    createModeCandidate('upsert'),
    withPreload(createModeCandidate('update')),
    withPreload(createModeCandidate('replace')),
    { ...withPreload(createModeCandidate('delete')), check: createCountCheck(0) },
    {
      ...withPreload(createToIndexCandidate('verify', dataset)),
      run: () => measureForagerRun(job, { command: 'verify' }),
    },
    {
      ...createToIndexCandidate('transforms', dataset, { ...job, fields: TRANSFORMS }),
      check: createRowCheck(applyTransforms),
    },
    {
      ...createToIndexCandidate('a time zone with daylight saving', dataset, { ...job, timezone: 'Europe/Berlin' }),
      check: createRowCheck((row) => ({ ...row, ts: new Date(Number(row.ts) - 3_600_000) })),
    },
    {
      ...createToIndexCandidate('5% rejects', dataset),
      run: () => measureForagerRun(jobWithRejects, { exitCode: 3 }),
      check: createCountCheck(dataset.rowCount - Math.ceil(dataset.rowCount / 20)),
    },
  ];
  const copyJob = { from: { elasticsearch: job.to.elasticsearch, index: dataset.name }, to: job.to };
  subjects.push(createToIndexCandidate('from another index', dataset, copyJob));
  return { title: 'Features, into Elasticsearch', subjects, baselines: [createModeCandidate('append')] };
}

function createHiveComparison(dataset: Dataset): Comparison {
  const job = createJobToHive(dataset, fileStaging);
  const baseline = createFromIndexCandidate('a new ORC table', dataset, fileStaging);
  const withSettings = (name: string, to: object): Candidate => ({
    ...baseline,
    name,
    run: () => measureForagerRun({ ...job, to: { ...job.to, ...to } }),
  });
  const createPreloader = (preloadJob: object) => () => baseline.prepare().then(() => measureForagerRun(preloadJob));
  const emptyJob = { ...job, from: { ...job.from, query: 'id:"-1"' } };
  const subjects: Candidate[] = [
    withSettings('Parquet', { format: 'parquet' }),
    withSettings('text', { format: 'text' }),
    withSettings('200 partitions', { partitionBy: ['host'] }),
    { ...baseline, name: 'append to an existing table', prepare: createPreloader(emptyJob) },
    { ...withSettings('replace', { mode: 'replace' }), prepare: createPreloader(job) },
    {
      ...baseline,
      name: 'verify',
      prepare: createPreloader(job),
      run: () => measureForagerRun(job, { command: 'verify' }),
    },
  ];
  return { title: 'Features, into Hive', subjects, baselines: [baseline] };
}
