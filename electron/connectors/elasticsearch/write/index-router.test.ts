import { expect, test } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { LIMITS } from '#shared/model/limits.ts';
import { compileRouter } from './index-router.ts';

test('a pattern throws above the index limit, counted across batches and resumes', () => {
  const routeRows = compileRouter('i-{user}', ['i-earlier']);
  const routeUsers = (users) =>
    routeRows({ inputs: new Map([['{user}', createColumn(users)]]) }, Uint32Array.from(users.keys()));
  expect(routeUsers(Array.from({ length: LIMITS.indices - 1 }, (_, n) => `${n}`)).groups.size).toBe(LIMITS.indices - 1);
  expect(routeUsers(['0', 'earlier']).groups.size).toBe(2);
  expect(() => routeUsers(['another'])).toThrow('es.index.tooMany');
});
