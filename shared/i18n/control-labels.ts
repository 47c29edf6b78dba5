import { catalog } from './catalog.ts';
import type { MessageCode } from './message.ts';

/** The controls whose label is not `editor.setting.KEY`, `editor.label.KEY` or `editor.transform.KEY`. */
const OTHER_LABELS = new Map<string, MessageCode>([
  ['mode', 'editor.mode'],
  ['key', 'editor.role.key'],
  ['filter', 'editor.filter'],
  ['where', 'editor.filter.where'],
  ['query', 'setting.query'],
  ['table', 'editor.name.table'],
  ['index', 'editor.name.index'],
  ['collection', 'editor.name.collection'],
]);

/** Returns the first of `codes` that the catalog has. */
export const findMessageCode = (...codes: string[]): MessageCode | undefined =>
  codes.find((code): code is MessageCode => Object.hasOwn(catalog, code));

/** Returns the label of the GUI control that edits the job key `key`. */
export const findControlLabel = (key: string): MessageCode | undefined =>
  OTHER_LABELS.get(key) ?? findMessageCode(`editor.setting.${key}`, `editor.label.${key}`, `editor.transform.${key}`);

/** Returns the label of the option that sets `key` to `value`. */
export const findOptionLabel = (key: string, value: string): MessageCode | undefined =>
  findMessageCode(`editor.${key}.${value}`);

/** Returns the help text of `key`, preferring one that is specific to `store` or `side`. */
export const findSettingHelp = (key: string, side?: string, store?: string): MessageCode | undefined =>
  findMessageCode(`help.${store}.${key}`, `help.${side}.${key}`, `help.${key}`);
