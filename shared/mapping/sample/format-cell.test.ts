import { expect, test } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { formatCell } from './format-cell.ts';

test('untyped bytes are formatted as text if they are valid text, and otherwise as hex', () => {
  const column = createColumn(['上海', '\0\0\0\x07', '海'.repeat(2000)], 'bytes');
  expect([0, 1, 2].map((row) => formatCell(column, row))).toEqual(['上海', '00000007', `${'海'.repeat(1333)}…`]);
});
