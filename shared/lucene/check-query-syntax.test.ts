import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkQuerySyntax, correctQuerySyntax } from './check-query-syntax.ts';
import { findFieldReferences, joinTokens, tokenizeQuery } from './tokenize-query.ts';

const EXTENDED_PARSER = { supportsComparisons: true, supportsNegativeGroups: true };
const CLASSIC_PARSER = { supportsComparisons: false, supportsNegativeGroups: false };

test.each([
  [
    'status:FAILED and channel:web and placedAt >= "2027-01-01"',
    'status:FAILED AND channel:web AND placedAt:["2027-01-01" TO *]',
  ],
  ["a = 'it''s' And not b==2", 'a:"it\'s" AND NOT b:2'],
  ['a<5 or a>2027-01-01T10:00:00Z', 'a:[* TO 5} OR a:{"2027-01-01T10:00:00Z" TO *]'],
  ['a != -1 AND b <> x', 'NOT a:"-1" AND NOT b:x'],
  ['a:>="2027-01-01" AND b: <= 5', 'a:["2027-01-01" TO *] AND b:[* TO 5]'],
  ["status:'FAILED'", 'status:"FAILED"'],
  ["a in ('x y', 2) and b not in (3)", 'a:("x y" OR 2) AND NOT b:(3)'],
  ["a like 'x-%' and b is null and c between 1 and 2", 'a:x\\-* AND NOT b:* AND c:[1 TO 2]'],
  ['a:1 AND b:2 OR c:3', '(a:1 AND b:2) OR c:3'],
  ['x:1 AND (a:1 || b:2 && c:3)', 'x:1 AND (a:1 OR (b:2 && c:3))'],
  ['a:1 b:2 AND c:3', 'a:1 AND b:2 AND c:3'],
  ['a:1 AND b:(x y) c:"z" OR d:1 e:2', '(a:1 AND b:(x y) AND c:"z") OR d:1 e:2'],
  ['a:1 OR NOT b:2', 'a:1 OR (*:* AND NOT b:2)'],
])('%s is corrected to %s', (query, corrected) => {
  for (const parser of [EXTENDED_PARSER, CLASSIC_PARSER]) {
    expect(checkQuerySyntax(query, parser)).toEqual({ code: 'job.querySyntax', params: { corrected } });
    expect(checkQuerySyntax(corrected, parser)).toBeUndefined();
  }
});

test.each([
  ['a:>=5', 'a:[5 TO *]'],
  ['a:1 AND (NOT b:2)', 'a:1 AND (*:* AND NOT b:2)'],
])('%s is corrected for Solr only', (query, corrected) => {
  expect(correctQuerySyntax(query, CLASSIC_PARSER)).toBe(corrected);
  expect(correctQuerySyntax(query, EXTENDED_PARSER)).toBe(query);
});

test.each([
  '',
  'state:or AND word: not',
  'title:"war and peace" OR "a = b"',
  "url:a=b AND name:O'Brien AND a\\=b",
  'NOT a:1 AND -b:2',
  'a:1 OR b:-2 OR c:(x y) NOT d:1',
  'a:/x and y/ AND n:[1 TO 5} AND YWJj==',
  '{!frange l=0 u=5}sum(a,b)',
  'a:1 AND {!terms f=id}1,2',
  'a: 1 AND b:2 -c:3 NOT d:4 +e:5',
  'a:(',
])('%j is accepted', (query) => expect(checkQuerySyntax(query, CLASSIC_PARSER)).toBeUndefined());

test('field references exclude phrases and ranges, and include the operand of _exists_', () => {
  const tokens = tokenizeQuery('-a.b:"x:y" AND (c\\ d :[1:0 TO *] OR _exists_:e)');
  expect(findFieldReferences(tokens).map(({ name }) => name)).toEqual(['a.b', 'c d', 'e']);
});

test('tokenizing preserves any text', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a :"\\/()[]{}!-\n=\'🚚') });
  await fc.assert(
    fc.property(text, (query) => {
      expect(joinTokens(tokenizeQuery(query))).toBe(query);
      expect(correctQuerySyntax(query, CLASSIC_PARSER)).toBeTypeOf('string');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a corrected query is accepted and keeps its fields and phrases', async () => {
  const phrase = fc.constantFrom('"x and y"', '"a >= b"', '"\\" or ("');
  const clause = fc
    .tuple(fc.constantFrom('', 'not '), fc.constantFrom(':', ' = ', '>=', ' < ', ':>'), phrase)
    .map(([negation, comparator, value]) => `${negation}f${comparator}${value}`);
  const { expression } = fc.letrec((tie) => ({
    operand: fc.oneof(
      { maxDepth: 3 },
      clause,
      tie('expression').map((text) => `(${text})`),
    ),
    expression: fc
      .tuple(
        tie('operand'),
        fc.array(fc.tuple(fc.constantFrom(' and ', ' OR ', ' or '), tie('operand')), { maxLength: 3 }),
      )
      .map((parts) => parts.flat(2).join('')),
  }));
  const findPhrases = (query) => query.match(/"(?:[^"\\]|\\.)*"/g);
  await fc.assert(
    fc.property(expression, fc.constantFrom(EXTENDED_PARSER, CLASSIC_PARSER), (query, parser) => {
      const corrected = correctQuerySyntax(query, parser);
      expect(checkQuerySyntax(corrected, parser)).toBeUndefined();
      expect(findPhrases(corrected)).toEqual(findPhrases(query));
      const fields = findFieldReferences(tokenizeQuery(corrected)).filter(({ name }) => name === 'f');
      expect(fields).toHaveLength(findPhrases(query).length);
    }),
    { seed: 1 },
  );
});
