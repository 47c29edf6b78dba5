import { Code, Pencil } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Button as AriaButton } from 'react-aria-components';
import { dialects } from '#shared/connectors/dialects.ts';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { getNameKey, getSetting } from '#shared/connectors/spec-settings.ts';
import { editJob, type JobEdit } from '#shared/job/edit-job.ts';
import { parseJobDocument } from '#shared/job/job-document.ts';
import { escapeParameters } from '#shared/job/parameters.ts';
import { readJob } from '#shared/job/parse-job.ts';
import { type Member, formatTypeName } from '#shared/model/logical-type.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import { replacePartitionFilter } from '#shared/sql/replace-partition.ts';
import { useSourceState } from '#renderer/state/data/source-context.ts';
import { applyJobEdits, hasAutomaticFilter, useJob, useRawSides } from '#renderer/state/job/job-store.ts';
import {
  formatRawValue,
  getFilterText,
  getRawPredicate,
  getRawQuery,
  type JobDataset,
} from '#renderer/state/job/raw-job.ts';
import { createRequestHook } from '#renderer/state/job/request-hook.ts';
import { callRpc } from '#renderer/state/rpc.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { LazyCodeEditor } from '#renderer/ui/lazy-code-editor.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { ErrorPanel } from '#renderer/ui/notice.tsx';
import { ComboBox, SegmentedControl } from '#renderer/ui/select.tsx';
import { Spinner } from '#renderer/ui/spinner.tsx';
import { useCatalogNames } from './use-catalog-names.ts';

interface FilterProps {
  dataset: Required<JobDataset>;
  schema?: SourceSchema;
}

const LANGUAGE_NAMES = { sql: 'SQL', lucene: 'Lucene', none: undefined };
const MAX_CHIP_LENGTH = 500;

/** Returns the name of the dataset's query language, if it has one, and the dialog that edits the query. */
function useQueryDialog(props: FilterProps) {
  const [isOpen, setIsOpen] = useState(false);
  const language = dialects[props.dataset.store].capabilities.queryLanguage;
  const FilterDialog = language === 'sql' ? SqlDialog : QueryDialog;
  return {
    languageName: LANGUAGE_NAMES[language],
    openDialog: () => setIsOpen(true),
    dialog: isOpen && <FilterDialog {...props} onClose={() => setIsOpen(false)} />,
  };
}

/** Opens the query dialog. `isEditAction` selects the Edit button that is used in error panels and notices. */
export function FilterButton({ isEditAction, ...props }: FilterProps & { isEditAction?: boolean }) {
  const t = useT();
  const { languageName, openDialog, dialog } = useQueryDialog(props);
  if (!languageName) return null;
  return (
    <>
      <Button
        size="small"
        variant={isEditAction ? undefined : 'quiet'}
        icon={isEditAction ? Pencil : Code}
        onPress={openDialog}
      >
        {isEditAction ? t('editor.filter.edit') : languageName}
      </Button>
      {dialog}
    </>
  );
}

/** Shows the source's query or predicate among the filter chips. An automatic predicate has its own bar. */
export function QueryChip(props: FilterProps) {
  const { languageName, openDialog, dialog } = useQueryDialog(props);
  const text = getFilterText(useRawSides()).slice(0, MAX_CHIP_LENGTH);
  const isAutomatic = useJob(hasAutomaticFilter);
  return (
    <>
      {languageName && text && !isAutomatic && (
        <div className="filter-chip" title={text}>
          <AriaButton className="truncate" onPress={openDialog}>
            {languageName} <b className="mono">{text}</b>
          </AriaButton>
        </div>
      )}
      {dialog}
    </>
  );
}

function listFieldCompletions(
  members: readonly Member[],
  formatName: (name: string) => string,
  prefix = '',
): { label: string; detail: string }[] {
  return members.flatMap(({ name, type }) => [
    { label: prefix + formatName(name), detail: formatTypeName(type).slice(0, 30) },
    ...(type.kind === 'struct' ? listFieldCompletions(type.members, formatName, `${prefix}${formatName(name)}.`) : []),
  ]);
}

const buildSourceEdits = (values: Record<string, string | undefined>): JobEdit[] =>
  Object.entries(values).map(([key, text]) => ({ path: ['from', key], value: text?.trim() || undefined }));

interface FilterFrameProps {
  language: 'sql' | 'lucene';
  isEdited: boolean;
  onClose: () => void;
  onSubmit: () => void;
  children: ReactNode;
}

function FilterFrame({ language, isEdited, onClose, onSubmit, children }: FilterFrameProps) {
  const t = useT();
  const footer = (
    <>
      <span className="grow small faint">{t('editor.filter.parameters')}</span>
      <Button onPress={onClose}>{t('ui.cancel')}</Button>
      <Button variant="primary" type="submit">
        {t('editor.apply')}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t('data.query.title', { language: LANGUAGE_NAMES[language] })}
      width={720}
      footer={footer}
      onSubmit={onSubmit}
      onClose={onClose}
      isEdited={isEdited}
      discardPrompt={{ title: t('editor.filter.leaveTitle'), text: t('editor.filter.leaveText') }}
    >
      {children}
    </Dialog>
  );
}

function SqlDialog({ dataset, schema, onClose }: FilterProps & { onClose: () => void }) {
  const t = useT();
  const rawJob = useRawSides();
  const { queryKey, predicateKey, sqlBuilder } = connectorDefinitions[dataset.store].source;
  const [kind, setKind] = useState(dataset.name ? 'where' : 'query');
  const [where, setWhere] = useState(formatRawValue(getRawPredicate(rawJob)));
  const [editedQuery, setQuery] = useState(formatRawValue(getRawQuery(rawJob)) || undefined);
  const [partition, setPartition] = useState('');
  const query = editedQuery ?? `SELECT *\nFROM ${dataset.name}${where && `\nWHERE ${where}`}`;
  const tables = useCatalogNames(kind === 'query' ? dataset.connection : undefined, dataset.name);
  const completions = useMemo(
    () => [
      ...listFieldCompletions(schema?.fields ?? [], sqlBuilder!.formatIdentifier),
      ...tables.map(({ name, kind: detail }) => ({ label: name!, detail })),
    ],
    [schema, sqlBuilder, tables],
  );
  const partitions = useMemo(
    () =>
      schema
        ? sqlBuilder!
            .listPartitionFilters(schema)
            .map(escapeParameters)
            .map((id) => ({ id, label: id }))
        : [],
    [schema, sqlBuilder],
  );
  function applyFilter() {
    const values =
      kind === 'where'
        ? { [predicateKey!]: where }
        : { [queryKey!]: query, [getNameKey(dataset.store)]: undefined, [predicateKey!]: undefined };
    applyJobEdits(buildSourceEdits(values));
    onClose();
  }
  const isEdited =
    where !== formatRawValue(getRawPredicate(rawJob)) || (editedQuery ?? '') !== formatRawValue(getRawQuery(rawJob));
  return (
    <FilterFrame language="sql" isEdited={isEdited} onClose={onClose} onSubmit={applyFilter}>
      <div className="row">
        <SegmentedControl
          aria-label={t('editor.filter')}
          options={[
            { id: 'where', label: t('editor.filter.where'), isDisabled: !dataset.name },
            { id: 'query', label: t('editor.filter.query') },
          ]}
          value={kind}
          onChange={setKind}
        />
        {kind === 'where' && partitions.length > 0 && (
          <ComboBox
            className="grow"
            mono
            aria-label={t('editor.partition')}
            placeholder={t('editor.partition.pick')}
            options={partitions}
            value={partition}
            onChange={setPartition}
            onPick={(filter) => setWhere(replacePartitionFilter(where, filter, schema!.partitions!.columns))}
          />
        )}
      </div>
      <div className="code-box filter-code">
        <LazyCodeEditor
          key={kind}
          autoFocus
          label={t(kind === 'where' ? 'editor.filter.where' : 'editor.filter.query')}
          language="sql"
          value={kind === 'where' ? where : query}
          onChange={kind === 'where' ? setWhere : setQuery}
          onSubmit={applyFilter}
          completions={completions}
          placeholder="status >= 500 AND dt = '${date}'"
        />
      </div>
    </FilterFrame>
  );
}

const COUNT_DEBOUNCE_MS = 300;
const useMatchCount = createRequestHook<number | null>(COUNT_DEBOUNCE_MS);

function QueryDialog({ dataset, schema, onClose }: FilterProps & { onClose: () => void }) {
  const t = useT();
  const format = useFormat();
  const { text, params, draft, rawJob } = useJob();
  const queryKey = connectorDefinitions[dataset.store].source.queryKey!;
  // Raw DSL values are all strings, so the parsed query is used for its numbers and booleans, unless it has substituted
  // parameters.
  const dsl = draft.parameters.length === 0 && draft.from ? getSetting(draft.from, queryKey) : getRawQuery(rawJob);
  const originalQuery = typeof dsl === 'object' ? JSON.stringify(dsl, null, 2) : formatRawValue(dsl);
  const [query, setQuery] = useState(originalQuery);
  const completions = useMemo(() => listFieldCompletions(schema?.fields ?? [], String), [schema]);
  const { from, problems } = useMemo(
    () => readJob(parseJobDocument(editJob(text, buildSourceEdits({ [queryKey]: query }))), params),
    [text, params, queryKey, query],
  );
  const { timezone } = useSourceState().readInput ?? {};
  const countRequest = useMatchCount(from && JSON.stringify([from, timezone]), (options) =>
    callRpc('countSource', { from: from!, timezone, effort: 'cheap' }, options),
  );
  function applyFilter() {
    if (query !== originalQuery) applyJobEdits(buildSourceEdits({ [queryKey]: query }));
    onClose();
  }
  return (
    <FilterFrame language="lucene" isEdited={query !== originalQuery} onClose={onClose} onSubmit={applyFilter}>
      <p className="small muted">{t('data.query.luceneHint')}</p>
      <div className="code-box filter-code">
        <LazyCodeEditor
          autoFocus
          label={t('data.query.title', { language: LANGUAGE_NAMES.lucene })}
          language={/^\s*\{\s*"/.test(query) ? 'json' : 'text'}
          value={query}
          onChange={setQuery}
          onSubmit={applyFilter}
          completions={completions}
          placeholder="status:[500 TO 599] AND host:web*"
        />
      </div>
      <div className="row muted numeric filter-count" role="status">
        {countRequest.isPending && <Spinner />}
        {typeof countRequest.value === 'number' &&
          t('editor.matches', { count: countRequest.value, rows: format.number(countRequest.value) })}
        {!from && problems[0] && t(problems[0])}
      </div>
      {countRequest.error && <ErrorPanel error={countRequest.error} />}
    </FilterFrame>
  );
}
