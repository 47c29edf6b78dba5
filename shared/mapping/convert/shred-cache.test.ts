import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createColumn, getCellText } from '#shared/model/batch.ts';
import { compileCachedShredder, enableShredCache } from './shred-cache.ts';
import { compileShredder } from './shredder.ts';

const PATHS = [['a'], ['a', 'x'], ['a', 'y'], ['a', 'y', 'z'], ['b'], ['c'], ['c', 'x']];
const DOCUMENTS = [
  '{"a":{"x":1,"y":{"z":2}},"b":"text"}',
  '{"b":3,"c":{"x":null}}',
  '{"a.x":1,"a.y.z":2}',
  '{"a":null}',
  '{"a":[{"x":1},{"x":2}]}',
  '{"a":{"y":5}}',
  '{"a":{"unknown":1}}',
  '{"b":1,"b":2,"c":{"x":4}}',
  '{"b.suffix":1}',
];

function createCachedColumn(documents) {
  const column = createColumn(documents, 'json');
  enableShredCache({ rowCount: documents.length, columns: new Map([['document', column]]) });
  return column;
}

const createRequest = (roles, strict) => ({
  requested: PATHS.filter((_, index) => roles[index] === 'requested').map((path) => ({
    path,
    nested: PATHS.some((other) => other.length > path.length && path.every((name, depth) => other[depth] === name)),
  })),
  skippedPaths: PATHS.filter((_, index) => roles[index] === 'skipped'),
  strict,
});

function readResult(shredObjects, objects) {
  const rejects = [];
  const columns = shredObjects(objects, (row, { reason, memberPath }) => rejects.push({ row, reason, memberPath }));
  const cells = columns.map((column) => Array.from(column.states, (state, row) => [state, getCellText(column, row)]));
  return { rejects, cells };
}

test('a sequence of requests yields the same cells and rejects with and without the cache', async () => {
  const role = fc.constantFrom('requested', 'skipped', 'unknown');
  const roles = fc.array(role, { minLength: PATHS.length, maxLength: PATHS.length });
  const edits = fc.array(fc.tuple(fc.nat(PATHS.length - 1), role), { minLength: 4, maxLength: 10 });
  const documents = fc.subarray(DOCUMENTS, { minLength: 1, maxLength: 2 });
  await fc.assert(
    fc.property(documents, roles, edits, fc.boolean(), (documents, initialRoles, edits, strict) => {
      const objects = createCachedColumn(documents);
      let currentRoles = initialRoles;
      for (const [index, role] of edits) {
        currentRoles = currentRoles.with(index, role);
        const request = createRequest(currentRoles, strict);
        expect(readResult(compileCachedShredder(request), objects)).toEqual(
          readResult(compileShredder(request), objects),
        );
      }
    }),
    { seed: 20_270_110, numRuns: 300 },
  );
});

test('skipping a field reuses the columns of the other fields', () => {
  const objects = createCachedColumn(DOCUMENTS.slice(0, 1));
  const shredObjects = (roles) => compileCachedShredder(createRequest(roles, false))(objects, expect.unreachable);
  const [, expectedColumn] = shredObjects({ 1: 'requested', 4: 'requested' });
  expect(shredObjects({ 1: 'skipped', 4: 'requested' })[0]).toBe(expectedColumn);
});
