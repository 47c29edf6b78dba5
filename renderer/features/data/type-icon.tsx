import { Binary, Braces, Clock, Hash, type LucideIcon, ToggleLeft, Type } from 'lucide-react';
import { isNumeric, isTime, type LogicalType } from '#shared/model/logical-type.ts';

const ICONS: Partial<Record<LogicalType['kind'], LucideIcon>> = { boolean: ToggleLeft, binary: Binary, json: Braces };

export function TypeIcon({ type }: { type: LogicalType }) {
  const Icon = isNumeric(type) ? Hash : isTime(type) ? Clock : (ICONS[type.kind] ?? Type);
  return <Icon className="type-icon" aria-hidden />;
}
