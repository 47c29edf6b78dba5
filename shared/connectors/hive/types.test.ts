import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createDecimalType, isWritable, createNestedType, parseHiveType, formatHiveType, SCALARS } from './types.ts';

const scalar = fc.constantFrom(...Object.values(SCALARS), createDecimalType(38, 10), parseHiveType('CHAR(3)'));
const { type: anyType } = fc.letrec((tie) => ({
  type: fc.oneof({ maxDepth: 3 }, scalar, tie('nested')),
  nested: fc
    .oneof(
      fc.record({ kind: fc.constant('array'), element: tie('type') }),
      fc.record({ kind: fc.constant('map'), key: scalar, value: tie('type') }),
      fc.record({
        kind: fc.constant('struct'),
        members: fc.array(fc.record({ name: fc.string({ minLength: 1 }), type: tie('type') }), {
          minLength: 1,
          maxLength: 3,
        }),
      }),
    )
    .map(createNestedType),
}));

test('a type round-trips through its DDL text and its native name', async () => {
  const property = fc.property(anyType, (type) => {
    expect(parseHiveType(formatHiveType(type))).toEqual(type);
    expect(parseHiveType(type.native.name)).toEqual(type);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['decimal', 'DECIMAL(10,0)'],
  [' Numeric( 5 , 2 ) ', 'DECIMAL(5,2)'],
  ['integer', 'INT'],
  ["timestamp  with local time zone('UTC')", 'TIMESTAMP WITH LOCAL TIME ZONE'],
  ["struct< a b : int comment 'x, y', 名:map<int, varchar(3)>>", 'STRUCT<`a b`:INT,名:MAP<INT,VARCHAR(3)>>'],
])('%s is parsed as %s', (text, name) => {
  expect(parseHiveType(text).native.name).toBe(name);
});

test.each([
  '',
  'keyword',
  'decimal(39,0)',
  'decimal(2,3)',
  'varchar',
  'char(256)',
  'int(3)',
  'array<int',
  'map<int>',
  'int; drop table t',
  'array<'.repeat(10_000),
])('invalid type text %# returns undefined', (text) => {
  expect(parseHiveType(text)).toBeUndefined();
});

test('unions and intervals are read but never written', () => {
  const types = ['array<uniontype<int,string>>', 'interval_day_time', 'void', 'array<int>'].map(parseHiveType);
  expect(types.map(isWritable)).toEqual([false, false, false, true]);
});
