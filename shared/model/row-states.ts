import { ABSENT, type Column } from './batch.ts';

const statesByColumns = new WeakMap<Column[], Uint8Array>();

function transposeStates(columns: Column[]): Uint8Array {
  const rowCount = columns.reduce((max, { states }) => Math.max(max, states.length), 0);
  const rowStates = new Uint8Array(rowCount * columns.length).fill(ABSENT);
  columns.forEach(({ states }, columnIndex) => {
    for (let row = 0; row < states.length; row++)
      if (states[row] !== ABSENT) rowStates[row * columns.length + columnIndex] = states[row]!;
  });
  return rowStates;
}

/**
 * Returns the cell states of `columns` in row-major order, at `row * columns.length + columnIndex`. An encoder of sparse
 * rows would otherwise miss the CPU cache for every absent cell. The result is cached, so `columns` must not change.
 */
export const getRowStates = (columns: Column[]): Uint8Array =>
  statesByColumns.getOrInsertComputed(columns, transposeStates);
