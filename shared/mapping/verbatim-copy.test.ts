import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listMappingMembers } from '../connectors/elasticsearch/field-types.ts';
import { createColumn, getCellText } from '../model/batch.ts';
import { compileComparison } from './compare.ts';
import { createIndexSource, simulateTransfer } from './transfer.fixture.ts';

const DATE = { type: 'date' };
const createDate = (format) => ({ type: 'date', format });

/** Copies the JSON `values` of a field `v`. Without `targetMapping`, the target is a new index. */
function copyValues(sourceMapping, targetMapping, values, { target, ...settings } = {}) {
  const source = createIndexSource(
    { v: sourceMapping },
    values.map((value) => `{"v":${value}}`),
  );
  const existingTarget = targetMapping && { fields: listMappingMembers({ v: targetMapping }), ...target };
  const result = simulateTransfer(source, 'elasticsearch', { target: existingTarget, ...settings });
  return { ...result, values: result.rows.map(({ v }) => v) };
}

const TIMES = ['"2026-12-11"', '"2026-12"', '"2026-12-11T08:00:00.000+08:00"', '"2026-12-11T08:30"', '1796947200000'];

test.each([
  [DATE, [...TIMES, '"1796947200000"', '["2026-12-11",1796947200000]']],
  [createDate('yyyy-MM-dd HH:mm:ss||yyyy/MM/dd||epoch_second'), ['"2026/12/11"', '1796947200']],
  [{ type: 'long' }, ['"12"', '12.0', '1e2', '"007"', '""', '"3.7"', '[1,"2"]']],
  [{ type: 'double' }, ['"1.50"', '1.50', '1E+2', '""']],
  [{ type: 'boolean' }, ['"true"', '""', 'false']],
  [{ type: 'keyword' }, ['12', 'true', '1.5', '"x"']],
  [{ type: 'geo_point' }, ['"10.5,20.25"', '[20.25,10.5]', '"POINT (20.25 10.5)"', '{"lon":1,"lat":2}']],
  [{ properties: { day: DATE, n: { type: 'long' } } }, ['{"day":"2026-12-11","n":"1"}', '[{"day":1796947200000}]']],
])('a copy of %j keeps the JSON of each value, and compares it by value', (mapping, values) => {
  for (const targetMapping of [undefined, mapping]) {
    const { mapping: plan, converted, values: written } = copyValues(mapping, targetMapping, values);
    expect(written).toEqual(values);
    const { normalizeWritten, normalizeStored } = compileComparison(plan.writeSchema);
    const document = createColumn(
      values.map((value) => `{"v":${value}}`),
      'json',
    );
    const listTexts = ([column]) => values.map((_, row) => getCellText(column, row));
    const stored = listTexts(normalizeStored({ rowCount: values.length, values: { document } }));
    expect(listTexts(normalizeWritten(converted))).toEqual(stored);
    expect(stored.join()).not.toContain('unreadable');
  }
});

test('a key field keeps its JSON, and the id does not depend on the target', () => {
  for (const targetMapping of [undefined, DATE])
    expect(copyValues(DATE, targetMapping, ['"2026-12-11"'], { key: ['v'] })).toMatchObject({
      values: ['"2026-12-11"'],
      ids: ['2026-12-11T00:00:00Z'],
    });
});

test.each([
  [DATE, 'strict_date_optional_time', '1796947200000', '"2026-12-11T00:00:00Z"'],
  [DATE, 'strict_date_optional_time', '"2026-12-11T08:00+08:00"', '"2026-12-11T08:00+08:00"'],
  [DATE, 'yyyy-MM-dd HH:mm:ss||yyyy-MM-dd', '"2026-12-11"', '"2026-12-11"'],
  [DATE, 'epoch_second', '1796947200000', '1796947200'],
  [createDate('yyyy-dd-MM'), 'strict_date_optional_time', '"2026-11-12"', '"2026-12-11"'],
  [createDate('MM/dd/yyyy'), 'd/M/yyyy||MM/dd/yyyy', '"01/02/2026"', '"2/1/2026"'],
  [createDate('epoch_second'), 'date_optional_time||epoch_second', '86400', '"1970-01-02T00:00:00Z"'],
  [createDate('iso8601||yyyy-MM-dd HH:mm:ss'), 'iso8601', '"2026-12-11 08:00:00"', '"2026-12-11T08:00:00Z"'],
])('from %j into the format %s, %s is written as %s with a note', (sourceMapping, format, value, expected) => {
  const { values, mapping } = copyValues(sourceMapping, createDate(format), [value]);
  expect(values).toEqual([expected]);
  expect(mapping.findings.map(({ message }) => message)).toContainEqual({
    code: 'judge.reformatted',
    params: { format },
  });
});

test.each([
  [{ type: 'long', coerce: false }, {}, '12'],
  [{ type: 'long' }, { disablesCoercion: true }, '12'],
  [{ type: 'long', coerce: true }, { disablesCoercion: true }, '"12"'],
])('a quoted number is written to %j in the index %j as %s', (targetMapping, target, expected) => {
  expect(copyValues({ type: 'long' }, targetMapping, ['"12"'], { target }).values).toEqual([expected]);
});

test('a number in a text field is quoted unless the server would write it again unchanged', async () => {
  expect(copyValues({ type: 'keyword' }, undefined, ['1.10', '1e2', '-0', '0.0001']).values).toEqual([
    '"1.10"',
    '"1e2"',
    '"-0"',
    '"0.0001"',
  ]);
  await fc.assert(
    fc.property(fc.stringMatching(/^-?(0|[1-9]\d{0,9})\.\d{1,10}$/), (number) => {
      const [written] = copyValues({ type: 'keyword' }, undefined, [number]).values;
      expect([
        `"${number}"`,
        `${number.startsWith('-') ? '-' : ''}${Math.abs(number)}`.replace(/^-?\d+$/, '$&.0'),
      ]).toContain(written);
    }),
    { seed: 20_270_110, numRuns: 100 },
  );
});
