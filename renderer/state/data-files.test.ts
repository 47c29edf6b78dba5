import { expect, test, vi } from 'vitest';
import { chooseJobDataFile, exportOpenSource } from './data-files.ts';
import { openJob, useJob } from './job/job-store.ts';
import { useRuns } from './run-store.ts';

const callRpc = vi.hoisted(() => vi.fn());
vi.mock('./rpc.ts', () => ({ callRpc }));

test('an export is a new job with the same source file, parameters and field settings', async () => {
  const fields = [{ from: 'email', skip: true }];
  const job = { from: { file: 'in/${day}.csv' }, to: { hive: 'warehouse', table: 't' }, accept: ['a.b'], fields };
  openJob({ text: JSON.stringify(job), path: '/jobs/load.yaml', params: { day: 'monday' } });
  callRpc.mockReset().mockResolvedValue({ path: '/out/${literal}.xlsx' });
  await exportOpenSource();
  expect(callRpc).toHaveBeenCalledExactlyOnceWith('chooseTargetFile', { suggestedName: '_day.xlsx' });
  const { path, text, draft } = useJob.getState();
  expect([path, draft.from.file, draft.to.file]).toEqual([undefined, '/jobs/in/monday.csv', '/out/${literal}.xlsx']);
  expect([draft.settings.fields, draft.settings.accept]).toEqual([fields, undefined]);
  expect(useRuns.getState().preflight).toEqual({ action: 'run', job: { text, params: { day: 'monday' } } });
});

test.each([
  ['from', { path: '/b.csv' }, { file: '/b.csv', encoding: 'gbk' }],
  ['from', { path: '/b.xlsx' }, { file: '/b.xlsx' }],
  ['from', undefined, { file: '/a.csv', encoding: 'gbk' }],
  ['to', { path: '/b.csv', isOverwriteConfirmed: true }, { file: '/b.csv', mode: 'append' }],
  ['to', { path: '/b.xlsx', isOverwriteConfirmed: true }, { file: '/b.xlsx', mode: 'replace' }],
  ['to', { path: '/b.xlsx' }, { file: '/b.xlsx' }],
])('choosing for %s the file %j results in %j', async (side, chosenFile, expectedSection) => {
  openJob({ text: 'from: { file: /a.csv, encoding: gbk }\nto: { file: /out.csv, mode: append }\n' });
  callRpc.mockResolvedValue(chosenFile);
  await chooseJobDataFile(side);
  expect(useJob.getState().rawJob[side]).toEqual(expectedSection);
});
