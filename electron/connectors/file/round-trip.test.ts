import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileComparison } from '#shared/mapping/compare.ts';
import { createTableSource, parseHiveColumns, simulateTransfer } from '#shared/mapping/transfer.fixture.ts';
import { getCellText } from '#shared/model/batch.ts';
import { createWorkspace, signal } from './workspace.fixture.ts';
import { FileTarget } from './write/target.ts';

/** To test another format, add its extension. */
const EXTENSIONS = ['csv', 'tsv.gz', 'jsonl', 'json', 'xlsx', 'parquet'];

/** The letter keeps the text from being inferred as another type, whose canonical text may differ. */
const text = fc
  .tuple(...Array(2).fill(fc.string({ unit: fc.constantFrom(...'1,;\t"\'\r\n \\N=-北🐝'), maxLength: 4 })))
  .map((parts) => parts.join('x'));
const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String);
const isoTime = fc
  .date({ min: new Date('1900-03-01'), max: new Date('2200-01-01'), noInvalidDate: true })
  .map((date) => date.toISOString());

/** The canonical text of each Hive type. */
const VALUES = {
  STRING: fc.oneof(text, fc.constant('')),
  BOOLEAN: fc.boolean().map(String),
  INT: fc.integer().map(String),
  BIGINT: int64,
  DOUBLE: fc.double().map((value) => (Object.is(value, -0) ? '-0.0' : String(value))),
  'DECIMAL(30,4)': fc.tuple(int64, fc.integer({ min: 1000, max: 9999 })).map((parts) => parts.join('.')),
  'DECIMAL(18,2)': fc
    .tuple(fc.maxSafeInteger(), fc.nat(50))
    .map(([value, shift]) => `${Math.trunc(value / 2 ** shift)}.25`),
  DATE: isoTime.map((time) => time.slice(0, 10)),
  TIMESTAMP: isoTime.map((time) => `${time.slice(0, 10)} ${time.slice(11, 23)}456789`),
  'ARRAY<BIGINT>': fc.array(int64, { maxLength: 3 }).map((values) => `[${values}]`),
  'MAP<STRING,STRING>': fc.dictionary(text, text, { maxKeys: 2 }).map((value) => JSON.stringify(value)),
};

const table = fc.array(fc.constantFrom(...Object.keys(VALUES)), { minLength: 1, maxLength: 6 }).chain((types) => {
  // A table rejects a row of only empty strings.
  const row = fc
    .tuple(...types.map((type) => fc.option(VALUES[type])))
    .filter((cells) => cells.some((cell) => cell !== ''));
  return fc.record({
    columns: fc.constant(Object.fromEntries(types.map((type, index) => [`c${index}`, type]))),
    rows: fc.array(fc.oneof({ arbitrary: row, weight: 5 }, fc.constant(types.map(() => null))), {
      minLength: 1,
      maxLength: 8,
    }),
  });
});

/** Returns the rows in the form that `verify` compares, after a conversion to a Hive table with `columns`. */
function normalizeRows(source, columns) {
  const target = { fields: parseHiveColumns(columns), addsFields: false };
  const { mapping, converted, rejects, blocked } = simulateTransfer(source, 'hive', { target, timezone: 'UTC' });
  expect([rejects, blocked]).toEqual([[], []]);
  const cells = compileComparison(mapping.writeSchema).normalizeWritten(converted);
  return [...converted.rows].map((row) => cells.map((column) => getCellText(column, row)));
}

test.each(EXTENSIONS)('any table is unchanged after a round trip through .%s', async (extension) => {
  const workspace = createWorkspace();
  let runCount = 0;
  const property = fc.asyncProperty(table, async ({ columns, rows }) => {
    const name = `${++runCount}/table.${extension}`;
    const to = { store: 'file', connection: '', file: workspace.getPath(name), mode: 'replace', escapeFormulas: false };
    const original = createTableSource(columns, rows);
    const { mapping, converted } = simulateTransfer(original, 'file', { to, timezone: 'UTC' });
    const target = new FileTarget(to, signal);
    await target.getSchema();
    const context = { run: 'r', directory: workspace.getPath(`${runCount}`), saveState: async () => undefined };
    const writer = await target.openWriter(mapping.writeSchema, context);
    expect((await writer.write(converted, converted.rows, 'split')).rejected).toEqual([]);
    expect((await writer.prepareCommit()).targetRowCount).toBe(rows.length);
    await writer.commit();

    const source = workspace.createSource(name);
    const schema = await source.getSchema();
    const { batches } = await source.readSample({ maxRows: rows.length });
    expect(batches.flatMap((batch) => normalizeRows({ schema, batch }, columns))).toEqual(
      normalizeRows(original, columns),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
