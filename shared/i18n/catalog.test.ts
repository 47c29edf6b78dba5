import { expect, test } from 'vitest';
import { catalog } from './catalog.ts';
import { createTranslator } from './translate.ts';

const listParameters = (text) => [...new Set([...text.matchAll(/\{\{(\w+)/g)].map((match) => match[1]))].sort();

test('every message has both languages, with the same parameters', () => {
  const mismatchedMessages = Object.entries(catalog).filter(
    ([code, [english, chinese]]) =>
      !english ||
      !chinese ||
      (!code.endsWith('_one') && listParameters(english).join() !== listParameters(chinese).join()),
  );
  expect(mismatchedMessages).toEqual([]);
});

test('every English sentence has a Chinese translation', () => {
  const untranslated = Object.entries(catalog).filter(
    ([, [english, chinese]]) => /[a-z]+ [a-z]+ [a-z]+/.test(english) && !/\p{Script=Han}/u.test(chinese),
  );
  expect(untranslated).toEqual([]);
});

test('a parameter value is never interpolated as a template', () => {
  const text = createTranslator('en')('error.unexpected', { reason: '{{reason}} $t(error.cancelled) <b>' });
  expect(text).toContain('{{reason}} $t(error.cancelled) <b>');
});

test('a field count is formatted with thousands separators', () => {
  expect(createTranslator('en')('editor.fields', { count: 3007 })).toBe('3,007 fields');
});

test.each([
  ['en', 'es.plan.prunedSource', { fields: 'body' }, 'fields (body), so', 'fields, so'],
  ['en', 'hive.staging.unseen', { users: 'hive' }, 'account (hive) can', 'account can'],
  ['zh-CN', 'es.plan.prunedSource', { fields: 'body' }, '字段（body），', '字段，'],
  ['zh-CN', 'hive.staging.unseen', { users: 'hive' }, '用户（hive）有权', '用户有权'],
])('%s %s is complete with and without its optional parameter', (language, code, params, expected, expectedWithout) => {
  const t = createTranslator(language);
  expect(t(code, params)).toContain(expected);
  expect(t(code)).toContain(expectedWithout);
});
