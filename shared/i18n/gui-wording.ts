import { WRITE_MODES } from '../model/job.ts';
import { catalog } from './catalog.ts';
import { findControlLabel, findOptionLabel } from './control-labels.ts';
import type { Language, MessageCode } from './message.ts';
import { GUI_VARIANTS } from './messages/gui-variants.ts';

// A message is written once, for the command line, and names job keys. The GUI derives its text from that template, so
// a parameter's value is never rewritten.

/** The messages that only the command line prints, that describe the text of a job file, or that label a control. */
const VERBATIM_CODES = /^(cli|summary|job|editor|help|setting)\./;

/** Matches placeholders, and the servers' own terms that contain a job key or a mode. */
const PRESERVED_TEXT = /\{\{.*?\}\}|bin\/solr create|服务器的 update|pipeline 处理器|table 或 database|family:、/;

/** Matches `key`, `to.key`, `key: value` or `key: [value]`, in optional quotes, unless it is part of a dotted name or a URL. */
const JOB_SYNTAX =
  /(?<![\w./:;=?-])(["“]?)((?:from|to)\.)?([a-z][a-zA-Z]*)(?:: (\[\{\{\w+\}\}\]|\{\{\w+\}\}|[A-Za-z_]+\b))?(["”]?)(?![\w=-]|[.:]\w)/;

const TOKEN = new RegExp(`${PRESERVED_TEXT.source}|${JOB_SYNTAX.source}`, 'g');

/** In English, a key that is also an ordinary word is job syntax only between these words. */
const KEY_PREFIX = /\b(set|remove|lower|under) $|^$/i;
const KEY_SUFFIX = /^([.,]| (to|on|in|is|cannot|from the job)\b)/;

/** The keys whose `key: value` form may have a value without a label, such as a type or a time zone. */
const FREE_VALUE_KEYS = ['type', 'timezone', 'parseDate', 'pipeline', 'key', 'staging', 'format', 'mode'];

const PHRASES: Record<Language, [RegExp, string][]> = {
  en: [
    [/\b([Rr])emove "engine: cluster"/g, '$1un with engine: local'],
    [/\b([Ll])ist (.{1,24}?) under fields/g, '$1ist $2 in the “Job file” tab'],
    [/\b(to|under) "?accept\b(?! that)"?/g, '$1 "accept"'],
    [/\b(from|their) unsupported\b( in the job file| lists)?/g, '$1 "unsupported"'],
    [/\b([Ss])et "?(\w+): true"?/g, '$1elect "$2"'],
    [/"?forager verify"?/g, '“Verify every row”'],
  ],
  'zh-CN': [
    [/去掉“engine: cluster”/g, '改用 engine: local'],
    [/在 fields 中/g, '在“任务文件”页中'],
    [/列入 fields/g, '列入“任务文件”页'],
    [/任务文件的 unsupported/g, ' unsupported'],
    [/设置 (\w+): true/g, '勾选 $1'],
    [/ ?forager verify ?/g, '“逐行校验”'],
  ],
};

const isChinese = (language: Language) => language === 'zh-CN';

const getText = (code: MessageCode, language: Language) => catalog[code][isChinese(language) ? 1 : 0];

/** Returns the label of the control or the write mode that `name` denotes, or else `name`. */
export function formatControlName(name: string, language: Language): string {
  const code = findControlLabel(name) ?? findOptionLabel('mode', name);
  return code ? getText(code, language) : name;
}

function replaceJobSyntax(template: string, language: Language): string {
  return template.replace(
    TOKEN,
    (
      match,
      opening: string,
      side: string | undefined,
      name: string | undefined,
      value: string | undefined,
      closing: string,
      offset: number,
    ) => {
      if (name === undefined) return match;
      const labelCode = findControlLabel(name);
      if (!labelCode) {
        const isMode = isChinese(language) && (WRITE_MODES as readonly string[]).includes(name);
        return isMode ? `“${formatControlName(name, language)}”` : match;
      }
      const optionCode = value && findOptionLabel(name, value);
      const hasValue = value !== undefined && (optionCode !== undefined || FREE_VALUE_KEYS.includes(name));
      const isQuoted = opening !== '' && closing !== '';
      const isInKeyPosition =
        KEY_PREFIX.test(template.slice(0, offset)) && KEY_SUFFIX.test(template.slice(offset + match.length));
      const isJobSyntax = isChinese(language) || side || hasValue || isQuoted || /[A-Z]/.test(name) || isInKeyPosition;
      if (!isJobSyntax || (value !== undefined && !hasValue)) return match;
      const option = optionCode ? getText(optionCode, language) : value?.replace(/^\[|\]$/g, '');
      const text = [getText(labelCode, language), option].filter(Boolean).join(isChinese(language) ? '：' : ': ');
      return isQuoted ? `“${text}”` : `${opening}“${text}”${closing}`;
    },
  );
}

/** Returns the template of `code` for the GUI, in which each job key and flag is replaced by the label of its control. */
export function getGuiTemplate(code: MessageCode, language: Language): string {
  const variant = GUI_VARIANTS[code]?.[isChinese(language) ? 1 : 0];
  const template = variant ?? getText(code, language);
  if (VERBATIM_CODES.test(code)) return template;
  const rephrased = PHRASES[language].reduce(
    (text, [phrase, replacement]) => text.replace(phrase, replacement),
    template,
  );
  const text = replaceJobSyntax(rephrased, language)
    .replace(/\{\{(mode|previousMode)\}\}/g, '{{$1, control}}')
    .replace(/\b(?:from|to)\.\{\{(\w+)\}\}/g, '“{{$1, control}}”');
  return isChinese(language) ? text.replace(/ (?=“)|(?<=”) /g, '') : text;
}
