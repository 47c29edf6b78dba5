import { readFile } from 'node:fs/promises';
import { installSystemPackages } from '../install/debian.ts';
import { findProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';

export interface DisplayServer {
  /** The value for `DISPLAY`. */
  display: string;
}

/** Starts a virtual X display, for a Linux machine that has no display. */
export async function startXvfb(launch: Launch): Promise<DisplayServer> {
  if (!findProgram('Xvfb')) await installSystemPackages('A window with no display', ['xvfb']);
  // Xvfb selects a free display number, and prints it when it is ready.
  launch.spawn('Xvfb', [
    '-displayfd',
    '1',
    '-screen',
    '0',
    '1920x1200x24',
    '-nolisten',
    'tcp',
    '-noreset',
    '-fbdir',
    launch.directory,
  ]);
  return launch.waitUntil(async () => {
    const match = /^\d+$/m.exec(await readFile(launch.resolvePath('log'), 'utf8'));
    if (!match) throw new Error('Xvfb has not chosen a display yet');
    return { display: `:${match[0]}` };
  });
}
