import { expect, test } from 'vitest';
import { retainsFractions } from './row-merger.ts';

const writeSchema = { fields: [{ path: ['price'], type: { kind: 'float' } }] };

test.each([
  [{ properties: { price: { type: 'double' }, name: { type: 'keyword' } } }, false],
  [{ properties: { price: { type: 'double' }, total: { type: 'double' } } }, true],
  [{ properties: { labels: { type: 'flattened' } } }, true],
  [{ dynamic: 'false' }, true],
])('an update of price in %j retains fractions: %s', (mappings, expected) => {
  expect(retainsFractions(writeSchema, mappings)).toBe(expected);
});
