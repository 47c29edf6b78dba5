import { expect, test } from 'vitest';
import { importScript } from '../import/import-script.ts';

const createNestedType = (depth) => `CREATE TABLE t (a ${'array<'.repeat(depth)}int${'>'.repeat(depth)});`;
const createTemporaryTables = (tableCount) =>
  Array.from(
    { length: tableCount },
    (_, index) => `CREATE TEMPORARY TABLE t${index + 1} AS SELECT * FROM t${index} a, t${index} b;`,
  ).join('\n');

test.each([
  ['a type nested 100,000 times', 'script.too-deep', () => createNestedType(100_000)],
  ['nested parentheses', 'script.too-deep', () => `INSERT INTO t SELECT ${'('.repeat(100_000)}`],
  ['21,000 columns', 'script.list-too-long', () => `CREATE TABLE t (${'a int,'.repeat(21_000)} b int);`],
  ['a long query', 'script.too-many-tokens', () => `INSERT INTO t SELECT ${'1,'.repeat(900_000)}1;`],
  ['many statements', 'script.too-many-statements', () => 'USE d;\n'.repeat(200_000)],
  ['variables that expand', 'script.too-large', () => `SET a=${'x'.repeat(1000)};\n${'${a}'.repeat(400_000)}`],
  ['temporary tables that expand', 'script.too-many-tokens', () => createTemporaryTables(40)],
  [
    'a multi-insert that expands',
    'script.too-many-tokens',
    () => `FROM (SELECT ${'1,'.repeat(20_000)}1) s ${'INSERT INTO t SELECT 1 '.repeat(4000)};`,
  ],
])('a script with %s is refused with %s', (_, code, createScript) => {
  expect(() => importScript(createScript(), { hive: 'warehouse' })).toThrow(code);
});

test('a type at the nesting limit is parsed', () => {
  expect(importScript(createNestedType(100), { hive: 'warehouse' }).invalidStatements).toEqual([]);
});
