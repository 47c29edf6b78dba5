import { GitBranchPlus, RotateCcw, Trash2 } from 'lucide-react';
import { escapeParameters } from '#shared/job/parameters.ts';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { ENCODINGS, NULL_POLICIES } from '#shared/model/job.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { type FieldRow, getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { Button } from '#renderer/ui/button.tsx';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import { Menu } from '#renderer/ui/menu.tsx';
import { Select } from '#renderer/ui/select.tsx';
import { listDerivations } from '../derive-field.ts';
import { DeriveMenuItems } from '../derive-menu-items.tsx';
import {
  canPartitionBy,
  changeFields,
  getFieldEntry,
  getPartitionColumns,
  removeFieldEntries,
  setFieldsIncluded,
  toggleKeyField,
  togglePartitionColumn,
  isAddedField,
} from '../field-actions.ts';
import { FindingCard } from './finding-card.tsx';

import { KeyBytes } from './key-bytes.tsx';
import { NameField, TypeField } from '../name-field.tsx';
import { getKeyLabelCode, formatSubFields } from '../row-view-model.ts';
import { SettingCheckbox } from './setting-checkbox.tsx';
import { TransformList } from './transform-list.tsx';
import { findTypeOffer } from '../type-offers.ts';
import { VerdictLabel, getDisplayVerdict } from '../verdict.tsx';

/** The number of characters visible in the Name input of a narrow pane. A longer name is also shown in the heading. */
const NAME_INPUT_VISIBLE_LENGTH = 18;

const scrollToTop = (panel: HTMLElement | null) => void panel?.parentElement?.scrollTo(0, 0);

export function FieldPanel({ row }: { row: FieldRow }) {
  const t = useT();
  const editor = useEditor();
  const { field, findings } = row;
  const { sourceType, target, decidedBy, matchedBy } = field;
  const isMissing = !sourceType && field.path.length > 0;
  const name = getTargetName(field);
  const subFields = formatSubFields(field, editor);
  const isAdded = isAddedField(field);
  return (
    <div className="inspector-body stack" ref={scrollToTop}>
      <header className="field-heading">
        <div className="row">
          <h2 className="mono grow">{field.from || t('editor.constant')}</h2>
          <VerdictLabel verdict={getDisplayVerdict(row)} />
        </div>
        {name.length > NAME_INPUT_VISIBLE_LENGTH && name !== field.from && (
          <p className="field-target mono">→ {name}</p>
        )}
        <p className="small muted">
          {[
            sourceType && formatTypeName(sourceType).slice(0, 60),
            decidedBy.by === 'rule'
              ? t('editor.decided.rule', { number: decidedBy.ruleIndex + 1 })
              : t(`editor.decided.${decidedBy.by}`),
            matchedBy && matchedBy !== 'entry' && t(`editor.matched.${matchedBy}`),
          ]
            .filter(Boolean)
            .join(' · ')}
        </p>
        {subFields && <p className="small faint">{t('editor.subFields', { names: subFields })}</p>}
      </header>
      {listDerivations(editor, field).length > 0 && (
        <Menu
          trigger={
            <Button size="small" icon={GitBranchPlus} className="finding-fix">
              {t('editor.derive')}
            </Button>
          }
        >
          <DeriveMenuItems field={field} />
        </Menu>
      )}
      {findings.map((finding, index) => (
        <FindingCard key={index} members={[{ finding, row }]} />
      ))}
      {isMissing && <SourceFieldPicker field={field} />}
      {!isMissing && (
        <div className="field-flags">
          <SettingCheckbox
            help={t('editor.help.include')}
            isSelected={field.included}
            onChange={(isSelected) => setFieldsIncluded(editor, [field], isSelected)}
          >
            {t('editor.column.include')}
          </SettingCheckbox>
          {sourceType && !field.hasChildren && (
            <SettingCheckbox
              help={t('editor.help.key')}
              isSelected={field.keyPartIndex !== undefined}
              onChange={() => toggleKeyField(editor, field)}
            >
              {t(getKeyLabelCode(editor))}
            </SettingCheckbox>
          )}
          {canPartitionBy(editor, field) && (
            <SettingCheckbox
              help={t('editor.help.partition')}
              isSelected={getPartitionColumns(editor).includes(getTargetName(field))}
              onChange={() => togglePartitionColumn(editor, field)}
            >
              {t('editor.role.partition')}
            </SettingCheckbox>
          )}
        </div>
      )}
      {field.keyPartIndex !== undefined && <KeyBytes />}
      <div className="field-form">
        {field.included && field.shapes.length > 1 && <ShapeSelect field={field} />}
        {target && <NameField field={field} label={t('editor.label.name')} hint={t('editor.help.name')} />}
        {target && <TypeField fields={[field]} label={t('editor.label.type')} hint={t('editor.help.type')} />}
        <TypeOfferCheckbox field={field} />
        {(target || field.keyPartIndex !== undefined) && <StoreFieldSettings field={field} />}
      </div>
      {target && !field.hasChildren && <TransformList field={field} />}
      <SampleValues field={field} />
      {field.entryIndex !== undefined && (
        <Button
          size="small"
          className="finding-fix"
          icon={isAdded ? Trash2 : RotateCcw}
          onPress={() => removeFieldEntries(editor, [field])}
        >
          {t(isAdded ? 'editor.remove' : 'editor.reset')}
        </Button>
      )}
    </div>
  );
}

/** Reassigns an entry whose source field no longer exists to another field, and preserves its settings. */
function SourceFieldPicker({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  const options = editor.mapping.fields
    .filter(({ sourceType, entryIndex }) => sourceType && entryIndex === undefined)
    .map(({ from }) => ({ id: from, label: from }));
  return (
    <DraftField
      mono
      completesOnEnter
      label={t('editor.readFrom')}
      hint={t('editor.help.readFrom')}
      value=""
      options={options}
      onCommit={(from) => changeFields(editor, [field], { from: escapeParameters(from) })}
    />
  );
}

function TypeOfferCheckbox({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  const offer = findTypeOffer(editor, field);
  // An automatic type is changed in the Type input, so the box is shown only if it can be both set and cleared.
  if (!offer || (offer.isApplied && getFieldEntry(editor, field).type === undefined)) return null;
  return (
    <SettingCheckbox
      help={t(`editor.offer.${offer.kind}.help`)}
      isSelected={offer.isApplied}
      onChange={(isSelected) => changeFields(editor, [field], { type: isSelected ? offer.type : undefined })}
    >
      {t(`editor.offer.${offer.kind}`)}
    </SettingCheckbox>
  );
}

function ShapeSelect({ field }: { field: MappedField }) {
  const t = useT();
  const format = useFormat();
  const editor = useEditor();
  const { shape, profile } = field;
  const sampleRowCount = editor.sampleRowCount;
  // A row whose array is empty or missing still produces one row.
  const explodedRowsText =
    sampleRowCount &&
    profile &&
    t('editor.shape.rows', {
      before: format.number(sampleRowCount),
      after: format.number(profile.valueCount + sampleRowCount - profile.filledRowCount),
    });
  return (
    <>
      <Select
        label={t('editor.label.shape')}
        options={field.shapes.map((id) => ({
          id,
          label: t(`editor.shape.${id}`),
          hint: (id === 'explode' && explodedRowsText) || undefined,
        }))}
        value={shape}
        onChange={(selectedShape) => changeFields(editor, [field], { shape: selectedShape })}
      />
      {shape && (
        <p className="field-note">
          {t(`editor.shape.${shape}.hint`)} {shape === 'explode' && explodedRowsText}
        </p>
      )}
      {shape === 'join' && (
        <DraftField
          mono
          label={t('editor.label.separator')}
          hint={t('editor.help.separator')}
          placeholder=","
          value={getFieldEntry(editor, field).separator ?? ''}
          onCommit={(text) => changeFields(editor, [field], { separator: text || undefined })}
        />
      )}
    </>
  );
}

function StoreFieldSettings({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  const { fieldOptions } = editor.dialect.capabilities;
  const entry = getFieldEntry(editor, field);
  const untyped = editor.mapping.source.fields.find(({ name }) => name === field.path[0])?.untyped;
  return (
    <>
      {fieldOptions.includes('nulls') && field.target && (
        <Select
          label={t('editor.label.nulls')}
          hint={t('editor.help.nulls')}
          options={NULL_POLICIES.map((id) => ({
            id,
            label: t(`editor.nulls.${id}`),
            hint: t(`editor.nulls.${id}.hint`),
          }))}
          value={field.target.nulls}
          onChange={(nulls) => changeFields(editor, [field], { nulls })}
        />
      )}
      {fieldOptions.includes('analyzer') && field.target?.type.kind === 'string' && !field.target.exists && (
        <DraftField
          mono
          label={t('editor.label.analyzer')}
          hint={t('editor.help.analyzer')}
          placeholder={t('editor.automatic')}
          value={field.target.analyzer ?? ''}
          onCommit={(text) => changeFields(editor, [field], { analyzer: text.trim() || undefined })}
        />
      )}
      {(fieldOptions.includes('encoding') || untyped) && (
        <Select
          label={t('editor.label.encoding')}
          hint={t('editor.help.encoding')}
          options={ENCODINGS.filter((id) => field.sourceType?.kind === 'map' || !id.startsWith('binary-')).map(
            (id) => ({ id, label: t(`editor.encoding.${id}`) }),
          )}
          value={entry.encoding ?? field.target?.encoding ?? untyped?.encoding ?? 'text'}
          onChange={(encoding) => changeFields(editor, [field], { encoding })}
        />
      )}
    </>
  );
}

function SampleValues({ field: { profile, hasChildren } }: { field: MappedField }) {
  const t = useT();
  const format = useFormat();
  const { sampleRowCount } = useEditor();
  if (!profile || !sampleRowCount || hasChildren) return null;
  return (
    <section className="field-section">
      <h3 className="section-label">
        {t('editor.values', { filled: format.number(profile.filledRowCount), rows: format.number(sampleRowCount) })}
      </h3>
      <ul className="field-values mono">
        {profile.examples.map((value, index) => (
          <li key={index} className="truncate" title={value}>
            {value || '""'}
          </li>
        ))}
      </ul>
    </section>
  );
}
