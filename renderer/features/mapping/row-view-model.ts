import { dialects } from '#shared/connectors/dialects.ts';
import type { MessageCode } from '#shared/i18n/message.ts';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { getInnermostElementType, type LogicalType, formatTypeName } from '#shared/model/logical-type.ts';
import { dependsOnTimeZone } from '#shared/values/time-zone-dependency.ts';
import { formatRawValue } from '#renderer/state/job/raw-job.ts';
import type { Editor } from '#renderer/state/mapping/editor-context.ts';
import { type FieldRow, getTargetName } from '#renderer/state/mapping/field-rows.ts';
import { getFieldEntry, getPartitionColumns } from './field-actions.ts';
import { getDisplayVerdict } from './verdict.tsx';

/** Returns the message code of the target store's term for a record key. */
export function getKeyLabelCode({ dialect, target }: Editor): MessageCode {
  if (target.keyField) return 'editor.role.uniqueKey';
  const roles = {
    required: 'editor.role.rowKey',
    optional: 'editor.role.documentId',
    none: 'editor.role.key',
  } as const;
  return roles[dialect.capabilities.idStrategy];
}

/** Returns whether the time zone affects the value written to the target. */
function usesTimeZone({ sourceType, target }: MappedField): boolean {
  const [from, to] = [sourceType, target?.type].map((type) => type && getInnermostElementType(type));
  return from !== undefined && to !== undefined && dependsOnTimeZone(from, to);
}

/** Returns the sub-field suffixes, such as `.keyword`, or an empty string if there are none. */
export function formatSubFields({ sourceType }: MappedField, { job }: Editor): string {
  const names = (sourceType && dialects[job.from.store].listSubFields?.(sourceType)) ?? [];
  return names.map((name) => `.${name}`).join(' ');
}

/** Formats `type` without its struct members, because they have their own rows. */
const formatShortType = (type: LogicalType, { hasChildren }: MappedField) =>
  hasChildren
    ? formatTypeName(type)
        .replace(/(struct)<.*/i, '$1')
        .replace(/^array<.*/i, '$&>')
    : formatTypeName(type);

/**
 * Returns the data that `row` displays, as primitives. An edit recreates every field, so these let `memo` skip
 * unchanged rows.
 */
export function getRowViewModel(row: FieldRow, editor: Editor) {
  const { field, totals } = row;
  const { id, from, depth, hasChildren, included, isMetadata, sourceType, target, profile, decidedBy, keyPartIndex } =
    field;
  const { timezone, keyPartCount } = editor.mapping;
  const name = getTargetName(field);
  const sourceCell = depth === 0 ? dialects[editor.job.from.store].splitFamily?.(from) : undefined;
  const targetCell = editor.dialect.splitFamily?.(name);
  return {
    id,
    from,
    depth,
    hasChildren,
    included,
    metadata: isMetadata,
    name,
    label: sourceCell?.qualifier ?? (depth > 0 ? field.path.at(-1)! : from),
    sourceFamily: sourceCell?.family,
    targetLabel: targetCell?.qualifier ?? name,
    targetFamily: targetCell?.family,
    subFields: formatSubFields(field, editor),
    sourceType: sourceType && formatShortType(sourceType, field),
    targetType: target && formatShortType(target.type, field),
    isArray: sourceType?.kind === 'array',
    isUnmapped: profile?.unmapped,
    isMissing: !sourceType && field.path.length > 0,
    formerName: sourceType ? undefined : formatRawValue(getFieldEntry(editor, field).to),
    isNew: editor.target.exists && field.columnIndex !== undefined && !target?.exists && !target?.metadata,
    isPartition: getPartitionColumns(editor).includes(name),
    fillRatio:
      profile && editor.sampleRowCount && (included || !isMetadata)
        ? profile.filledRowCount / editor.sampleRowCount
        : undefined,
    isSampled: editor.sampleRowCount !== undefined,
    example: profile?.examples[0],
    memberCount: totals?.all,
    isPartlyIncluded: included && totals !== undefined && totals.skipped > 0,
    blockedCount: totals?.blocked,
    reviewCount: totals?.review,
    shape: !name && included && hasChildren ? field.shape : undefined,
    timeZone: usesTimeZone(field) ? timezone : undefined,
    keyLabelCode: keyPartIndex === undefined ? undefined : getKeyLabelCode(editor),
    keyNumber: keyPartIndex !== undefined && keyPartCount > 1 ? keyPartIndex + 1 : undefined,
    isEdited: decidedBy.by === 'entry',
    ruleNumber:
      decidedBy.by === 'rule' && (included || editor.job.rules?.[decidedBy.ruleIndex]?.skip)
        ? decidedBy.ruleIndex + 1
        : undefined,
    verdict: getDisplayVerdict(row),
  };
}

export type RowViewModel = ReturnType<typeof getRowViewModel>;
