import { ArrowRight, ChevronRight, Clock, FolderTree, KeyRound, Pencil, WandSparkles } from 'lucide-react';
import { memo, type MouseEvent } from 'react';
import { unpackCells } from '#renderer/state/job/packed-preview.ts';
import { useSampleResults } from '#renderer/state/job/sample-store.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useEditorView } from '#renderer/state/mapping/view-store.ts';
import { Badge } from '#renderer/ui/badge.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { createDragProps, createDropProps } from '../drag-and-drop.ts';
import { NameField, TypeField } from '../name-field.tsx';
import type { RowViewModel } from '../row-view-model.ts';
import { VerdictLabel } from '../verdict.tsx';
import { INDENT_WIDTH } from './grid-columns.ts';
import { TruncatedName } from '#renderer/ui/truncated-name.tsx';

export const ROW_HEIGHT = 28;

// React skips an element that it has already rendered at the same position.
const ARROW_ICON = <ArrowRight aria-hidden />;
const ENTRY_ICON = <Pencil aria-hidden />;
const RULE_ICON = <WandSparkles aria-hidden />;

/** The grid's callbacks, by row ID. The object is stable, so that it never causes a row to re-render. */
export interface RowActions {
  selectRow: (id: string, event: MouseEvent) => void;
  toggleExpanded: (id: string) => void;
  setIncluded: (id: string, included: boolean) => void;
  remapField: (id: string, name: string) => void;
  focusGrid: () => void;
  restoreFocus: () => void;
}

interface GridRowProps extends RowViewModel {
  /** The row's index among the visible rows. Undefined for a pinned copy of a row. */
  index?: number;
  isExpanded: boolean;
  actions: RowActions;
}

export const GridRow = memo(function GridRow({ index, isExpanded, actions, ...viewModel }: GridRowProps) {
  const t = useT();
  const { id, from, name, depth, included, hasChildren, targetType } = viewModel;
  const isSelected = useEditorView((view) => view.selectedIds.has(id));
  const isCursor = useEditorView((view) => view.cursor === id && index !== undefined);
  const editingCell = useEditorView((view) => (isCursor ? view.editingCell : undefined));
  const createEditHandler = (cell: 'name' | 'type') => () => useEditorView.setState({ editingCell: cell });
  return (
    <div
      role="row"
      id={index === undefined ? undefined : `field-row-${index}`}
      className="grid-row"
      style={index === undefined ? undefined : { top: index * ROW_HEIGHT }}
      aria-rowindex={index === undefined ? undefined : index + 2}
      aria-level={depth + 1}
      aria-expanded={hasChildren ? isExpanded : undefined}
      aria-selected={isSelected}
      data-field={from}
      data-cursor={isCursor || undefined}
      data-skipped={!included || undefined}
      data-editing={editingCell}
      onClick={(event) => editingCell ?? actions.selectRow(id, event)}
      {...createDropProps({
        target: (droppedValue) => droppedValue !== name && actions.remapField(id, droppedValue),
        source: name ? (droppedValue) => droppedValue !== id && actions.remapField(droppedValue, name) : undefined,
      })}
    >
      <div role="gridcell">
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={t('editor.includeField', { field: from })}
          checked={included}
          ref={(checkbox) => void (checkbox && (checkbox.indeterminate = viewModel.isPartlyIncluded))}
          // The grid has the keyboard focus. Taking it and returning it would restyle the page during the edit.
          onMouseDown={(event) => {
            event.preventDefault();
            actions.focusGrid();
          }}
          onChange={() => actions.setIncluded(id, !included)}
        />
      </div>
      <SourceCells {...viewModel} actions={actions} />
      <div role="gridcell">{viewModel.fillRatio !== undefined && <FillBar ratio={viewModel.fillRatio} />}</div>
      <div role="gridcell">
        {hasChildren ? (
          <MemberCounts {...viewModel} />
        ) : (
          viewModel.isSampled && <SampleValue id={id} example={viewModel.example} />
        )}
      </div>
      <div
        role="gridcell"
        className="cell-target"
        onDoubleClick={createEditHandler('name')}
        title={editingCell ? undefined : name}
        {...(name && !editingCell && createDragProps('target', name))}
      >
        <span className="cell-link">{name && ARROW_ICON}</span>
        {editingCell === 'name' && <CellEditor id={id} cell="name" onDone={actions.restoreFocus} />}
        <FamilyChip family={viewModel.targetFamily} />
        {name && depth === 0 && <TruncatedName name={viewModel.targetLabel} />}
        {name && depth > 0 && (
          <span className="truncate truncate-start mono">
            <bdi>{viewModel.targetLabel}</bdi>
          </span>
        )}
        {!name && viewModel.formerName && <s className="truncate mono faint">{viewModel.formerName}</s>}
        <TargetBadges {...viewModel} />
        {hasChildren && <MemberCounts {...viewModel} />}
      </div>
      <div
        role="gridcell"
        className="cell-type"
        onDoubleClick={createEditHandler('type')}
        title={editingCell ? undefined : targetType}
      >
        {editingCell === 'type' && <CellEditor id={id} cell="type" onDone={actions.restoreFocus} />}
        <span className="truncate">{targetType}</span>
      </div>
      <div role="gridcell">
        <VerdictLabel verdict={viewModel.verdict} />
      </div>
    </div>
  );
});

const SOURCE_CELL_KEYS = [
  'id',
  'from',
  'depth',
  'hasChildren',
  'label',
  'sourceFamily',
  'subFields',
  'isArray',
  'metadata',
  'isUnmapped',
  'isMissing',
  'sourceType',
  'actions',
] as const;
type SourceCellsProps = Pick<GridRowProps, (typeof SOURCE_CELL_KEYS)[number]>;

/** Memoized separately from the row, because an edit of the target does not change these cells. */
const SourceCells = memo(
  function SourceCells({ id, from, depth, hasChildren, sourceType, actions, ...viewModel }: SourceCellsProps) {
    const t = useT();
    return (
      <>
        <div
          role="gridcell"
          className="cell-source"
          style={{ paddingLeft: depth * INDENT_WIDTH }}
          title={from}
          {...createDragProps('source', id)}
        >
          <span className="cell-expander" onClick={() => hasChildren && actions.toggleExpanded(id)}>
            {hasChildren && <ChevronRight aria-hidden />}
          </span>
          <FamilyChip family={viewModel.sourceFamily} />
          <TruncatedName name={viewModel.label} />
          {viewModel.subFields && (
            <span
              className="cell-sub-fields truncate small faint"
              title={t('editor.subFields', { names: viewModel.subFields })}
            >
              {viewModel.subFields}
            </span>
          )}
          {viewModel.isArray && (
            <Badge tone="info" title={t('editor.trait.array')}>
              [ ]
            </Badge>
          )}
          {viewModel.metadata && <Badge>{t('editor.meta')}</Badge>}
          {viewModel.isUnmapped && <Badge tone="warning">{t('editor.unmapped')}</Badge>}
          {viewModel.isMissing && <Badge tone="danger">{t('editor.gone')}</Badge>}
        </div>
        <div role="gridcell" className="cell-type" title={sourceType}>
          <span className="truncate">{sourceType}</span>
        </div>
      </>
    );
  },
  (left, right) => SOURCE_CELL_KEYS.every((key) => left[key] === right[key]),
);

const selectInputText = (input: HTMLInputElement | null) => input?.select();

function CellEditor({ id, cell, onDone }: { id: string; cell: 'name' | 'type'; onDone: () => void }) {
  const t = useT();
  const { field } = useEditor().rows.byId.get(id)!;
  const editorProps = { autoFocus: true, className: 'cell-editor', onDone, inputRef: selectInputText };
  if (cell === 'name') return <NameField {...editorProps} field={field} aria-label={t('editor.column.name')} />;
  return <TypeField {...editorProps} fields={[field]} aria-label={t('editor.column.targetType')} />;
}

function FamilyChip({ family }: { family: string | undefined }) {
  const t = useT();
  if (family === undefined) return null;
  return (
    <Badge tone="info" title={t('editor.role.family', { family })}>
      {family}
    </Badge>
  );
}

const FillBar = memo(function FillBar({ ratio }: { ratio: number }) {
  const format = useFormat();
  const label = ratio > 0 && ratio < 0.01 ? '<1%' : format.percent(ratio);
  return (
    <span className="fill-bar" role="img" aria-label={label} title={label}>
      {ratio > 0 && <span style={{ width: `${ratio * 100}%` }} />}
    </span>
  );
});

const SampleValue = memo(function SampleValue({ id, example }: Pick<RowViewModel, 'id' | 'example'>) {
  const cellJson = useSampleResults(({ preview }) => preview?.cellJsonByRowId.get(id));
  const cell = unpackCells(cellJson).find(({ source, target }) => typeof (source ?? target) === 'string');
  const arrayExample = useSampleResults(({ profile }) => profile?.arrayExamples.get(id));
  const source = cell?.source ?? arrayExample ?? example;
  const convertedValue = typeof cell?.target === 'string' && cell.target !== source ? cell.target : undefined;
  return (
    <span className="cell-sample" title={convertedValue === undefined ? source : `${source ?? ''} → ${convertedValue}`}>
      {source !== undefined && <span className="truncate">{source}</span>}
      {convertedValue !== undefined && <span className="truncate cell-converted">{convertedValue}</span>}
    </span>
  );
});

function MemberCounts({ memberCount = 0, blockedCount = 0, reviewCount = 0 }: RowViewModel) {
  const t = useT();
  return (
    <span className="cell-totals truncate small faint numeric">
      {blockedCount > 0 && (
        <span className="toned" data-tone="danger">{`${blockedCount} ${t('editor.status.blocked')} · `}</span>
      )}
      {reviewCount > 0 && (
        <span className="toned" data-tone="warning">{`${reviewCount} ${t('editor.status.review')} · `}</span>
      )}
      {t('editor.fields', { count: memberCount })}
    </span>
  );
}

/** Renders the roles of a field, and whether an entry or a rule determined the field's mapping. */
function TargetBadges({
  shape,
  isNew,
  timeZone,
  keyLabelCode,
  keyNumber,
  isPartition,
  isEdited,
  ruleNumber,
}: RowViewModel) {
  const t = useT();
  const decisionLabel = isEdited
    ? t('editor.decided.entry')
    : ruleNumber && t('editor.decided.rule', { number: ruleNumber });
  return (
    <>
      {shape && <span className="truncate faint small">{t(`editor.shape.${shape}`)}</span>}
      {isNew && <Badge tone="success">{t('editor.newField')}</Badge>}
      {timeZone && (
        <Badge icon={Clock} title={t('editor.zone', { zone: timeZone })}>
          {timeZone.split('/').at(-1)}
        </Badge>
      )}
      {keyLabelCode && (
        <Badge tone="accent" icon={KeyRound} title={t(keyLabelCode)}>
          {t(keyLabelCode)} {keyNumber}
        </Badge>
      )}
      {isPartition && (
        <Badge tone="info" icon={FolderTree} title={t('editor.role.partition')}>
          {t('editor.role.partition')}
        </Badge>
      )}
      {decisionLabel && (
        <span className="cell-decision-source" role="img" aria-label={decisionLabel} title={decisionLabel}>
          {isEdited ? ENTRY_ICON : RULE_ICON}
        </span>
      )}
    </>
  );
}
