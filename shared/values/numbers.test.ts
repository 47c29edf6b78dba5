import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter, decodeText, encodeText } from './bytes.ts';
import { compileDecimalCast, writeFloat64 } from './numbers.ts';

test('a decimal cast gives the same result for plain and for exponent notation', async () => {
  const number = fc.stringMatching(/^-?[019]{0,4}(\.[019]{0,3})?$/).filter((text) => /\d/.test(text));
  const property = fc.property(number, fc.nat(3), fc.nat(2), (text, integerDigits, scale) => {
    const cast = compileDecimalCast({ kind: 'decimal', precision: integerDigits + scale, scale });
    const castText = (input) => {
      const out = new ByteWriter();
      try {
        cast(encodeText(input), 0, input.length, out);
        return decodeText(out.getBytes());
      } catch (error) {
        return error.message;
      }
    };
    expect(castText(text)).toBe(castText(`${text}e0`));
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('writes a double with the shortest digits that round-trip', async () => {
  const decimal = fc
    .tuple(fc.maxSafeInteger(), fc.integer({ min: 1, max: 17 }), fc.integer({ min: -9, max: 3 }))
    .map(([digits, length, exponent]) => Number(`${String(digits).slice(0, length + 1)}e${exponent}`));
  const edgeCases = [
    0.0001,
    0.00005,
    0.1 + 0.2,
    99_999_999_999.9999,
    1e11,
    -0.9999,
    100,
    5e-324,
    NaN,
    -Infinity,
    0,
    -0,
  ];
  await fc.assert(
    fc.property(fc.oneof(decimal, fc.double()), (value) => {
      const out = new ByteWriter();
      writeFloat64(value, out);
      expect(decodeText(out.getBytes())).toBe(Object.is(value, -0) ? '-0.0' : String(value));
    }),
    { seed: 5, numRuns: 20_000, examples: edgeCases.map((value) => [value]) },
  );
});
