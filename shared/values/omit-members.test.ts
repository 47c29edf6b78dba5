import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter, decodeText, encodeText } from './bytes.ts';
import { compileOmitMembersCast } from './omit-members.ts';

function omitFromJson(text, paths, splitsDottedKeys = false) {
  const [bytes, out] = [encodeText(text), new ByteWriter()];
  compileOmitMembersCast(paths, { splitsDottedKeys })(bytes, 0, bytes.length, out);
  return decodeText(out.getBytes());
}

function omitPath(value, [name, ...remainingPath]) {
  if (Array.isArray(value)) return value.map((element) => omitPath(element, [name, ...remainingPath]));
  if (value === null || typeof value !== 'object' || !Object.hasOwn(value, name)) return value;
  return { ...value, [name]: remainingPath.length > 0 ? omitPath(value[name], remainingPath) : undefined };
}

test('removes only the members at the given paths', async () => {
  const name = fc.constantFrom('a', 'b', 'é"');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, fc.jsonValue({ maxDepth: 0 }), tie('array'), tie('object')),
    array: fc.array(tie('value'), { maxLength: 3 }),
    object: fc.dictionary(name, tie('value')),
  }));
  const paths = fc.array(fc.array(name, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
  await fc.assert(
    fc.property(value, paths, fc.constantFrom(0, 2), (json, omittedPaths, indent) => {
      const expected = JSON.stringify(omittedPaths.reduce(omitPath, json));
      expect(JSON.parse(omitFromJson(JSON.stringify(json, null, indent), omittedPaths))).toEqual(JSON.parse(expected));
    }),
    { seed: 20_270_104, numRuns: 300 },
  );
});

test('treats a dotted key as a path only if splitsDottedKeys is set', () => {
  const text = '{"a.b":1,"a.c":1.50,"d.e":2}';
  expect(omitFromJson(text, [['a', 'b'], ['d']], true)).toBe('{"a.c":1.50}');
  expect(omitFromJson(text, [['a', 'b'], ['d']])).toBe(text);
});
