import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getCellText, createColumn } from '#shared/model/batch.ts';
import { mergePages } from './merge-pages.ts';

const cellArbitrary = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom(null, undefined));
const pageArbitrary = fc.record({ cells: fc.array(cellArbitrary, { minLength: 1 }), name: fc.constantFrom('a', 'b') });

const listRows = ({ rowCount, columns, problems }) =>
  Array.from({ length: rowCount }, (_, row) => [
    ...['a', 'b'].map((name) => (columns.has(name) ? getCellText(columns.get(name), row) : undefined)),
    problems.some((problem) => problem.row === row),
  ]);

test('merging preserves every cell, every problem and the last position', async () => {
  const property = fc.property(fc.array(pageArbitrary), fc.integer({ min: 1, max: 40 }), async (specs, maxRows) => {
    const pages = specs.map(({ cells, name }, position) => ({
      rowCount: cells.length,
      columns: new Map([[name, createColumn(cells)]]),
      problems: [{ row: cells.length - 1 }],
      position,
    }));
    const merged = await Array.fromAsync(
      mergePages(pages, () => ({ maxRows, maxBytes: Infinity, hasHighFixedCost: true })),
    );
    expect(merged.flatMap(listRows)).toEqual(pages.flatMap(listRows));
    expect(merged.at(-1)?.position).toBe(pages.at(-1)?.position);
  });
  await fc.assert(property, { seed: 1 });
});
