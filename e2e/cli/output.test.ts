import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory, DEFAULT_PROGRAM, runForager } from '../support/forager.ts';

test('a result that cannot be written is an error', () => {
  const output = openSync('/dev/full', 'w');
  onTestFinished(() => closeSync(output));
  const { status, stderr } = spawnSync(process.execPath, [DEFAULT_PROGRAM, 'runs', '--json'], {
    env: { ...process.env, LC_ALL: 'C.UTF-8', FORAGER_HOME: createTempDirectory() },
    stdio: ['ignore', output, 'pipe'],
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/standard output: ENOSPC/)]);
});

test('a job file without an end is refused at the size limit', async () => {
  const { code, stderr } = await runForager(['plan', '/dev/zero']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('limit of 8 MB')]);
});
