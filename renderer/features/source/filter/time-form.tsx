import { useState } from 'react';
import { Button, Form, Toolbar } from 'react-aria-components';
import { resolveRelativeTime } from '#shared/filter/relative-time.ts';
import { formatLocalTime } from '#shared/mapping/sample/format-value.ts';
import { isTime } from '#shared/model/logical-type.ts';
import { findTimeZone } from '#shared/values/time-zone.ts';
import { useSourceState } from '#renderer/state/data/source-context.ts';
import { applyJobEdits } from '#renderer/state/job/job-store.ts';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { TextField } from '#renderer/ui/field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { Select } from '#renderer/ui/select.tsx';
import { ConditionFooter } from './condition-footer.tsx';
import type { ConditionFormProps } from './condition-form.tsx';
import { findFilterField } from './filter-fields.ts';
import { RangeCalendar } from './range-calendar.tsx';
import { findTimePreset, TIME_PRESETS } from './time-presets.ts';

const ZONE_OPTIONS = [
  ...new Set([Intl.DateTimeFormat().resolvedOptions().timeZone, 'UTC', ...Intl.supportedValuesOf('timeZone')]),
].map((id) => ({ id, label: id }));

/** Returns the local time that the relative time `text` denotes now, moved by `offsetMs`. */
function previewRelativeTime(text: string, timezone: string, offsetMs = 0): string | undefined {
  const zone = findTimeZone(timezone);
  const epochMs = zone && resolveRelativeTime(text, Date.now(), zone);
  return epochMs === undefined ? undefined : formatLocalTime(epochMs + offsetMs, timezone);
}

/** Returns the first and the last day of a preset that is a number of whole days, such as `01-02 – 01-08`. */
function previewDays({ gte, lt }: (typeof TIME_PRESETS)[number], timezone: string): string {
  if (gte.startsWith('now') || gte.endsWith('M')) return '';
  const times = [previewRelativeTime(gte, timezone), previewRelativeTime(lt, timezone, -1)];
  return [...new Set(times.map((text) => text?.slice(5, 10)))].join(' – ');
}

/** Edits a condition that has only `gte` and `lt` on a time field: by a preset, the calendar or typed bounds. */
export function TimeForm({ fields, condition, index, onApply, onCancel }: ConditionFormProps) {
  const t = useT();
  const { timezone } = useSourceState();
  const timeFields = fields.filter(({ valueType }) => isTime(valueType));
  const [fieldId, setFieldId] = useState(condition && findFilterField(timeFields, condition.field)?.id);
  const field = timeFields.find(({ id }) => id === fieldId) ?? timeFields[0]!;
  const [bounds, setBounds] = useState({ gte: condition?.gte ?? '', lt: condition?.lt ?? '' });
  const [gte, lt] = [bounds.gte.trim(), bounds.lt.trim()];
  const editedCondition =
    gte || lt ? { field: field.conditionField, ...(gte && { gte }), ...(lt && { lt }) } : undefined;
  const currentPreset = editedCondition && findTimePreset(editedCondition);
  return (
    <Form
      className="time-form stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (editedCondition) onApply(editedCondition);
      }}
    >
      <div className="time-columns">
        <Select
          mono
          aria-label={t('data.timeField')}
          options={timeFields.map(({ id, name }) => ({ id, label: name }))}
          value={field.id}
          onChange={setFieldId}
        />
        {/* Enter commits the time zone, and must not also submit the form. */}
        <div
          title={t('data.timezone.hint')}
          onKeyDownCapture={(event) => event.key === 'Enter' && event.preventDefault()}
        >
          <DraftField
            aria-label={t('data.timezone')}
            options={ZONE_OPTIONS}
            value={timezone}
            validate={(zone) => (findTimeZone(zone) ? {} : { error: t('mapping.unknown-timezone', { zone }) })}
            onCommit={(value) => applyJobEdits([{ path: ['timezone'], value }])}
          />
        </div>
        <Toolbar className="time-presets" orientation="vertical" aria-label={t('data.presets')}>
          {TIME_PRESETS.filter((preset) => field.valueType.kind !== 'date' || !preset.gte.startsWith('now')).map(
            (preset) => (
              <Button
                key={preset.id}
                className="option"
                aria-current={preset === currentPreset || undefined}
                onPress={() => onApply({ field: field.conditionField, gte: preset.gte, lt: preset.lt })}
              >
                {t(`data.preset.${preset.id}`)}{' '}
                <span className="option-hint numeric">{previewDays(preset, timezone)}</span>
              </Button>
            ),
          )}
        </Toolbar>
        <RangeCalendar onChange={(start, end) => setBounds({ gte: start, lt: end })} />
        {(['gte', 'lt'] as const).map((operator) => (
          <TextField
            key={operator}
            mono
            label={t(`data.bound.${operator}`)}
            placeholder={operator === 'gte' ? 'today-7d' : '2026-12-31 18:00'}
            hint={previewRelativeTime(bounds[operator], timezone)}
            value={bounds[operator]}
            onChange={(text) => setBounds({ ...bounds, [operator]: text })}
          />
        ))}
      </div>
      <ConditionFooter condition={editedCondition} index={index} onCancel={onCancel} />
    </Form>
  );
}
