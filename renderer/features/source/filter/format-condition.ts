import { formatDisplayValue } from '#shared/mapping/sample/format-value.ts';
import type { FilterCondition } from '#shared/model/filter.ts';
import { isTime, type LogicalType, TEXT } from '#shared/model/logical-type.ts';
import type { TranslateMessage } from '#renderer/ui/localization.ts';
import { isNullOperator, type TermOperator, toTerms } from './condition-terms.ts';
import { findTimePreset } from './time-presets.ts';

const SYMBOLS: Partial<Record<TermOperator, string>> = { is: '=', isNot: '≠', gt: '>', gte: '≥', lt: '<', lte: '≤' };

/** Returns the operators and values of `condition` as a chip displays them, such as `≥ 10, < 20`. */
export function formatConditionTerms(
  condition: FilterCondition,
  type: LogicalType = TEXT,
  timezone: string,
  t: TranslateMessage,
): string {
  const preset = isTime(type) ? findTimePreset(condition) : undefined;
  if (preset) return t(`data.preset.${preset.id}`);
  return toTerms(condition)
    .map(({ operator, values }) => {
      const label = SYMBOLS[operator] ?? t(`data.operator.${operator}`);
      const texts = values.map((value) => formatDisplayValue(value, type, timezone) || '""');
      return isNullOperator(operator) ? label : `${label} ${texts.join(operator === 'is' ? t('data.or') : ', ')}`;
    })
    .join(', ');
}
