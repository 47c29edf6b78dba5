import { useMemo } from 'react';
import { editJob } from '#shared/job/edit-job.ts';
import { parseJobDocument } from '#shared/job/job-document.ts';
import { readJob } from '#shared/job/parse-job.ts';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import type { FilterCondition } from '#shared/model/filter.ts';
import { buildConditionEdits, listRawConditions } from '#renderer/state/data/filter-conditions.ts';
import { useSourceState } from '#renderer/state/data/source-context.ts';
import { useJob } from '#renderer/state/job/job-store.ts';
import { createRequestHook } from '#renderer/state/job/request-hook.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { Button } from '#renderer/ui/button.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { Spinner } from '#renderer/ui/spinner.tsx';

const COUNT_DEBOUNCE_MS = 300;
const useDraftCount = createRequestHook<number | null>(COUNT_DEBOUNCE_MS);

interface ConditionFooterProps {
  /** The edited condition, or undefined while it is incomplete. */
  condition?: FilterCondition;
  /** The index at which `condition` will be set. */
  index: number;
  onCancel: () => void;
}

/** Shows the number of rows that would match, if counting needs no scan, and the buttons of a condition's form. */
export function ConditionFooter({ condition, index, onCancel }: ConditionFooterProps) {
  const t = useT();
  const format = useFormat();
  const { readInput, timezone } = useSourceState();
  const { text, params, rawJob } = useJob();
  const conditionJson = JSON.stringify(condition);
  const from = useMemo(() => {
    if (!conditionJson) return undefined;
    const edits = buildConditionEdits(listRawConditions(rawJob), index, JSON.parse(conditionJson) as FilterCondition);
    return readJob(parseJobDocument(editJob(text, edits)), params).from;
  }, [text, params, rawJob, index, conditionJson]);
  const canCount = from && readInput && connectorDefinitions[from.store].source.isCheapCountExact;
  const input = canCount ? { ...readInput, from, timezone, effort: 'cheap' as const } : undefined;
  const { value, error, isPending } = useDraftCount(input && JSON.stringify(input), (options) =>
    callRpc('countSource', input!, options),
  );
  return (
    <>
      {error && (
        <p className="small toned" data-tone="danger" role="alert">
          {t(error)}
        </p>
      )}
      <div className="row">
        <span className="row grow small muted numeric" role="status">
          {isPending && <Spinner />}
          {!isPending &&
            typeof value === 'number' &&
            t('data.matchCount', { count: value, rows: format.number(value) })}
        </span>
        <Button onPress={onCancel}>{t('ui.cancel')}</Button>
        <Button variant="primary" type="submit" isDisabled={!condition}>
          {t('editor.apply')}
        </Button>
      </div>
    </>
  );
}
