import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { editJob, serializeJob } from './edit-job.ts';
import { buildFieldEdits } from './field-edits.ts';
import { parseJobDocument } from './job-document.ts';
import { escapeParameters } from './parameters.ts';
import { parseJob, readJob } from './parse-job.ts';

const JOB_TEXT = `# Nightly load
version: 1
from:
  hbase: store # production
  table: events
  startRow: 007

to:
  hive: "warehouse"
  table: web.events # renamed in May
fields:
  # Personal data
  - { from: info:email, skip: true }
  - from: info:name
    to: name # asked for by finance
`;

test('an empty edit list preserves the text and its line endings', () => {
  expect(editJob(JOB_TEXT, [])).toBe(JOB_TEXT);
  expect(editJob(JOB_TEXT.replaceAll('\n', '\r\n'), [])).toBe(JOB_TEXT.replaceAll('\n', '\r\n'));
});

test('an edit changes only one line and preserves its comment', () => {
  expect(editJob(JOB_TEXT, [{ path: ['to', 'table'], value: 'web.all' }])).toBe(
    JOB_TEXT.replace('web.events', 'web.all'),
  );
  expect(editJob(JOB_TEXT, [{ path: ['key'], value: [':key'] }])).toBe(
    JOB_TEXT.replace('fields:', 'key: [ :key ]\nfields:'),
  );
});

test('entries are added, merged and removed by their indices in the original text', () => {
  const fields = ['info:email', 'info:name', 'info:age'].map((from, index) => ({
    from,
    path: [from],
    entryIndex: index < 2 ? index : undefined,
  }));
  const changes = [{ skip: undefined }, { type: 'STRING' }, { type: 'INT' }].map((change, index) => ({
    field: fields[index],
    change,
  }));
  expect(editJob(JOB_TEXT, buildFieldEdits(parseJob(JOB_TEXT), fields, changes)).split('fields:\n')[1]).toBe(
    '  # Personal data\n  - from: info:name\n    to: name # asked for by finance\n    type: STRING\n  - { from: info:age, type: INT }\n',
  );
});

test('two paths with the same dotted name are distinguished by their segments', () => {
  const fields = [
    { from: 'a.b', path: ['a.b'] },
    { from: 'a.b', path: ['a', 'b'] },
  ];
  const [edit] = buildFieldEdits({}, fields, [{ field: fields[0], change: { skip: true } }]);
  expect(edit.value).toEqual({ from: ['a.b'], skip: true });
});

test('an edit through an alias does not modify the anchor', () => {
  const text = editJob('a: &one { x: 1 }\nb: *one\n', [{ path: ['b', 'x'], value: 2 }]);
  expect(parse(text)).toEqual({ a: { x: 1 }, b: { x: 2 } });
});

test('any name round-trips, also through a standard YAML parser', async () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom(...' :#-[]{},&*!|>\'"%@`$\\\n\t?a0.仓'), minLength: 1 }),
    fc.constantFrom('null', '~', 'true', 'No', '007', '1e3', '0x1F', '.inf', '${x}', '$${x}', '---'),
  );
  await fc.assert(
    fc.property(name, (text) => {
      const buildJob = (value) => ({
        from: { store: 'hbase', connection: 'c', table: value },
        to: { store: 'hive', connection: 'c', table: 't', mode: 'append', maxRejects: 3 },
        key: [value],
        fields: [{ from: value, to: [value], skip: false, transforms: [{ default: value }] }],
      });
      const serializedJob = serializeJob(buildJob(escapeParameters(text)));
      expect(parseJob(serializedJob)).toEqual(buildJob(text));
      const file = parseJobDocument(serializedJob);
      const edited = editJob(
        serializedJob,
        [{ path: ['fields', 1], value: buildJob(escapeParameters(text)).fields[0] }],
        file,
      );
      expect(readJob(file, {})).toEqual({
        ...readJob(parseJobDocument(edited), {}),
        resolvedParameters: expect.anything(),
      });
      expect(parse(serializedJob).fields[0].from).toBe(escapeParameters(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a new entry for a field that a rule skips does not include the field', () => {
  const field = { from: 'email', path: ['email'], included: false, isSkippedByName: true };
  const getEntry = (change) => buildFieldEdits({}, [field], [{ field, change }])[0].value;
  expect(getEntry({ encoding: 'binary' })).toEqual({ from: 'email', skip: true, encoding: 'binary' });
  expect(getEntry({ skip: false })).toEqual({ from: 'email', skip: false });
});
