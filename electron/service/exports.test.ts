import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createTestHarness } from '../engine/test-harness.fixture.ts';
import { formatCsvCell } from './rejects-csv.ts';

async function exportRun(methodName) {
  const rows = [
    ['1', '7'],
    ['2', '=HYPERLINK("private")'],
    ['-3', 'private'],
  ];
  const harness = createTestHarness({ splits: [rows] });
  const { run } = await harness.run({ key: ['id'], fields: [{ from: 'v', type: 'integer' }] });
  const file = join(harness.dataDirectory, 'saved');
  await harness.service[methodName](run, file);
  return readFileSync(file, 'utf8');
}

test('the rejects are saved as CSV', async () => {
  const [heading, firstLine, secondLine] = (await exportRun('saveRejectsCsv')).split('\r\n');
  expect(heading).toBe('\ufeff"key","field","reason","detail","row","other problems"');
  expect(firstLine).toMatch(/^"2","v",".*HYPERLINK.*"\{""id"":/);
  expect(secondLine).toMatch(/^"'-3","v",/);
});

test('no cell starts a formula, at any delimiter where a spreadsheet may split it', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@＝;\t\r\n ",a1') });
  const property = fc.property(text, (value) => {
    const cell = formatCsvCell(value).slice(1, -1).replaceAll('""', '"');
    expect(cell.split(/[;\t\r\n]/).filter((piece) => /^[\s"]*[=+\-@＝]/.test(piece))).toEqual([]);
    expect(cell.replaceAll("'", '')).toBe(value);
  });
  await fc.assert(property, { seed: 1 });
});

test('a report contains counts and causes, and no row data', async () => {
  const report = await exportRun('saveReport');
  expect(report).toContain('3 read: 1 written, 2 rejected');
  expect(report).toMatch(/2 × v: /);
  expect(report).not.toContain('private');
});

test("a row's second problem is in the reject groups and in the CSV", async () => {
  const rows = [
    ['1', '2', '3'],
    ['2', 'x', 'y'],
    ['3', '4', 'z'],
  ];
  const harness = createTestHarness({ columns: { id: 'INT', a: 'STRING', b: 'STRING' }, splits: [rows] });
  const { run, rejected } = await harness.run({
    key: ['id'],
    fields: ['a', 'b'].map((from) => ({ from, type: 'integer' })),
  });
  const { rejectGroups } = await harness.service.getRunDetails(run);
  expect([rejected, ...rejectGroups.map(({ field, count }) => `${field} ${count}`)]).toEqual([2, 'b 2', 'a 1']);
  const file = join(harness.dataDirectory, 'saved');
  await harness.service.saveRejectsCsv(run, file);
  expect(readFileSync(file, 'utf8').split('\r\n')[1]).toMatch(/^"2","a",.*,"b: .*y.*"$/);
});
