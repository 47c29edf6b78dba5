import { formatDuration } from '#shared/i18n/duration.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import { getCompletedFraction, getProcessedCount } from '#shared/model/run-metrics.ts';
import type { RunProgress } from '#shared/model/run.ts';
import { formatCount } from '../service/format-receipt.ts';

const BAR_WIDTH = 20;

/** Formats one line of progress. The bar and percentage appear only if the completed fraction is known. */
export function formatProgressLine(
  { receipt, phase, rowsPerSecond, activity, bottleneck }: RunProgress,
  t: Translate,
): string {
  const { rejected, retries } = receipt;
  const parts = [t(`run.phase.${phase}`), formatDuration(receipt.phases[phase] ?? 0)];
  if (phase !== 'transfer') return [...parts, activity ? t(activity.code, activity.params) : ''].join('  ');

  const processedCount = getProcessedCount(receipt);
  const fraction = getCompletedFraction(receipt);
  if (fraction !== undefined) {
    const filledWidth = Math.floor(fraction * BAR_WIDTH);
    parts.push(`${'█'.repeat(filledWidth)}${'░'.repeat(BAR_WIDTH - filledWidth)} ${Math.floor(fraction * 100)}%`);
  }
  parts.push(t('cli.progress.rows', { rows: formatCount(processedCount), rate: formatCount(rowsPerSecond) }));
  if (rejected > 0) parts.push(t('cli.progress.rejected', { rows: formatCount(rejected) }));
  if (retries > 0) parts.push(t('cli.progress.retries', { retries }));
  if (bottleneck?.code === 'run.waiting.source') parts.push(t('cli.progress.waitingForSource'));
  if (bottleneck?.code === 'run.waiting.target') parts.push(t('cli.progress.waitingForTarget'));
  return parts.join('  ');
}
