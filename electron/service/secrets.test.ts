import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { createTestHarness, createStoreError, createNumberedRows } from '../engine/test-harness.fixture.ts';

const searchConnection = { name: 'Search', store: 'elasticsearch', url: 'http://me:hunter2@fake' };
const getTargetEndpoint = (harness) =>
  harness.endpoints.findLast(({ connection }) => connection.store === 'elasticsearch');

afterEach(() => vi.unstubAllEnvs());

async function createHarnessWithConnection(overrides) {
  const harness = createTestHarness({ splits: [createNumberedRows(1)] });
  return { harness, saved: await harness.service.saveConnection({ ...searchConnection, ...overrides }, {}) };
}

test('a secret in a pasted URL is stored in the keychain, and used only by jobs that name the connection', async () => {
  const { harness, saved } = await createHarnessWithConnection({ proxy: 'http://you:sesame@proxy:3128' });
  expect(saved).toMatchObject({ url: 'http://fake', user: 'me', proxy: 'http://you@proxy:3128' });
  expect(readFileSync(join(harness.dataDirectory, 'connections/search.json'), 'utf8')).not.toMatch(/hunter2|sesame/);
  await harness.run({ key: ['id'], to: { elasticsearch: 'Search' } });
  expect(getTargetEndpoint(harness).secrets).toEqual({ password: 'hunter2', proxyPassword: 'sesame' });
  await harness.run({ key: ['id'], to: { elasticsearch: 'http://fake' } });
  expect(getTargetEndpoint(harness).secrets).toEqual({});
});

test('a stored secret is retained after a rename, but not after a change of address', async () => {
  const { harness, saved } = await createHarnessWithConnection();
  const renamed = await harness.service.saveConnection({ ...saved, name: 'logs' }, {}, 'Search');
  expect([...harness.keychain]).toEqual([['logs', { password: 'hunter2' }]]);
  expect((await harness.service.listConnections()).connections).toEqual([renamed]);
  const moved = { ...renamed, url: 'http://elsewhere' };
  await harness.service.testConnection(moved, {}, harness.call);
  expect(getTargetEndpoint(harness).secrets).toEqual({});
  expect((await harness.service.saveConnection(moved, {}, 'logs')).secrets).toEqual({ password: 'ask' });
  expect(harness.keychain.size).toBe(0);
});

test('secrets are read from the environment or a file, and the error for a missing one names its variable', async () => {
  const { harness } = await createHarnessWithConnection({
    url: 'http://fake',
    secrets: { password: { env: 'SEARCH_PASSWORD' } },
  });
  await expect(harness.run({ to: { elasticsearch: 'Search' } })).rejects.toThrow('SEARCH_PASSWORD');

  const file = join(harness.dataDirectory, 'password.txt');
  writeFileSync(file, '\ufeff two words \r\n');
  await harness.service.saveConnection(
    { ...searchConnection, url: 'http://fake', secrets: { password: { file } } },
    {},
    'Search',
  );
  await harness.service.testConnection('Search', {}, harness.call);
  expect(getTargetEndpoint(harness).secrets).toEqual({ password: ' two words ' });

  vi.stubEnv('FORAGER_TO_USER', 'cron').stubEnv('FORAGER_TO_API_KEY', 'key');
  await harness.run();
  const credentials = harness.endpoints.slice(-2).map(({ connection, secrets }) => [connection.user, secrets]);
  expect(credentials).toEqual([
    [undefined, {}],
    ['cron', { apiKey: 'key' }],
  ]);
});

test("a password that a server's error quotes is redacted in the receipt", async () => {
  const { harness } = await createHarnessWithConnection();
  harness.onWrite = () => Promise.reject(createStoreError('fatal', `bad login hunter2 ${btoa('me:hunter2')}`));
  expect((await harness.run({ to: { elasticsearch: 'Search' } })).error.detail).toBe('bad login *** ***');
});

test('a connection that is read-only, unknown or of another store is rejected as a target', async () => {
  const { harness } = await createHarnessWithConnection({ readOnly: true });
  await expect(harness.run({ to: { elasticsearch: 'Search' } })).rejects.toThrow('connection.notATarget');
  await expect(harness.run({ to: { elasticsearch: '../nope' } })).rejects.toThrow('connection.unknown');
  await expect(harness.run({ to: { hive: 'Search' } })).rejects.toThrow('connection.otherStore');
  await expect(harness.service.saveConnection({ ...searchConnection, name: 'search' }, {})).rejects.toThrow(
    'connection.exists',
  );
  expect(harness.endpoints).toEqual([]);
});

test("resume and discard fail if the connection's address has changed", async () => {
  const { harness } = await createHarnessWithConnection();
  harness.disconnectAtRequest(1);
  const firstReceipt = await harness.run({ to: { elasticsearch: 'Search' } });
  await harness.service.saveConnection({ ...searchConnection, url: 'http://elsewhere' }, {}, 'Search');
  await expect(harness.resume(firstReceipt)).rejects.toThrow('run.connectionMoved');
  await expect(harness.service.discardRun(firstReceipt.run, harness.call)).rejects.toThrow('run.connectionMoved');
});

test('saveConnection rejects a URL with unrecognized text', async () => {
  await expect(createHarnessWithConnection({ url: 'http://fake login hunter2' })).rejects.toThrow('connection.badUrl');
});

test.each([
  ['jdbc:hive2://fake/db -n me -p hunter2', 'jdbc:hive2://fake/db'],
  ['beeline -u jdbc:hive2://fake/db -n me -p hunter2', 'jdbc:hive2://fake/db'],
  ['jdbc:hive2://fake/db;ssl=true me hunter2', 'jdbc:hive2://fake/db;ssl=true'],
  ['me:hunter2@fake:9200', 'https://fake:9200'],
  ['http://fake -u me:hunter2', 'http://fake'],
  ['http://fake?password=hunter2', 'http://fake'],
  ['jdbc:hive2://fake/db me hunter2;ssl=true', 'jdbc:hive2://fake/db;ssl=true'],
  ['jdbc:hive2://fake/db;httpPath=a hunter2;ssl=true?a.b=c d', 'jdbc:hive2://fake/db;httpPath=a;ssl=true?a.b=c d'],
  ['jdbc:hive2://fake/db me x;hunter2;ssl=true', 'jdbc:hive2://fake/db;ssl=true'],
  ['jdbc:hive2://fake:2181, other:2181/db', 'jdbc:hive2://fake:2181,other:2181/db'],
])('a stored connection with the URL %j is listed and rewritten as %j', async (storedUrl, expectedUrl) => {
  const { harness } = await createHarnessWithConnection({ url: 'http://fake' });
  const file = join(harness.dataDirectory, 'connections/search.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('http://fake', storedUrl));
  expect((await harness.service.listConnections()).connections).toMatchObject([{ url: expectedUrl }]);
  expect(readFileSync(file, 'utf8')).not.toContain('hunter2');
});
