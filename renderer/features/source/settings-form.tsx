import { Settings } from 'lucide-react';
import { DialogTrigger } from 'react-aria-components';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { settingsSection, type Side } from '#shared/job/job-schema.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import { applyJobEdits, useJob, useRawSides } from '#renderer/state/job/job-store.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Popover } from '#renderer/ui/dialog.tsx';
import { DraftField } from '#renderer/ui/draft-field.tsx';
import { useT } from '#renderer/ui/localization.ts';
import { SettingField } from './setting-field.tsx';
import { formatSetting } from './setting-text.ts';
import { listJobSettings, listSideSettings } from './side-settings.ts';

const TIME_ZONE_OPTIONS = ['UTC', ...Intl.supportedValuesOf('timeZone')].map((id) => ({ id, label: id }));

/**
 * Opens a form, generated from the schema of `store`, for each key of `side` that has no control in the transfer bar.
 */
export function SettingsButton({ side, store, timezone }: { side: Side; store: StoreKind; timezone?: string }) {
  const t = useT();
  const rawJob = useRawSides();
  const settings = listSideSettings(rawJob, side, store);
  if (settings.length === 0) return null;
  const label = t(`editor.${side}.settings`);
  const hasAnySetting = settings.some(({ key }) => rawJob?.[side]?.[key] !== undefined);
  return (
    // Blurs the focused field to commit it, because a click outside closes the popover without moving the focus.
    <DialogTrigger onOpenChange={(isOpen) => isOpen || (document.activeElement as HTMLElement).blur()}>
      <IconButton
        icon={Settings}
        label={label}
        className="route-settings"
        data-active={hasAnySetting ? '' : undefined}
      />
      <Popover label={label} width={560}>
        <h2>{label}</h2>
        <div className="settings-grid">
          {settings.map(({ key, schema, defaultValue, choices }) => (
            <SettingField
              key={key}
              path={[side, key]}
              store={store}
              schema={schema}
              value={rawJob?.[side]?.[key]}
              defaultValue={defaultValue}
              choices={choices}
              example={connectorDefinitions[store].settingExamples?.[key]}
            />
          ))}
        </div>
        {side === 'to' && <JobSettings timezone={timezone} />}
      </Popover>
    </DialogTrigger>
  );
}

function JobSettings({ timezone }: { timezone: string | undefined }) {
  const t = useT();
  const rawJob = useJob((job) => job.rawJob);
  return (
    <>
      <h2>{t('editor.jobSettings')}</h2>
      <div className="settings-grid">
        <DraftField
          label={t('editor.setting.timezone')}
          hint={t('help.timezone')}
          placeholder={timezone}
          completesOnEnter
          options={TIME_ZONE_OPTIONS}
          value={formatSetting(rawJob?.timezone)}
          onCommit={(zone) => applyJobEdits([{ path: ['timezone'], value: zone.trim() || undefined }])}
        />
        {listJobSettings(rawJob).map((key) => (
          <SettingField
            key={key}
            path={[key]}
            schema={settingsSection.schema.properties![key]!}
            value={rawJob?.[key]}
          />
        ))}
      </div>
    </>
  );
}
