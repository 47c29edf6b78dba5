import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { clusterMessages } from '#shared/i18n/messages/cluster.ts';
import { createTranslator } from '#shared/i18n/translate.ts';
import { parseJob } from '#shared/job/parse-job.ts';
import { mapFields } from '#shared/mapping/map-fields.ts';
import { parseHiveColumns, createIndexSource } from '#shared/mapping/transfer.fixture.ts';
import { formatTypeName } from '#shared/model/logical-type.ts';
import { importScript } from '../import/import-script.ts';
import { findHandlerDirection } from '../plan/handler-direction.ts';
import { exportScript } from './export-script.ts';

const URLS = {
  hive: 'warehouse',
  elasticsearch: 'https://search.example.com:9243/es',
  solr: 'http://solr.example.com:8983/solr',
  hbase: 'thrift://hbase.example.com:9090',
};
const createSpec = (store, settings) => ({ store, connection: URLS[store], ...settings });
const NAMES = ['name', 'date', 'user_id', 'order', 'a1', 'price', 'from', '城市', 'timestamp', 'zip'];
const ACCEPTED_CODES = Object.keys(clusterMessages);
const PROPERTY_OPTIONS = { seed: 9, numRuns: 40 };

function resolveMapping(job, source, existingFields) {
  const keyField = job.to.store === 'solr' ? 'id' : undefined;
  const target = {
    store: job.to.store,
    exists: Boolean(existingFields),
    fields: existingFields ?? [],
    addsFields: true,
    keyField,
    findings: [],
  };
  return mapFields({ job, source, target });
}

function exportJob(job, source, overrides = {}) {
  const direction = findHandlerDirection(job);
  const mapping = resolveMapping(job, source, overrides.existingFields);
  const columns = new Map(source.fields.map(({ name }) => [name, name]));
  const relation =
    direction.hiveSide === 'from'
      ? { withClause: '', fromClause: "`shop`.`orders` WHERE (dt = 'a;b')", columns }
      : undefined;
  const connection = { name: 'store', url: job[direction.storeSide].connection, ...overrides.connection };
  const request = {
    job: { accept: ACCEPTED_CODES, ...job },
    mapping,
    relation,
    isTargetEmpty: true,
    ...overrides,
    connection,
  };
  return { mapping, ...exportScript(direction, request, createTranslator('en')) };
}

function reimportScript(script) {
  const { jobs, invalidStatements, findings } = importScript(script, { hive: URLS.hive, hbase: URLS.hbase });
  expect({ invalidStatements, jobCount: jobs.length }, script).toEqual({ invalidStatements: [], jobCount: 1 });
  expect(
    findings.filter(({ status }) => !['used', 'unneeded'].includes(status)),
    script,
  ).toEqual([]);
  return parseJob(jobs[0].text);
}

/**
 * Returns the write schema and blocking findings of a mapping. Source names and `nulls` are excluded, because a script
 * uses its handler's semantics for them.
 */
function summarizeMapping({ writeSchema, findings }) {
  const summarizeField = ({ path, type, encoding = 'text' }) => [
    path.join('.'),
    formatTypeName(type),
    type.kind === 'string' ? 'text' : encoding,
  ];
  return {
    blocked: findings.filter(({ severity }) => severity === 'blocked'),
    fields: writeSchema.fields.map(summarizeField).sort(),
    key: writeSchema.key.map(summarizeField),
    timezone: writeSchema.fields.some(({ type }) => type.kind === 'instant' || type.kind === 'timestamp')
      ? writeSchema.timezone
      : undefined,
  };
}

const createColumnsArbitrary = (types) =>
  fc.uniqueArray(
    fc.record({
      name: fc.constantFrom(...NAMES),
      type: fc.constantFrom(...types),
      renamed: fc.boolean(),
      binary: fc.boolean(),
    }),
    {
      selector: ({ name }) => name,
      minLength: 1,
    },
  );
const timeZones = fc.constantFrom('UTC', 'Asia/Shanghai', 'America/New_York');
const createHiveSource = (columns) => ({
  store: 'hive',
  fields: parseHiveColumns({ id: 'BIGINT', ...Object.fromEntries(columns.map(({ name, type }) => [name, type])) }),
  findings: [],
});

/**
 * Returns the source schema that the imported `query` and `columns` describe. Each select item references one column.
 */
function getQuerySchema({ query, columns }, source) {
  const items = /^SELECT(.*)FROM `shop`.`orders` WHERE \(dt = 'a;b'\)$/s.exec(query)[1].split(/,\s*(?=`|CAST)/);
  const fields = columns.map((column, index) => {
    const [, name, type] = /^(\S+) (.+)$/.exec(column);
    const sourceField = source.fields.find((field) => items[index].includes(`\`${field.name}\``));
    return { name, type: sourceField.type, declaredAs: parseHiveType(type) };
  });
  return { ...source, fields };
}

describe('an export and import round trip preserves the job', () => {
  const SCALAR_TYPES = ['STRING', 'INT', 'BIGINT', 'BOOLEAN', 'DOUBLE', 'FLOAT'];
  const FROM_HIVE_CASES = {
    elasticsearch: {
      to: { index: 'orders' },
      modes: ['append', 'create', 'update', 'upsert'],
      types: [
        ...SCALAR_TYPES,
        'DECIMAL(9,2)',
        'DATE',
        'TIMESTAMP',
        'BINARY',
        'ARRAY<STRING>',
        'STRUCT<zip:STRING,n:ARRAY<INT>>',
      ],
      entry: ({ name, renamed }) => ({ from: name, to: renamed ? `@My ${name}` : undefined }),
    },
    hbase: {
      to: { table: 'shop:orders' },
      modes: ['append'],
      types: [...SCALAR_TYPES, 'DECIMAL(22,4)', 'DATE', 'TIMESTAMP', 'ARRAY<INT>', 'MAP<STRING,STRING>'],
      entry: ({ name, type, renamed, binary }) => ({
        from: name,
        to: renamed ? `x:My ${name}` : undefined,
        encoding: binary && SCALAR_TYPES.includes(type) ? 'binary' : undefined,
      }),
    },
    solr: {
      to: { collection: 'orders' },
      modes: ['append'],
      types: [...SCALAR_TYPES, 'DATE', 'TIMESTAMP', 'ARRAY<STRING>'],
      entry: ({ name, renamed }) => ({ from: name, to: renamed ? `My_${name}` : undefined }),
    },
  };

  test.each(Object.keys(FROM_HIVE_CASES))('from Hive to %s', async (store) => {
    const { to, modes, types, entry } = FROM_HIVE_CASES[store];
    await fc.assert(
      fc.property(createColumnsArbitrary(types), fc.constantFrom(...modes), timeZones, (columns, mode, timezone) => {
        const job = {
          from: createSpec('hive', { table: 'shop.orders' }),
          to: createSpec(store, { ...to, mode }),
          key: ['id'],
          timezone,
          fields: columns.map(entry),
        };
        const source = createHiveSource(columns);
        const { script, mapping } = exportJob(job, source);
        const importedJob = reimportScript(script);
        expect(importedJob.to).toEqual(job.to);
        const timeZoneOverride = store === 'hbase' || !importedJob.timezone ? { timezone } : {};
        expect(
          summarizeMapping(
            resolveMapping(importedJob, { ...getQuerySchema(importedJob.from, source), ...timeZoneOverride }),
          ),
          script,
        ).toEqual(summarizeMapping(mapping));
      }),
      PROPERTY_OPTIONS,
    );
  });

  const getSourceFieldName = ({ name, renamed }) => (renamed ? `The${name}` : name);
  const TO_HIVE_CASES = {
    elasticsearch: {
      from: { index: 'logs-*,old', query: 'level:"it\'s bad; -- really"' },
      types: ['keyword', 'text', 'long', 'integer', 'double', 'boolean', 'date', 'object'],
      source: (columns) => {
        const createFieldMapping = (type) =>
          type === 'object' ? { properties: { innerName: { type: 'keyword' }, n: { type: 'long' } } } : { type };
        return createIndexSource(
          Object.fromEntries(columns.map((column) => [getSourceFieldName(column), createFieldMapping(column.type)])),
        ).schema;
      },
      fields: () => [],
    },
    hbase: {
      from: { table: 'shop:orders' },
      types: [...SCALAR_TYPES, 'DATE', 'DECIMAL(9,2)'],
      source: (columns) => ({
        store: 'hbase',
        key: [':key'],
        findings: [],
        fields: [':key', ...columns.map((column) => `cf:${getSourceFieldName(column)}`)].map((name) => ({
          name,
          type: { kind: 'string' },
          untyped: { encoding: 'text' },
          ...(name === ':key' && { metadata: true, portableName: 'row_key' }),
        })),
      }),
      fields: (columns) =>
        columns.map((column) => ({
          from: `cf:${getSourceFieldName(column)}`,
          type: column.type,
          encoding: column.binary && SCALAR_TYPES.slice(1).includes(column.type) ? 'binary' : undefined,
        })),
    },
    solr: {
      from: { collection: 'orders' },
      types: SCALAR_TYPES,
      source: (columns) => ({
        ...createHiveSource(columns.map((column) => ({ ...column, name: getSourceFieldName(column) }))),
        store: 'solr',
        key: ['id'],
      }),
      fields: () => [],
    },
  };

  test.each(Object.keys(TO_HIVE_CASES))('from %s to Hive', async (store) => {
    const { from, types, source: createSource, fields } = TO_HIVE_CASES[store];
    const targets = fc.constantFrom(
      { mode: 'append' },
      { mode: 'replace', format: 'parquet' },
      { mode: 'replace', partitionBy: ['dt'], partition: { dt: '2024-03-01' } },
    );
    await fc.assert(
      fc.property(createColumnsArbitrary(types), targets, timeZones, (columns, target, timezone) => {
        const job = {
          from: createSpec(store, from),
          to: createSpec('hive', { table: 'web.logs', format: 'orc', ...target }),
          timezone,
          fields: fields(columns),
        };
        const source = createSource(columns);
        const { script, mapping } = exportJob(job, source);
        const importedJob = reimportScript(script);
        expect({ from: importedJob.from, to: importedJob.to }, script).toEqual({
          from: job.from,
          to: { ...job.to, byPosition: true },
        });
        const importedMapping = resolveMapping(importedJob, source);
        expect(summarizeMapping(importedMapping), script).toEqual(summarizeMapping(mapping));
        const listSourceReads = ({ columnPlans, writeSchema }) =>
          columnPlans.fields
            .map((columnPlan, index) => [
              writeSchema.fields[index].path,
              columnPlan.source?.path,
              columnPlan.source?.encoding,
            ])
            .sort();
        const listTargetNames = ({ writeSchema }) => writeSchema.fields.map(({ path }) => path[0]);
        expect(listTargetNames(importedMapping), script).toEqual(listTargetNames(mapping));
        expect(listSourceReads(importedMapping), script).toEqual(listSourceReads(mapping));
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe('an exported script', () => {
  const exportToElasticsearch = (types, settings = {}, overrides = {}) => {
    const columns = Object.entries(types).map(([name, type]) => ({ name, type }));
    const job = {
      from: createSpec('hive', { table: 't' }),
      key: ['id'],
      ...settings,
      to: createSpec('elasticsearch', { index: 'orders', mode: 'append', ...settings.to }),
    };
    return exportJob(job, createHiveSource(columns), overrides);
  };

  test('lists the features that the handler does not support in comments', () => {
    const { script, notes } = exportToElasticsearch(
      { tags: 'MAP<STRING,STRING>', total: 'DECIMAL(30,2)' },
      { to: { mode: 'replace' } },
    );
    expect(notes.map(({ field, message }) => [field, message.code])).toEqual([
      ['tags', 'handler.gap.map-keys'],
      ['total', 'handler.gap.decimal'],
      [undefined, 'export.no-replace'],
      ['id', 'export.checked'],
    ]);
    expect(script).toMatch(/^-- \* tags: ES-Hadoop converts map keys to lower case\.$/m);
  });

  test('is blocked by each difference that the job does not accept', () => {
    const { script, notes } = exportToElasticsearch(
      { tags: 'MAP<STRING,STRING>' },
      { to: { mode: 'replace' }, accept: ['export.no-replace'] },
    );
    expect(script).toBeUndefined();
    expect(notes).toMatchObject([
      { severity: 'blocked', loss: 'unaccepted', message: { code: 'handler.gap.map-keys' } },
    ]);
  });

  test.each([
    ['a hashed field', { email: 'STRING' }, { fields: [{ from: 'email', transforms: [{ hash: 'sha256' }] }] }],
    [
      'a skipped member',
      { user: 'STRUCT<name:STRING,email:STRING>' },
      { fields: [{ from: 'user.email', skip: true }] },
    ],
  ])('is blocked by %s regardless of the accepted losses', (_, types, settings) => {
    const { script, notes } = exportToElasticsearch(types, settings);
    expect(script).toBeUndefined();
    expect(notes).toMatchObject([{ message: { code: 'export.concealed' } }]);
  });

  test.each(['update', 'upsert'])('is blocked by %s of an index that has documents', (mode) => {
    const { script, notes } = exportToElasticsearch(
      { name: 'STRING' },
      { to: { mode }, accept: [] },
      { isTargetEmpty: false },
    );
    expect(script).toBeUndefined();
    expect(notes).toMatchObject([{ loss: 'unaccepted', message: { code: 'handler.gap.server-update' } }]);
  });

  test('is blocked if the writer must read stored documents', () => {
    const { notes } = exportToElasticsearch({}, { accept: [] }, { isTargetEmpty: false, readsBeforeWrite: true });
    expect(notes).toMatchObject([{ loss: 'unaccepted', message: { code: 'handler.gap.stored-documents' } }]);
  });

  test('creates tables with external.table.purge disabled', () => {
    expect(exportToElasticsearch({}).script).toContain("'external.table.purge' = 'false'");
  });

  test('renames a column whose alias would also apply to a struct member', () => {
    const { script } = exportToElasticsearch(
      { zip: 'STRING', ship: 'STRUCT<zip:STRING>' },
      { fields: [{ from: 'zip', to: 'postCode' }] },
    );
    expect(script).toContain("'es.mapping.names' = 'zip_2:postCode'");
  });

  test('includes the user name, and a note instead of the password', () => {
    const { script, notes } = exportToElasticsearch({}, {}, { connection: { user: 'ada' }, hasLogin: true });
    expect(script).toContain("'es.net.http.auth.user' = 'ada'");
    expect(script).not.toContain('auth.pass');
    expect(notes[0].message.code).toBe('export.login');
  });

  test('preserves the routing, the pipeline and the index pattern', () => {
    const to = { index: 'orders-{day|yyyy.MM}', routing: 'shop', pipeline: 'tidy', mode: 'upsert' };
    const { script } = exportToElasticsearch({ day: 'DATE', shop: 'STRING' }, { to });
    expect(reimportScript(script).to).toEqual(createSpec('elasticsearch', to));
  });
});

describe('data loss that a local run rejects', () => {
  const exportFromIndex = (properties, to, settings = {}) => {
    const job = {
      from: createSpec('elasticsearch', { index: 'i' }),
      to: createSpec('hive', { table: 't', mode: 'append', ...to }),
    };
    return exportJob({ ...job, accept: [], ...settings }, createIndexSource(properties).schema);
  };
  const exportFromHive = (type, to, overrides) => {
    const job = { from: createSpec('hive', { table: 't' }), to, key: ['id'], timezone: 'America/New_York', accept: [] };
    return exportJob(job, createHiveSource([{ name: 'at', type }]), overrides);
  };
  const listCodes = ({ notes }) => notes.map(({ message, cause }) => (cause ?? message).code);

  test.each([
    [{ timezone: 'America/New_York' }, true],
    [{ timezone: 'America/New_York', accept: ['judge.repeated-hour'] }, false],
    [{ timezone: 'UTC' }, false],
  ])('a repeated hour with %j has a row check: %s', (settings, expected) => {
    const codes = listCodes(exportFromIndex({ at: { type: 'date' } }, {}, settings));
    expect(codes.includes('handler.doubt.repeated-hour')).toBe(expected);
  });

  test('microseconds in Solr and times in a daylight-saving gap have row checks', () => {
    const codes = listCodes(exportFromHive('TIMESTAMP', createSpec('solr', { collection: 'c', mode: 'append' })));
    expect(codes).toEqual(['handler.doubt.fraction', 'handler.doubt.skipped-time']);
  });

  test('a row outside the partition has a row check and is not filtered', () => {
    const result = exportFromIndex(
      { n: { type: 'keyword' }, dt: { type: 'keyword' } },
      { partitionBy: ['dt'], partition: { dt: 'a' } },
    );
    expect(listCodes(result)).toContain('handler.doubt.partition');
    expect(result.script).not.toContain('WHERE');
  });

  test.each([
    [{}, ['handler.gap.float']],
    [{ fields: [{ from: 'n', type: 'FLOAT' }] }, []],
    [{ accept: ['judge.float32'] }, []],
  ])('precision loss in an existing FLOAT column with %j reports %j', (settings, expected) => {
    const to = createSpec('hive', { table: 't', mode: 'append' });
    const job = {
      from: createSpec('elasticsearch', { index: 'i' }),
      to,
      accept: [],
      otherFields: 'skip',
      fields: [{ from: 'n' }],
      ...settings,
    };
    const existingFields = parseHiveColumns({ n: 'FLOAT' });
    expect(listCodes(exportJob(job, createIndexSource({ n: { type: 'float' } }).schema, { existingFields }))).toEqual(
      expected,
    );
  });

  test('integer overflow in a narrower Solr field has a row check', () => {
    const existingFields = [
      { name: 'id', type: { kind: 'string' } },
      { name: 'at', type: { kind: 'integer', bits: 32 } },
    ];
    const result = exportFromHive('BIGINT', createSpec('solr', { collection: 'c', mode: 'append' }), {
      existingFields,
    });
    expect(listCodes(result)).toEqual(['handler.doubt.cast']);
  });

  test('a timestamp that ORC alters has a row check', () => {
    expect(listCodes(exportFromIndex({ at: { type: 'date' } }, {}))).toContain('handler.doubt.stored-time');
  });

  test('duplicate keys are checked if the target retains several versions', () => {
    const { script } = exportFromHive('STRING', createSpec('hbase', { table: 't', mode: 'append', versions: 3 }));
    expect(script).toContain('assert_true(count(*) = count(DISTINCT `id`))');
  });

  test('the delimiters of a text table block the export', () => {
    expect(listCodes(exportFromIndex({ n: { type: 'keyword' } }, { format: 'text' }))).toEqual(['cluster.delimited']);
  });

  test('an array of nested values blocks the export to HBase', () => {
    const { notes } = exportFromHive('ARRAY<ARRAY<INT>>', createSpec('hbase', { table: 't', mode: 'append' }));
    expect(notes.map(({ message }) => message.code)).toContain('handler.gap.nested-null');
  });

  test('a non-empty HBase table blocks the export, because a future cell could hide a put', () => {
    const result = exportFromHive('STRING', createSpec('hbase', { table: 't', mode: 'append' }), {
      isTargetEmpty: false,
    });
    expect(result).toMatchObject({ notes: [{ loss: 'unaccepted', message: { code: 'export.hidden-puts' } }] });
  });
});

test.each([
  ...[
    'lower',
    'upper',
    { extract: 'a' },
    { replace: ['a', 'b'] },
    { nullIf: ['a'] },
    { lookup: { a: 'b' } },
    { formatDate: 'yyyy' },
  ].map((transform) => ['name', transform]),
  ['lines.sku', 'lower'],
])('a transform of %s blocks the export in both directions: %j', (from, transform) => {
  const [table, index] = [createSpec('hive', { table: 't' }), createSpec('elasticsearch', { index: 'i' })];
  const fields = parseHiveColumns({ name: 'STRING', lines: 'ARRAY<STRUCT<sku:STRING>>' });
  for (const [source, target] of [
    [table, index],
    [index, table],
  ]) {
    const job = {
      from: source,
      to: { ...target, mode: 'append' },
      fields: [{ from, transforms: [transform] }],
      accept: [],
    };
    const { notes } = exportJob(job, { store: source.store, fields, findings: [] });
    expect(notes).toContainEqual(
      expect.objectContaining({
        severity: 'blocked',
        field: from.split('.')[0],
        message: expect.objectContaining({ code: 'handler.gap.reshaped' }),
      }),
    );
  }
});
