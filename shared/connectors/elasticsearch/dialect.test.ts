import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { elasticsearchDialect as dialect } from './dialect.ts';
import { getFieldMapping, toLogicalType } from './field-types.ts';
import { parseIndexPattern } from './index-pattern.ts';
import { checkQuery, buildQueryClause } from './query.ts';

const context = { isFullText: false, maxValueBytes: 0 };
const decimal = dialect.proposeType({ kind: 'decimal', precision: 20, scale: 4 }, context);

test.each([
  ['KEYWORD', { type: 'keyword' }],
  ['date(yyyy/MM/dd)', { type: 'date', format: 'yyyy/MM/dd' }],
  ['scaled_float', { type: 'scaled_float', scaling_factor: 10_000 }],
  ['dense_vector(3)', { type: 'dense_vector', dims: 3 }],
  ['{"type":"text","index":false}', { type: 'text', index: false }],
  ['keywrod', undefined],
  ['long(3)', undefined],
  ['{"type":', undefined],
])('parses the type %s', (text, definition) => {
  const type = dialect.parseType(text, decimal, context);
  expect(type && getFieldMapping(type)).toEqual(definition);
});

test('a date field has the kind date only if all its formats are date-only', () => {
  const getKind = (format) => toLogicalType({ type: 'date', format }).kind;
  expect(['basic_date||yyyy/MM/dd', 'yyyy/MM/dd||epoch_millis', undefined].map(getKind)).toEqual([
    'date',
    'instant',
    'instant',
  ]);
});

test('parsing an index pattern preserves every character', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '{', '}', '|', '-') }), (index) => {
      expect(
        parseIndexPattern(index)
          .map((part) => part.text ?? part)
          .join(''),
      ).toBe(index);
    }),
    { seed: 1 },
  );
});

test.each([
  [undefined, '{"match_all":{}}'],
  ['state:"late"', '{"query_string":{"query":"state:\\"late\\""}}'],
  ['?q=state:late', '{"query_string":{"query":"state:late"}}'],
  [' { "query": {"term":{"n":9007199254740993}}, "sort": [] }', '{"term":{"n":9007199254740993}}'],
  [{ term: { state: 'late' } }, '{"term":{"state":"late"}}'],
])('converts the filter %j to a query clause', (query, clause) => {
  expect(checkQuery(query)).toBeUndefined();
  expect(buildQueryClause(query)).toBe(clause);
});

test('rejects a filter that would be misinterpreted, and passes any other text as a query string', async () => {
  expect(checkQuery('{"term":').code).toBe('es.query.notJson');
  expect(checkQuery('{"query":{"match_all":{}},"size":10}').params).toEqual({ option: 'size' });
  await fc.assert(
    fc.property(fc.string(), (text) => {
      expect(JSON.parse(buildQueryClause(`a${text}z`))).toEqual({ query_string: { query: `a${text}z` } });
    }),
    { seed: 1 },
  );
});
