import { expect, test } from 'vitest';
import { dialects } from '#shared/connectors/dialects.ts';
import { parseJob } from '#shared/job/parse-job.ts';
import { countFields } from '#shared/mapping/count-fields.ts';
import { mapRows } from '#shared/mapping/map-fields.ts';
import { profileSample } from '#shared/mapping/sample/profiler.ts';
import { createTableSource, simulateTransfer } from '#shared/mapping/transfer.fixture.ts';
import { createColumn } from '#shared/model/batch.ts';
import { buildFieldRows } from '#renderer/state/mapping/field-rows.ts';
import { searchFields, toggleSearchFilter } from '#renderer/state/mapping/search-fields.ts';
import { validateTargetName } from '#renderer/state/mapping/target-name.ts';
import { createLocalization } from '#renderer/ui/localization.ts';
import { formatSelectionCount } from './format-selection.ts';
import { computeGridColumns } from './grid/grid-columns.ts';
import { parsePastedNames } from './grid/pasted-names.ts';
import { listTypeOffers } from './type-offers.ts';
import { inferRuleMatch, previewRuleMatches } from './inspector/rule-matching.ts';

const createStringField = (name) => ({ name, type: { kind: 'string' } });
const source = {
  store: 'elasticsearch',
  document: '_source',
  findings: [],
  fields: [
    createStringField('clientId'),
    createStringField('tags'),
    {
      name: 'http',
      type: {
        kind: 'struct',
        members: [createStringField('method'), createStringField('rare'), { name: 'at', type: { kind: 'instant' } }],
      },
    },
  ],
};
const documents = [
  { clientId: 'Ann', tags: ['a', 'b'], http: { method: 'GET', at: '2024-03-01T00:00:00Z' } },
  { clientId: '李雷' },
];
const sample = {
  batches: [
    {
      rowCount: 2,
      columns: new Map([
        [
          '_source',
          createColumn(
            documents.map((document) => JSON.stringify(document)),
            'json',
          ),
        ],
      ]),
    },
  ],
};
const job = parseJob('from: {elasticsearch: s, index: i}\nto: {hive: w, table: t}\nfields: [{from: vanished, to: x}]');
const target = { store: 'hive', exists: false, fields: [], addsFields: true, findings: [] };
const remapWithSettings = (settings) =>
  mapRows({ job: { ...job, ...settings }, source, target, profile: profileSample(source, sample) });
const mapping = remapWithSettings({});
const rows = buildFieldRows(mapping, [
  { severity: 'warning', field: 'http.method', message: { code: 'error.cancelled' } },
]);
const editor = { job, mapping, rows, target, remapWithSettings, dialect: dialects.hive };
const getField = (name) => mapping.fields.find(({ from }) => from === name);

test('the status counts sum to the total, and an object has the totals of its members', () => {
  expect(rows.totals).toEqual({ all: 6, ready: 3, review: 1, blocked: 1, empty: 1, skipped: 0 });
  expect(rows.byId.get('http').totals).toMatchObject({ all: 3, review: 1, empty: 1 });
});

test('the grid, a rule and the plan count the same fields when an object is mapped as a struct', () => {
  const { t } = createLocalization('en');
  const structMapping = remapWithSettings({
    fields: [
      { from: 'http', shape: 'struct' },
      { from: 'http.rare', skip: true },
    ],
  });
  const { totals, all } = buildFieldRows(structMapping, [
    { severity: 'blocked', field: 'http', message: { code: 'error.cancelled' } },
  ]);
  expect(totals).toEqual({ all: 5, ready: 2, review: 0, blocked: 2, empty: 0, skipped: 1 });
  expect(countFields(structMapping.fields)).toEqual({ totalCount: 5, includedCount: 4 });
  expect(
    formatSelectionCount(
      searchFields(all, 'is:blocked', 2).map((row) => row.field),
      t,
    ),
  ).toBe('2 fields');
  const formatMatches = (match) => formatSelectionCount(previewRuleMatches(editor, { match }), t);
  expect(['*', 'http', ['http', 'tags']].map(formatMatches)).toEqual(['5 fields', '1 object', '1 field and 1 object']);
});

test('detail columns are hidden in order as the grid narrows', () => {
  const getHiddenColumns = (width) => computeGridColumns(width, { source: 130, target: 210 }).hidden;
  expect([740, 570, 480].map(getHiddenColumns)).toEqual([
    [],
    ['sample', 'filled', 'sourceType'],
    ['sample', 'filled', 'sourceType', 'verdictWord', 'targetType'],
  ]);
});

test.each([
  ['CLIENT_', ['clientId']],
  ['李', ['clientId']],
  ['http.* type:timestamp', ['http.at']],
  ['fill<1%', ['http.rare']],
  ['fill>=100', ['clientId']],
  ['is：review', ['http.method']],
  ['is:array', ['tags']],
  ['is:camel', ['clientId']],
  ['(', []],
])('searching for %s', (search, expected) => {
  expect(searchFields(rows.all, search, 2).map((row) => row.field.from)).toEqual(expected);
});

test('toggling a status filter preserves the other search terms', () => {
  expect(toggleSearchFilter('is:ready http', 'empty')).toBe('is:empty http');
  expect(toggleSearchFilter('is:empty http', 'empty')).toBe('http');
});

test.each([
  ['Client_ID', 'error', 'editor.name.taken'],
  ['a.b', 'error', 'hive.bad-column-name'],
  ['httpmethod', 'hint', 'editor.name.alike'],
  ['order', 'hint', 'editor.name.reserved'],
  ['Labels', 'hint', 'editor.name.storedAs'],
])('validates the target name %s', (name, kind, code) => {
  expect(validateTargetName(editor, getField('tags'), name)[kind].code).toBe(code);
});

test.each([
  ['a\r\n\r\nc\r\n', 'clientId=a http.method=c'],
  ['a\tb\tc\n', 'clientId=a tags=b http.method=c'],
  ['From\tTo\nTAGS\t b \nnone\tx\n', 'tags=b'],
])('pasting %j', (pastedText, expected) => {
  const pairs = parsePastedNames(pastedText, mapping.fields, ['clientId', 'tags', 'http.method'].map(getField));
  expect(pairs.map(([{ from }, to]) => `${from}=${to}`).join(' ')).toBe(expected);
});

test.each([
  ['elasticsearch', { full_name: 'text', lines: 'nested' }],
  ['solr', { full_name: 'text_general' }],
])(
  '%s offers searchable text for a name, and nested for an array of structs if it has that type',
  (store, expected) => {
    const columns = { full_name: 'STRING', host_name: 'STRING', lines: 'ARRAY<STRUCT<n:INT>>' };
    const table = createTableSource(columns, [['Ann Lee', 'web-1', '[{"n":1}]']]);
    const offers = listTypeOffers({
      job: { from: { store: 'hive' }, to: { store } },
      mapping: simulateTransfer(table, store).mapping,
      dialect: dialects[store],
    });
    const fields = offers.map(({ field, offer }) => ({ from: field.from, type: offer.type }));
    expect(fields.map(({ from }) => from)).toEqual(Object.keys(expected));
    expect(simulateTransfer(table, store, { fields })).toMatchObject({ types: expected, blocked: [], rejects: [] });
  },
);

test('a selection becomes a pattern only if the pattern matches no other field', () => {
  expect(inferRuleMatch(editor, ['http.method', 'http.rare', 'http.at'].map(getField), '')).toEqual({
    match: 'http.*',
  });
  expect(inferRuleMatch(editor, ['http.method', 'http.rare'].map(getField), '')).toEqual({
    match: 'http.*',
    ofType: 'string',
  });
  expect(inferRuleMatch(editor, ['tags', 'http.at'].map(getField), '')).toEqual({ match: ['tags', 'http.at'] });
});
