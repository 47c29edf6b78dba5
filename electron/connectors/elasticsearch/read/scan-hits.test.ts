import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getCellText } from '#shared/model/batch.ts';
import { encodeText } from '#shared/values/bytes.ts';
import { assertCompleteResponse, scanHits, getTotalHitCount } from './scan-hits.ts';

const hit = fc.record(
  {
    _id: fc.string({ unit: 'grapheme' }),
    _routing: fc.string(),
    _source: fc.dictionary(fc.constantFrom('hits', '_id', 'a"b', 'docs'), fc.jsonValue()),
  },
  { requiredKeys: ['_id'] },
);

test('finds every hit, for any document content and any response indentation', async () => {
  await fc.assert(
    fc.property(fc.array(hit), fc.constantFrom(0, 2), (hits, indent) => {
      const reply = JSON.stringify(
        { _scroll_id: 'x', hits: { total: { value: 7 }, hits }, timed_out: false },
        null,
        indent,
      );
      const { hitCount, columns, envelope } = scanHits(encodeText(reply), hits.length + 3, [
        '_id',
        '_routing',
        '_source',
      ]);
      const scanned = Array.from({ length: hitCount }, (_, row) =>
        Object.fromEntries(
          [...columns].flatMap(([name, column]) =>
            getCellText(column, row) ? [[name, JSON.parse(getCellText(column, row))]] : [],
          ),
        ),
      );
      expect(scanned).toEqual(JSON.parse(JSON.stringify(hits)));
      expect([envelope._scroll_id, envelope.timed_out, getTotalHitCount(envelope)]).toEqual(['x', false, 7]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('preserves the digits of numbers, and throws on a truncated response', () => {
  const reply = '{"hits":{"total":1,"hits":[{"_source":{"n":9007199254740993,"d":0.1000}}]}}';
  expect(getCellText(scanHits(encodeText(reply), 1, ['_source']).columns.get('_source'), 0)).toBe(
    '{"n":9007199254740993,"d":0.1000}',
  );
  for (let end = 1; end < reply.length; end++)
    expect(() => scanHits(encodeText(reply.slice(0, end)), 1, ['_source'])).toThrow();
});

test.each([
  { timed_out: true },
  { _shards: { total: 5, successful: 4, failed: 1 } },
  { _shards: { total: 5, successful: 4, failed: 0 } },
])('rejects a partial page: %j', (envelope) => {
  expect(() => assertCompleteResponse(envelope, 'logs')).toThrow('es.read.partial');
});
