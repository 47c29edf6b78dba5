import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { STRING } from '#shared/connectors/hbase/cell-types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { QUALIFIER, VALUE } from '../client/cell-table.ts';
import { createRowEncoder } from './encode-rows.ts';
import { planCellMutations } from './plan-changes.ts';

const QUALIFIERS = ['a', 'b'];
const createField = (name) => ({ path: [`f:${name}`], from: name, type: STRING, nulls: 'auto' });
const writeSchema = { key: [createField('key')], fields: QUALIFIERS.map(createField) };

/** Encodes `rows`, each of which is `[key, a, b]`. */
function encodeRows(rows, versions, isKeyOnly) {
  const [key, ...columns] = [0, 1, 2].map((index) => createColumn(rows.map((row) => row[index])));
  return createRowEncoder(
    writeSchema,
    versions,
    isKeyOnly,
  )({ keyParts: [key], columns }, Uint32Array.from(rows.keys()));
}

/** Calls `mutateCell` for each of `cells`. `table` has the form `{ 'key a': [oldest, …, newest] }`. */
function applyCells(table, cells, mutateCell) {
  for (let row = 0; row < cells.rowCount; row++) {
    for (const cell of cells.listCells(row)) {
      mutateCell(
        table,
        `${decodeText(cells.getKey(row))} ${decodeText(cells.getSpan(cell + QUALIFIER))}`,
        decodeText(cells.getSpan(cell + VALUE)),
      );
    }
  }
}

test('a batch has the same effect on the table as applying its rows sequentially', async () => {
  const value = fc.option(fc.constantFrom('x', 'y', 'z'), { freq: 3 });
  const rows = fc.array(fc.tuple(fc.constantFrom('stored', 'new'), value, value), { maxLength: 6 });
  const modes = fc.constantFrom('append', 'create', 'update', 'delete');
  const property = (rows, mode, versions) => {
    const putVersion = (table, cellId, value) => (table[cellId] = [...(table[cellId] ?? []), value].slice(-versions));
    const initialTable = { 'stored a': ['old'], 'stored b': ['old'] };

    const expected = { ...initialTable };
    const existingKeys = new Set(['stored']);
    const outcomes = { skipped: [], rejected: [] };
    rows.forEach(([key, ...values], row) => {
      if (existingKeys.has(key) ? mode === 'create' : mode === 'update' || mode === 'delete')
        outcomes.skipped.push(row);
      else if (!existingKeys.has(key) && values.every((value) => value === null)) outcomes.rejected.push(row);
      else {
        existingKeys[mode === 'delete' ? 'delete' : 'add'](key);
        values.forEach((value, index) => {
          const cellId = `${key} ${QUALIFIERS[index]}`;
          if (mode === 'delete' || (value === null && versions === 1)) delete expected[cellId];
          else if (value !== null) putVersion(expected, cellId, value);
        });
      }
    });

    const stored = encodeRows([['stored', 'old', 'old']], 1).puts;
    const context = { mode, versions, hasTimestamps: false, stored, wasStored: (_row, isStored) => isStored };
    const changes = planCellMutations(encodeRows(rows, versions, mode === 'delete'), context);
    const actual = { ...initialTable };
    for (const request of changes.puts) {
      // The cells of one request share a timestamp, so a column may occur only once per request.
      const writtenColumns = {};
      applyCells(
        writtenColumns,
        request,
        (table, cellId, value) => (expect(table[cellId]).toBeUndefined(), (table[cellId] = value)),
      );
      applyCells(actual, request, putVersion);
    }
    applyCells(actual, changes.deletes, (table, cellId) => delete table[cellId]);
    expect(actual).toEqual(expected);
    expect({ skipped: changes.skipped.sort(), rejected: changes.rejected.map(({ row }) => row).sort() }).toEqual(
      outcomes,
    );
  };
  await fc.assert(fc.property(rows, modes, fc.constantFrom(1, 3), property), { seed: 7, numRuns: 1000 });
});
