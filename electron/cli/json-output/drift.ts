import { defineStoredKeys, type StoredObject } from '#shared/formats/stored-object.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import { getChangeKind, type FieldChange, type ReviewedChange, type SchemaDrift } from '#shared/model/drift.ts';
import type { Fix } from '#shared/model/finding.ts';
import { formatFix } from '../format-fix.ts';
import { translateMessage } from './messages.ts';

interface ChangeOutput extends Pick<FieldChange, 'field' | 'oldType' | 'newType'> {
  kind: string;
  effect?: string;
  fixes?: string[];
}

const changeKeys = defineStoredKeys<ChangeOutput>({
  field: 'field',
  kind: 'change',
  oldType: 'oldType',
  newType: 'newType',
  effect: 'effect',
  fixes: 'fixes',
});

const driftKeys = defineStoredKeys<SchemaDrift & { lockFix?: string }>({
  sinceRun: 'since',
  changes: 'changes',
  lockFix: 'fix',
});

/** Serializes the drift of a receipt, or that of a plan, which also has effects and fixes. */
export function serializeDrift(
  { sinceRun, changes, lockFix }: SchemaDrift<FieldChange & Partial<ReviewedChange>> & { lockFix?: Fix },
  t: Translate,
): StoredObject {
  return driftKeys.serialize({
    sinceRun,
    changes: changes.map(({ effect, fixes, ...change }) =>
      changeKeys.serialize({
        ...change,
        kind: getChangeKind(change),
        effect: effect && translateMessage(effect, t),
        fixes: fixes?.map((fix) => formatFix(fix, change.field, t)),
      }),
    ),
    lockFix: lockFix && formatFix(lockFix, undefined, t),
  });
}
