// Runs before each npm script, so that any of them works in a fresh clone. It imports no package.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function isInstalled([directory, { version, optional, devOptional }]) {
  const manifest = `${directory || '.'}/package.json`;
  if (!directory || !existsSync(manifest)) return !directory || optional || devOptional;
  return readJson(manifest).version.replace(/^v/, '') === version;
}

if (!Object.entries(readJson('package-lock.json').packages).every(isInstalled)) {
  console.error('Installing packages');
  const { status } = spawnSync('npm ci --global=false --include=dev --loglevel=error', {
    shell: true,
    stdio: ['ignore', 2, 2],
  });
  process.exitCode = status ?? 1;
}
