import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteIdentifier, quoteLiteral } from '../connectors/hive/sql.ts';
import { getIdentifier, tokenizeSql, unescapeLiteral } from './lexer.ts';

const FRAGMENTS = ["'", '"', '`', '\\', '--', '/*', '*/', '+', '${', '}', ';', '.', ' ', '\r', '\n', 'a', '仓', '😀'];
const arbitraryText = fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 1 }).map((parts) => parts.join(''));

test('the tokens of any text concatenate to that text, and only the last can be unterminated', async () => {
  const property = fc.property(arbitraryText, (sql) => {
    const tokens = tokenizeSql(sql);
    expect(tokens.map(({ text }) => text).join('')).toBe(sql);
    expect(tokens.map(({ start, end }) => sql.slice(start, end))).toEqual(tokens.map(({ text }) => text));
    expect(tokens.slice(0, -1).filter(({ isUnterminated }) => isUnterminated)).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a quoted identifier and a literal are one token each, and decode to the original text', async () => {
  const property = fc.property(arbitraryText, arbitraryText, (name, value) => {
    const tokens = tokenizeSql(`${quoteIdentifier(name)}=${quoteLiteral(value)}`);
    expect(tokens.map(({ kind }) => kind)).toEqual(['name', 'symbol', 'string']);
    expect([getIdentifier(tokens[0]), unescapeLiteral(tokens[2].text.slice(1, -1))]).toEqual([name, value]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["-- it's\ra", ["comment -- it's", 'space \r', 'word a']],
  ['--\u2028a', ['comment --\u2028a']],
  ["/* ' *//*+ b */", ["comment /* ' */", 'hint /*+ b */']],
  ['`a``\nb`', ['name `a``\nb`']],
  [`'a\\'--'"'"`, ["string 'a\\'--'", `string "'"`]],
  ['t_${a--b}-$${c}', ['word t_${a--b}', 'symbol -', 'word $${c}']],
])('tokenizes %j', (sql, expected) => {
  expect(tokenizeSql(sql).map(({ kind, text }) => `${kind} ${text}`)).toEqual(expected);
});

test.each(["'a\\'", '"a', '`a', '/*/ a'])('%j is one unterminated token', (sql) => {
  expect(tokenizeSql(sql)).toMatchObject([{ text: sql, isUnterminated: true }]);
});
