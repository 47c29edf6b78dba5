import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createTestHarness, createNumberedRows } from '../engine/test-harness.fixture.ts';

const searchConnection = { name: 'Search', store: 'elasticsearch', url: 'http://fake' };

async function createHarnessWithConnection() {
  const harness = createTestHarness({ splits: [createNumberedRows(1)] });
  const { service } = harness;
  await service.saveConnection(searchConnection, {});
  return {
    harness,
    service,
    renameConnection: (oldName, name) => service.saveConnection({ ...searchConnection, name }, {}, oldName),
  };
}

test('saved jobs get the new name of a connection, and are otherwise unchanged', async () => {
  const { service, renameConnection } = await createHarnessWithConnection();
  const buildJobText = (name) =>
    `# Nightly\r\nfrom:\r\n  hive: Search\r\nto:\r\n  elasticsearch: ${name} # ours\r\n  index: Search\r\n`;
  const texts = [buildJobText('search'), buildJobText('other'), 'to: [broken'];
  const files = [];
  for (const text of texts) files.push((await service.saveJob({ name: 'job' }, text)).file);
  await renameConnection('Search', 'logs');
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual([buildJobText('logs'), texts[1], texts[2]]);
});

test('an external job and a stopped run still work under any former name', async () => {
  const { harness, renameConnection } = await createHarnessWithConnection();
  harness.disconnectAtRequest(1);
  const interrupted = await harness.run({ key: ['id'], to: { elasticsearch: 'Search' } });
  await renameConnection('Search', 'logs');
  await renameConnection('logs', 'events');
  harness.onWrite = undefined;
  expect((await harness.resume(interrupted)).status).toBe('done');
  expect((await harness.run({ key: ['id'], to: { elasticsearch: 'LOGS' } })).status).toBe('done');
});

test('a former name cannot remove its connection, and is released permanently when another connection takes it', async () => {
  const { harness, service, renameConnection } = await createHarnessWithConnection();
  await renameConnection('Search', 'logs');
  await expect(service.removeConnection('Search')).rejects.toThrow('connection.unknown');
  await service.saveConnection({ ...searchConnection, url: 'http://elsewhere' }, {});
  await service.removeConnection('Search');
  await expect(harness.run({ to: { elasticsearch: 'Search' } })).rejects.toThrow('connection.unknown');
});
