import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeOriginProperties, encodeOriginProperties } from './origins-properties.ts';

const createOrigins = (names) => ({
  version: 1,
  store: 'elasticsearch',
  fields: names.map((name) => ({ name, type: { kind: 'string' } })),
  key: [['_id']],
  links: [],
});

test('origins round-trip through ASCII properties of at most 4,000 characters', async () => {
  const names = fc.array(fc.string({ unit: 'grapheme', minLength: 10 }), { maxLength: 300, size: 'max' });
  const property = fc.property(names.map(createOrigins), (origins) => {
    const properties = encodeOriginProperties(origins);
    for (const value of Object.values(properties)) expect(value).toMatch(/^[\w-]{1,4000}$/);
    expect(decodeOriginProperties(properties, 'logs')).toEqual(origins);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('missing properties decode to undefined, and corrupted ones throw an error with the table name', () => {
  expect(decodeOriginProperties({ numRows: '1' }, 'logs')).toBeUndefined();
  const corruptedProperties = { ...encodeOriginProperties(createOrigins(['a'])), 'forager.origins.0': 'cut' };
  expect(() => decodeOriginProperties(corruptedProperties, 'logs')).toThrow(/origins.damaged.*logs/);
});
