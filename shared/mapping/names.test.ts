import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findNearestName, matchesWildcard } from './names.ts';

test('a wildcard pattern matches the same names as the equivalent regular expression', async () => {
  const createStringArbitrary = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  await fc.assert(
    fc.property(createStringArbitrary('a', 'b', '*'), createStringArbitrary('a', 'b'), (pattern, name) => {
      expect(matchesWildcard(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['ClientId', {}, 'client_id'],
  ['mdoe', {}, 'mode'],
  ['moxx', {}, undefined],
  ['moxx', { maxEditCount: 2 }, 'mode'],
  ['time', { maxEditCount: 2 }, undefined],
  ['time', { maxEditCount: 2, matchesPartially: true }, 'timezone'],
])('the nearest name to %s with the options %j is %s', (name, options, expected) => {
  expect(findNearestName(name, ['client_id', 'mode', 'timezone'], options)).toBe(expected);
});
