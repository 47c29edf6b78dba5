import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { createMapType, STRING } from '#shared/connectors/hbase/cell-types.ts';
import { editJob } from '#shared/job/edit-job.ts';
import { buildFixEdits } from '#shared/job/field-edits.ts';
import { createColumn } from '#shared/model/batch.ts';
import { createIndexSource, createTableSource, simulateTransfer } from '../transfer.fixture.ts';

const keyword = { type: 'keyword' };
const hash = [{ hash: 'sha256' }];
const people = createIndexSource(
  { name: keyword, ssn: keyword, user: { properties: { email: keyword, role: keyword } } },
  ['{"name":"a","ssn":"1","user":{"email":"e","role":"r"},"n":1.50,"late":[{"api_key":"k","b":2}],"x.y_key.z":1}'],
);
const convertDocument = (fields, overrides) =>
  simulateTransfer(people, 'hive', { sampled: false, fields: [{ from: '_source' }, ...fields], ...overrides });

test('a whole document omits skipped and hashed members, including those that are not in the schema', () => {
  const { rows, mapping } = convertDocument(
    [
      { from: 'ssn', skip: true },
      { from: 'user.email', transforms: hash },
      { from: 'n', skip: true },
    ],
    { otherFields: 'skip', rules: [{ match: '*_key', skip: true }] },
  );
  expect(mapping.findings).toContainEqual(
    expect.objectContaining({
      field: '_source',
      message: { code: 'mapping.written-without', params: { names: 'ssn, user.email, n' } },
    }),
  );
  expect(rows).toEqual([expect.objectContaining({ doc: '{"name":"a","user":{"role":"r"},"late":[{"b":2}]}' })]);
});

test('mapping only the document leaves it unchanged, and a listed field overrides a rule', () => {
  const documentPlan = convertDocument([]).mapping.columnPlans.fields.find(({ from }) => from === '_source');
  expect(documentPlan.omittedPaths).toBeUndefined();
  for (const settings of [{ otherFields: 'skip' }, { rules: [{ match: '*', skip: true }] }])
    expect(convertDocument([], settings).rows[0].doc).toMatch(/"ssn":"1".*"api_key"/);
  const rules = [{ match: ['ssn', 'name'], skip: true }];
  expect(convertDocument([{ from: 'name' }], { otherFields: 'skip', rules }).rows[0].doc).toMatch(
    /^{"name":"a","user"/,
  );
  const skipEntries = ['name', 'ssn', 'user'].map((from) => ({ from, skip: true }));
  expect(convertDocument(skipEntries).blocked).toEqual([['_source', 'mapping.document-emptied']]);
});

test('one fix replaces a skip of every field with the document and its id, and a hashed member remains omitted', () => {
  const skipEntries = ['name', 'ssn', 'user'].map((from) => ({ from, skip: true }));
  const getBlockerFix = ({ mapping }) => mapping.findings.find(({ severity }) => severity === 'blocked').fix;
  const job = { fields: [{ from: '_source' }, ...skipEntries, { from: 'user.email', transforms: hash }] };
  const blockedResult = convertDocument([], job);
  const edits = buildFixEdits(job, blockedResult.mapping.fields, [{ fix: getBlockerFix(blockedResult) }]);
  const { rows, blocked } = convertDocument([], parse(editJob(stringify(job), edits)));
  expect(blocked).toEqual([]);
  expect(Object.keys(rows[0])).toEqual(['doc', 'user_email', 'doc_id']);
  expect(rows[0].doc).toMatch(/^{"name":"a","ssn":"1","user":{"role":"r"}/);
  expect(
    getBlockerFix(convertDocument([], { rules: [{ match: ['name', 'ssn', 'user'], skip: true }] })),
  ).toBeUndefined();
});

test('a map and a JSON text omit a skipped or hashed member', () => {
  const source = createTableSource({ attrs: 'map<string,string>', body: 'string' }, [
    ['{"email":"e","a":"1"}', ' {"ssn": "1", "b": 2.50}'],
    [null, 'ssn=1'],
  ]);
  const fields = [
    { from: 'attrs' },
    { from: 'attrs.email', to: 'email', transforms: hash },
    { from: 'body' },
    { from: 'body.ssn', skip: true },
  ];
  const { rows, rejects } = simulateTransfer(source, 'hive', { fields });
  expect(rows).toEqual([{ attrs: '{"a":"1"}', email: expect.stringMatching(/^\w{64}$/), body: '{"b":2.50}' }]);
  expect(rejects).toMatchObject([[1, 'body', expect.any(String)]]);
});

test('the map of a column family omits skipped cells', () => {
  const untyped = { encoding: 'text' };
  const schema = {
    store: 'hbase',
    fields: [{ name: 'info:', type: createMapType(STRING, STRING), untyped, portableName: 'info' }],
    patterns: [{ name: 'info:*', type: STRING, untyped }],
    findings: [],
  };
  const batch = { rowCount: 1, columns: new Map([['info:', createColumn(['{"ssn":"1","pin_a":"2","name":"a"}'])]]) };
  const job = { fields: [{ from: 'info:ssn', skip: true }], rules: [{ match: 'info:pin*', skip: true }] };
  expect(simulateTransfer({ schema, batch }, 'hive', { sampled: false, ...job }).rows).toEqual([
    { info: '{"name":"a"}' },
  ]);
});

test.each([
  ['flatten', '{"user":[{"email":"secret"},{"role":"r"}]}', 'value.several-objects', '[{…'],
  ['struct', '{"user":[{"email":"secret"},{"role":"r"}]}', 'value.several-values', '[{…'],
  ['struct', '{"user":{"role":{"email":"secret"}}}', 'value.wrong-shape', '{…'],
  ['struct', '{"user":{"role":["a","b"]}}', 'value.several-values', '["a","b"]'],
])("a reject's reason reveals no member of an object: %s of %s", (shape, document, code, value) => {
  const source = createIndexSource({ user: { properties: { email: keyword, role: keyword } } }, [document]);
  const fields = [
    { from: 'user', shape },
    { from: 'user.email', skip: true },
  ];
  const { problems } = simulateTransfer(source, 'hive', { sampled: false, fields }).converted;
  expect(problems).toMatchObject([{ reason: { code, params: { value } } }]);
});

test.each([
  [undefined, [{ user: '[{"role":"a"},{"role":"b"}]' }, { user: '[{"role":"c"}]' }]],
  ['json', [{ user: '[{"role":"a"},{"role":"b"}]' }, { user: '[{"role":"c"}]' }]],
  ['first', [{ user: '{"role":"a"}' }, { user: '{"role":"c"}' }]],
  ['explode', [{ user_role: 'a' }, { user_role: 'b' }, { user_role: 'c' }]],
])('an array of several objects omits only its skipped member with the shape %s', (shape, expected) => {
  const source = createIndexSource({ user: { properties: { email: keyword, role: keyword } } }, [
    '{"user":[{"email":"e","role":"a"},{"role":"b","email":"e"}]}',
    '{"user.email":"e","user":{"role":"c"}}',
  ]);
  const fields = [
    { from: '_id', skip: true },
    { from: 'user', shape },
    { from: 'user.email', skip: true },
  ];
  expect(simulateTransfer(source, 'hive', { fields })).toMatchObject({ rejects: [], rows: expected });
});
