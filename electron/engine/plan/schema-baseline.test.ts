import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createNumberedRows, createTestHarness } from '../test-harness.fixture.ts';

function createDriftHarness() {
  const harness = createTestHarness({ splits: [createNumberedRows(3)] });
  const createInput = (table, params = {}) => ({
    ...harness.createJobInput({ from: { hive: 'jdbc:hive2://fake', table }, to: { mode: 'upsert' }, key: ['id'] }),
    params,
    file: join(harness.dataDirectory, 'job.yaml'),
  });
  const runJob = async (input, options = {}) =>
    (await harness.service.startRun(input, options, () => undefined)).finished;
  const planDrift = async (input) => (await harness.service.planJob(input, harness.call)).drift;
  return { harness, createInput, runJob, planDrift };
}

test('drift is relative to the last completed run of the job, across parameter values and pruning', async () => {
  const { harness, createInput, runJob, planDrift } = createDriftHarness();
  const { run } = await runJob(createInput('t_${day}', { day: '1' }));
  rmSync(join(harness.dataDirectory, 'runs', run, 'mapping.json'));
  harness.columns = { id: 'BIGINT', v: 'STRING' };
  const input = createInput('t_${day}', { day: '2' });
  const expected = { sinceRun: run, changes: [{ field: 'id', oldType: 'INT', newType: 'BIGINT' }] };
  expect((await runJob(input, { dryRun: true })).drift).toMatchObject(expected);
  expect(await planDrift(input)).toMatchObject(expected);
  const receipt = await runJob(input);
  expect((await harness.service.getRunDetails(receipt.run)).receipt.drift).toMatchObject(expected);
  expect(await planDrift(input)).toBeUndefined();
});

test('a job that was given another source has no drift', async () => {
  const { harness, createInput, runJob, planDrift } = createDriftHarness();
  await runJob(createInput('a'));
  harness.columns = { id: 'INT', other: 'STRING' };
  expect(await planDrift(createInput('b'))).toBeUndefined();
  expect((await planDrift(createInput('a'))).changes).toHaveLength(2);
});
