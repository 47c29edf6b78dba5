import { expect, test } from 'vitest';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { createColumn } from '#shared/model/batch.ts';
import { findConflictingSeparator, applyTextLimits, parseTextFormat } from '#shared/connectors/hive/text-format.ts';
import { compileTableGuard } from './value-guards.ts';

const createHiveServer = (major) => ({ sqlEngine: 'hive', major });
const orcDestination = { storage: 'orc' };
const emptyIsNullDestination = { storage: 'text', textFormat: parseTextFormat({ 'serialization.null.format': '' }) };

test.each([
  ['TIMESTAMP', '1969-12-31 23:59:59.001', orcDestination, createHiveServer(4), 'orc-1969'],
  ['TIMESTAMP', '1969-12-31 23:59:59.000999', orcDestination, createHiveServer(4), undefined],
  ['TIMESTAMP', '1969-12-31 23:59:59.5', { storage: 'parquet' }, createHiveServer(4), undefined],
  ['MAP<DATE,INT>', '{"1582-10-04":1,"1582-10-14":2}', orcDestination, createHiveServer(4), 'calendar-gap'],
  ['DATE', '1582-10-15', orcDestination, createHiveServer(4), undefined],
  ['DATE', '1582-10-10', orcDestination, createHiveServer(3), undefined],
  [
    'ARRAY<STRUCT<a:INT,b:TIMESTAMP>>',
    '[null,{"b":"2024-01-01 00:00:00.1234567"}]',
    orcDestination,
    { sqlEngine: 'spark' },
    'nanoseconds',
  ],
  ['ARRAY<STRING>', '["a\\nb"]', orcDestination, createHiveServer(1), 'line-break'],
  ['ARRAY<INT>', '[]', emptyIsNullDestination, createHiveServer(4), 'empty-is-null'],
])('%s %s', (type, cell, destination, server, expectedReason) => {
  const guard = compileTableGuard({
    writeSchema: { fields: [{ from: 'a', type: parseHiveType(type) }] },
    destination,
    server,
  });
  expect(guard([createColumn([cell])], 0)?.reason.code).toBe(expectedReason && `hive.value.${expectedReason}`);
});

test('strings in a text table must not contain their enclosing separators', () => {
  const format = parseTextFormat({ 'field.delim': ',', 'colelction.delim': '124', 'mapkey.delim': ':' });
  expect(applyTextLimits(parseHiveType('MAP<STRING,STRING>'), format)).toMatchObject({
    key: { forbidden: ',|:\r\n' },
    value: { forbidden: ',|\r\n', nullText: '\\N' },
  });
  expect(findConflictingSeparator(parseHiveType('MAP<TIMESTAMP,INT>'), format)).toBe(':');
  expect(findConflictingSeparator(parseHiveType('MAP<DATE,TIMESTAMP>'), format)).toBeUndefined();
});
