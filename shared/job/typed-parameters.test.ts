import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ForagerError } from '../model/errors.ts';
import { findTimeZone } from '../values/time-zone.ts';
import { editJob } from './edit-job.ts';
import { expandValues } from './expand-values.ts';
import { parseJobInput, withAbsoluteParameters } from './job-input.ts';

const referenceTime = '2024-03-10T18:30:00.000Z';
const reference = { nowMs: Date.parse(referenceTime), zone: findTimeZone('UTC') };

const createInput = (declaration, value, timezone = 'UTC') => ({
  text: `params: { p: ${declaration} }
from: { hive: a, table: t, where: "dt = '\${p}'" }
to: { hive: b, table: t }
timezone: ${timezone}
`,
  params: value === undefined ? {} : { p: value },
  referenceTime,
});
const getSubstitutedText = (input) => /'(.*)'/.exec(parseJobInput(input).from.where)[1];
const toIsoDate = (epochDays) => new Date(epochDays * 86_400_000).toISOString().slice(0, 10);
const epochDaysArbitrary = fc.integer({ min: -20_000, max: 60_000 });

test.each([
  ['{ type: date, default: yesterday }', undefined, 'UTC', '2024-03-09'],
  ['{ type: date, default: yesterday, format: yyyyMMdd }', undefined, 'Asia/Shanghai', '20240310'],
  ['{ type: date, default: yesterday }', 'today-7d', 'America/New_York', '2024-03-03'],
  ['{ type: date, format: yyyyMM }', 'today-1M', 'UTC', '202402'],
  ['{ type: date, format: dd/MM/yyyy }', '2024-02-29', 'UTC', '29/02/2024'],
  ['{ type: integer }', '9007199254740993', 'UTC', '9007199254740993'],
  ['{ default: today }', undefined, 'UTC', 'today'],
])('%s with value %s in %s is %s', (declaration, value, timezone, expected) => {
  expect(getSubstitutedText(createInput(declaration, value, timezone))).toBe(expected);
});

test.each([
  ...['2023-02-29', '', '*', 'now', 'today-1h', 'today-999999y', '2024-03-01 08:00'].map((value) => [
    '{ type: date }',
    value,
    'job.parameterNotDate',
  ]),
  ...['YYYY-MM-dd', 'yyyy-mm-dd', 'yyyyMMDD', 'yyyy-dd-MM', 'iso'].map((format) => [
    `{ type: date, format: ${format} }`,
    'today',
    'job.parameterBadFormat',
  ]),
  ['{ type: date, default: tomorrow }', 'today', 'job.parameterNotDate'],
  ['{ type: integer }', '1 OR 1', 'job.parameterNotInteger'],
  ['{ format: yyyy }', '1', 'job.parameterFormatUnused'],
  ['{ type: date }', undefined, 'job.parameterMissing'],
  ['{ type: dat }', 'today', 'job.misspeltValue'],
])('%s with value "%s" fails with %s', (declaration, value, code) => {
  expect(() => parseJobInput(createInput(declaration, value))).toThrow(code);
});

test('a default is data, like a given value', () => {
  const text = 'params: { p: { default: "*" } }\nfrom: { elasticsearch: a, index: "${p}" }\nto: { hive: b, table: t }';
  expect(() => parseJobInput({ text, params: {} })).toThrow('job.parameterSyntax');
});

test('an edit preserves params', () => {
  const input = createInput('{ type: date, default: yesterday }');
  const text = editJob(input.text, [{ path: ['to', 'table'], value: 'u' }]);
  expect(getSubstitutedText({ ...input, text })).toBe('2024-03-09');
});

test('a date is the same as ISO, in its own format and as an offset, and after it is made absolute', async () => {
  const property = fc.property(epochDaysArbitrary, (epochDays) => {
    const isoDate = toIsoDate(epochDays);
    const expected = isoDate.replaceAll('-', '');
    const offset = epochDays - Math.floor(reference.nowMs / 86_400_000);
    for (const value of [isoDate, expected, `today${offset < 0 ? '' : '+'}${offset}d`]) {
      const input = createInput('{ type: date, format: yyyyMMdd }', value);
      expect(getSubstitutedText(input)).toBe(expected);
      expect(withAbsoluteParameters(input).params).toEqual({ p: isoDate });
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  [{}, 'a, b,c', ['a', 'b', 'c']],
  [{}, '2024-02-28..2024-03-01,x', ['2024-02-28', '2024-02-29', '2024-03-01', 'x']],
  [{ type: 'text' }, 'a..b', ['a..b']],
  [{ type: 'integer' }, '08..10,-1..0', ['08', '09', '10', '-1', '0']],
  [{ type: 'date' }, '2024-03-09..today', ['today-1d', 'today+0d']],
  [{ type: 'date', format: 'yyyyMM' }, '202312..2024-02-15', ['2023-12-01', '2024-01-01', '2024-02-01']],
])('%j expands %s', (declaration, list, expected) => {
  expect(expandValues(list, { name: 'p', ...declaration }, reference)).toEqual(expected);
});

test.each([
  [{}, 'a,,b', 'batch.emptyValue'],
  [{}, '20240130..20240202', 'batch.badRange'],
  [{}, 'yesterday..today', 'batch.badRange'],
  [{ type: 'date' }, '2024-01-01..', 'batch.badRange'],
  [{ type: 'date' }, 'today..yesterday', 'batch.reversedRange'],
  [{ type: 'date' }, 'today,x', 'job.parameterNotDate'],
  [{ type: 'date' }, '0001-01-01..9999-01-01', 'batch.tooLarge'],
  [{ type: 'integer' }, '1..1000,1', 'batch.tooLarge'],
])('%j refuses %s with %s', (declaration, list, code) => {
  expect(() => expandValues(list, { name: 'p', ...declaration }, reference)).toThrow(code);
});

test('a range has each of its dates once, in order', async () => {
  const property = fc.property(epochDaysArbitrary, fc.integer({ min: 1, max: 70 }), (first, length) => {
    const expected = Array.from({ length }, (_, index) => toIsoDate(first + index));
    expect(expandValues(`${expected[0]}..${expected.at(-1)}`, { name: 'p' }, reference)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1 });
});

test('any list expands to at most 1,000 non-empty values, or fails with a usage error', async () => {
  const token = fc.constantFrom('..', ',', '.', '-', '+', ' ', '0', '7', 'd', 'y', 'today', '2024-02-29', '*');
  const type = fc.constantFrom(undefined, 'date', 'integer', 'text');
  const property = fc.property(fc.array(token, { maxLength: 6 }), type, (tokens, parameterType) => {
    try {
      const values = expandValues(tokens.join(''), { name: 'p', type: parameterType }, reference);
      return values.length > 0 && values.length <= 1000 && !values.includes('');
    } catch (error) {
      return error instanceof ForagerError && error.record.class === 'usage';
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
