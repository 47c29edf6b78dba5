import { expect, test } from 'vitest';
import { createTestHarness, withExistingRows, createNumberedRows } from '../test-harness.fixture.ts';

const keyedJob = { key: ['id'] };
const successResult = { rejected: [], skipped: [], deferred: [], overwritten: 0 };
const createOldRows = (count) => createNumberedRows(count).map(([id]) => [id, 'old']);
const createFailedReceipt = (code) => ({ status: 'failed', verified: false, error: { code } });

test.each([
  ['a new target', {}, keyedJob, 'check.count'],
  ['staging', {}, { to: { hive: 'jdbc:hive2://other' } }, 'check.count'],
  ['a shared target', withExistingRows([['-1', 'other']]), {}, 'check.missing'],
  [
    'records that exist',
    withExistingRows(createOldRows(1000)),
    { ...keyedJob, to: { mode: 'upsert' } },
    'check.different',
  ],
  ['a delete', withExistingRows(createOldRows(1000)), { ...keyedJob, to: { mode: 'delete' } }, 'check.undeleted'],
])('the run fails if a request is acknowledged but not applied: %s', async (_, target, job, code) => {
  const harness = createTestHarness({ ...target, onWrite: ({ number }) => (number === 9 ? successResult : undefined) });
  expect(await harness.run(job)).toMatchObject(createFailedReceipt(code));
});

test('verification allows for skipped rows and omitted NULLs', async () => {
  const harness = createTestHarness({
    ...withExistingRows(createOldRows(2)),
    splits: [
      [
        ['0', null],
        ['1', 'new'],
        ['2', 'new'],
      ],
    ],
  });
  const verifiedReceipt = { status: 'done', verified: true };
  expect(
    await harness.run({ ...keyedJob, to: { mode: 'upsert' }, fields: [{ from: 'v', nulls: 'omit' }] }),
  ).toMatchObject(verifiedReceipt);
  expect(harness.listRows()[0]).toEqual(['0', 'old']);
  harness.splits = [createNumberedRows(5)];
  expect(await harness.run({ ...keyedJob, to: { mode: 'create' } })).toMatchObject({
    ...verifiedReceipt,
    written: 2,
    skipped: 3,
  });
});

test('a target that alters records is verified by key only, and the receipt has a warning', async () => {
  const harness = createTestHarness({ ...withExistingRows([]), writePlan: { altersRecords: true } });
  harness.onWrite = (_, send) => {
    const result = send();
    for (const cells of harness.records.values()) cells[1] = 'changed';
    return result;
  };
  const warnings = [{ message: { code: 'check.notCompared' } }];
  expect(await harness.run(keyedJob)).toMatchObject({ verified: true, checks: { comparedCount: 0 }, warnings });
});

test('a column that is NULL in every row causes a warning', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(300).map(([id]) => [id, null])] });
  expect((await harness.run()).warnings).toMatchObject([
    { message: { code: 'check.allNull', params: { fields: 'v' } } },
  ]);
  harness.splits[0][299][1] = 'last';
  expect((await harness.run(keyedJob)).warnings).toEqual([]);
});

test('a replace retains the old data if rows were rejected or the target would shrink, unless the job allows that', async () => {
  const harness = createTestHarness({
    ...withExistingRows(createOldRows(10)),
    splits: [[...createNumberedRows(4), [null, 'no key']]],
  });
  const runReplace = (to) => harness.run({ ...keyedJob, to: { mode: 'replace', ...to } });
  expect(await runReplace()).toMatchObject({ ...createFailedReceipt('run.replaceWithRejects'), resumable: false });
  expect(await runReplace({ maxRejects: 1 })).toMatchObject(createFailedReceipt('run.wouldShrink'));
  expect([harness.listRows(), harness.stagedRecords]).toEqual([createOldRows(10), undefined]);
  expect(await runReplace({ maxRejects: 1, allowShrink: true })).toMatchObject({
    status: 'done',
    written: 4,
    rejected: 1,
  });
  expect(harness.listRows()).toEqual(createNumberedRows(4));
});

test('a run fails fast if all early rows are rejected, but not if some are accepted', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(20_000).map(([, v]) => [null, v])] });
  const failedReceipt = await harness.run(keyedJob);
  expect(failedReceipt).toMatchObject(createFailedReceipt('run.hopeless'));
  expect(failedReceipt.read).toBeLessThan(3000);
  Object.assign(harness, {
    pageRows: 5000,
    splits: [[...harness.splits[0].slice(0, 4000), ...createNumberedRows(10)]],
  });
  expect(await harness.run(keyedJob)).toMatchObject({ status: 'done', written: 10, rejected: 4000 });
  expect(await harness.run({ ...keyedJob, to: { maxRejects: 10 } })).toMatchObject(
    createFailedReceipt('run.tooManyRejects'),
  );
  harness.splits = [[[null, 'alone']]];
  expect(await harness.run(keyedJob)).toMatchObject(createFailedReceipt('run.allRejected'));
});

test('a replay sends only the rejected rows, with exact values, and never in replace mode', async () => {
  const largeIdRow = ['9007199254740993', 'a\n"b"\u2028'];
  const harness = createTestHarness({
    columns: { id: 'BIGINT', v: 'STRING' },
    splits: [[...createNumberedRows(5), largeIdRow]],
  });
  const to = { mode: 'replace', maxRejects: 1 };
  const firstReceipt = await harness.run({ to, fields: [{ from: 'id', type: 'integer' }] });
  harness.splits = [];
  expect(await harness.replay(firstReceipt, { to })).toMatchObject({
    status: 'done',
    read: 1,
    written: 1,
    replayOf: firstReceipt.run,
  });
  expect(harness.listRows()).toEqual([...createNumberedRows(5), largeIdRow]);
  expect((await harness.replay(firstReceipt, { to })).blockers).toMatchObject([{ message: { code: 'plan.repeats' } }]);
});

test('a replay sends only the rejected elements of an explode', async () => {
  const harness = createTestHarness({
    columns: { id: 'INT', n: 'ARRAY<INT>' },
    splits: [
      [
        ['1', '[1,300,2,400]'],
        ['2', '[500]'],
      ],
    ],
  });
  const createJob = (type) => ({ fields: [{ from: 'n', shape: 'explode', type }] });
  const firstReceipt = await harness.run(createJob('byte'));
  expect(firstReceipt).toMatchObject({ read: 5, written: 2, rejected: 3 });
  expect(await harness.replay(firstReceipt, createJob('integer'))).toMatchObject({ read: 3, written: 3 });
  expect(
    harness
      .listRows()
      .map(([, n]) => Number(n))
      .sort((a, b) => a - b),
  ).toEqual([1, 2, 300, 400, 500]);
});

test('a replay is blocked by a field that the original run did not read', async () => {
  const harness = createTestHarness({
    splits: [
      [
        ['1', 'a'],
        ['300', 'b'],
      ],
    ],
  });
  const firstReceipt = await harness.run({
    fields: [
      { from: 'id', type: 'byte' },
      { from: 'v', skip: true },
    ],
  });
  expect((await harness.replay(firstReceipt)).blockers).toMatchObject([
    { field: 'v', message: { code: 'plan.notInRejects' } },
  ]);
});

test('verify finds a changed and a missing row, and an extra row only in a target that the job created', async () => {
  const harness = createTestHarness({ splits: [[...createNumberedRows(1000), ['7', 'later']]] });
  await harness.run(keyedJob);
  expect(await harness.verify(keyedJob)).toMatchObject({ ok: true, sourceRows: 1001, targetRows: 1000, repeated: 1 });
  harness.records.set('1', ['1', 'changed']).set('x', ['0', 'extra']).delete('2');
  const report = await harness.verify(keyedJob);
  expect(report.mismatches.toSorted((a, b) => a.key.localeCompare(b.key))).toEqual([
    { kind: 'different', key: '1', fields: ['v'] },
    { kind: 'missing', key: '2' },
    { kind: 'extra', key: 'x' },
  ]);
  expect(await harness.verify({ ...keyedJob, to: { index: 'shared' } })).toMatchObject({
    extrasAreMismatches: false,
    extra: 1,
    missing: 1,
  });
});

test('verify counts a row that the job rejects as missing', async () => {
  const harness = createTestHarness({ splits: [[...createNumberedRows(3), ['300', 'too big']]] });
  const job = { key: ['v'], fields: [{ from: 'id', type: 'byte' }] };
  expect(await harness.run(job)).toMatchObject({ written: 3, rejected: 1, warnings: [] });
  const mismatches = [{ kind: 'missing', key: 'too big' }];
  expect(await harness.verify(job)).toMatchObject({ ok: false, rejected: 1, missing: 1, mismatches });
});

test('without a key, verify counts identical rows', async () => {
  const harness = createTestHarness({
    splits: [
      [
        ['1', 'a'],
        ['1', 'a'],
        ['2', null],
      ],
    ],
  });
  await harness.run();
  expect((await harness.verify()).ok).toBe(true);
  harness.records.delete([...harness.records.keys()][0]);
  expect(await harness.verify()).toMatchObject({ ok: false, keyed: false, missing: 1, extra: 0 });
});

test('a reject has the unquoted source value of an unusable key, and distinguishes an empty key from NULL', async () => {
  const harness = createTestHarness({
    splits: [
      [
        ['0', '1'],
        ['1', 'x'],
        ['2', null],
      ],
    ],
  });
  const spec = { key: ['v'], fields: [{ from: 'v', transforms: [{ cast: 'integer' }] }] };
  const firstReceipt = await harness.run(spec);
  const expected = [{ key: 'x' }, { key: null, code: 'value.missing-key' }];
  expect(harness.readRejects(firstReceipt)).toMatchObject(expected);
  expect(harness.readRejects(await harness.replay(firstReceipt, spec))).toMatchObject(expected);
  harness.splits = [
    [
      ['0', 'a'],
      ['1', ''],
    ],
  ];
  expect(harness.readRejects(await harness.run({ key: ['v'] }))).toMatchObject([
    { key: null, code: 'value.empty-key' },
  ]);
});
