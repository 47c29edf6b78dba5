import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** The files that use a server in `EXCLUSIVE_SERVERS` of e2e/servers/catalog.ts. */
const EXCLUSIVE_FILES = [
  'e2e/compatibility/{cluster,hbase-cluster,hbase-handler,storage-handlers}.test.ts',
  'e2e/compatibility/{hive-write,invalid-date-partitions,reading,round-trip,search-cluster}.test.ts',
  'e2e/compatibility/import-differential.test.ts',
  'e2e/compatibility/hive-refused-settings.test.ts',
  'e2e/compatibility/shifted-timestamps.test.ts',
  'e2e/compatibility/masked-staging.test.ts',
  'e2e/faults/seeded.test.ts',
];

const SLOW_FILE_PATTERN =
  /e2e\/(conformance\/|connectors\/hive\/write\/|faults\/released-runs|compatibility\/kerberos)/;

/** Starts the slow files first. Without cached durations, Vitest sorts by file size, so a slow file can start last. */
class SlowFirstSequencer extends BaseSequencer {
  async sort(files) {
    const getPriority = ({ moduleId }) => Number(SLOW_FILE_PATTERN.test(moduleId));
    return (await super.sort(files)).toSorted((left, right) => getPriority(right) - getPriority(left));
  }
}

const serverTestOptions = {
  globalSetup: 'e2e/servers/global-setup.ts',
  testTimeout: 300_000,
  // The first test that uses a server may have to download it.
  hookTimeout: 1_200_000,
};

export default defineConfig({
  test: {
    // Tests against real servers wait for polls, retries and rate limits, so two cores need more than two workers.
    maxWorkers: Math.max(4, availableParallelism() - 1),
    sequence: { sequencer: SlowFirstSequencer },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{shared,electron,renderer}/**/*.test.{ts,tsx}'],
          isolate: false,
          testTimeout: 60_000,
        },
      },
      { test: { name: 'servers', include: ['e2e/**/*.test.ts'], exclude: EXCLUSIVE_FILES, ...serverTestOptions } },
      {
        test: {
          name: 'exclusive',
          include: EXCLUSIVE_FILES,
          ...serverTestOptions,
          fileParallelism: false,
          env: { FORAGER_TEST_EXCLUSIVE: '1' },
        },
      },
    ],
  },
});
