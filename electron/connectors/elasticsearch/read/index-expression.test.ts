import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesWildcard } from '#shared/mapping/names.ts';
import { chunkExpression, fitsInUrl } from './index-expression.ts';

const INDICES = Array.from({ length: 100 }, (_, n) => `application-logs-of-the-production-cluster-${n}`);

const isMatched = (expression, index) =>
  expression
    .split(',')
    .reduce((matches, part) => (matchesWildcard(part.replace(/^-/, ''), index) ? part[0] !== '-' : matches), false);

test('the chunks of an expression fit in a URL and match the same indices', async () => {
  const name = fc.constantFrom(...INDICES);
  const part = fc.oneof(
    { arbitrary: name, weight: 20 },
    name.map((index) => `${index}*`),
    name.map((index) => `-${index}`),
    name.map((index) => `-${index}*`),
  );
  await fc.assert(
    fc.property(fc.array(part, { minLength: 80, maxLength: 200 }), (parts) => {
      const chunks = chunkExpression(parts.join());
      expect(chunks.every(fitsInUrl)).toBe(true);
      expect(INDICES.filter((index) => chunks.some((chunk) => isMatched(chunk, index)))).toEqual(
        INDICES.filter((index) => isMatched(parts.join(), index)),
      );
    }),
    { seed: 1, numRuns: 10 },
  );
});

test('exclusions that do not fit in a URL are refused', () => {
  expect(() => chunkExpression(`*,-${INDICES.join(',-')}`)).toThrow('es.read.tooManyExclusions');
});
