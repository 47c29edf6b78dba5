import { expect, test } from 'vitest';
import { unwrapMappingType } from './index-info.ts';

test('unwraps a mapping with and without a mapping type', () => {
  const mappings = { properties: { a: { type: 'long' } } };
  expect(unwrapMappingType(mappings)).toEqual({ mappings });
  expect(unwrapMappingType({ _doc: mappings })).toEqual({ mappings, type: '_doc' });
  expect(unwrapMappingType({ _default_: { dynamic: false }, event: mappings })).toEqual({
    mappings: { ...mappings, dynamic: false },
    type: 'event',
  });
});
