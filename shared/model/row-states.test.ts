import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createColumn } from './batch.ts';
import { getRowStates } from './row-states.ts';

test('each cell has its state at its row-major index', async () => {
  const createRows = (columnCount) =>
    fc.array(fc.array(fc.constantFrom('a', null, undefined), { minLength: columnCount, maxLength: columnCount }));
  await fc.assert(
    fc.property(fc.integer({ min: 0, max: 9 }).chain(createRows), (rows) => {
      const columns = (rows[0] ?? []).map((_, index) => createColumn(rows.map((cells) => cells[index])));
      expect([...getRowStates(columns)]).toEqual([...createColumn(rows.flat()).states]);
    }),
    { seed: 7 },
  );
});
