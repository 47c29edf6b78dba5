import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory } from '../support/forager.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import {
  createNumberedDocuments,
  isBulkRequest,
  parseBulkItems,
  startTestProxy,
  createRange,
} from './faults.fixture.ts';

const search = await getServer('es8');
const names = createScratchNames({ search });
afterAll(names.cleanUp);

const MARKER_PASSWORD = 'mark-7f3a91c2';
const BASIC_CREDENTIALS = btoa(`me:${MARKER_PASSWORD}`);

test('a marker password is sent to its server and appears in no file, log or output', async () => {
  const index = names.getName('source');
  await putDocuments(search, index, createNumberedDocuments(createRange(5)));
  let intercept;
  const proxy = await startTestProxy(search, (request) => intercept?.(request));
  const createLeakingError = (type) => ({
    type,
    reason: `the login Basic ${BASIC_CREDENTIALS} (me, ${MARKER_PASSWORD}) is no good`,
  });
  const home = createTempDirectory();
  const outputs = [];
  const runCommand = async (args, options) => {
    const result = await runForager(args, { home, env: { SEARCH_PASSWORD: MARKER_PASSWORD }, ...options });
    outputs.push(result.stdout, result.stderr);
    return result;
  };
  const createJob = (elasticsearch) => ({
    from: { elasticsearch: search.url, index },
    to: { elasticsearch, index: names.getName('copy'), maxRejects: 5 },
  });
  const urlWithCredentials = proxy.url.replace('//', `//me:${MARKER_PASSWORD}@`);

  await Promise.all([
    runCommand(['connections', 'add', 'pasted', urlWithCredentials]),
    runCommand(['connections', 'add', 'search', proxy.url, '--user', 'me', '--password-env', 'SEARCH_PASSWORD']),
    runCommand(['run'], { job: createJob(urlWithCredentials) }).then(({ code }) => expect(code).toBe(2)),
  ]);

  // The server echoes the credentials in a retried error, in each reject, and then in an authentication error.
  let bulkCount = 0;
  intercept = (request) => {
    if (!isBulkRequest(request)) return undefined;
    if (++bulkCount === 1) return { status: 503, body: { error: createLeakingError('unavailable') } };
    const items = parseBulkItems(request).map(() => ({
      index: { status: 400, error: createLeakingError('document_parsing_exception') },
    }));
    return { status: 200, body: { errors: true, items } };
  };
  const { json } = await runCommand(['run'], { job: createJob('search') });
  expect(json).toMatchObject({ rejected: 5, retries: 1 });
  expect(new Set(proxy.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Basic ${BASIC_CREDENTIALS}`]),
  );

  intercept = () => ({ status: 401, body: { error: createLeakingError('security_exception') } });
  const failures = await Promise.all([
    runCommand(['run'], {
      job: createJob(proxy.url),
      env: { FORAGER_TO_USER: 'me', FORAGER_TO_PASSWORD: MARKER_PASSWORD },
      json: false,
    }),
    runCommand(['connections', 'test', 'search']),
    runCommand(['show', json.run, '--report', join(home, 'report.txt'), '--rejects-csv', join(home, 'rejects.csv')]),
  ]);
  expect(failures.map(({ code }) => code)).toEqual([1, 1, 0]);

  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const allText = [...outputs, ...files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8'))].join(
    '\n',
  );
  expect(allText).toContain('is no good');
  expect(allText).not.toMatch(new RegExp(`${MARKER_PASSWORD}|${BASIC_CREDENTIALS}`));
});
