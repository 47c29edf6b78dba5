import { stringify } from 'yaml';
import type { Translate } from '#shared/i18n/translate.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';

const formatInlineYaml = (value: unknown) => stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trimEnd();

/** Formats a fix as an instruction that says what to write in the job file. */
export function formatFix({ label, field, setting, entries }: Fix, from: Finding['field'], t: Translate): string {
  const newEntries = [...(entries?.add ?? []), ...(field && setting ? [{ from, ...field }] : [])];
  const fix = t(label.code, label.params);
  if (newEntries.length === 0 || entries?.remove.length) return formatSingleEdit({ label, field, setting }, from, t);
  if (!setting && !field) return t('cli.fix.under', { fix, parent: 'fields', line: formatInlineYaml(newEntries) });
  const entriesText = t('cli.fix.entries', { line: formatInlineYaml(newEntries) });
  return `${formatSingleEdit({ label, field, setting }, from, t)}. ${entriesText}`;
}

function formatSingleEdit({ label, field: changes = {}, setting }: Fix, from: Finding['field'], t: Translate): string {
  const entries = Object.entries(changes);
  const addedEntries = entries.filter(([, value]) => value !== undefined);
  const fix = t(label.code, label.params);
  if (setting) {
    const line = `${setting.path.at(-1)}: ${formatInlineYaml(setting.value)}`;
    const parent = setting.path.slice(0, -1).join('.');
    return parent ? t('cli.fix.under', { fix, parent, line }) : t('cli.fix.top', { fix, line });
  }
  if (addedEntries.length === 0) return t('cli.fix.remove', { fix, keys: entries.map(([key]) => key).join(', ') });
  if (changes.from)
    return t('cli.fix.entry', {
      fix,
      line: addedEntries.map(([key, value]) => `${key}: ${formatInlineYaml(value)}`).join(', '),
    });
  return t('cli.fix.under', {
    fix,
    parent: 'fields',
    line: `- ${formatInlineYaml({ from, ...Object.fromEntries(addedEntries) })}`,
  });
}
