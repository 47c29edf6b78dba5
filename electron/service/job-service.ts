import { createTombstonePath } from '../persistence/jobs/job-moves.ts';
import { readJobFile } from '../persistence/jobs/saved-jobs.ts';
import type { ServiceDependencies } from './service-dependencies.ts';
import type { Service } from './service.ts';

type JobService = Pick<Service, 'listJobs' | 'readJob' | 'saveJob' | 'renameJob' | 'removeJob' | 'relocateRunJob'>;

export function createJobService({ jobs, jobMoves, history }: ServiceDependencies): JobService {
  return {
    listJobs: () => jobs.list(),
    readJob: readJobFile,
    saveJob: (location, text) => jobs.save(location, text),

    async renameJob(file, name) {
      const job = await jobs.rename(file, name);
      if (job.file !== file) await jobMoves.addMove(file, job.file);
      return job;
    },

    async removeJob(name) {
      const file = await jobs.remove(name);
      if (file) await jobMoves.addMove(file, createTombstonePath(file));
    },

    async relocateRunJob(run, file) {
      const { input, progress } = await history.readRecord(run);
      const { file: missingFile } = await jobMoves.resolveJobFile(input, progress.receipt.startedAt);
      if (missingFile !== undefined && missingFile !== file) await jobMoves.addMove(missingFile, file);
    },
  };
}
