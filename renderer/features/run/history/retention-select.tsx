import { useEffect, useState } from 'react';
import { runInBackground } from '#renderer/state/app-store.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Select } from '#renderer/ui/select.tsx';

const PRESET_DAYS = [1, 7, 30, 90, 365, 3650];

/**
 * Shows and sets the retention period of rejects. Shortening the period deletes data immediately, and therefore
 * requires a confirmation.
 */
export function RetentionSelect() {
  const t = useT();
  const [retentionDays, setRetentionDays] = useState<number>();
  const [shorterDays, setShorterDays] = useState<number>();
  useEffect(() => runInBackground(callRpc('getRetentionDays', {}).then(setRetentionDays)), []);
  if (retentionDays === undefined) return null;

  const formatPeriod = (dayCount: number) => t('rejects.retentionDays', { count: dayCount });
  const saveRetentionDays = (newDays: number) =>
    runInBackground(callRpc('setRetentionDays', { days: newDays }).then(() => setRetentionDays(newDays)));
  const options = [...new Set([...PRESET_DAYS, retentionDays])]
    .sort((a, b) => a - b)
    .map((dayCount) => ({ id: String(dayCount), label: formatPeriod(dayCount) }));
  return (
    <>
      <span id="retention-label" className="muted">
        {t('rejects.retention')}
      </span>
      <Select
        aria-labelledby="retention-label"
        options={options}
        value={String(retentionDays)}
        onChange={(id) => (Number(id) < retentionDays ? setShorterDays : saveRetentionDays)(Number(id))}
      />
      {shorterDays !== undefined && (
        <ConfirmDialog
          title={t('rejects.retentionTitle')}
          confirmLabel={t('rejects.retentionAction')}
          onConfirm={() => saveRetentionDays(shorterDays)}
          onClose={() => setShorterDays(undefined)}
        >
          {t('rejects.retentionText', { period: formatPeriod(shorterDays) })}
        </ConfirmDialog>
      )}
    </>
  );
}
