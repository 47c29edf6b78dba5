import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e/ui',
  // Playwright empties this directory, and Vitest writes its reports to the parent.
  outputDir: 'test-results/window',
  testMatch: '*.spec.ts',
  globalSetup: './e2e/servers/global-setup.ts',
  // Each worker would start a separate Electron process in addition to the servers.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  reporter: 'list',
});
