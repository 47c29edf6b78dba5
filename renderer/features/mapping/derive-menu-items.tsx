import { CalendarDays, CalendarRange, CopyPlus, Regex, TableProperties } from 'lucide-react';
import type { MappedField } from '#shared/mapping/mapping.ts';
import { useEditor } from '#renderer/state/mapping/editor-context.ts';
import { useT } from '#renderer/ui/localization.ts';
import { MenuItem } from '#renderer/ui/menu.tsx';
import { deriveField, listDerivations } from './derive-field.ts';

const ICONS = { day: CalendarDays, month: CalendarRange, part: Regex, label: TableProperties, copy: CopyPlus };

export function DeriveMenuItems({ field }: { field: MappedField }) {
  const t = useT();
  const editor = useEditor();
  return listDerivations(editor, field).map((derivation) => (
    <MenuItem key={derivation} icon={ICONS[derivation]} onAction={() => deriveField(editor, field, derivation)}>
      {t(`editor.derive.${derivation}`)}
    </MenuItem>
  ));
}
