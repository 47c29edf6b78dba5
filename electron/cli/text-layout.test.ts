import { expect, test } from 'vitest';
import { formatTable, truncateToWidth } from './text-layout.ts';

test.each([
  ['abcd', 'abcd'],
  ['abcde', 'abc…'],
  ['仓库名', '仓…'],
  ['e\u0301'.repeat(4), 'e\u0301'.repeat(4)],
  ['👨‍👩‍👧‍👦👨‍👩‍👧‍👦a', '👨‍👩‍👧‍👦…'],
  ['\x1b[2J', '\\u0…'],
])('truncates %j to 4 terminal columns', (text, expected) => expect(truncateToWidth(text, 4)).toBe(expected));

test('aligns columns by terminal width', () => {
  expect(
    formatTable([
      ['仓库', 'a'],
      ['e\u0301', 'b'],
    ]),
  ).toEqual(['仓库  a', 'e\u0301     b']);
});
