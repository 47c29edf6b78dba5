import { cpSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestHarness } from '#electron/engine/test-harness.fixture.ts';

const goldenDirectory = join(import.meta.dirname, '../formats/golden/version-1/fake-stores');
const [run] = readdirSync(join(goldenDirectory, 'runs'));

test.each([
  ['the retention pass', ({ service }) => service.pruneRowData()],
  ['a discard', ({ service, call }) => service.discardRun(run, call)],
])('%s removes the password from the log of a version 1 run', async (_, openRun) => {
  const harness = createTestHarness();
  cpSync(goldenDirectory, harness.dataDirectory, { recursive: true });
  harness.keychain.set('Search', { password: 'sesame' });
  const [recordFile, logFile] = ['run.json', 'log.jsonl'].map((name) => join(harness.dataDirectory, 'runs', run, name));
  const record = JSON.parse(readFileSync(recordFile, 'utf8'));
  record.connections.to.url += ' me hunter2';
  writeFileSync(recordFile, JSON.stringify(record));
  utimesSync(recordFile, 0, 0);
  const error = { code: 'net.broken', params: { address: 'me hunter2' }, detail: record.connections.to.url };
  writeFileSync(logFile, `${JSON.stringify({ error, msg: 'ended' })}\n{"detail":"hunter2`);

  await openRun(harness);
  expect(readFileSync(logFile, 'utf8')).toBe('{"error":{"code":"net.broken"},"msg":"ended"}\n');
});
