import { countSelectedRows } from '#shared/mapping/count-fields.ts';
import type { MappedField } from '#shared/mapping/mapping.ts';
import type { TranslateMessage } from '#renderer/ui/localization.ts';

/** Returns text such as "20 fields" or "2 fields and 1 object", counted in the same way as the toolbar totals. */
export function formatSelectionCount(rows: readonly MappedField[], t: TranslateMessage): string {
  const counts = countSelectedRows(rows);
  const fields = t('editor.fields', { count: counts.fields });
  const objects = t('editor.traits.object', { count: counts.objects });
  if (counts.objects === 0) return fields;
  return counts.fields === 0 ? objects : t('editor.fieldsAndObjects', { fields, objects });
}
