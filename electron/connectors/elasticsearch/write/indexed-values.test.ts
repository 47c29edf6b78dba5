import { expect, test } from 'vitest';
import { changesIndexedScalar } from './indexed-values.ts';

test.each([
  [{ type: 'float' }, '0.1', '0.123456789'],
  [{ type: 'double' }, '1.50', '12345678901234567.89'],
  [{ type: 'half_float' }, '0.5', '0.1'],
  [{ type: 'scaled_float', scaling_factor: 100 }, '19.99', '19.995'],
  [{ type: 'date' }, '"2024-05-01T08:00:00.123000Z"', '"2024-05-01T08:00:00.1234Z"'],
  [{ type: 'date', format: 'yyyy-MM-dd HH:mm:ss||epoch_millis' }, '1714550400000', '1714550400120'],
  [{ type: 'date', format: 'yyyy-MM-dd||yyyy-MM-dd HH:mm:ss' }, '"2024-05-01"', '"2024-05-01 08:00:00"'],
  [{ type: 'keyword', normalizer: 'lowercase' }, '"abc"', '"Abc"'],
  [{ type: 'keyword', null_value: 'NONE' }, '"a"', 'null'],
  [{ type: 'flattened' }, '"1"', '1'],
])('a field with the mapping %j retains %s and changes %s', (mapping, retained, changed) => {
  expect([retained, changed].map((json) => changesIndexedScalar(mapping, json))).toEqual([false, true]);
});
