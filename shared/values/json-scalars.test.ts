import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeText } from './bytes.ts';
import { compileScalarScanner } from './json-scalars.ts';

function listScalarsByName(json, memberNames) {
  const bytes = encodeText(json);
  const textsByName = memberNames.map(() => []);
  compileScalarScanner(memberNames)(bytes, 0, bytes.length, (nameIndex, text) => textsByName[nameIndex].push(text));
  return textsByName;
}

const listScalars = (json, memberName = '') => listScalarsByName(json, [memberName])[0];

test('one scan selects overlapping, repeated and missing members', () => {
  const json = '{"a":{"b":{"c":1,"d":2},"e":3},"a.b.c":4,"a.f.g":5,"h":6}';
  expect(listScalarsByName(json, ['a.b.c', 'a', 'a.b.c', 'missing', 'h.i', ''])).toEqual([
    ['1', '4'],
    ['1', '2', '3', '4', '5'],
    ['1', '4'],
    [],
    [],
    ['1', '2', '3', '4', '5', '6'],
  ]);
});

test('lists every non-null scalar of a JSON value', async () => {
  const flattenValue = (value) => {
    if (value === null) return [];
    if (typeof value === 'object') return Object.values(value).flatMap(flattenValue);
    return [typeof value === 'string' ? value : JSON.stringify(value)];
  };
  await fc.assert(
    fc.property(
      fc.jsonValue(),
      (value) => void expect(listScalars(JSON.stringify(value))).toEqual(flattenValue(value)),
    ),
    { seed: 1 },
  );
});

test.each([
  ['[{"a":{"b":1,"bc":2}},{"a.b":[3]},{"a.b.c":4},{"a":5}]', 'a.b', ['1', '3', '4']],
  [`${'['.repeat(20_000)}1${']'.repeat(20_000)}`, '', []],
])('selects a member through arrays and dotted keys, within the nesting limit (%#)', (json, memberName, expected) => {
  expect(listScalars(json, memberName)).toEqual(expected);
});
