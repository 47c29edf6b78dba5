import type { SourceSchema } from '#shared/model/schema.ts';
import { useRawSides } from '#renderer/state/job/job-store.ts';
import { getRawDataset } from '#renderer/state/job/raw-job.ts';
import { useT } from '#renderer/ui/localization.ts';
import { SettingField } from './setting-field.tsx';
import { listSideSettings } from './side-settings.ts';

/**
 * Shows the settings with which the source file is parsed, and the inferred value of each one that the job omits. It is
 * also shown without `schema`, because a wrong or missing setting is the usual cause of a failed read.
 */
export function FormatBar({ schema }: { schema?: SourceSchema }) {
  const t = useT();
  const rawJob = useRawSides();
  const source = getRawDataset(rawJob, 'from');
  const settings = source?.name ? listSideSettings(rawJob, 'from', source.store) : [];
  const formatSettings = settings.filter(({ isFormatSetting }) => isFormatSetting);
  if (formatSettings.length === 0) return null;
  return (
    <div className="format-bar row" role="group" aria-label={t('editor.formatSettings')}>
      {formatSettings.map(({ key, defaultValue, choices, ...setting }) => (
        <div key={key} data-setting={key}>
          <SettingField
            path={['from', key]}
            store={source!.store}
            schema={setting.schema}
            value={rawJob?.from?.[key]}
            defaultValue={schema?.inferredSettings?.[key]?.toString() ?? defaultValue}
            choices={schema?.settingChoices?.[key] ?? choices}
            example={t('editor.automatic')}
          />
        </div>
      ))}
    </div>
  );
}
