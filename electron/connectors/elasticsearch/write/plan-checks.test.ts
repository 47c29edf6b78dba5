import { expect, test } from 'vitest';
import { checkWriteSchema, listModeBlockers } from './plan-checks.ts';

const properties = {
  title: { type: 'text', copy_to: 'all' },
  all: { type: 'text' },
  model: { properties: { vector: { type: 'dense_vector' } } },
};
const createField = (...path) => ({ from: path[0], path, type: { kind: 'string' }, nulls: 'auto' });

test.each([
  ['upsert', { excludes: ['model'] }, [createField('title')], ['model.vector']],
  ['update', { includes: ['t*'] }, [createField('title')], ['model.vector']],
  ['update', { excludes: ['*.vector'] }, [createField('model')], []],
  ['update', { excludes: ['all'] }, [createField('title')], []],
  ['append', { excludes: ['model'] }, [createField('title')], []],
])('%s on an index with _source %j is blocked only if it would erase a field', (mode, _source, fields, erased) => {
  const base = { mappings: { _source, properties }, settings: {}, aliases: {} };
  const findings = checkWriteSchema({ index: 'docs', mode }, { fields, tree: [] }, base, false);
  expect(findings.map(({ severity, message }) => [severity, message.code, message.params.fields])).toEqual(
    erased.map((field) => ['blocked', 'es.plan.updateErases', field]),
  );
});

test('a rollover alias allows append and blocks replace', () => {
  const existing = {
    ...{ name: 'logs', kind: 'alias', indices: ['logs-000001'], writeIndex: 'logs-000001' },
    ...{ aliases: { logs: { is_write_index: true } }, settings: { 'index.lifecycle.rollover_alias': 'logs' } },
  };
  expect(listModeBlockers({ mode: 'append' }, existing)).toEqual([]);
  expect(listModeBlockers({ mode: 'replace' }, existing)).toMatchObject([{ code: 'es.plan.rolloverAlias' }]);
});
