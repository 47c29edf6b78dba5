import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WRITE_MODES } from '#shared/model/job.ts';
import { runForager } from '../support/forager.ts';
import { putDocuments } from '../support/search.ts';
import { INITIAL_RECORDS, sharedTargets } from './shared-targets.fixture.ts';
import { dropAllDatasets, names, search } from './stores.ts';

const { mine: jobRecord, theirs: unrelatedRecord } = INITIAL_RECORDS;
const added = { label: 'new' };
const updated = { ...jobRecord, label: 'new' };

/**
 * The steps run in order, each on the state that the previous step produced. `keys` are the keys that the job writes,
 * with the label `label`. A `sync` or `replace` affects every record of the target or of its partition.
 */
const STEPS = [
  { mode: 'append', keys: ['appended'], expected: { mine: jobRecord, theirs: unrelatedRecord, appended: added } },
  {
    mode: 'create',
    keys: ['mine', 'created'],
    expected: { mine: jobRecord, theirs: unrelatedRecord, appended: added, created: added },
  },
  { mode: 'delete', keys: ['appended', 'created', 'absent'], expected: { mine: jobRecord, theirs: unrelatedRecord } },
  { mode: 'update', keys: ['mine', 'unknown'], expected: { mine: updated, theirs: unrelatedRecord } },
  {
    mode: 'upsert',
    keys: ['mine', 'upserted'],
    label: 'newer',
    expected: { mine: { ...jobRecord, label: 'newer' }, theirs: unrelatedRecord, upserted: { label: 'newer' } },
  },
  {
    mode: 'sync',
    keys: ['mine', 'theirs', 'synced'],
    expected: { mine: updated, theirs: { ...unrelatedRecord, label: 'new' }, synced: added },
  },
  { mode: 'replace', keys: ['mine', 'replaced'], expected: { mine: added, replaced: added } },
];

const sortByKey = (entries) => entries.toSorted(([left], [right]) => left.localeCompare(right));

beforeAll(async () => {
  expect(STEPS.map(({ mode }) => mode).sort()).toEqual(WRITE_MODES.toSorted());
  for (const { mode, keys, label = 'new' } of STEPS)
    await putDocuments(search, names.getName(`source_${mode}`), Object.fromEntries(keys.map((k) => [k, { k, label }])));
});
afterAll(dropAllDatasets);

describe.each(sharedTargets)('$label: a target with unrelated data and settings', (target) => {
  const name = names.getName(target.label);
  const steps = STEPS.filter(({ mode }) => target.modes?.includes(mode) ?? true);
  let unrelatedState;
  beforeAll(async () => {
    await target.createTarget(name);
    unrelatedState = await target.readUnrelatedState(name);
  });

  test.each(steps)('$mode changes only the records that the job specifies', async ({ mode, expected }) => {
    const job = {
      from: { elasticsearch: search.url, index: names.getName(`source_${mode}`) },
      to: { ...target.createSpec(name), mode },
      key: ['k'],
      otherFields: 'skip',
      accept: target.accept,
      fields: (mode === 'sync' ? target.syncFields : undefined) ?? target.fields ?? [{ from: 'k' }, { from: 'label' }],
    };
    const { code, stderr } = await runForager(['run'], { job });
    expect(code, stderr).toBe(0);
    expect(sortByKey(await target.readRecords(name))).toEqual(sortByKey(Object.entries(expected)));
    expect(await target.readUnrelatedState(name)).toEqual(unrelatedState);
  });
});
