import { useId } from 'react';
import { findControlLabel, findOptionLabel, findSettingHelp } from '#shared/i18n/control-labels.ts';
import type { ValueSchema } from '#shared/job/job-schema.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import { applyJobEdits } from '#renderer/state/job/job-store.ts';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { Checkbox } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Select } from '#renderer/ui/select.tsx';
import { parseSetting, formatSetting, getSchemaType } from './setting-text.ts';

/** Example values, looked up by a setting's key, or else by its schema type. */
const PLACEHOLDER_EXAMPLES: Record<string, string> = {
  jars: 'hdfs:///lib/handler.jar',
  accept: 'judge.fraction',
  array: 'name, name',
  object: 'name=value, …',
};
const LIMIT_KEYS = ['maxRejects', 'maxRowsPerSecond'];

interface SettingFieldProps {
  path: string[];
  /** The store of the side that `path` starts with. */
  store?: StoreKind;
  schema: ValueSchema;
  value: unknown;
  example?: string;
  /** The value that applies while `value` is undefined. */
  defaultValue?: string;
  choices?: readonly string[];
}

export function SettingField({ path, store, schema, value, example, defaultValue, choices }: SettingFieldProps) {
  const t = useT();
  const key = path.at(-1)!;
  // A key without a translated label is displayed under its name in the job file.
  const labelCode = findControlLabel(key);
  const label = labelCode ? t(labelCode) : key;
  const helpCode = findSettingHelp(key, path[0], store);
  const hint = helpCode && t(helpCode);
  const hintId = useId();
  const setValue = (newValue: unknown) => applyJobEdits([{ path, value: newValue }]);
  const text = formatSetting(value);
  const defaultLabel = defaultValue && t('editor.automaticValue', { value: defaultValue });
  if (schema.type === 'boolean') {
    const isOnByDefault = defaultValue === 'true';
    return (
      <div className="field setting-checkbox">
        <Checkbox
          aria-describedby={hintId}
          isSelected={/^(true|yes|on)$/i.test(text || (defaultValue ?? ''))}
          onChange={(isSelected) => setValue(isSelected === isOnByDefault ? undefined : isSelected)}
        >
          {label}
        </Checkbox>
        <span id={hintId} className="field-hint">
          {hint}
        </span>
      </div>
    );
  }
  if (schema.enum) {
    const options = [
      { id: 'auto', label: defaultLabel ?? t('editor.automatic') },
      ...schema.enum.map((id) => {
        const optionCode = findOptionLabel(key, id);
        return { id, label: optionCode ? t(optionCode) : id };
      }),
    ];
    return (
      <Select
        label={label}
        hint={hint}
        options={options}
        value={text.toLowerCase() || 'auto'}
        onChange={(id) => setValue(id === 'auto' ? undefined : id)}
      />
    );
  }
  return (
    <DraftField
      mono
      label={label}
      hint={hint}
      placeholder={
        LIMIT_KEYS.includes(key)
          ? t('editor.noLimit')
          : (defaultLabel ??
            example ??
            (choices && t('editor.automatic')) ??
            PLACEHOLDER_EXAMPLES[key] ??
            PLACEHOLDER_EXAMPLES[getSchemaType(schema)])
      }
      options={choices?.map((id) => ({ id, label: id }))}
      value={text}
      onCommit={(inputText) => setValue(parseSetting(inputText, schema))}
    />
  );
}
