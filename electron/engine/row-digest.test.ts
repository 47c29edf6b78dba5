import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinKeyParts, splitKeyParts } from '#shared/mapping/join-key-parts.ts';
import { createColumn, getCellText } from '#shared/model/batch.ts';
import { computeRowDigests, DIGEST_WORDS } from './row-digest.ts';

const text = fc.string({ unit: fc.constantFrom('a', '\0', '|', '\\', '订'), maxLength: 40, size: 'max' });

function listDigests(rows) {
  const columns = rows[0].map((_, index) => createColumn(rows.map((row) => row[index])));
  const digests = computeRowDigests(columns, rows.length);
  return rows.map((_, row) => digests.subarray(row * DIGEST_WORDS, (row + 1) * DIGEST_WORDS).join());
}

test('a change of any byte, length or cell boundary changes the digest', async () => {
  await fc.assert(
    fc.property(text, (value) => {
      const variants = [...Array(value.length + 1).keys()].flatMap((index) => [
        [value.slice(0, index), value.slice(index)],
        [`${value.slice(0, index)}b${value.slice(index + 1)}`, ''],
      ]);
      const rows = [...variants, [value, null], [null, value], [`${value}\0`, '']];
      const digests = listDigests(rows);
      expect(new Set(digests).size).toBe(rows.length);
      expect(listDigests(rows.toReversed())).toEqual(digests.toReversed());
    }),
    { seed: 1 },
  );
});

test('splitKeyParts reverses joinKeyParts', async () => {
  await fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 3 }), (parts) => {
      const columns = parts.map((part) => createColumn([part]));
      expect(splitKeyParts(getCellText(joinKeyParts(columns, 1), 0), parts.length)).toEqual(parts);
    }),
    { seed: 1 },
  );
});
