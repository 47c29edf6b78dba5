import { join } from 'node:path';
import { expect, test } from 'vitest';
// This import mocks `electron`, so it must precede the module under test.
import { protocol } from './main-process.fixture.ts';
import { serveAppPage } from './app-page.ts';

function requestPath(path) {
  serveAppPage();
  const [, handleRequest] = protocol.registerFileProtocol.mock.lastCall;
  return new Promise((resolve) => handleRequest({ url: `app://forager${path}` }, resolve));
}

test.each(['/index.html', '/assets/index-a1.js'])('%s is served with the content security policy', async (path) => {
  const response = await requestPath(path);
  expect(response.path).toBe(join(import.meta.dirname, 'renderer', path));
  expect(response.headers['content-security-policy']).toContain("default-src 'none'");
});

test.each(['/../main.js', '/assets/../../main.js', '/assets/..%2f..%2fmain.js', '/assets/..\\..\\main.js'])(
  '%s is outside the page directory, and is not read',
  async (path) => {
    expect(await requestPath(path)).toEqual({ error: -6 });
  },
);
