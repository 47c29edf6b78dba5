import { expect, test } from 'vitest';
import { STORE_KINDS } from '../connectors/registry.ts';
import { getSideSection, settingsSection } from '../job/job-schema.ts';
import { catalog } from './catalog.ts';
import { getGuiTemplate } from './gui-wording.ts';
import { GUI_VARIANTS } from './messages/gui-variants.ts';
import { createTranslator } from './translate.ts';

function listSchemaKeys(schema) {
  if (typeof schema !== 'object' || schema === null) return [];
  return [...Object.keys(schema.properties ?? {}), ...Object.values(schema).flatMap(listSchemaKeys)];
}

const sections = [
  settingsSection,
  ...STORE_KINDS.flatMap((store) => ['from', 'to'].map((side) => getSideSection(store, side))),
];
const keys = [...new Set(sections.flatMap(({ schema }) => listSchemaKeys(schema)))];
const anyKey = `(?:${keys.join('|')})`;
/** The forms in which a job key, a flag or a command can be recognized in either language. */
const JOB_SYNTAX = new RegExp(
  [
    '(?<![\\w-])--[a-z][\\w-]*',
    '\\bforager [a-z]+',
    `\\b(?:${keys.filter((key) => /[A-Z]/.test(key)).join('|')})\\b`,
    `\\b(?:from|to)\\.${anyKey}\\b`,
    `["“]${anyKey}["”]`,
    `\\b${anyKey}: (?:true|false|\\[|\\{ )`,
    `\\b(?:[Ss]et|under) ${anyKey}(?:: |[.,](?!\\w)| to\\b)`,
    `\\p{Script=Han} ${anyKey}(?:: | ?\\p{Script=Han}|[，。])`,
  ].join('|'),
  'gu',
);
/** These messages are printed only by the command line, or quote the syntax of the job file or of the search box. */
const EXEMPT_CODES = /^(cli\.|summary\.|editor\.search\.|job\.(notAJob|newerVersion|badVersion)$)/;
/** Terms of the servers that equal a job key. */
const SERVER_TERMS = /pipeline 处理器|table 或 database/g;

test.each(['en', 'zh-CN'])('no %s message in the GUI names a job key, a flag or a command', (language) => {
  const violations = Object.keys(catalog)
    .filter((code) => !EXEMPT_CODES.test(code))
    .flatMap((code) => {
      const text = getGuiTemplate(code, language)
        .replace(/\{\{.*?\}\}/g, '…')
        .replace(SERVER_TERMS, '');
      return (text.match(JOB_SYNTAX) ?? []).map((match) => `${code}: ${match}`);
    });
  expect(violations).toEqual([]);
});

test("the same check finds the keys in the command line's text", () => {
  const findSyntax = (code, languageIndex) => catalog[code][languageIndex].match(JOB_SYNTAX);
  expect(findSyntax('run.tooManyRejects', 0)).toEqual(['maxRejects']);
  expect(findSyntax('plan.repeats', 0)).toEqual(['--again']);
  expect(findSyntax('file.ambiguousDelimiter', 0)).toEqual(['Set delimiter.']);
  expect(findSyntax('file.ambiguousDelimiter', 1)).toEqual(['置 delimiter。']);
});

test.each([
  ['en', 'run.tooManyRejects', { count: 2, limit: 1 }, '“Max rejected rows” allows 1', 'maxRejects allows 1'],
  ['en', 'file.ambiguousHeader', { line: 1, file: 'a' }, 'Set “Header row” to', 'Set headerRow to'],
  ['en', 'hive.read.unbalanced', { setting: 'where' }, 'in “WHERE condition” is', 'in from.where is'],
  ['zh-CN', 'es.plan.streamMode', { index: 'i', mode: 'upsert' }, '将 更新或插入 改为“追加”', '将 upsert 改为 append'],
])(
  '%s %s names the control in the GUI, and the key on the command line',
  (language, code, params, guiText, cliText) => {
    expect(createTranslator(language, 'gui')(code, params)).toContain(guiText);
    expect(createTranslator(language)(code, params)).toContain(cliText);
  },
);

test('a parameter that resembles a job key is not rewritten', () => {
  expect(createTranslator('en', 'gui')('mapping.no-column', { name: 'maxRejects' })).toContain('no column maxRejects.');
});

test('a variant uses only the parameters of its message', () => {
  const listParameters = (text) => [...text.matchAll(/\{\{(\w+)/g)].map((match) => match[1]);
  const unknownParameters = Object.entries(GUI_VARIANTS).flatMap(([code, texts]) =>
    texts.flatMap(listParameters).filter((name) => !listParameters(catalog[code][0]).includes(name)),
  );
  expect(unknownParameters).toEqual([]);
});
