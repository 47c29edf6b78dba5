import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { STRING } from '#shared/connectors/hbase/cell-types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { CellTable, VALUE } from '../client/cell-table.ts';
import { BatchWriter } from './batch-writer.ts';
import { createRowEncoder } from './encode-rows.ts';

vi.mock('./table-access.ts', () => ({ awaitNextTick: () => Promise.resolve(), REQUEST_ROWS: 5000 }));
// The real filter allocates 16 MB for each writer.
vi.mock('./seen-keys.ts', () => ({
  SeenKeys: class {
    #keys = new Set();
    add(bytes, start, end) {
      const { size } = this.#keys;
      return this.#keys.add(String(bytes.slice(start, end))).size === size;
    }
  },
}));

const createField = (name) => ({ path: [name], from: name, type: STRING, nulls: 'auto' });
const writeSchema = { key: [createField(':key')], fields: [createField('f:a')] };
const listIndices = (rows) => Uint32Array.from(rows.keys());
/** Each row is `[key, value]`. */
const toBatch = (rows) => ({
  rowCount: rows.length,
  keyParts: [createColumn(rows.map(([key]) => key))],
  columns: [createColumn(rows.map(([, value]) => value))],
});

/** Returns an in-memory table. The timestamp of an entry of `puts` is its index plus 1. */
function createTable() {
  const puts = [];
  return {
    puts,
    sendMutations(_kind, cells) {
      for (let row = 0; row < cells.rowCount; row++)
        puts.push([decodeText(cells.getKey(row)), decodeText(cells.getSpan(cells.getFirstCell(row) + VALUE))]);
      return Promise.resolve();
    },
    get(keys, { versions = 1 }) {
      const cells = createRowEncoder(writeSchema, 1)(toBatch(puts), listIndices(puts)).puts;
      const page = new CellTable(cells.data);
      for (const key of keys) {
        const rows = [...puts.keys()]
          .filter((row) => puts[row][0] === decodeText(key))
          .reverse()
          .slice(0, versions);
        for (const row of rows) page.setTimestamp(page.copyCell(cells, cells.getFirstCell(row)), BigInt(row + 1));
        page.endRowWithKey(cells, rows[0]);
      }
      return Promise.resolve(page);
    },
  };
}

/** Writes `rows` in batches of `batchSize`, as one process of a run does. */
async function writeRows(table, rows, batchSize, isResumed) {
  const writer = new BatchWriter({ table: 't', mode: 'append', versions: 99 }, writeSchema, {
    isResumed,
    state: { startedAt: 1 },
  });
  if (isResumed) await writer.resentVersions.rewind(table);
  for (let start = 0; start < rows.length; start += batchSize) {
    const batchRows = rows.slice(start, start + batchSize);
    await writer.write(table, toBatch(batchRows), listIndices(batchRows));
  }
  await writer.resentVersions.closePartialMatches(table);
}

const groupValues = (rows) => ['x', 'y'].map((key) => rows.filter((row) => row[0] === key).map(([, value]) => value));

test('a resumed run stores the last value of each key, and duplicates no version if it restarts from the first row', async () => {
  const rows = fc.array(fc.tuple(fc.constantFrom('x', 'y'), fc.constantFrom('A', 'B', 'C')), { maxLength: 10 });
  const property = async (allRows, offsets, batchSize) => {
    const [checkpoint, sentCount] = offsets.toSorted((left, right) => left - right);
    const table = createTable();
    await writeRows(table, allRows.slice(0, sentCount), 2, false);
    await writeRows(table, allRows.slice(checkpoint), batchSize, true);
    const [actual, expected] = [groupValues(table.puts), groupValues(allRows)];
    expect(actual.map((values) => values.at(-1))).toEqual(expected.map((values) => values.at(-1)));
    if (checkpoint === 0) expect(actual).toEqual(expected);
  };
  const offsets = fc.tuple(fc.oneof(fc.constant(0), fc.nat(6)), fc.nat(10));
  await fc.assert(fc.asyncProperty(rows, offsets, fc.integer({ min: 1, max: 4 }), property), {
    seed: 16,
    numRuns: 200,
  });
});
