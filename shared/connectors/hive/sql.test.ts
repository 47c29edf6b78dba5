import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTableName, quoteLiteral, quoteTable } from './sql.ts';

test('a literal preserves its text and contains no unescaped quote or variable reference', async () => {
  const unit = fc.oneof(
    fc.constantFrom("'", '\\', '${', '\n', '\0', '--'),
    fc.string({ unit: 'grapheme', maxLength: 1 }),
  );
  const property = fc.property(fc.string({ unit }), (text) => {
    const literalBody = quoteLiteral(text).slice(1, -1);
    expect(literalBody).toMatch(/^([^'\\$\p{Cc}]|\\'|\\\\(?!$)|\\[0-7]{3})*$/u);
    const unescaped = literalBody.replace(/\\(?:(\d{3})|(.))/g, (_, code, character) =>
      code ? String.fromCharCode(parseInt(code, 8)) : character,
    );
    expect(unescaped).toBe(text);
  });
  await fc.assert(property, { seed: 1 });
});

test('a quoted table name is parsed to the original name', async () => {
  const part = fc.string({ minLength: 1 });
  const property = fc.property(fc.option(part, { nil: undefined }), part, (database, table) => {
    expect(parseTableName(quoteTable({ database, table }))).toEqual({ database, table });
  });
  await fc.assert(property, { seed: 1 });
});

test.each(['', 'a.b.c', 'a b', 'logs; DROP TABLE t', '`a', 'a.'])('"%s" names no table', (text) => {
  expect(parseTableName(text)).toBeUndefined();
});
