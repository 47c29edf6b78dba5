import { expect, test } from 'vitest';
import { parseJob } from '#shared/job/parse-job.ts';
import { sourceSpec } from '#shared/rpc/inputs.ts';
import { createTestHarness } from '../engine/test-harness.fixture.ts';

test("a plan reuses the editor's sample until the source changes, and a run never does", async () => {
  const harness = createTestHarness();
  const { service, call } = harness;
  // The RPC validation in the main process reorders the keys.
  await service.sampleSource(sourceSpec.parse(parseJob(harness.createJobInput().text).from), [], call);
  expect((await service.planJob(harness.createJobInput({ key: ['id'] }), call)).sampledRowCount).toBe(5);
  expect(harness.sampleCount).toBe(1);
  await harness.run();
  harness.columns = { id: 'BIGINT', v: 'STRING' };
  await service.planJob(harness.createJobInput(), call);
  expect(harness.sampleCount).toBe(3);
});
