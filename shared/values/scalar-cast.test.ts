import { expect, test } from 'vitest';
import { isIdentityCast } from './scalar-cast.ts';

test('an integer type is cast unchanged if and only if the target range contains its range', () => {
  const types = [8, 16, 32, 64].flatMap((bits) =>
    [true, undefined].map((unsigned) => ({ kind: 'integer', bits, unsigned })),
  );
  const getMinValue = ({ bits, unsigned }) => (unsigned ? 0n : -(2n ** BigInt(bits - 1)));
  const getMaxValue = (type) => getMinValue(type) + 2n ** BigInt(type.bits) - 1n;
  for (const from of types)
    for (const to of types)
      expect(isIdentityCast(from, to)).toBe(
        getMinValue(from) >= getMinValue(to) && getMaxValue(from) <= getMaxValue(to),
      );
});
