import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { insertMember } from './insert-member.ts';

function insertText(document, path, value) {
  const result = insertMember(new TextEncoder().encode(document), path, value);
  return result && new TextDecoder().decode(result);
}

test.each([
  ['{ }', '{"a":{"b":1} }'],
  ['{"a": {"c": 1.10}}', '{"a": {"b":1,"c": 1.10}}'],
  ['{"a":{},"a.b":2}', '{"a":{},"a.b":2}'],
  ['{"a":[{"c":1}]}', undefined],
])('inserting a.b into %s yields %s', (document, expected) => {
  expect(insertText(document, ['a', 'b'], '1')).toBe(expected);
});

test('an insertion adds one member and changes no other', async () => {
  const key = fc.constantFrom('a', 'b', '"\\', '仓🚚');
  const object = fc.dictionary(key, fc.jsonValue({ maxDepth: 1 }));
  const property = fc.property(object, object, fc.nat(2), (outer, inner, indent) => {
    const document = JSON.stringify({ ...outer, parent: inner }, null, indent);
    const expected = JSON.parse(document);
    expected.parent['新"'] = [1];
    expect(JSON.parse(insertText(document, ['parent', '新"'], '[1]'))).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});
