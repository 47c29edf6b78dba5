import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const formatImport = (file) => `await import(${JSON.stringify(new URL(file, import.meta.url).href)})`;

const OWNER_SCRIPT = `
  const scope = (${formatImport('./scope.ts')}).getRunDirectory();
  const { Launch } = ${formatImport('./launch.ts')};
  const launch = new Launch(scope + '/idle-server', 'test');
  launch.writeFile('log', '');
  launch.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)', launch.directory]);
  console.log(launch.directory);
  setInterval(() => {}, 1000);
`;

function isProcessAlive(pid) {
  try {
    return process.kill(pid, 0) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('a server is stopped and its directory is deleted when the owner process is killed', async () => {
  const env = { ...process.env, FORAGER_SERVER_SCOPE: undefined };
  const owner = spawn(process.execPath, ['--input-type=module', '-e', OWNER_SCRIPT], { env });
  const directory = String(await once(owner.stdout, 'data')).trim();
  const pid = Number(readFileSync(join(directory, 'pids'), 'utf8'));
  expect(isProcessAlive(pid)).toBe(true);

  owner.kill('SIGKILL');

  await expect.poll(() => isProcessAlive(pid) || existsSync(directory), { timeout: 120_000 }).toBe(false);
});
