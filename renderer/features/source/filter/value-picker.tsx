import { useState } from 'react';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { escapeParameters } from '#shared/job/parameters.ts';
import { formatDisplayValue } from '#shared/mapping/sample/format-value.ts';
import { createFieldSummaryHook } from '#renderer/state/data/field-summary.ts';
import { useSourceTable } from '#renderer/state/data/sample-tables.ts';
import { useSourceState } from '#renderer/state/data/source-context.ts';
import { EmptyValue } from '#renderer/ui/empty-value.tsx';
import { Checkbox, TextField } from '#renderer/ui/field.tsx';
import { useFormat, useT } from '#renderer/ui/localization.ts';
import type { FilterField } from './filter-fields.ts';

const MAX_LISTED_VALUES = 100;

const useFieldSummary = createFieldSummaryHook();

interface Suggestion {
  /** The operand, with parameters escaped. */
  value: string;
  rowCount?: number;
}

/** Returns the most frequent values of `field`, or its partitions, newest first, if it is a partition column. */
export function useSuggestions(field: FilterField | undefined, conditionIndex: number) {
  const table = useSourceTable();
  const { store, partitions } = useSourceState().schema ?? {};
  const nullPartitionValue = store && connectorDefinitions[store].source.nullPartitionValue;
  const columnIndex = table?.columns.findIndex(({ id }) => id === field?.id) ?? -1;
  const { summary, isWholeSource } = useFieldSummary(table, columnIndex, conditionIndex);
  const partitionIndex = partitions?.columns.indexOf(field?.id ?? '') ?? -1;
  const partitionValues = new Set(partitions?.values.flatMap((values) => values[partitionIndex] ?? []).reverse());
  const values: Suggestion[] =
    partitionIndex < 0
      ? (summary?.topValues ?? [])
      : [...partitionValues].flatMap((value) => (value === nullPartitionValue ? [] : { value }));
  return {
    suggestions: values.map(({ value, rowCount }): Suggestion => ({ value: escapeParameters(value), rowCount })),
    scope: partitionIndex >= 0 ? 'partitions' : isWholeSource ? 'source' : 'sample',
  } as const;
}

interface ValuePickerProps extends ReturnType<typeof useSuggestions> {
  field?: FilterField;
  initialValues: string[];
  onChange: (values: string[]) => void;
}

/** A searchable list of values with check boxes. The typed text is also a value, which applies if none is checked. */
export function ValuePicker({ field, suggestions, scope, initialValues, onChange }: ValuePickerProps) {
  const t = useT();
  const format = useFormat();
  const { timezone } = useSourceState();
  const [search, setSearch] = useState('');
  const [checkedValues, setCheckedValues] = useState(initialValues);
  function updateValues(nextSearch: string, nextValues: string[]): void {
    setSearch(nextSearch);
    setCheckedValues(nextValues);
    onChange(nextValues.length > 0 || nextSearch === '' ? nextValues : [nextSearch]);
  }

  const formatValue = (value: string) => (field ? formatDisplayValue(value, field.valueType, timezone) : value);
  const suggestedValues = new Set(suggestions.map(({ value }) => value));
  const customValues = [...new Set([...checkedValues, ...(search ? [search] : [])]).difference(suggestedValues)];
  const matches = suggestions.filter(({ value }) => formatValue(value).toLowerCase().includes(search.toLowerCase()));
  const entries: Suggestion[] = [...customValues.map((value) => ({ value })), ...matches.slice(0, MAX_LISTED_VALUES)];
  return (
    <div className="value-picker">
      <TextField
        mono
        aria-label={t('data.value')}
        placeholder={t('data.value.placeholder')}
        value={search}
        onChange={(text) => updateValues(text, checkedValues)}
      />
      {entries.length > 0 && (
        <div className="value-list" role="group" aria-label={t('data.suggestions')}>
          {entries.map(({ value, rowCount }) => (
            <Checkbox
              key={value}
              isSelected={checkedValues.includes(value)}
              onChange={(isChecked) =>
                updateValues(
                  search,
                  isChecked ? [...checkedValues, value] : checkedValues.filter((other) => other !== value),
                )
              }
            >
              <span className="truncate grow mono" title={formatValue(value)}>
                {formatValue(value) || <EmptyValue text="" />}
              </span>
              {rowCount !== undefined && <span className="small faint numeric">{format.number(rowCount)}</span>}
            </Checkbox>
          ))}
        </div>
      )}
      {suggestions.length > 0 && <p className="small faint">{t(`data.suggestions.${scope}`)}</p>}
    </div>
  );
}
