import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { describe, expect, test } from 'vitest';
import { createColumn } from '../model/batch.ts';
import { encodeText } from '../values/bytes.ts';
import { compileConverter } from './converter.ts';
import { checkSample } from './sample/check-sample.ts';
import { createIndexSource, createTableSource, simulateTransfer } from './transfer.fixture.ts';

const EMAIL = 'ann@example.com';
const HASH = [{ hash: 'sha256' }];
const keyword = { type: 'keyword' };
const hashText = (text) => bytesToHex(sha256(encodeText(text)));
const hashRule = { match: 'email', transforms: HASH };
const people = createTableSource({ name: 'string', email: 'string' }, [['ann', ` ${EMAIL}`]]);

describe("a rule's hash", () => {
  test.each([
    ['an entry', { rules: [hashRule], fields: [{ from: 'email', transforms: ['trim'] }] }],
    ['a later rule', { rules: [hashRule, { match: '*', transforms: ['trim'] }] }],
  ])('follows the transforms of %s', (_, job) => {
    expect(simulateTransfer(people, 'hive', job)).toMatchObject({ blocked: [], rows: [{ email: hashText(EMAIL) }] });
  });

  test('applies to each copy and to the key, once', () => {
    const fields = [
      { from: 'email', transforms: ['trim', ...HASH] },
      { from: 'email', to: 'copy', transforms: ['trim'] },
    ];
    expect(simulateTransfer(people, 'elasticsearch', { rules: [hashRule], fields, key: ['email'] })).toMatchObject({
      blocked: [],
      ids: [hashText(EMAIL)],
      rows: [{ email: hashText(EMAIL), copy: hashText(EMAIL) }],
    });
  });

  test("is removed by a later rule's empty list, but not by an entry's", () => {
    const rules = [{ match: '*', transforms: HASH }];
    const getName = (job) => simulateTransfer(people, 'hive', job).rows[0].name;
    expect(getName({ rules: [...rules, { match: 'name', transforms: [] }] })).toBe('ann');
    expect(getName({ rules, fields: [{ from: 'name', transforms: [] }] })).toBe(hashText('ann'));
  });

  test('still applies if the job extracts a member from JSON text', () => {
    const source = createTableSource({ body: 'string' }, [['{"a":"x"}']]);
    const job = { rules: [{ match: 'body', transforms: HASH }], fields: [{ from: 'body.a', to: 'a' }] };
    expect(simulateTransfer(source, 'hive', job).rows).toEqual([{ body: hashText('{"a":"x"}'), a: hashText('x') }]);
  });
});

test.each([
  ['a rule', { rules: [{ match: 'user', transforms: HASH }], fields: [{ from: 'user.email', to: 'user_email' }] }],
  ['an entry', { fields: [{ from: 'user', shape: 'flatten', transforms: HASH }] }],
])('the members of an object that %s hashes are hashed', (_, job) => {
  const source = createIndexSource({ user: { properties: { email: keyword } } }, [`{"user":{"email":"${EMAIL}"}}`]);
  expect(simulateTransfer(source, 'hive', job)).toMatchObject({ blocked: [], rows: [{ user_email: hashText(EMAIL) }] });
});

describe('a cleartext copy of a hashed field', () => {
  const hashed = { from: 'email', transforms: HASH };
  const skipThenHashFields = [
    { from: 'email', skip: true },
    { ...hashed, to: 'digest' },
  ];

  test.each([
    ['a duplicate', 'email', { fields: [hashed, { from: 'email', to: 'copy' }] }],
    ['a concat operand', 'name', { fields: [hashed, { from: 'name', transforms: [{ concat: ['email'] }] }] }],
    [
      'an operand after the hash',
      'email',
      { fields: [{ from: 'email', transforms: [...HASH, { concat: ['email'] }] }] },
    ],
    ['the key', 'email', { fields: skipThenHashFields, key: ['email'] }],
    ['the routing value', 'email', { fields: skipThenHashFields, to: { routing: 'email' } }],
    ['the index name', 'email', { fields: skipThenHashFields, to: { index: 'i-{email}' } }],
  ])('as %s blocks the plan unless accepted', (_, field, job) => {
    expect(simulateTransfer(people, 'elasticsearch', job).blocked).toEqual([[field, 'mapping.clear-copy']]);
    expect(simulateTransfer(people, 'elasticsearch', { ...job, accept: ['mapping.clear-copy'] }).blocked).toEqual([]);
  });

  test('is allowed if the result is hashed, as is a skipped field that the job names', () => {
    const fields = [hashed, { from: 'name', transforms: [{ concat: ['email'] }, ...HASH] }];
    expect(simulateTransfer(people, 'hive', { fields }).blocked).toEqual([]);
    const skipped = [
      { from: 'email', skip: true },
      { from: 'name', transforms: [{ concat: ['email'] }] },
    ];
    expect(simulateTransfer(people, 'elasticsearch', { fields: skipped, key: ['email'] }).blocked).toEqual([]);
  });
});

test.each([
  ['user', { key: ['user'] }],
  ['name', { fields: [{ from: 'name', transforms: [{ concat: ['user'] }] }] }],
  ['name', { fields: [{ from: 'name', transforms: [{ concat: ['_source'] }] }] }],
])('an object with a skipped member cannot pass through %s in %j', (field, job) => {
  const source = createIndexSource({ name: keyword, user: { properties: { email: keyword, role: keyword } } });
  const rules = [{ match: 'user.email', skip: true }];
  expect(simulateTransfer(source, 'elasticsearch', { rules, ...job }).blocked).toEqual([[field, 'mapping.clear-copy']]);
});

test('a rule removes its members from maps and JSON values', () => {
  const json = `{"email":"${EMAIL}","a":"1"}`;
  const source = createTableSource({ attrs: 'map<string,string>', body: 'string', note: 'string' }, [
    [json, json, 'plain'],
  ]);
  const rules = [
    { match: '*email', transforms: HASH },
    { match: 'body.email', skip: true },
  ];
  expect(simulateTransfer(source, 'hive', { rules })).toMatchObject({
    blocked: [],
    rows: [{ attrs: '{"a":"1"}', body: '{"a":"1"}', note: 'plain' }],
  });
});

test('a point with a skipped coordinate is not written whole', () => {
  const source = createIndexSource({ home: { type: 'geo_point' } }, ['{"home":"10.5,20.25"}']);
  const job = { rules: [{ match: 'home.lat', skip: true }] };
  expect(simulateTransfer(source, 'elasticsearch', job).blocked).toEqual([['home', 'mapping.concealed-coordinate']]);
  expect(simulateTransfer(source, 'hive', job).rows).toEqual([{ doc_id: 'd0', home_lon: '20.25' }]);
});

describe("the source's id", () => {
  function createSource(id, email = EMAIL) {
    const source = createIndexSource({ email: keyword, name: keyword }, [JSON.stringify({ email, name: 'ann' })]);
    source.batch.columns.set('_id', createColumn([id]));
    return source;
  }
  function listBlockers(source, store, job) {
    const { mapping, sample } = simulateTransfer(source, store, job);
    const blockers = [...mapping.findings, ...checkSample(mapping, sample)].filter(
      ({ severity }) => severity === 'blocked',
    );
    return blockers.map(({ field, message }) => [field, message.code]);
  }
  const skipEmail = { from: 'email', skip: true };

  test.each([
    ['equals a hashed field', EMAIL, EMAIL, { rules: [hashRule] }],
    ['equals a short hashed field', '7', 7, { rules: [hashRule] }],
    ['contains an element of a hashed array', `user:${EMAIL}`, ['x', EMAIL], { rules: [hashRule] }],
    ['equals a skipped field', EMAIL, EMAIL, { fields: [skipEmail] }],
    ['has a short hashed value as a part', 'pin:1234', 1234, { rules: [hashRule] }],
    ['has a skipped value as a part, in another case', `user:${EMAIL}`, EMAIL.toUpperCase(), { fields: [skipEmail] }],
  ])('blocks the plan if it %s', (_, id, email, job) => {
    for (const store of ['hive', 'elasticsearch'])
      expect(listBlockers(createSource(id, email), store, job)).toEqual([['_id', 'mapping.clear-id']]);
  });

  test.each([
    ['hashed', { rules: [hashRule], fields: [{ from: '_id', transforms: HASH }] }],
    ['skipped', { rules: [hashRule], fields: [{ from: '_id', skip: true }] }],
    ['listed together with a skip', { fields: [skipEmail, { from: '_id' }] }],
    ['accepted', { rules: [hashRule], accept: ['mapping.clear-id'] }],
  ])('is allowed if it is %s', (_, job) => {
    expect(listBlockers(createSource(EMAIL), 'hive', job)).toEqual([]);
    expect(simulateTransfer(createSource(EMAIL), 'hive', job).rejects).toEqual([]);
  });

  test.each([
    ['hive', 'mapping.fix.skip'],
    ['elasticsearch', 'mapping.fix.hash'],
  ])('with a skipped field has a fix that excludes the value from %s', (store, expectedLabel) => {
    const { mapping, sample } = simulateTransfer(createSource(EMAIL), store, { fields: [skipEmail] });
    const [{ fix }] = checkSample(mapping, sample);
    expect(fix.label.code).toBe(expectedLabel);
    const fields = [skipEmail, { from: '_id', ...fix.field }];
    const { rows, ids } = simulateTransfer(createSource(EMAIL), store, { fields });
    expect(listBlockers(createSource(EMAIL), store, { fields })).toEqual([]);
    expect(JSON.stringify(store === 'hive' ? rows : [rows, ids])).not.toContain(EMAIL);
  });

  test('is allowed if it equals a short skipped value by coincidence', () => {
    expect(listBlockers(createSource('7', 7), 'hive', { fields: [skipEmail] })).toEqual([]);
  });

  test.each([
    ['a hashed value', EMAIL, { rules: [hashRule] }],
    ['a short hashed value', 'bob', { rules: [hashRule] }],
    ['a skipped value', EMAIL, { fields: [skipEmail] }],
  ])('rejects a row outside the sample in which it is %s', (_, value, job) => {
    const { mapping } = simulateTransfer(createSource('d1'), 'hive', job);
    const { problems } = compileConverter(JSON.parse(JSON.stringify(mapping)))(createSource(value, value).batch);
    expect(problems).toMatchObject([{ field: '_id', reason: { code: 'value.clear-id' } }]);
  });

  test('is allowed if it equals a short hashed number in a minority of the rows', () => {
    const source = createIndexSource({ email: keyword }, ['{"email":1}', '{"email":1}', '{"email":1}']);
    source.batch.columns.set('_id', createColumn(['1', '2', '3']));
    expect(simulateTransfer(source, 'hive', { rules: [hashRule] }).rejects).toEqual([]);
  });

  test('is compared with a skipped member of an array of objects, and not with its siblings', () => {
    const source = createIndexSource({ to: { properties: { email: keyword, role: keyword } } }, [
      `{"to":[{"role":"manager"},{"email":"${EMAIL}"}]}`,
    ]);
    const listIdBlockers = (id) => {
      source.batch.columns.set('_id', createColumn([id]));
      return listBlockers(source, 'hive', { fields: [{ from: 'to.email', skip: true }] });
    };
    expect([listIdBlockers(EMAIL), listIdBlockers('manager')]).toEqual([[['_id', 'mapping.clear-id']], []]);
  });

  test('is compared with a skipped HBase cell', () => {
    const cell = { type: { kind: 'string' }, untyped: { encoding: 'text' } };
    const fields = [
      { ...cell, name: ':key', metadata: true },
      { ...cell, name: 'f:email' },
      { ...cell, name: 'f:name' },
    ];
    const columns = new Map(
      fields.map(({ name }) => [name, createColumn([name === 'f:name' ? 'ann' : EMAIL], 'bytes')]),
    );
    const source = { schema: { store: 'hbase', fields, key: [':key'], findings: [] }, batch: { rowCount: 1, columns } };
    expect(listBlockers(source, 'hive', { fields: [{ from: 'f:email', skip: true }] })).toEqual([
      [':key', 'mapping.clear-id'],
    ]);
  });

  test.each(['hive', 'elasticsearch'])('has a note that names its hash in %s', (store) => {
    const { mapping } = simulateTransfer(createSource('d1'), store, { fields: [{ from: '_id', transforms: HASH }] });
    expect(mapping.findings).toMatchObject([
      { field: '_id', message: { code: 'judge.hashed', params: { algorithm: 'sha256' } } },
    ]);
  });

  test('is not the implicit key if the job skips it', () => {
    const fields = [{ from: '_id', skip: true }];
    const source = createSource('d1');
    expect(listBlockers(source, 'elasticsearch', { fields })).toEqual([['_id', 'mapping.skipped-key']]);
    for (const key of [[], ['_id']]) expect(listBlockers(source, 'elasticsearch', { fields, key })).toEqual([]);
  });
});

test('each element of an array is hashed', () => {
  const source = createTableSource({ email: 'array<string>' }, [[`[" ${EMAIL}",null,"a\\"b"]`], ['[]'], [null]]);
  const { rows, types } = simulateTransfer(source, 'hive', {
    fields: [{ from: 'email', transforms: ['trim', ...HASH] }],
  });
  expect(types).toEqual({ email: 'ARRAY<STRING>' });
  expect(rows.map(({ email }) => JSON.parse(email))).toEqual([[hashText(EMAIL), null, hashText('a"b')], [], null]);
});

test('a stored column plan without perElement still hashes the JSON text of an array', () => {
  const source = createTableSource({ email: 'array<string>' }, [['["a","b"]']]);
  const { mapping } = simulateTransfer(source, 'hive', { rules: [hashRule] });
  Object.assign(mapping.columnPlans.fields[0], { perElement: undefined, type: { kind: 'string' } });
  const [column] = compileConverter(mapping)(source.batch).columns;
  expect(new TextDecoder().decode(column.data)).toContain(hashText('["a","b"]'));
});

test("the origins contain neither a hashed field's constant value nor its member names", () => {
  const source = createIndexSource({
    tenant: { type: 'constant_keyword', value: 'acme' },
    contacts: { properties: { 'ann@example': keyword } },
  });
  const fields = ['tenant', 'contacts'].map((from) => ({ from, transforms: HASH }));
  expect(JSON.stringify(simulateTransfer(source, 'hive', { fields }).mapping.writeSchema)).not.toMatch(
    /acme|ann@example/,
  );
});

describe("the server's copy of a skipped or hashed field", () => {
  const copyRules = [
    { source: '*mail', dest: 'all', isInDocument: true },
    { source: 'e*', dest: 'sort_*', isInDocument: false },
  ];
  const document = JSON.stringify({ email: EMAIL, name: 'ann', all: EMAIL });
  const source = createIndexSource({ email: keyword, name: keyword, all: keyword }, [document], { copyRules });
  const skipCopy = { from: 'all', skip: true };

  test.each([
    ['all', { rules: [hashRule] }],
    ['all', { fields: [{ from: 'email', skip: true }] }],
    ['all', { rules: [hashRule], fields: [skipCopy], key: ['all'] }],
    ['name', { rules: [hashRule], fields: [skipCopy, { from: 'name', transforms: [{ concat: ['all'] }] }] }],
    ['_source', { rules: [hashRule], fields: [{ from: '_source', to: 'doc' }], otherFields: 'skip' }],
  ])('blocks %s in %j', (field, job) => {
    expect(simulateTransfer(source, 'elasticsearch', job).blocked).toEqual([[field, 'mapping.server-copy']]);
  });

  test.each([
    { rules: [hashRule], fields: [{ from: 'all', transforms: HASH }] },
    { fields: [{ from: 'name', skip: true }] },
    { fields: [{ from: 'all' }], otherFields: 'skip' },
    { fields: [{ from: 'all' }], rules: [{ match: '*', skip: true }] },
  ])('does not block %j', (job) => {
    expect(simulateTransfer(source, 'hive', job).blocked).toEqual([]);
  });

  test('is removed from the whole document by the fix', () => {
    const job = { rules: [hashRule], fields: [{ from: '_source' }], otherFields: 'skip' };
    const { fix } = simulateTransfer(source, 'hive', job).mapping.findings.find(
      ({ severity }) => severity === 'blocked',
    );
    const fields = [...job.fields, ...fix.entries.add];
    expect(simulateTransfer(source, 'hive', { ...job, fields })).toMatchObject({
      blocked: [],
      rows: [{ doc: '{"name":"ann"}' }],
    });
  });
});
