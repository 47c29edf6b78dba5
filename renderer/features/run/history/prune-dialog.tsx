import { useEffect, useState } from 'react';
import type { PruneCounts, PruneOptions } from '#shared/model/attempt.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { useTask } from '#renderer/state/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Checkbox } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { ErrorPanel, Notice } from '#renderer/ui/notice.tsx';
import { Select } from '#renderer/ui/select.tsx';

const AGE_PRESET_DAYS = [365, 90, 30, 7, 0];
const DEFAULT_OPTIONS: PruneOptions = { minAgeDays: 90, includesRejects: false, includesBaselines: false };
const OPTIONAL_CATEGORIES = [
  ['rejects', 'includesRejects', 'withRejectsCount'],
  ['baselines', 'includesBaselines', 'baselineCount'],
] as const;

/** Deletes old entries of the history, after showing how many are deleted and why the others are retained. */
export function PruneDialog({ onPruned, onClose }: { onPruned: () => Promise<unknown>; onClose: () => void }) {
  const t = useT();
  const [options, setOptions] = useState(DEFAULT_OPTIONS);
  const [counts, setCounts] = useState<PruneCounts & { options: PruneOptions }>();
  const { start: startCounting, error: countError } = useTask<void>();
  const pruneTask = useTask<void>();
  useEffect(() => {
    startCounting(async (callOptions) =>
      setCounts({ ...(await callRpc('pruneHistory', { ...options, dryRun: true }, callOptions)), options }),
    );
  }, [options, startCounting]);

  async function pruneHistory(): Promise<void> {
    await callRpc('pruneHistory', { ...options, dryRun: false });
    await onPruned();
    onClose();
  }
  const error = pruneTask.error ?? countError;
  const footer = (
    <>
      <Button onPress={onClose}>{t('ui.cancel')}</Button>
      <Button
        variant="danger"
        isDisabled={counts?.options !== options || counts.deletedCount === 0}
        isPending={pruneTask.isRunning}
        onPress={() => pruneTask.start(pruneHistory)}
      >
        {t('history.prune.confirm', { count: counts?.deletedCount ?? 0 })}
      </Button>
    </>
  );
  return (
    <Dialog title={t('history.prune.title')} width={520} onClose={onClose} footer={footer}>
      <Select
        autoFocus
        label={t('history.prune.age')}
        hint={t('history.prune.text')}
        options={AGE_PRESET_DAYS.map((count) => ({
          id: String(count),
          label: t(count === 0 ? 'history.prune.anyAge' : 'history.prune.olderThan', { count }),
        }))}
        value={String(options.minAgeDays)}
        onChange={(id) => setOptions({ ...options, minAgeDays: Number(id) })}
      />
      {OPTIONAL_CATEGORIES.map(
        ([category, optionKey, countKey]) =>
          counts &&
          counts[countKey] > 0 && (
            <div key={category} className="prune-option">
              <Checkbox
                isSelected={options[optionKey]}
                onChange={(isSelected) => setOptions({ ...options, [optionKey]: isSelected })}
              >
                {t(`history.prune.${category}`, { count: counts[countKey] })}
              </Checkbox>
              <p className="field-hint">{t(`history.prune.${category}Hint`)}</p>
            </div>
          ),
      )}
      {counts && counts.unfinishedCount > 0 && (
        <Notice tone="info">{t('history.prune.unfinished', { count: counts.unfinishedCount })}</Notice>
      )}
      {error && <ErrorPanel error={error} />}
    </Dialog>
  );
}
