import { resolveElectronRuntime } from '#build/electron-runtime.ts';
import { hasDisplay } from '#build/open-window.ts';
import { projectDirectory } from '#build/project.ts';
import { getServer } from '../servers/index.ts';

// Chromium's sandbox cannot start as root, nor in most containers.
export const TEST_FLAGS = ['--no-sandbox', '--disable-gpu'];

/** Returns a `DISPLAY` variable for a virtual display, or no variables if the machine has a display. */
export async function getDisplayEnv(): Promise<Record<string, string>> {
  return hasDisplay ? {} : { DISPLAY: (await getServer('xvfb')).display };
}

/** Returns the options with which Playwright's `_electron.launch` opens the built app. */
export async function getElectronLaunchOptions(args: string[] = [], env: Record<string, string> = {}) {
  const { ELECTRON_RUN_AS_NODE, ...inheritedEnv } = process.env as Record<string, string>;
  return {
    executablePath: (await resolveElectronRuntime()).executable,
    args: [projectDirectory, ...args, ...TEST_FLAGS],
    env: { ...inheritedEnv, ...(await getDisplayEnv()), ...env },
  };
}
