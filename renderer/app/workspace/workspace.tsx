import { FileWarning, Table2, Variable } from 'lucide-react';
import { memo } from 'react';
import { LOCAL_STORE } from '#shared/connectors/local-paths.ts';
import { STORE_KINDS } from '#shared/connectors/registry.ts';
import { DataView } from '#renderer/features/data/data-view.tsx';
import { useDriftWatch } from '#renderer/features/mapping/drift-notice.tsx';
import { MappingEditor } from '#renderer/features/mapping/mapping-editor.tsx';
import { Dock } from '#renderer/features/preview/dock.tsx';
import { AutomaticFilterBar } from '#renderer/features/source/automatic-filter-bar.tsx';
import { FilterButton } from '#renderer/features/source/filter-dialog.tsx';
import { FilterBar } from '#renderer/features/source/filter/filter-bar.tsx';
import { FormatBar } from '#renderer/features/source/format-bar.tsx';
import { ParameterBar } from '#renderer/features/source/parameter-bar.tsx';
import { TransferBar } from '#renderer/features/source/transfer-bar.tsx';
import { SourceContext } from '#renderer/state/data/source-context.ts';
import { useJob, useRawSides } from '#renderer/state/job/job-store.ts';
import { getRawDataset, getFilterText } from '#renderer/state/job/raw-job.ts';
import type { RequestHandle } from '#renderer/state/job/request-hook.ts';
import { EditorContext, TargetCheckContext } from '#renderer/state/mapping/editor-context.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/empty-state.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { SegmentedControl } from '#renderer/ui/select.tsx';
import { SplitPane } from '#renderer/ui/split-pane.tsx';
import { ConnectionAliasBars } from './connection-alias.tsx';
import { LastRunBar } from './last-run-bar.tsx';
import { ManualSaveBar } from './manual-save-bar.tsx';
import { RequestError } from './request-error.tsx';
import { useWorkspace } from './use-workspace.ts';
import './workspace.css';

/** Renders the open job: source and target at the top, the mapping in the middle, and the preview at the bottom. */
export function Workspace() {
  const sessionId = useJob((job) => job.sessionId);
  return <OpenWorkspace key={sessionId} />;
}

function OpenWorkspace() {
  const t = useT();
  const { editor, sourceState, target, checkRequest } = useWorkspace();
  const { schema, request: source } = sourceState;
  const isDataView = useEditorView((view) => view.mainView === 'data');
  useDriftWatch(schema);
  const { problems } = useJob((job) => job.draft);
  // Skips a problem about a missing name or parameter, because the transfer and parameter bars already prompt for that
  // value.
  const problem = problems.find(
    ({ code, params }) => code !== 'job.parameterMissing' && !isMissingName(code, params?.key),
  );
  // The target check depends on the target schema, so it reports the schema request while that request is pending.
  const targetCheck = target.isPending ? target : checkRequest;
  const failedRequests = [(isDataView ? schema : editor) && source, target].flatMap((request) =>
    request?.error ? [request] : [],
  );
  return (
    <SourceContext value={sourceState}>
      <div className="workspace">
        <TransferBar
          targetState={target.isPending ? 'loading' : target.value && (target.value.exists ? 'exists' : 'new')}
          timezone={editor?.mapping.timezone}
        />
        <ManualSaveBar />
        <LastRunBar />
        <ConnectionAliasBars />
        <AutomaticFilterBar schema={schema} />
        <FormatBar schema={schema} />
        <ParameterBar />
        <div className="workspace-toolbar">
          <ViewSwitch />
          <FilterBar />
        </div>
        {(problem || failedRequests.length > 0) && (
          <div className="workspace-notices stack">
            {problem && (
              <Notice tone="danger">
                <div className="finding">
                  <p className="grow">{t(problem)}</p>
                  <Button
                    variant="link"
                    size="small"
                    onPress={() => useEditorView.setState({ mainView: 'mapping', dockTab: 'jobFile' })}
                  >
                    {t('editor.showJobFile')}
                  </Button>
                </div>
              </Notice>
            )}
            {failedRequests.map((request) => (
              <RequestError key={request.key} request={request} />
            ))}
          </div>
        )}
        <div className="workspace-panes">
          <EditorContext value={editor}>
            <TargetCheckContext value={target.error ? undefined : targetCheck}>
              {!isDataView ? (
                <Panes source={source} isMapped={editor !== undefined} isInvalid={problem !== undefined} />
              ) : schema ? (
                <DataView hasMapping={editor !== undefined} />
              ) : (
                <NoMapping source={source} isInvalid={problem !== undefined} />
              )}
            </TargetCheckContext>
          </EditorContext>
        </div>
      </div>
    </SourceContext>
  );
}

const ViewSwitch = memo(function ViewSwitch() {
  const t = useT();
  const mainView = useEditorView((view) => view.mainView);
  return (
    <SegmentedControl
      aria-label={t('data.view')}
      options={(['mapping', 'data'] as const).map((id) => ({ id, label: t(`data.view.${id}`) }))}
      value={mainView}
      onChange={(id) => useEditorView.setState({ mainView: id })}
    />
  );
});

interface PanesProps {
  source: RequestHandle<unknown>;
  isMapped: boolean;
  isInvalid: boolean;
}

/** Memoized, so that an edit updates the children through contexts without re-rendering the split panes. */
const Panes = memo(function Panes({ source, isMapped, isInvalid }: PanesProps) {
  return (
    <SplitPane
      id="workspace-dock"
      side="bottom"
      size={204}
      compactSize={130}
      minSize={34}
      pane={<Dock source={source} />}
    >
      {isMapped ? <MappingEditor source={source} /> : <NoMapping source={source} isInvalid={isInvalid} />}
    </SplitPane>
  );
});

const NAME_KEY_PATTERN = /^(from|to)\.(table|index|collection)$/;
const isTargetConnectionKey = (key: string) => STORE_KINDS.some((store) => key === `to.${store}`);
const SOURCE_PATH_KEY = `from.${LOCAL_STORE}`;

const isMissingName = (code: string, key: unknown) =>
  (code === 'job.missingKey' && NAME_KEY_PATTERN.test(String(key))) ||
  (['job.missingKey', 'job.emptyValue'].includes(code) &&
    (isTargetConnectionKey(String(key)) || key === SOURCE_PATH_KEY));

function NoMapping({ source, isInvalid }: { source: RequestHandle<unknown>; isInvalid: boolean }) {
  const t = useT();
  const hasMissingParameter = useJob(({ draft }) => draft.problems.some(({ code }) => code === 'job.parameterMissing'));
  const rawJob = useRawSides();
  if (source.error) {
    const filteredSource = getFilterText(rawJob) && getRawDataset(rawJob, 'from');
    return (
      <div className="workspace-error">
        <RequestError request={source}>
          {filteredSource && <FilterButton dataset={filteredSource} isEditAction />}
        </RequestError>
      </div>
    );
  }
  if (isInvalid) return <EmptyState icon={FileWarning} title={t('editor.broken')} text={t('editor.broken.text')} />;
  if (hasMissingParameter)
    return <EmptyState icon={Variable} title={t('editor.needsParameters')} text={t('editor.needsParameters.text')} />;
  if (!source.isPending)
    return <EmptyState icon={Table2} title={t('editor.noSource')} text={t('editor.noSource.text')} />;
  return (
    <EmptyState
      icon="busy"
      title={t('editor.describing')}
      text={source.activity && t(source.activity)}
      log={source.log}
    >
      <Button onPress={source.cancel}>{t('ui.cancel')}</Button>
    </EmptyState>
  );
}
