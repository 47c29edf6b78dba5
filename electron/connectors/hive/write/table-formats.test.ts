import { expect, test } from 'vitest';
import { findUnsupportedFeature } from './table-formats.ts';

test.each([
  ['hive', { properties: { storage_handler: 'org.apache.iceberg.mr.hive.HiveIcebergStorageHandler' } }],
  ['spark', { properties: {}, provider: 'iceberg' }],
  ['spark', { properties: {}, provider: 'delta' }],
])('through %s, the table %j supports only append', (sqlEngine, table) => {
  const modes = ['append', 'replace', 'create', 'update', 'upsert', 'delete'];
  expect(modes.filter((mode) => !findUnsupportedFeature(table, { sqlEngine }, mode))).toEqual(['append']);
});
