import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listMappingMembers } from '#shared/connectors/elasticsearch/field-types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { compileReserializationCheck } from './reserialized-numbers.ts';
import { buildSourceFilter, addVectorOption } from './source-filter.ts';

const fields = listMappingMembers({
  code: { type: 'keyword' },
  price: { type: 'double' },
  count: { type: 'long' },
  unused: { type: 'keyword' },
  size: { type: 'double' },
  box: { properties: { size: { type: 'keyword' }, weight: { type: 'float' } } },
});
const usedPaths = [['code'], ['price'], ['count'], ['size'], ['box', 'size'], ['box', 'weight'], ['unmapped']];

test.each([
  ['{"code":1.1}', true],
  ['{"code" : ["a", 1E2]}', true],
  ['{"code":0}', true],
  ['{"count":9.007199254740992E15}', true],
  ['{"box":{"size":1.5}}', true],
  ['{"box.size":1.5}', true],
  ['{"unmapped":1.5}', true],
  ['{"unknown":1.5}', true],
  ['{"code":"1.10","price":1.1,"count":0,"unused":1.5,"box.weight":[0,2.5]}', false],
  ['{"code":-9007199254740995,"price":null,"count":"a\\":1.5","unknown":true}', false],
])('a filter may have changed a value in %s: %s', (document, expected) => {
  expect(compileReserializationCheck(fields, usedPaths)(createColumn(['{}', document], 'json'))).toBe(expected);
});

test('does not exclude a skipped field whose name is a prefix of a used field', () => {
  const request = {
    fields: [['time.max']],
    skipped: [['time'], ['blob']],
    includesUnknownFields: true,
    exactNumbers: false,
  };
  expect(buildSourceFilter(request, { fields: [] })).toEqual({ excludes: ['blob'] });
});

test.each([
  [{ 'index.version.created': '9039001' }, { exclude_vectors: false }],
  [{}, undefined],
  [{ 'index.version.created': '9033000' }, undefined],
  [{ 'index.version.created': '136407927' }, undefined],
])('requests vectors only if an index excludes them by default: %j', (settings, expected) => {
  expect(addVectorOption(undefined, [{ settings }], [])).toEqual(expected);
});

test.each([
  ['keyword', { excludes: ['body'] }],
  ['dense_vector', { excludes: ['body', '_inference_fields'], exclude_vectors: false }],
])('never requests the embeddings of a semantic_text field next to a %s field', (type, expected) => {
  const properties = { body: { type: 'text', fields: { semantic: { type: 'semantic_text' } } }, other: { type } };
  expect(addVectorOption({ excludes: ['body'] }, [{ settings: {} }], [{ mappings: { properties } }])).toEqual(expected);
});

test('attributes a fraction to its field, regardless of the surrounding strings', async () => {
  const mayBeReserialized = compileReserializationCheck(fields, usedPaths);
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'"\\:{}[],0.1e- ', 'price') }));
  await fc.assert(
    fc.property(texts, fc.constantFrom('code', 'price'), fc.constantFrom(0, 2), (texts, name, indent) => {
      const document = JSON.stringify({ unused: texts, [name]: [...texts, 1.5] }, null, indent);
      expect(mayBeReserialized(createColumn([document], 'json'))).toBe(name === 'code');
    }),
    { seed: 1, numRuns: 100 },
  );
});
