import { buildBundles } from '#build/bundle.ts';
import { writeJob } from '#e2e/support/forager.ts';
import type { BenchmarkCase, Candidate, Comparison } from '../comparison.ts';
import { createDataset } from '../dataset.ts';
import { logs } from '../shapes.ts';
import {
  createFromIndexCandidate,
  createToIndexCandidate,
  createJobToElasticsearch,
  createJobToHive,
  loadSourceIndex,
} from '../stores/elasticsearch.ts';
import { fileStaging, loadSourceTable } from '../stores/hive.ts';
import { launchWindow } from '../window.ts';

const SMALL_ROW_COUNT = 1000;

/** Polls the run status every 20 ms, because Playwright's polling interval backs off to 500 ms. */
const WAIT_FOR_RUN_END_SCRIPT = `(async () => {
  const getStatus = () => document.querySelector('.run-summary [role=status]')?.textContent ?? 'Running';
  while (getStatus() === 'Running') await new Promise((resolve) => setTimeout(resolve, 20));
  if (getStatus() !== 'Done') throw new Error(getStatus());
})()`;

/** Times the same jobs in the window, from the click on Start until the receipt appears, and on the command line. */
export const prepareWindowBenchmark: BenchmarkCase = async (rowCount) => {
  await buildBundles(['main', 'preload', 'worker', 'renderer']);
  const comparisons: Comparison[] = [];
  for (const dataset of [createDataset(logs, SMALL_ROW_COUNT), createDataset(logs, rowCount)]) {
    await loadSourceTable(dataset);
    await loadSourceIndex(dataset);
    comparisons.push(
      createWindowComparison(
        'Hive to Elasticsearch',
        createJobToElasticsearch(dataset),
        createToIndexCandidate('command line', dataset),
      ),
      createWindowComparison(
        'Elasticsearch to Hive',
        createJobToHive(dataset, fileStaging),
        createFromIndexCandidate('command line', dataset, fileStaging),
      ),
    );
  }
  return comparisons;
};

function createWindowComparison(title: string, job: object, cliCandidate: Candidate): Comparison {
  let session: Awaited<ReturnType<typeof launchWindow>>;
  const getButton = (name: string) => session.page.getByRole('button', { name, exact: true });
  const windowCandidate: Candidate = {
    ...cliCandidate,
    name: 'window',
    async prepare() {
      await cliCandidate.prepare();
      session = await launchWindow([writeJob(job)]);
      await getButton('Run').click();
      await getButton('Start').click({ trial: true });
    },
    async run() {
      await getButton('Start').click();
      await session.page.evaluate(WAIT_FOR_RUN_END_SCRIPT);
    },
  };
  const cliAfterWindow = { ...cliCandidate, prepare: () => session.app.close().then(() => cliCandidate.prepare()) };
  return { title: `${title}, started from the window`, subjects: [windowCandidate, cliAfterWindow], baselines: [] };
}
