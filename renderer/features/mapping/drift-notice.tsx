import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import { reviewDrift } from '#shared/job/review-drift.ts';
import { findSchemaDrift } from '#shared/mapping/drift.ts';
import type { SchemaBaseline, SchemaDrift } from '#shared/model/drift.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import { applyJobEdits, selectField, useJob } from '#renderer/state/job/job-store.ts';
import { createRequestHook } from '#renderer/state/job/request-hook.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { useRuns } from '#renderer/state/run-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { DriftList } from '#renderer/ui/drift-list.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';

const useBaseline = createRequestHook<SchemaBaseline | undefined>();

/**
 * `isReported` is true if `drift` is the one that the last run reported, and the source is unchanged since.
 * `seenRun` is the `sinceRun` of the reported drift that the user has dismissed.
 */
const useDrift = create<{ drift?: SchemaDrift; isReported?: boolean; seenRun?: string }>(() => ({}));

/** Compares `schema` with the source's fields in the last completed run of the open job. */
export function useDriftWatch(schema: SourceSchema | undefined): void {
  const lastWriteRunId = useRuns((runs) => runs.lastWriteRunId);
  const key = useJob(({ path, draft: { from, to, problems } }) =>
    from && to && problems.length === 0 ? JSON.stringify([path, from, to, lastWriteRunId]) : undefined,
  );
  const { value, isPending } = useBaseline(key, (options) => {
    const { text, params, path } = useJob.getState();
    return callRpc('findSchemaBaseline', { job: { text, params, file: path } }, options);
  });
  const baseline = isPending ? undefined : value;
  useEffect(() => {
    const drift = schema && findSchemaDrift(baseline, schema);
    useDrift.setState({ drift: drift ?? (schema && baseline?.drift), isReported: !drift });
  }, [baseline, schema]);
}

export function DriftNotice() {
  const t = useT();
  const editor = useEditor();
  const { drift, isReported, seenRun } = useDrift();
  const reviewedDrift = useMemo(() => drift && reviewDrift(drift, editor), [drift, editor]);
  if (!reviewedDrift || (isReported && seenRun === reviewedDrift.sinceRun)) return null;
  return (
    <Notice tone={isReported ? 'neutral' : 'info'}>
      <p>{isReported ? t('drift.reported') : t('editor.drift', { count: reviewedDrift.changes.length })}</p>
      <DriftList drift={reviewedDrift} onShowField={selectField} onFix={({ edits }) => applyJobEdits(edits)} />
      {isReported && (
        <Button
          size="small"
          className="finding-fix"
          onPress={() => useDrift.setState({ seenRun: reviewedDrift.sinceRun })}
        >
          {t('editor.drift.accept')}
        </Button>
      )}
    </Notice>
  );
}
