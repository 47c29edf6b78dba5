import { expect, test } from 'vitest';
import { mergeMappings } from './merge-mappings.ts';

const mergeFieldMappings = (mappings, largeNumberFields = []) =>
  mergeMappings(
    mappings.map((f, day) => ({ index: `day${day}`, mapping: { properties: { f } } })),
    new Set(largeNumberFields),
  );
const createDateMapping = (format) => ({ type: 'date', format });
const object = { properties: { a: { type: 'long' } } };

test.each([
  [{ type: 'byte' }, { type: 'integer' }, { type: 'integer' }],
  [{ type: 'long' }, { type: 'float' }, { type: 'double' }],
  [{ type: 'long' }, { type: 'unsigned_long' }, { type: 'keyword' }],
  [{ type: 'long' }, { type: 'keyword' }, { type: 'keyword' }],
  [{ type: 'text' }, { type: 'keyword' }, { type: 'text' }],
  [{ type: 'keyword' }, object, { type: 'object', enabled: false }],
  [createDateMapping('yyyy/MM/dd'), createDateMapping('epoch_second'), createDateMapping('yyyy/MM/dd||epoch_second')],
  [createDateMapping('dd/MM/yyyy'), createDateMapping('MM/dd/yyyy'), { type: 'keyword' }],
  [{ type: 'date' }, createDateMapping('epoch_second'), { type: 'keyword' }],
  [{ type: 'date' }, createDateMapping('basic_date'), { type: 'keyword' }],
  [createDateMapping('dd MMM yyyy'), { ...createDateMapping('dd MMM yyyy'), locale: 'de' }, { type: 'keyword' }],
  [{ type: 'scaled_float', scaling_factor: 1000 }, { type: 'scaled_float', scaling_factor: 10 }, { type: 'double' }],
  [
    { type: 'dense_vector', dims: 2 },
    { type: 'dense_vector', dims: 3 },
    { type: 'object', enabled: false },
  ],
])('%j and %j are widened to %j, and the finding names both indices', (first, second, widened) => {
  const { properties, findings } = mergeFieldMappings([first, second]);
  expect(properties.f).toEqual(widened);
  expect(findings).toMatchObject([{ field: 'f', message: { params: { types: expect.stringMatching(/day0.*day1/) } } }]);
});

test('a mixed numeric field becomes a keyword if a double would round its longs', () => {
  expect(mergeFieldMappings([{ type: 'long' }, { type: 'float' }]).mixedNumberFields).toEqual(['f']);
  expect(mergeFieldMappings([{ type: 'long' }, { type: 'float' }], ['f']).properties.f).toEqual({ type: 'keyword' });
});

test('object members are merged without a conflict', () => {
  const { properties, findings } = mergeFieldMappings([object, { type: 'nested', properties: { b: { type: 'ip' } } }]);
  expect(properties.f).toEqual({ type: 'nested', properties: { a: { type: 'long' }, b: { type: 'ip' } } });
  expect(findings).toEqual([]);
});

test('if indices use different analyzers for a field, the finding names the selected index', () => {
  const createDeclaration = (index, analyzer) => ({
    index,
    mapping: { properties: { t: { type: 'text', analyzer } } },
  });
  expect(mergeMappings([createDeclaration('a', 'mine'), createDeclaration('b')]).findings).toMatchObject([
    { field: 't', message: { code: 'es.read.analyzerDiffers', params: { index: 'b' } } },
  ]);
});

const createKeywordMapping = (parameters) => ({ type: 'keyword', ...parameters });
const createConstantMapping = (value) => ({ type: 'constant_keyword', value });

test.each([
  [createConstantMapping('a'), createConstantMapping('b'), createKeywordMapping()],
  [createConstantMapping('a'), createConstantMapping('a'), createConstantMapping('a')],
  [
    createKeywordMapping({ ignore_above: 1024 }),
    createKeywordMapping({ ignore_above: 8, null_value: 'none' }),
    createKeywordMapping({ ignore_above: 1024 }),
  ],
  [createKeywordMapping(), createKeywordMapping({ ignore_above: 8 }), createKeywordMapping()],
  [
    { type: 'long', ignore_malformed: true },
    { type: 'long', coerce: false },
    { type: 'long', ignore_malformed: true },
  ],
  [
    { type: 'join', relations: { a: 'b' } },
    { type: 'join', relations: { a: ['c'] } },
    { type: 'join', relations: { a: ['b', 'c'] } },
  ],
])('the parameters of %j and %j merge to %j', (older, newer, expected) => {
  expect(mergeFieldMappings([older, newer]).properties.f).toEqual(expected);
});

test('a constant that only one index declares becomes a keyword', () => {
  const roots = [{}, { f: createConstantMapping('a') }].map((properties) => ({ index: 'i', mapping: { properties } }));
  expect(mergeMappings(roots).properties.f).toEqual(createKeywordMapping());
});
