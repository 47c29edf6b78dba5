import type { VerifyProgress } from '#shared/model/run.ts';
import type { RunSession } from '../run/run-session.ts';
import type { PageListener } from '../verify/comparison-reader.ts';

/** Returns the callbacks with which a run's comparison displays its progress, and passes its pages to `changedRows`. */
export function createComparisonCallbacks(
  { context, tracker }: RunSession,
  changedRows: PageListener,
): { onProgress: (progress: VerifyProgress) => void; listener: PageListener } {
  return {
    onProgress(progress) {
      tracker.receipt.read = progress.sourceRows;
      tracker.onActivity({ code: 'sync.comparing', params: { ...progress } });
    },
    listener: {
      addPage(page, details) {
        changedRows.addPage(page, details);
        return tracker.waitWhilePaused(context.signal);
      },
      restartSplit: (splitIndex) => changedRows.restartSplit(splitIndex),
    },
  };
}
