import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GOLDEN_DIRECTORY, listGoldenFiles } from '../formats/golden.fixture.ts';
import { runFormat } from '../formats/run-record.ts';
import { parseVersionedFile, readVersionedFile, serializeVersionedFile } from '../versioned-file.ts';
import { INITIAL_RUN_STATE, transitionRunState } from './run-state.ts';

const checkpoint = { splits: [], mayHaveResent: false, emptyColumns: [], altersRecords: false };
const commitChecks = { targetRowCount: 3, isVerified: true };
const commitResult = { publishedCount: 3 };

const EVENTS = {
  openWriter: { type: 'openWriter', checkpoint },
  prepareCommit: { type: 'prepareCommit', commitChecks },
  revokeCommit: { type: 'revokeCommit' },
  commit: { type: 'commit', commitResult },
  complete: { type: 'complete' },
  interrupt: { type: 'stop', status: 'interrupted' },
  fail: { type: 'stop', status: 'failed' },
  resume: { type: 'resume' },
  abandon: { type: 'abandon', isCommitIdempotent: true },
  abandonNonIdempotent: { type: 'abandon', isCommitIdempotent: false },
  close: { type: 'close' },
};

const applyEvents = (eventNames) =>
  eventNames.split(' ').reduce((state, name) => transitionRunState(state, EVENTS[name]), INITIAL_RUN_STATE);

test.each([
  ['openWriter', { stage: 'transferring', checkpoint }],
  ['openWriter prepareCommit', { stage: 'committing', checkpoint, commitChecks }],
  ['openWriter prepareCommit revokeCommit', { stage: 'transferring', checkpoint }],
  ['openWriter prepareCommit commit', { stage: 'committed', checkpoint, commitChecks, commitResult }],
  ['openWriter prepareCommit commit complete', { stage: 'done', status: 'done' }],
  ['complete', { stage: 'done', status: 'done' }],
  ['openWriter interrupt', { stage: 'transferring', status: 'interrupted', checkpoint }],
  ['openWriter prepareCommit interrupt resume openWriter', { stage: 'committing', checkpoint, commitChecks }],
  ['openWriter abandonNonIdempotent fail', { stage: 'preparing', status: 'failed' }],
  ['openWriter prepareCommit abandon fail resume', { stage: 'preparing', hasAbandonedCommit: true }],
  ['openWriter prepareCommit abandonNonIdempotent', { stage: 'closed', hasAbandonedCommit: true }],
  ['openWriter prepareCommit commit abandonNonIdempotent abandon', { stage: 'closed', hasAbandonedCommit: true }],
  ['openWriter interrupt abandon close', { stage: 'closed', status: 'cancelled' }],
  ['fail close', { stage: 'closed', status: 'failed' }],
  ['close interrupt', { stage: 'closed', status: 'interrupted' }],
])('the events [%s] produce the expected state', (eventNames, expected) => {
  expect(applyEvents(eventNames)).toEqual({ status: 'running', hasAbandonedCommit: false, ...expected });
});

test.each([
  ['openWriter', 'commit'],
  ['openWriter', 'revokeCommit'],
  ['openWriter', 'complete'],
  ['openWriter', 'close'],
  ['openWriter', 'resume'],
  ['openWriter interrupt', 'prepareCommit'],
  ['openWriter prepareCommit', 'complete'],
  ['openWriter prepareCommit commit', 'revokeCommit'],
  ['fail', 'openWriter'],
  ['fail close', 'resume'],
  ...Object.keys(EVENTS).map((name) => ['complete', name]),
])('after the events [%s], %s is not valid', (eventNames, name) => {
  const state = applyEvents(eventNames);
  expect(() => transitionRunState(state, EVENTS[name])).toThrow(`is not valid in stage ${state.stage}`);
});

test('every reachable state is read back unchanged from run.json', async () => {
  const [name] = listGoldenFiles('fake-stores/runs/*/run.json');
  const record = await readVersionedFile(join(GOLDEN_DIRECTORY, name), runFormat);
  const states = new Map([[JSON.stringify(INITIAL_RUN_STATE), INITIAL_RUN_STATE]]);
  for (const state of states.values()) {
    const text = serializeVersionedFile(runFormat, { ...record, state });
    expect(parseVersionedFile(name, runFormat, text).state).toEqual(state);
    const results = await Promise.allSettled(
      Object.values(EVENTS).map((event) => Promise.try(transitionRunState, state, event)),
    );
    for (const { value } of results) if (value) states.set(JSON.stringify(value), value);
  }
  expect(new Set([...states.values()].map(({ stage }) => stage)).size).toBe(6);
});

test('the commit and the closed flag have their version 1 keys in run.json', async () => {
  const [name] = listGoldenFiles('fake-stores/runs/*/run.json');
  const record = await readVersionedFile(join(GOLDEN_DIRECTORY, name), runFormat);
  const serializeState = (eventNames) =>
    JSON.parse(serializeVersionedFile(runFormat, { ...record, state: applyEvents(eventNames) }));
  expect(serializeState('openWriter prepareCommit commit').checkpoint.publishing).toEqual({
    held: 3,
    checked: true,
    committed: { published: 3 },
  });
  expect(serializeState('openWriter prepareCommit abandonNonIdempotent fail')).toMatchObject({
    closed: true,
    published: true,
    progress: { receipt: { status: 'failed' } },
  });
});
