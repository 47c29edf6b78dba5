import { expect, test } from 'vitest';
import { createIndexSource, simulateTransfer } from '#shared/mapping/transfer.fixture.ts';
import { findMappingConflicts } from './row-check.ts';
import { listTargetFields } from './target-metadata.ts';

const createBody = (format) => ({
  mappings: { properties: { event: { properties: { at: { type: 'date', format } } } } },
});
const DEFAULT_BODY = createBody(undefined);
const SECONDS_BODY = createBody('strict_date_optional_time||epoch_second');

/** Copies a time in epoch milliseconds to a pattern whose existing indices are `indexBodies`. */
function copyEpochMillis(indexBodies) {
  const source = createIndexSource(DEFAULT_BODY.mappings.properties, ['{"event":{"at":1796947200000}}']);
  const fields = listTargetFields({ base: DEFAULT_BODY, indexBodies });
  return simulateTransfer(source, 'elasticsearch', { target: { fields } });
}

test('a time is written in ISO 8601, with a note, if the indices of a pattern have different formats', () => {
  const { rows, mapping } = copyEpochMillis([SECONDS_BODY, DEFAULT_BODY]);
  expect(rows).toEqual([{ event: '{"at":"2026-12-11T00:00:00Z"}' }]);
  expect(mapping.findings.map(({ message }) => message.code)).toContain('judge.reformatted');
  expect(findMappingConflicts(mapping.writeSchema, SECONDS_BODY)).toEqual([]);
});

test('a preserved time conflicts with an index that has another epoch unit', () => {
  const extendedBody = createBody('strict_date_optional_time_nanos||epoch_millis||yyyy/MM/dd');
  const { rows, mapping } = copyEpochMillis([extendedBody, DEFAULT_BODY]);
  expect(rows).toEqual([{ event: '{"at":1796947200000}' }]);
  expect(findMappingConflicts(mapping.writeSchema, extendedBody)).toEqual([]);
  expect(findMappingConflicts(mapping.writeSchema, SECONDS_BODY)).toMatchObject([{ name: 'event.at' }]);
});

test('a preserved time does not conflict with an index that has only the ISO format', () => {
  const { mapping } = copyEpochMillis([DEFAULT_BODY]);
  expect(findMappingConflicts(mapping.writeSchema, createBody('iso8601'))).toEqual([]);
  expect(findMappingConflicts(mapping.writeSchema, createBody('epoch_second'))).toMatchObject([{ name: 'event.at' }]);
});
