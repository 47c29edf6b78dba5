import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { isRoot } from '#e2e/servers/install/programs.ts';
import { resolveElectronRuntime } from './electron-runtime.ts';
import { projectDirectory } from './project.ts';

export const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** Starts the built app with `args` and returns its exit code. */
export async function openWindow(args: string[], env: NodeJS.ProcessEnv = {}): Promise<number> {
  const { executable } = await resolveElectronRuntime();
  // Chromium's sandbox cannot start as root.
  const child = spawn(executable, [projectDirectory, ...args, ...(isRoot ? ['--no-sandbox'] : [])], {
    // npm runs scripts in the project directory, but a job path is relative to the directory in which the user ran npm.
    cwd: process.env.INIT_CWD,
    // Terminals in Electron-based editors set ELECTRON_RUN_AS_NODE, which would start the app as plain Node.js.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...env },
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.once(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  return code ?? 1;
}
