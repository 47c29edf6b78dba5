import { describe, expect, test } from 'vitest';
import { listMappingMembers } from '../connectors/elasticsearch/field-types.ts';
import {
  parseHiveColumns,
  createIndexSource,
  toTableSource,
  createTableSource,
  simulateTransfer,
} from './transfer.fixture.ts';

const keyword = { type: 'keyword' };
const long = { type: 'long' };
const createObjectMapping = (properties) => ({ properties });
const createExistingTable = (columns, overrides = {}) => ({
  fields: parseHiveColumns(columns),
  addsFields: false,
  ...overrides,
});

test.each([
  ['an upsert of an existing index', {}, false],
  ['an update of an existing index', { to: { mode: 'update' } }, false],
  ['an upsert of a new index', { target: undefined }, true],
  ['an append', { to: { mode: 'append' } }, true],
  ['an upsert that lists it', { fields: [{ from: '_id' }] }, true],
  [
    'an upsert of an index with the field',
    { target: { fields: [{ name: 'doc_id', type: { kind: 'string' } }] } },
    true,
  ],
])('the source id under another key, in %s', (_, overrides, isWritten) => {
  const source = createIndexSource({ sku: keyword }, ['{"sku":"a"}']);
  const job = { to: { mode: 'upsert' }, key: ['sku'], target: {}, ...overrides };
  const { rows, ids, blocked } = simulateTransfer(source, 'elasticsearch', job);
  expect({ rows, ids, blocked }).toEqual({
    rows: [{ sku: '"a"', ...(isWritten && { doc_id: 'd0' }) }],
    ids: ['a'],
    blocked: [],
  });
});

describe('automatic names', () => {
  test('are flattened to snake case, and colliding names get distinct columns', () => {
    const source = createIndexSource(
      {
        '@timestamp': { type: 'date' },
        Kind: keyword,
        kind: keyword,
        line2Text: keyword,
        仓库: keyword,
        beat: createObjectMapping({ hostName: keyword }),
        beat_host_name: keyword,
        doc_id: keyword,
      },
      ['{"Kind":"x","kind":"y","beat.hostName":"a","beat_host_name":"b","doc_id":"own"}'],
    );
    const { rows } = simulateTransfer(source, 'hive');
    expect(Object.keys(rows[0])).toEqual([
      'doc_id_2',
      'timestamp',
      'kind_2',
      'kind',
      'line2_text',
      '仓库',
      'beat_host_name_2',
      'beat_host_name',
      'doc_id',
    ]);
    expect(rows[0]).toMatchObject({
      kind_2: 'x',
      kind: 'y',
      beat_host_name_2: 'a',
      beat_host_name: 'b',
      doc_id: 'own',
      doc_id_2: 'd0',
    });
  });

  test('match existing columns exactly first, then ignoring case and separators', () => {
    const source = createIndexSource({ user_ID: keyword, userid: keyword, orderNo: keyword }, [
      '{"user_ID":"1","userid":"2","orderNo":"3"}',
    ]);
    const { rows, blocked } = simulateTransfer(source, 'hive', {
      target: createExistingTable({ userid: 'string', user_id: 'string', orderno: 'int' }),
    });
    expect(blocked).toEqual([]);
    expect(rows).toEqual([{ user_id: '1', userid: '2', orderno: '3' }]);
  });

  test('a later load writes to the columns that the first load chose', () => {
    const first = simulateTransfer(createIndexSource({ Kind: keyword, kind: keyword }), 'hive');
    const target = createExistingTable(first.types, { origins: first.mapping.writeSchema.origins });
    expect(simulateTransfer(createIndexSource({ Kind: keyword }, ['{"Kind":"x"}']), 'hive', { target }).rows).toEqual([
      { doc_id: 'd0', kind_2: 'x' },
    ]);
  });

  test('a field without a target column blocks the plan, unless it is metadata', () => {
    const { blocked } = simulateTransfer(createIndexSource({ a: keyword, b: keyword }), 'hive', {
      target: createExistingTable({ a: 'string' }),
    });
    expect(blocked).toEqual([['b', 'mapping.no-column']]);
  });
});

describe('entries and rules', () => {
  const source = createTableSource(
    { user_id: 'bigint', user_name: 'string', debug: 'string', at: 'struct<zip_code:string,city:string>' },
    [['7', 'ann', 'x', '{"zip_code":"007","city":"Oslo"}']],
  );

  test('an entry overrides a rule, and a later rule overrides an earlier one', () => {
    const { rows, types } = simulateTransfer(source, 'elasticsearch', {
      rules: [
        { match: '*', names: 'camelCase' },
        { match: 'user_*', skip: true },
        { match: '*_name', skip: false, type: 'text' },
      ],
      fields: [
        { from: 'USER_ID', to: 'user.id', type: 'keyword' },
        { from: 'debug', skip: true },
      ],
    });
    expect(rows).toEqual([{ 'user.id': '7', userName: 'ann', at: '{"zipCode":"007","city":"Oslo"}' }]);
    expect(types).toMatchObject({ 'user.id': 'keyword', userName: 'text' });
  });

  test('a member can be renamed in its object, or moved out of it', () => {
    const mapZipCodeTo = (to) =>
      simulateTransfer(source, 'elasticsearch', { otherFields: 'skip', fields: [{ from: 'at.zip_code', to }] }).rows;
    expect(mapZipCodeTo('at.zip')).toEqual([{ at: '{"zip":"007"}' }]);
    expect(mapZipCodeTo('zip')).toEqual([{ zip: '007' }]);
  });

  test('invalid entries block the plan and name their field', () => {
    const fields = [
      { from: 'user_idd' },
      { from: 'debug', to: 'at.city.x' },
      { from: 'user_name', to: 'at', type: 'keywrod' },
      { from: 'user_id', to: 'at', shape: 'explode' },
    ];
    const { blocked, mapping } = simulateTransfer(source, 'elasticsearch', { fields, key: ['nope'], timezone: 'CST' });
    expect(blocked.map(([, code]) => code).sort()).toEqual(
      [
        'inside-other',
        'no-such-field-near',
        'no-such-named',
        'same-target',
        'unknown-timezone',
        'unknown-type',
        'wrong-shape',
      ].map((code) => `mapping.${code}`),
    );
    expect(mapping.findings.find(({ field }) => field === 'user_idd').fix.field).toEqual({ from: 'user_id' });
  });

  test('a second entry adds a second column, such as a partition by local date', () => {
    const fields = [{ from: 'at' }, { from: 'at', to: 'dt', type: 'date' }];
    const result = simulateTransfer(
      createIndexSource({ at: { type: 'date' } }, ['{"at":"2024-02-29T16:30:00Z"}']),
      'hive',
      {
        fields,
        timezone: 'Asia/Shanghai',
        to: { partition: { src: 'web' } },
      },
    );
    expect(result.rows).toEqual([{ doc_id: 'd0', at: '2024-03-01 00:30:00', dt: '2024-03-01', src: 'web' }]);
    expect(simulateTransfer(toTableSource(result), 'elasticsearch', { timezone: 'Asia/Shanghai' }).rows).toEqual([
      { at: '2024-02-29T16:30:00Z' },
    ]);
  });

  test('transforms run in order', () => {
    const fields = [
      { from: 'a', transforms: ['trim', { split: ';' }, { cast: 'integer' }] },
      { from: 'b', transforms: [{ default: '31/12/2024' }, { parseDate: 'dd/MM/yyyy' }] },
      { from: 'c', transforms: [{ concat: ['b', 'c'], separator: '-' }] },
      { from: 'c', to: 'digest', transforms: [{ hash: 'md5' }] },
      { to: 'origin', transforms: [{ constant: 'web' }] },
    ];
    const { rows, types } = simulateTransfer(
      createTableSource({ a: 'string', b: 'string', c: 'int' }, [[' 1;2 ', null, '1']]),
      'hive',
      {
        fields,
      },
    );
    expect(rows).toEqual([
      { a: '[1,2]', b: '2024-12-31', c: '1-1', digest: 'c4ca4238a0b923820dcc509a6f75849b', origin: 'web' },
    ]);
    expect(types).toMatchObject({ a: 'ARRAY<BIGINT>', b: 'DATE' });
  });
});

describe('shapes', () => {
  const tags = createIndexSource({ tag: keyword }, ['{"tag":"a"}', '{"tag":["b","c"]}', '{"tag":[]}', '{}']);
  const convertTags = (settings) => simulateTransfer(tags, 'hive', settings).rows.map((row) => row.tag);

  test('an array is preserved, joined, reduced to its first element, exploded or written as JSON', () => {
    const convertWithShape = (shape) => convertTags({ fields: [{ from: 'tag', shape }] });
    expect(convertTags({})).toEqual(['["a"]', '["b","c"]', '[]', undefined]);
    expect(convertWithShape('join')).toEqual(['a', 'b,c', '', undefined]);
    expect(convertWithShape('first')).toEqual(['a', 'b', null, undefined]);
    expect(convertWithShape('explode')).toEqual(['a', 'b', 'c', null, null]);
    expect(convertWithShape('json')).toEqual(['["a"]', '["b","c"]', '[]', undefined]);
    expect(convertTags({ to: { impala: true } })).toEqual(convertWithShape('json'));
  });

  test.each(['array', 'first', 'explode'])('the shape %s applies to arrays that are not in the sample', (shape) => {
    const source = createIndexSource({ tag: keyword, o: createObjectMapping({ n: long }) }, [
      '{"tag":"a","o":{"n":1}}',
      '{"tag":["b","c"],"o":[{"n":2},{"n":3}]}',
    ]);
    for (const from of ['tag', 'o']) {
      for (const store of ['hive', 'elasticsearch']) {
        const job = { key: [], otherFields: 'skip', fields: [{ from, shape }] };
        const { rows, types } = simulateTransfer(source, store, job);
        expect(simulateTransfer(source, store, { ...job, sampled: false })).toMatchObject({
          rows,
          types,
          rejects: [],
          blocked: [],
        });
      }
    }
  });

  test('an array is never reduced to one value implicitly', () => {
    for (const settings of [
      { fields: [{ from: 'tag', type: 'STRING' }] },
      { sampled: false },
      { target: createExistingTable({ tag: 'string' }) },
    ]) {
      const { rows, rejects } = simulateTransfer(tags, 'hive', settings);
      expect(rows[0].tag).toBe('a');
      expect(rejects).toEqual([[1, 'tag', 'value.several-values']]);
    }
  });

  const lines = createIndexSource(
    { lines: { type: 'nested', properties: { skuId: keyword, qty: { type: 'integer' } } } },
    ['{"lines":[{"skuId":"x","qty":[1,2]},{"skuId":"y","qty":3}]}', '{"lines":[]}', '{"lines":null}'],
  );

  test('arrays inside arrays of objects preserve their shape on a round trip', () => {
    const outbound = simulateTransfer(lines, 'hive');
    expect(outbound.types.lines.replaceAll('`', '')).toBe('ARRAY<STRUCT<sku_id:STRING,qty:ARRAY<INT>>>');
    expect(outbound.rows.map((row) => row.lines)).toEqual([
      '[{"sku_id":"x","qty":[1,2]},{"sku_id":"y","qty":[3]}]',
      '[]',
      null,
    ]);
    for (const outboundResult of [outbound, simulateTransfer(lines, 'hive', { to: { impala: true } })]) {
      const inbound = simulateTransfer(toTableSource(outboundResult), 'elasticsearch');
      expect(inbound.types).toEqual({ lines: 'nested' });
      expect(inbound.rows[0].lines).toMatch(/^\[\{"skuId":"x","qty":\[1,2\]\},\{"skuId":"y","qty":\[?3\]?\}\]$/);
      expect(inbound.ids).toEqual(['d0', 'd1', 'd2']);
    }
  });

  test('exploded objects become columns', () => {
    const { rows } = simulateTransfer(lines, 'hive', { fields: [{ from: 'lines', shape: 'explode' }] });
    expect(rows.map((row) => Object.values(row))).toEqual([
      ['d0', 'x', '[1,2]'],
      ['d0', 'y', '[3]'],
      ['d1', null, null],
      ['d2', null, null],
    ]);
  });

  test('an object converts to a struct, a map or JSON text, with or without dotted keys', () => {
    const source = createIndexSource({ a: createObjectMapping({ b: createObjectMapping({ c: long }), d: long }) }, [
      '{"a.b.c":1,"a":{"d":2}}',
    ]);
    const convertWithShape = (shape) => simulateTransfer(source, 'hive', { fields: [{ from: 'a', shape }] }).rows[0];
    expect(convertWithShape('flatten')).toMatchObject({ a_b_c: '1', a_d: '2' });
    expect(convertWithShape('struct').a).toBe('{"d":2,"b":{"c":1}}');
    expect(convertWithShape('map').a).toBe('{"d":"2","b.c":"1"}');
    expect(convertWithShape('json').a).toBe('{"d":2,"b.c":1}');
  });

  test('every point format converts to the same latitude and longitude', () => {
    const points = createIndexSource(
      { p: { type: 'geo_point' } },
      ['{"lat":10.5,"lon":20.25}', '[20.25,10.5]', '"10.5,20.25"', '"POINT (20.25 10.5)"'].map(
        (point) => `{"p":${point}}`,
      ),
    );
    const outbound = simulateTransfer(points, 'hive');
    expect(outbound.rows.map((row) => [row.p_lat, row.p_lon])).toEqual(Array(4).fill(['10.5', '20.25']));
    expect(simulateTransfer(toTableSource(outbound), 'elasticsearch').mapping.writeSchema.tree).toMatchObject([
      { name: 'p', type: { native: { name: 'geo_point' } } },
    ]);
    expect(
      simulateTransfer(points, 'hive', { fields: [{ from: 'p', type: 'ARRAY<DOUBLE>' }] }).rows.map((row) => row.p),
    ).toEqual(Array(4).fill('[20.25,10.5]'));
    expect(
      simulateTransfer(createIndexSource({ p: { type: 'geo_point' } }, ['{"p":"u4pruy"}']), 'hive').rows[0].p,
    ).toBe('"u4pruy"');
  });
});

test('the reverse mapping restores a flattened struct as one column', () => {
  const type = 'STRUCT<city:STRING,at:STRUCT<zip:INT,tags:ARRAY<STRING>>>';
  const fields = [
    { from: 'place', shape: 'flatten', to: 'place' },
    { from: 'place.at', shape: 'flatten' },
    { from: 'place.at.tags', shape: 'json' },
  ];
  const rows = [
    ['{"city":"Oslo","at":{"zip":7,"tags":["a"]}}', '1'],
    [null, '2'],
  ];
  const flattened = toTableSource(
    simulateTransfer(createTableSource({ place: type, n: 'int' }, rows), 'hive', { fields }),
  );
  flattened.schema.store = 'solr';
  const inbound = simulateTransfer(flattened, 'hive');
  expect(inbound.types).toEqual({ place: type, n: 'INT' });
  expect(inbound.rows.map(Object.values)).toEqual(rows);
});

describe('fields that are not in the schema', () => {
  const source = createIndexSource({ a: createObjectMapping({ b: long }) }, [
    '{"a":{"b":1,"late":9007199254740993}}',
    '{"a":{"b":2},"empty":null}',
  ]);

  test('are mapped if the sample contains them', () => {
    expect(simulateTransfer(source, 'hive').rows[0]).toEqual({ doc_id: 'd0', a_b: '1', a_late: '9007199254740993' });
  });

  test('otherwise reject their row, unless only listed fields or the whole document are mapped', () => {
    const listRejects = (settings) => simulateTransfer(source, 'hive', { sampled: false, ...settings }).rejects;
    expect(listRejects({})).toEqual([[0, 'a.late', 'value.unknown-field']]);
    expect(listRejects({ fields: [{ from: 'a', shape: 'struct' }] })).toEqual([[0, 'a.late', 'value.unknown-field']]);
    expect(listRejects({ otherFields: 'skip', fields: [{ from: 'a' }] })).toEqual([]);
    expect(listRejects({ fields: [{ from: 'a.late', skip: true }] })).toEqual([]);
    expect(listRejects({ fields: [{ from: '_source' }] })).toEqual([]);
  });
});

test('an object whose members are all skipped rejects no row', () => {
  const source = createIndexSource({ n: long, debug: createObjectMapping({ a: long }) }, [
    '{"n":1,"debug":{"a":1}}',
    '{"n":2,"debug":{"late":1}}',
  ]);
  const convertSource = (store, settings) => simulateTransfer(source, store, { sampled: false, ...settings });
  for (const store of ['hive', 'elasticsearch']) {
    const { rows } = convertSource(store, { rules: [{ match: 'debug.*', skip: true }] });
    expect(rows.map(({ doc_id: _id, ...row }) => row)).toEqual([{ n: '1' }, { n: '2' }]);
  }
  expect(convertSource('hive', { fields: [{ from: 'debug.a', skip: true }] }).rejects).toEqual([
    [1, 'debug.late', 'value.unknown-field'],
  ]);
});

describe('keys', () => {
  test('a copy of a copy preserves its ids and field names', () => {
    const { origins } = simulateTransfer(createIndexSource({ a: keyword }), 'elasticsearch', {
      fields: [{ from: 'a', to: 'b' }],
    }).mapping.writeSchema;
    expect(
      simulateTransfer(createIndexSource({ b: keyword }, ['{"b":"x"}'], { origins }), 'elasticsearch'),
    ).toMatchObject({
      ids: ['d0'],
      rows: [{ b: '"x"' }],
    });
  });

  test('two composite keys never produce the same id, and a missing part rejects the row', () => {
    const source = createTableSource({ a: 'string', b: 'string' }, [
      ['x|y', 'z'],
      ['x', 'y|z'],
      ['x\\', '|z'],
      [null, 'z'],
    ]);
    const { ids, rejects } = simulateTransfer(source, 'elasticsearch', { key: ['a', 'b'] });
    expect(new Set(ids).size).toBe(3);
    expect(rejects).toEqual([[3, 'a', 'value.missing-key']]);
  });

  test('a keyed mode with no key is blocked, and a unique id is proposed', () => {
    const { mapping } = simulateTransfer(
      createTableSource({ id: 'int', n: 'int' }, [
        ['1', '1'],
        ['2', '1'],
      ]),
      'elasticsearch',
      { to: { mode: 'upsert' } },
    );
    expect(mapping.findings).toMatchObject([
      { severity: 'blocked', fix: { setting: { path: ['key'], value: ['id'] } } },
    ]);
  });

  test('the reverse mapping to Hive restores types and the key, and adds no id column', () => {
    const columns = {
      id: 'BIGINT',
      amt: 'DECIMAL(20,4)',
      code: 'VARCHAR(3)',
      counts: 'MAP<INT,STRING>',
      at: 'TIMESTAMP',
      day: 'DATE',
    };
    const { origins } = simulateTransfer(createTableSource(columns), 'elasticsearch', {
      key: ['id'],
      fields: [{ from: 'code', to: 'item.Code' }],
    }).mapping.writeSchema;
    const properties = {
      id: long,
      amt: { type: 'double' },
      item: createObjectMapping({ Code: keyword }),
      counts: { type: 'flattened' },
      at: { type: 'date' },
      day: { type: 'date', format: 'strict_date' },
    };
    const document =
      '{"id":1,"amt":1234567890123456.7891,"item":{"Code":"007"},"counts":{"1":"a"},"at":"2024-03-01T00:30:00.123456789Z","day":"2024-03-01"}';
    const sorted = Object.fromEntries(Object.entries(properties).sort(([left], [right]) => left.localeCompare(right)));
    const inbound = simulateTransfer(createIndexSource(sorted, [document], { origins }), 'hive');
    expect(Object.entries(inbound.types)).toEqual(Object.entries(columns));
    expect(inbound.rows).toEqual([
      {
        id: '1',
        amt: '1234567890123456.7891',
        code: '007',
        counts: '{"1":"a"}',
        at: '2024-03-01 00:30:00.123456789',
        day: '2024-03-01',
      },
    ]);
    expect(inbound.ids).toEqual(['1']);
  });
});

test("an existing index determines types and date formats, and an index pattern uses the job's time zone", () => {
  const target = {
    fields: listMappingMembers({
      n: { type: 'integer' },
      at: { type: 'date', format: 'yyyy/MM/dd HH:mm:ss||yyyy/MM/dd' },
    }),
  };
  const source = createTableSource({ n: 'string', at: 'timestamp' }, [
    ['12', '2024-03-01 00:30:00'],
    [null, '2024-03-01 09:00:00'],
    ['3.7', '2024-03-01 09:00:00'],
    ['1', null],
  ]);
  const { rows, rejects, converted } = simulateTransfer(source, 'elasticsearch', {
    target,
    timezone: 'Asia/Shanghai',
    to: { index: 'ev-{at|yyyy.MM.dd}' },
  });
  expect(rows).toEqual([
    { n: '12', at: '2024/02/29 16:30:00' },
    { n: null, at: '2024/03/01 01:00:00' },
  ]);
  expect(rejects).toEqual([
    [2, 'n', 'value.not-whole'],
    [3, 'at', 'value.missing-input'],
  ]);
  expect(new TextDecoder().decode([...converted.inputs.values()][0].data)).toBe('2024.03.01'.repeat(3));
});

test('codes map to keyword and natural-language values to text', () => {
  const rows = Array.from({ length: 20 }, (_, row) => [
    `A-${row}`,
    'out for home delivery',
    `the parcel number ${row} was left at the door`,
    `第${row}号仓库今天的货物已经全部发出`,
  ]);
  const { types } = simulateTransfer(
    createTableSource({ code: 'string', state: 'string', story: 'string', zh: 'string' }, rows),
    'elasticsearch',
  );
  expect(types).toEqual({ code: 'keyword', state: 'keyword', story: 'text', zh: 'text' });
});

describe('a job without a time zone', () => {
  const shanghai = { timezone: 'Asia/Shanghai' };
  const target = { timezone: 'UTC' };
  const instants = createIndexSource({ at: { type: 'date' } }, ['{"at":"2024-02-29T16:30:00Z"}']);
  const readTimeBack = (outboundResult, settings) => {
    const source = toTableSource(outboundResult);
    source.schema.timezone = 'America/Denver';
    return simulateTransfer(source, 'elasticsearch', settings).rows[0].at;
  };

  test("reads a table in its recorded time zone, or else in the server's", () => {
    const outboundResult = simulateTransfer(instants, 'hive', shanghai);
    expect(readTimeBack(outboundResult)).toBe('2024-02-29T16:30:00Z');
    expect(readTimeBack(outboundResult, { timezone: 'UTC' })).toBe('2024-03-01T00:30:00Z');
    expect(readTimeBack(simulateTransfer(instants, 'hive', { target }))).toBe('2024-02-29T23:30:00Z');
  });

  test('restores local date-times unchanged', () => {
    const outbound = simulateTransfer(
      createTableSource({ at: 'timestamp' }, [['2024-03-01 00:30:00']]),
      'elasticsearch',
      shanghai,
    );
    const source = { ...instants, schema: { ...instants.schema, origins: outbound.mapping.writeSchema.origins } };
    expect(simulateTransfer(source, 'hive', { target }).rows).toEqual([{ at: '2024-03-01 00:30:00' }]);
  });

  test('appends to a table in the time zone of its existing rows', () => {
    const { origins } = simulateTransfer(instants, 'hive', shanghai).mapping.writeSchema;
    const { rows } = simulateTransfer(instants, 'hive', {
      target: createExistingTable({ at: 'timestamp' }, { ...target, origins }),
    });
    expect(rows).toEqual([{ at: '2024-03-01 00:30:00' }]);
  });
});

test('a delete ignores all fields except those that identify the record', () => {
  const source = createIndexSource({ n: long, user: createObjectMapping({ id: keyword, age: long }) }, [
    '{"n":3.7,"user":{"id":"a","age":"old"},"late":1}',
  ]);
  const settings = { to: { mode: 'delete' }, key: ['user.id'], sampled: false };
  expect(simulateTransfer(source, 'elasticsearch', settings)).toMatchObject({ ids: ['a'], rejects: [], blocked: [] });
  const tableResult = simulateTransfer(source, 'hive', {
    ...settings,
    target: createExistingTable({ user_id: 'string', n: 'int' }),
  });
  expect(tableResult).toMatchObject({ rows: [{ user_id: 'a' }], rejects: [], blocked: [] });
});

const listWarnings = (source, fields) =>
  simulateTransfer(source, 'hive', { fields })
    .mapping.findings.filter(({ severity }) => severity === 'warning')
    .map(({ field, message }) => [field, message.code]);

test.each(['pasword', 'nmae', 'userEmail', 'USER-EMAIL'])('the misspelled skip %s blocks the plan', (from) => {
  const columns = { password: 'string', name: 'string', user_email: 'string' };
  const properties = { password: keyword, name: keyword, user: { properties: { email: keyword } } };
  for (const source of [createTableSource(columns), createIndexSource(properties)])
    expect(simulateTransfer(source, 'hive', { fields: [{ from, skip: true }] }).blocked).toEqual([
      [from, 'mapping.skip-misses'],
    ]);
});

test('a skip of a nonexistent field is allowed unless a similarly named field is written implicitly', () => {
  const skip = { from: 'pasword', skip: true };
  for (const source of [
    createIndexSource({ password: keyword, id: keyword }),
    createTableSource({ password: 'string', id: 'int' }),
  ]) {
    for (const settings of [
      { fields: [{ from: 'debug', skip: true }], rules: [{ match: 'tmp_*', skip: true }] },
      { fields: [skip, { from: 'password' }] },
      { fields: [skip], rules: [{ match: 'pass*', skip: true }] },
      { fields: [skip, { from: 'id' }], otherFields: 'skip' },
    ])
      expect(simulateTransfer(source, 'hive', settings).blocked).toEqual([]);
  }
});

test.each([
  [{ match: '*Email', skip: true }],
  [{ match: 'email', skip: true }],
  [{ match: ['id', 'user.emial'], skip: true }],
  [{ match: 'users', transforms: [{ hash: 'sha256' }] }],
])('the rule %j fails to match its intended field, and blocks the plan', (rule) => {
  const source = createIndexSource({ id: keyword, user: { properties: { email: keyword } } });
  expect(simulateTransfer(source, 'hive', { rules: [rule] }).blocked).toEqual([[undefined, 'mapping.rule-misses']]);
});

test('a date derived from a timestamp is not a loss if the timestamp is also written', () => {
  const source = createIndexSource({ at: { type: 'date' } });
  const dayEntry = { from: 'at', to: 'dt', type: 'DATE' };
  expect(listWarnings(source, [dayEntry])).toEqual([['at', 'judge.day-only']]);
  expect(listWarnings(source, [{ from: 'at' }, dayEntry])).toEqual([]);
});

describe("a column with the name of the target's key field", () => {
  const source = createTableSource({ id: 'int', sku: 'string' }, [['7', 'a']]);
  const target = { keyField: 'id', fields: [{ name: 'id', type: { kind: 'string' } }] };
  const convertToSolr = (settings) => simulateTransfer(source, 'solr', { target, ...settings });

  test.each([
    [undefined, '7', 'id'],
    [['id'], '7', 'id'],
    [['sku'], 'a', 'id_2'],
    [['id', 'sku'], '7|a', 'id_2'],
    [[], undefined, 'id_2'],
  ])('with the key %j produces the id %s, and is written as %s', (key, id, name) => {
    const { ids, rows, blocked } = convertToSolr({ key });
    expect({ id: ids?.[0], rows, blocked }).toEqual({ id, rows: [{ [name]: '7', sku: 'a' }], blocked: [] });
  });

  test('cannot be mapped to that field if the job has another key', () => {
    expect(convertToSolr({ key: ['sku'], fields: [{ from: 'id', to: 'id' }] }).blocked).toEqual([
      ['id', 'mapping.two-keys'],
    ]);
  });
});

test('a DATE that was stored as midnight is restored as the same date in any time zone', () => {
  const { origins } = simulateTransfer(createTableSource({ day: 'date' }), 'elasticsearch').mapping.writeSchema;
  const days = createIndexSource(
    { day: { type: 'date' } },
    ['{"day":"2024-03-01T00:00:00Z"}', '{"day":"2024-03-01T08:00:00Z"}'],
    {
      origins,
    },
  );
  const { rows, rejects, mapping } = simulateTransfer(days, 'hive', { timezone: 'America/Denver' });
  expect(rows).toEqual([{ day: '2024-03-01' }]);
  expect(rejects).toEqual([[1, 'day', 'value.too-precise']]);
  expect(mapping.findings).toEqual([]);
});

test('a point is written to text in its original format, and is parsed from that text again', () => {
  const points = createIndexSource({ p: { type: 'geo_point' } }, [
    '{"p":"10.5,20.25"}',
    '{"p":{"lat":10.5,"lon":20.25}}',
  ]);
  const outbound = simulateTransfer(points, 'hive', { fields: [{ from: 'p', type: 'STRING' }] });
  expect(outbound.rows.map((row) => row.p)).toEqual(['10.5,20.25', '{"lat":10.5,"lon":20.25}']);
  expect(simulateTransfer(toTableSource(outbound), 'elasticsearch').rows).toEqual(
    Array(2).fill({ p: '{"lat":10.5,"lon":20.25}' }),
  );
});
