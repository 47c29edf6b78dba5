import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatTypeName } from '#shared/model/logical-type.ts';
import { hiveDialect } from './dialect.ts';
import { parseHiveType } from './types.ts';

const spec = { store: 'hive', connection: 'warehouse', table: 'logs', mode: 'append' };
const proposeTypeName = (type, specOverrides = {}) =>
  formatTypeName(hiveDialect.proposeType(type, { spec: { ...spec, ...specOverrides }, path: ['a'] }));

test.each([
  [['clientId'], 'client_id'],
  [['beat', 'hostname'], 'beat_hostname'],
  [['@timestamp'], 'timestamp'],
  [['line2Text'], 'line2_text'],
  [['info:name'], 'info_name'],
  [['用户', '名字'], '用户_名字'],
  [['@'], 'field'],
])('the path %j maps to the column %s', (path, name) => {
  expect(hiveDialect.proposePath(path, spec, false)).toEqual([name]);
});

test('every proposed name is valid', async () => {
  const name = fc.string({
    unit: fc.oneof(fc.constantFrom('.', ':', '${', ' '), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  const property = fc.property(fc.array(name, { minLength: 1 }), fc.boolean(), (path, shouldKeepName) => {
    expect(hiveDialect.checkPath(hiveDialect.proposePath(path, spec, shouldKeepName))).toBeUndefined();
    expect(hiveDialect.proposeMemberName(path[0])).toMatch(/^[\p{L}\p{Nd}_]+$/u);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  [{ kind: 'integer', bits: 64, unsigned: true }, 'DECIMAL(20,0)'],
  [{ kind: 'integer', bits: 8, unsigned: true }, 'SMALLINT'],
  [{ kind: 'float', bits: 32, preservesDigits: true }, 'DOUBLE'],
  [{ kind: 'decimal', precision: 40, scale: 2 }, 'STRING'],
  [{ kind: 'instant' }, 'TIMESTAMP'],
  [{ kind: 'json' }, 'STRING'],
  [{ kind: 'point' }, 'STRUCT<lat:DOUBLE,lon:DOUBLE>'],
  [{ kind: 'struct', members: [] }, 'STRING'],
  [{ kind: 'string', native: { store: 'hive', name: 'VARCHAR(8)' } }, 'VARCHAR(8)'],
])('the type %j maps to %s', (type, name) => {
  expect(proposeTypeName(type)).toBe(name);
});

test.each([
  [undefined, 'ARRAY<TIMESTAMP>'],
  ['parquet', 'ARRAY<TIMESTAMP>'],
  ['avro', 'ARRAY<TIMESTAMP>'],
  ['text', 'ARRAY<TIMESTAMP WITH LOCAL TIME ZONE>'],
])('with the format %s, zoned timestamps from Hive map to %s', (format, name) => {
  expect(proposeTypeName(parseHiveType('ARRAY<TIMESTAMP WITH LOCAL TIME ZONE>'), { format })).toBe(name);
});

test('a table for Impala has no complex types', () => {
  expect(proposeTypeName({ kind: 'array', element: { kind: 'string' } }, { impala: true })).toBe('STRING');
});
