import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { chromium } from '@playwright/test';
import { getDisplayEnv, TEST_FLAGS } from '../support/electron.ts';

/**
 * Opens `jobPath` in an installed app, and runs it until the receipt is verified. Playwright's Electron launcher needs
 * `--inspect`, which the fuses disable, so the page is driven through Chromium's debugging port.
 */
export async function runInPackagedWindow(executable: string, jobPath: string, env: NodeJS.ProcessEnv): Promise<void> {
  const app = spawn(executable, [jobPath, ...TEST_FLAGS, '--lang=en-US', '--remote-debugging-port=0'], {
    env: { ...process.env, ...env, ...(await getDisplayEnv()) },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(app, 'exit');
  try {
    const [context] = (await chromium.connectOverCDP(await readDebuggerAddress(app.stderr))).contexts();
    const page = context?.pages()[0] ?? (await context?.waitForEvent('page'));
    if (!page) throw new Error('The app opened no window');
    page.setDefaultTimeout(120_000);
    await page.getByRole('tabpanel').getByRole('cell').first().waitFor();
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Start', exact: true }).click();
    await page.getByText('Checked against the target').waitFor();
  } finally {
    app.kill();
    await exited;
  }
}

async function readDebuggerAddress(log: Readable): Promise<string> {
  for await (const line of createInterface(log)) {
    const [address] = /ws:\/\/\S+/.exec(line) ?? [];
    if (address) return address;
  }
  throw new Error('The app exited before it opened its debugging port');
}
