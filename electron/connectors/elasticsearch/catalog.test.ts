import { expect, test } from 'vitest';
import { groupIndicesByPattern } from './catalog.ts';

test('groups daily indices under a pattern that matches no unrelated index', () => {
  const names = [
    'ev-2024.12.30',
    'ev-2024.12.31',
    'logs-2024.01',
    'logs-2024.02',
    'logs-archive',
    'roll-000001',
    'roll-000002',
    'one-2024.01.01',
  ];
  expect([...groupIndicesByPattern(names.map((name) => ({ name }))).keys()]).toEqual(['ev-*', 'logs-2*', 'roll-*']);
});
