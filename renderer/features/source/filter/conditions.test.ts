import { expect, test } from 'vitest';
import { editJob } from '#shared/job/edit-job.ts';
import { getRawJob, parseJobDocument } from '#shared/job/job-document.ts';
import { parseJob } from '#shared/job/parse-job.ts';
import { buildConditionEdits, buildSelectionEdits, listRawConditions } from '#renderer/state/data/filter-conditions.ts';
import { toCondition, toTerms } from './condition-terms.ts';

const JOB = 'version: 1\nfrom: { elasticsearch: search, index: orders }\nto: { hive: warehouse, table: orders }\n';
const listConditions = (text) => listRawConditions(getRawJob(parseJobDocument(text)));
const applySelections = (...selections) =>
  selections.reduce(
    (text, [path, selection]) => editJob(text, buildSelectionEdits(listConditions(text), path, selection)),
    JOB,
  );

test.each(['007', 'true', 'null', '', '${day}', '1e3', 'a: b # c'])('the selected value %j stays text', (value) => {
  expect(parseJob(applySelections([['status'], { value }]), {}).from.filter).toEqual([{ field: 'status', eq: value }]);
});

test('selections reuse a condition on the same field only if that cannot widen the filter', () => {
  const text = applySelections(
    [['status'], { value: 'PAID', isExcluded: true }],
    [['status'], { value: 'NEW', isExcluded: true }],
    [['total'], { start: '0', end: '100', isInterior: false }],
    [['total'], { start: '10', end: '20', isInterior: true }],
    [['total'], { start: '18', end: '21', isInterior: false }],
    [['user', 'e.mail'], { value: null }],
    [['user', 'e.mail'], { value: null }],
  );
  expect(parseJob(text, {}).from.filter).toEqual([
    { field: 'status', notIn: ['PAID', 'NEW'] },
    { field: 'total', gte: '10', lt: '20' },
    { field: 'total', gte: '18', lt: '21' },
    { field: ['user', 'e.mail'], exists: false },
  ]);
});

test('removing the last condition removes the key', () => {
  const text = applySelections([['status'], { value: 'PAID' }]);
  expect(editJob(text, buildConditionEdits(listConditions(text), 0, undefined))).not.toContain('filter');
});

test('the form preserves every operator of a condition', () => {
  const operands = { eq: 'a', in: ['a', 'b'], ne: 'c', notIn: ['d'], gt: '1', lte: '9', contains: 'x', exists: true };
  const condition = { field: 'code', ...operands };
  expect(toCondition('code', toTerms(condition))).toEqual(condition);
  expect(toCondition('code', [{ operator: 'is', values: [] }])).toBeUndefined();
});
