import { join } from 'node:path';
import { protocol } from 'electron';

const SCHEME = 'app';

export const PAGE_URL = `${SCHEME}://forager/index.html`;

// The accessible controls and the resizable panes insert style elements. No other inline or remote content is allowed.
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "worker-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Registers a custom scheme for the page, because a page loaded from `file:` could read every other file. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Chromium's `net::ERR_FILE_NOT_FOUND`. */
const FILE_NOT_FOUND_ERROR = -6;

export function serveAppPage(): void {
  // `protocol.handle` would load undici and stream each file through this process, which delays the first paint.
  protocol.registerFileProtocol(SCHEME, ({ url }, respond) => {
    const { pathname } = new URL(url);
    if (!/^\/(index\.html|assets\/[\w-][\w.-]*)$/.test(pathname)) return respond({ error: FILE_NOT_FOUND_ERROR });
    respond({
      path: join(import.meta.dirname, 'renderer', pathname),
      headers: { 'content-security-policy': CONTENT_SECURITY_POLICY },
    });
  });
}
