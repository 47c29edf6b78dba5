import { execFile } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createTempDirectory } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createLoadCandidate, measureForagerRun } from '../candidates.ts';
import type { Candidate, Comparison } from '../comparison.ts';
import { createDataset, type Dataset, generateBatches, type Target } from '../dataset.ts';
import { logs } from '../shapes.ts';
import {
  createIndexTarget,
  FORAGER_INDEX,
  generateBulkBodies,
  loadBulkBodies,
  search,
} from '../stores/elasticsearch.ts';
import { createJsonLinesTarget } from '../stores/file.ts';

const ELASTICDUMP_PACKAGE = 'elasticdump@6.131.1';
/** The throughput that each format should reach, relative to JSON Lines. */
const FORMAT_GOALS = { csv: 0.7, parquet: 0.7, xlsx: 0.25 };
const MAX_XLSX_ROWS = 1_048_575;

type Row = Record<string, unknown>;

const execFileAsync = promisify(execFile);
const directory = createTempDirectory();

const getPath = (dataset: Dataset, extension: string) => join(directory, `${dataset.name}.${extension}`);
const removeFile = (path: string) => rm(path, { force: true });

const convertFile = (from: string, to: string) =>
  measureForagerRun({ from: { file: from }, to: { file: to }, timezone: 'UTC' });

/** A file in any format is checked through a JSON Lines copy, which `countRows` writes. */
function createFileTarget(path: string): Target {
  const copyPath = join(directory, 'copy.jsonl');
  const copy = createJsonLinesTarget(copyPath);
  return {
    ...copy,
    clear: () => removeFile(path),
    async countRows() {
      await copy.clear();
      await convertFile(path, copyPath);
      return copy.countRows();
    },
  };
}

/** Installs the baseline outside the project, because it has over a hundred dependencies. Returns a function that runs it. */
async function installElasticdump(): Promise<(input: string, output: string, limit: number) => Promise<void>> {
  await execFileAsync('npm', ['install', '--prefix', directory, '--ignore-scripts', '--no-audit', ELASTICDUMP_PACKAGE]);
  const program = join(directory, 'node_modules/elasticdump/bin/elasticdump');
  return async (input, output, limit) =>
    void (await execFileAsync(process.execPath, [
      program,
      `--input=${input}`,
      `--output=${output}`,
      `--limit=${limit}`,
      '--quiet',
    ]));
}

async function writeSourceFile(dataset: Dataset): Promise<string> {
  const path = getPath(dataset, 'source.jsonl');
  const formatRows = (rows: Row[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  await writeFile(path, generateBatches(dataset, 5000).map(formatRows));
  return path;
}

/** Each import reads the file that the same program exported. */
export async function prepareElasticdumpBenchmark(rowCount: number): Promise<Comparison[]> {
  const dataset = createDataset(logs, rowCount);
  const runElasticdump = await installElasticdump();
  const keyword = { type: 'keyword' };
  const typesByHiveType: Record<string, object> = {
    BIGINT: { type: 'long' },
    INT: { type: 'integer' },
    DOUBLE: { type: 'double' },
    BOOLEAN: { type: 'boolean' },
    TIMESTAMP: { type: 'date' },
  };
  const properties = Object.fromEntries(
    Object.entries(dataset.columns).map(([name, type]) => [name, typesByHiveType[type] ?? keyword]),
  );
  /** Both programs load an existing index with the same mapping. */
  const createMappedTarget = (index: string): Target => ({
    ...createIndexTarget(index),
    async clear() {
      await createIndexTarget(index).clear();
      await callJson(search, 'PUT', `/${index}`, { mappings: { properties }, settings: { number_of_replicas: 0 } });
    },
  });
  await createMappedTarget(dataset.name).clear();
  await loadBulkBodies(dataset.name, generateBulkBodies(dataset));

  const [ownFile, peerFile] = [getPath(dataset, 'forager.jsonl'), getPath(dataset, 'elasticdump.jsonl')];
  const exportJob = { from: { elasticsearch: search.url, index: dataset.name }, to: { file: ownFile } };
  const importJob = { from: { file: ownFile }, to: { elasticsearch: search.url, index: FORAGER_INDEX }, key: ['id'] };
  const peerFileTarget = createJsonLinesTarget(peerFile, (hit) => hit._source as Row);
  const exportWithPeer = () => runElasticdump(`${search.url}/${dataset.name}`, peerFile, 10_000);
  const importWithPeer = () => runElasticdump(peerFile, `${search.url}/bench_peer`, 5000);
  return [
    {
      title: 'Index to JSON Lines',
      subjects: [
        createLoadCandidate('Forager', dataset, createJsonLinesTarget(ownFile), () => measureForagerRun(exportJob)),
      ],
      baselines: [
        { ...createLoadCandidate('elasticdump --limit 10000', dataset, peerFileTarget, exportWithPeer), goal: 2 },
      ],
    },
    {
      title: 'JSON Lines to index',
      subjects: [
        createLoadCandidate('Forager', dataset, createMappedTarget(FORAGER_INDEX), () => measureForagerRun(importJob)),
      ],
      baselines: [
        {
          ...createLoadCandidate('elasticdump --limit 5000', dataset, createMappedTarget('bench_peer'), importWithPeer),
          goal: 2,
        },
      ],
    },
  ];
}

/** Returns the candidates that convert `sourcePath` to a format and back. The second one reads the first one's file. */
function createConversions(dataset: Dataset, sourcePath: string, extension: string): [Candidate, Candidate] {
  const [path, outputPath] = [getPath(dataset, extension), join(directory, 'output.jsonl')];
  return [
    createLoadCandidate(`write ${extension}`, dataset, createFileTarget(path), () => convertFile(sourcePath, path)),
    createLoadCandidate(`read ${extension}`, dataset, createJsonLinesTarget(outputPath), () =>
      convertFile(path, outputPath),
    ),
  ];
}

/** Each conversion has JSON Lines at its other end, and is compared with a copy from JSON Lines to JSON Lines. */
export async function prepareFormatsBenchmark(rowCount: number): Promise<Comparison[]> {
  const dataset = createDataset(logs, rowCount);
  const sourcePath = await writeSourceFile(dataset);
  const outputPath = getPath(dataset, 'jsonl');
  const baseline = createLoadCandidate('JSON Lines', dataset, createJsonLinesTarget(outputPath), () =>
    convertFile(sourcePath, outputPath),
  );
  const subjects = Object.entries(FORMAT_GOALS)
    .filter(([extension]) => extension !== 'xlsx' || rowCount <= MAX_XLSX_ROWS)
    .flatMap(([extension, goal]) =>
      createConversions(dataset, sourcePath, extension).map((candidate) => ({ ...candidate, goalOverrides: [goal] })),
    );
  return [{ title: 'File formats against JSON Lines', subjects, baselines: [baseline] }];
}

/** The conversions also read and write JSON Lines. A sheet gets as many rows as fit. */
export async function prepareFileMemoryBenchmark(rowCount: number): Promise<Comparison[]> {
  const dataset = createDataset(logs, rowCount);
  const sheetDataset = createDataset(logs, Math.min(rowCount, MAX_XLSX_ROWS));
  const sourcePath = await writeSourceFile(dataset);
  const subjects = [
    ...['csv', 'parquet'].flatMap((extension) => createConversions(dataset, sourcePath, extension)),
    ...createConversions(sheetDataset, await writeSourceFile(sheetDataset), 'xlsx'),
  ];
  return [{ title: 'Peak memory of file conversions, in one round', subjects, baselines: [], runsOnce: true }];
}
