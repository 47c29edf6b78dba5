import type { Attempt, BlockedAttempt } from '#shared/model/attempt.ts';
import type { JobInput } from '#shared/model/run.ts';
import { buildReceipt } from '../engine/run/build-receipt.ts';
import type { JobMove } from '../persistence/formats/attempts.ts';
import { applyJobMoves, listFormerPaths, stripTombstoneSuffix } from '../persistence/jobs/job-moves.ts';
import { getJobName } from '../persistence/jobs/saved-jobs.ts';
import { isReadable, parseStartTime } from '../persistence/runs/run-history.ts';
import { getJobFileKey } from '../persistence/runs/run-index.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import type { ServiceDependencies } from './service-dependencies.ts';
import type { Service } from './service.ts';

type AttemptService = Pick<Service, 'listAttempts' | 'listLastAttempts'>;

function describeJob(moves: JobMove[], { file, params }: Omit<JobInput, 'text'>, startedAt: string) {
  if (file === undefined) return { startedAt, params };
  const currentPath = applyJobMoves(moves, file, startedAt);
  const lastPath = stripTombstoneSuffix(currentPath);
  return { startedAt, params, jobName: getJobName(lastPath), jobFile: lastPath === currentPath ? lastPath : undefined };
}

export function toAttempt(moves: JobMove[], entry: RunRecord | BlockedAttempt): Attempt {
  if ('id' in entry) return { id: entry.id, ...describeJob(moves, entry, entry.startedAt), blocked: entry };
  const receipt = buildReceipt(entry);
  const { paused } = entry.progress;
  return { id: receipt.run, ...describeJob(moves, entry.input, receipt.startedAt), receipt, paused };
}

export const compareNewestFirst = (first: Attempt, second: Attempt): number =>
  Date.parse(second.startedAt) - Date.parse(first.startedAt);

export function createAttemptService({ history, jobMoves }: ServiceDependencies): AttemptService {
  async function findLastAttempt(moves: JobMove[], file: string): Promise<Attempt | undefined> {
    const paths = listFormerPaths(moves, file);
    const candidates: Attempt[] = [];
    for await (const entry of history.findRuns(paths.map(getJobFileKey))) {
      const attempt = isReadable(entry) ? toAttempt(moves, entry) : undefined;
      if (attempt?.jobFile !== file) continue;
      candidates.push(attempt);
      break;
    }
    for await (const blocked of history.blockedAttempts.findJobAttempts(paths)) {
      // An id orders attempts only to the second, so the search ends at the first id from an earlier second.
      if (candidates.some(({ id }) => parseStartTime(id) > parseStartTime(blocked.id))) break;
      const attempt = toAttempt(moves, blocked);
      if (attempt.jobFile === file && !blocked.dryRun) candidates.push(attempt);
    }
    return candidates.sort(compareNewestFirst)[0];
  }

  return {
    async listAttempts() {
      const [{ records, unreadable }, blockedAttempts, moves] = await Promise.all([
        history.listRecords(),
        history.blockedAttempts.listAttempts(),
        jobMoves.listMoves(),
      ]);
      const attempts = [...records, ...blockedAttempts].map((entry) => toAttempt(moves, entry));
      return { attempts: attempts.sort(compareNewestFirst), unreadable };
    },

    async listLastAttempts(files) {
      const moves = await jobMoves.listMoves();
      const attempts = await Promise.all(files.map((file) => findLastAttempt(moves, file)));
      return attempts.filter((attempt) => attempt !== undefined);
    },
  };
}
