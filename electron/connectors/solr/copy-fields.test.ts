import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDirectValues } from './copy-fields.ts';
import { parseExactJson } from './documents.ts';
import { Schema } from './schema.ts';

const createTarget = (maxChars?: number) => ({
  name: 'all',
  isStored: true,
  sources: [{ name: 'title', maxChars, isRetrievable: true }],
});

test('findDirectValues returns exactly the values that are not copies', async () => {
  const values = fc.array(fc.string({ maxLength: 4 }));
  const property = fc.property(
    values,
    values,
    fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined }),
    (title, direct, maxChars) => {
      const all = [...title.map((text) => text.slice(0, maxChars)), ...direct];
      expect(findDirectValues({ title, all }, createTarget(maxChars))).toEqual({ values: direct, isCertain: true });
    },
  );
  await fc.assert(property, { seed: 7 });
});

test('findDirectValues is uncertain if a source value has no copy', () => {
  expect(findDirectValues({ title: 'a', all: ['A'] }, createTarget())).toEqual({ values: ['A'], isCertain: false });
});

test('findDirectValues does not treat another format or an adjacent integer as the copy of a number', () => {
  const findValues = (json, options?) =>
    JSON.stringify(findDirectValues(parseExactJson(json), createTarget(), options).values);
  expect(findValues('{"title":7,"all":["007","7"]}')).toBe('["007"]');
  expect(findValues('{"title":7,"all":["007"]}', { isExactText: true })).toBe('["007"]');
  expect(findValues('{"title":9007199254740992,"all":[9007199254740993]}')).toBe('[9007199254740993]');
  expect(findValues('{"title":7,"all":[7.0]}', { isExactText: true })).toBe('[]');
});

test('parseExactJson keeps every digit of a number', async () => {
  const property = fc.property(fc.bigInt(), fc.jsonValue(), (integer, value) => {
    const text = `[${integer},${JSON.stringify(value)}]`;
    expect(JSON.stringify(parseExactJson(text))).toBe(text);
  });
  await fc.assert(property, { seed: 7 });
});

test('a wildcard copyField rule fills only the field with the same prefix as its source', () => {
  const schema = new Schema(
    {
      fieldTypes: [],
      copyFields: [
        { source: '*_t', dest: '*_s' },
        { source: 'tag', dest: '*_str' },
      ],
    },
    [],
    [],
  );
  const listSources = (name) => schema.listCopySources(name, new Set(['title_t', 'tag'])).map((source) => source.name);
  expect(['title_s', 'color_s', 'tag_str'].map(listSources)).toEqual([['title_t'], [], ['tag']]);
});
