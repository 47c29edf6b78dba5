import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePartitionName } from './partition-list.ts';

/** Escapes a value as Hive's FileUtils.escapePathName does. */
const escapePathName = (value) =>
  value.replace(
    /[^ -\u{10ffff}]|["#%'*/:=?\\{[\]^]/gu,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );

test('a line of SHOW PARTITIONS is parsed into the original values', async () => {
  const value = fc.string({ unit: fc.constantFrom(...'a%2F/= \n:仓') });
  await fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), (values) => {
      const name = values.map((text, index) => `p${index}=${escapePathName(text)}`).join('/');
      expect(parsePartitionName(name)).toEqual(values);
    }),
    { seed: 1 },
  );
});
