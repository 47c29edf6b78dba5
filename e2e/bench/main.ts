// Entry point of `npm run bench -- [CASE...] [--rows N] [--rounds N] [--warm-up N] [--alone]`.
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { buildBundles } from '#build/bundle.ts';
import { distDirectory } from '#build/project.ts';
import { openScope } from '../servers/scope.ts';
import { runComparison, type BenchmarkCase, type Comparison } from './comparison.ts';
import { formatReport } from './report.ts';

// Importing a case starts its servers, so only the selected cases are imported.
const importElasticsearchCases = () => import('./cases/elasticsearch.ts');
const importFileCases = () => import('./cases/files.ts');
const importHBaseCases = () => import('./cases/hbase.ts');
const importSolrCases = () => import('./cases/solr.ts');
const importNetworkCases = () => import('./cases/network.ts');

const CASES = {
  'hive-to-es': {
    defaultRowCount: 500_000,
    load: async () => (await importElasticsearchCases()).prepareHiveToElasticsearchBenchmark,
  },
  'es-to-hive': {
    defaultRowCount: 500_000,
    load: async () => (await importElasticsearchCases()).prepareElasticsearchToHiveBenchmark,
  },
  'hive-to-hbase': {
    defaultRowCount: 200_000,
    load: async () => (await importHBaseCases()).prepareHiveToHBaseBenchmark,
  },
  'hbase-to-hive': {
    defaultRowCount: 200_000,
    load: async () => (await importHBaseCases()).prepareHBaseToHiveBenchmark,
  },
  'hive-to-solr': { defaultRowCount: 200_000, load: async () => (await importSolrCases()).prepareHiveToSolrBenchmark },
  'solr-to-hive': { defaultRowCount: 200_000, load: async () => (await importSolrCases()).prepareSolrToHiveBenchmark },
  latency: { defaultRowCount: 500_000, load: async () => (await importNetworkCases()).prepareLatency },
  bandwidth: { defaultRowCount: 200_000, load: async () => (await importNetworkCases()).prepareBandwidth },
  shapes: { defaultRowCount: 100_000, load: async () => (await import('./cases/shapes.ts')).prepareShapesBenchmark },
  features: {
    defaultRowCount: 100_000,
    load: async () => (await import('./cases/features.ts')).prepareFeaturesBenchmark,
  },
  'from-window': {
    defaultRowCount: 500_000,
    load: async () => (await import('./cases/from-window.ts')).prepareWindowBenchmark,
  },
  sync: { defaultRowCount: 500_000, load: async () => (await import('./cases/sync.ts')).prepareSyncBenchmark },
  incremental: {
    defaultRowCount: 500_000,
    load: async () => (await import('./cases/incremental.ts')).prepareIncrementalBenchmark,
  },
  elasticdump: { defaultRowCount: 500_000, load: async () => (await importFileCases()).prepareElasticdumpBenchmark },
  formats: { defaultRowCount: 500_000, load: async () => (await importFileCases()).prepareFormatsBenchmark },
  'file-memory': { defaultRowCount: 5_000_000, load: async () => (await importFileCases()).prepareFileMemoryBenchmark },
  memory: { defaultRowCount: 20_000, load: async () => (await import('./cases/memory.ts')).prepareMemoryBenchmark },
  scale: { defaultRowCount: 5_000_000, load: async () => (await import('./cases/scale.ts')).prepareScaleBenchmark },
} satisfies Record<string, { defaultRowCount: number; load: () => Promise<BenchmarkCase> }>;

type CaseName = keyof typeof CASES | 'window';

const CASE_NAMES = [...Object.keys(CASES), 'window'] as CaseName[];

interface Options {
  rows?: number;
  rounds: number;
  warmUp: number;
  alone?: boolean;
}

async function runCase(name: CaseName, options: Options): Promise<void> {
  if (name === 'window') return (await import('./window.ts')).measureEditorLatency();
  const prepareComparisons = await CASES[name].load();
  const rowCount = options.rows ?? CASES[name].defaultRowCount;
  const selectCandidates = (comparison: Comparison) => (options.alone ? { ...comparison, baselines: [] } : comparison);
  for (const comparison of await prepareComparisons(rowCount)) {
    const { warmUp, rounds } = comparison.runsOnce ? { warmUp: 0, rounds: 1 } : options;
    await runComparison(selectCandidates(comparison), warmUp, { shouldCheck: false });
    const outcomes = await runComparison(selectCandidates(comparison), rounds, { shouldCheck: true });
    console.log(formatReport(comparison, outcomes));
    if ([...outcomes.values()].some((outcome) => outcome instanceof Error)) process.exitCode = 1;
  }
}

function createIntegerParser(min: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < min)
      throw new InvalidArgumentError(`Expected an integer of at least ${min}.`);
    return Number(text);
  };
}

await new Command('npm run bench --')
  .addArgument(new Argument('[case...]', 'default: all cases').choices(CASE_NAMES))
  .option('--rows <count>', "row count, overriding each case's default", createIntegerParser(1))
  .option('--rounds <count>', 'timed runs per candidate; the median is reported', createIntegerParser(1), 3)
  // The warm-up is full size, because after a smaller warm-up the servers' JIT compilation would be timed with the
  // first candidate.
  .option('--warm-up <count>', 'untimed full-size runs per candidate', createIntegerParser(0), 1)
  .option('--alone', 'skip the baselines')
  .action(async (caseNames: CaseName[], options: Options) => {
    const stopServers = openScope();
    await buildBundles(['cli']);
    process.env.FORAGER_TEST_PROGRAM = join(distDirectory, 'cli.js');
    console.log(
      `# ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, median of ${options.rounds}`,
    );
    for (const name of caseNames.length > 0 ? caseNames : CASE_NAMES) {
      await runCase(name, options).catch((error: unknown) => {
        console.error(`\n${name} could not be set up:`, error);
        process.exitCode = 1;
      });
    }
    await stopServers();
    process.exit(); // Exits explicitly, because the proxies of the network cases are still listening.
  })
  .parseAsync();
