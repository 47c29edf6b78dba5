import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeText } from '#shared/values/bytes.ts';
import { forEachScalar, formatJsonNode, parseDocument } from './json-document.ts';
import { DocumentEditor } from './merge-document.ts';

const PROPERTY_OPTIONS = { seed: 1, numRuns: 300 };
const parseText = (json) => parseDocument(encodeText(json));

function listScalars(document) {
  const scalars = [];
  forEachScalar(document, '', (name, json) => scalars.push([name, json]));
  return scalars;
}

test('a parsed document is formatted on one line with the same values', async () => {
  await fc.assert(
    fc.property(fc.dictionary(fc.string({ unit: 'binary' }), fc.jsonValue()), (object) => {
      const json = formatJsonNode(parseText(JSON.stringify(object, null, 1)));
      expect(json).not.toContain('\n');
      expect(JSON.parse(json)).toEqual(JSON.parse(JSON.stringify(object)));
    }),
    PROPERTY_OPTIONS,
  );
  expect(formatJsonNode(parseText('{"a": 12345678901234567.89, "b":[1.10]}'))).toBe(
    '{"a":12345678901234567.89,"b":[1.10]}',
  );
});

test('an assignment results in one value for its field in any mix of dotted keys and objects, and changes no other field', async () => {
  const keys = fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 });
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(
      keys.map((segments) => segments.join('.')),
      fc.oneof({ maxDepth: 2 }, fc.integer(), tie('object')),
      { maxKeys: 4 },
    ),
  }));
  await fc.assert(
    fc.property(object, keys, (stored, keys) => {
      const name = keys.join('.');
      const document = parseText(JSON.stringify(stored));
      const overlapsField = ([other]) => `${other}.`.startsWith(`${name}.`) || name.startsWith(`${other}.`);
      const unrelated = listScalars(document).filter((scalar) => !overlapsField(scalar));
      new DocumentEditor(document).assignField({ keys, name, value: '"new"' });
      expect(listScalars(document).filter(overlapsField)).toEqual([[name, '"new"']]);
      expect(listScalars(document).filter((scalar) => !overlapsField(scalar))).toEqual(unrelated);
    }),
    PROPERTY_OPTIONS,
  );
});
