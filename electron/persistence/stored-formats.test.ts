import { cpSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestHarness, createNumberedRows } from '../engine/test-harness.fixture.ts';

const goldenDirectory = join(import.meta.dirname, 'formats/golden/version-1/fake-stores');
const [run] = readdirSync(join(goldenDirectory, 'runs'));

/**
 * Creates a harness with a version 1 data directory from another host, whose run crashed before it sent its second
 * split.
 */
function createGoldenHarness() {
  const records = new Map(createNumberedRows(3).map((row) => [row[1], row]));
  const harness = createTestHarness({
    splits: [[], createNumberedRows(3, 3)],
    hasPositions: true,
    exists: true,
    records,
  });
  cpSync(goldenDirectory, harness.dataDirectory, { recursive: true });
  utimesSync(join(harness.dataDirectory, 'runs', run, 'run.json'), 0, 0);
  harness.keychain.set('Search', { password: 'sesame' });
  return harness;
}

test('connections, jobs and runs of version 1 can be used', async () => {
  const harness = createGoldenHarness();
  expect((await harness.service.listConnections()).connections).toMatchObject([
    { name: 'Search', user: 'me', secrets: { password: 'keychain' } },
  ]);
  expect((await harness.service.listRuns()).runs).toMatchObject([{ run, status: 'interrupted', resumable: true }]);
  const receipt = await harness.resume({ run });
  expect(receipt).toMatchObject({ status: 'done', read: 7, written: 6, rejected: 1, checks: { lookupCount: 6 } });
  expect([harness.readCalls, harness.readRejects(receipt)]).toMatchObject([
    [[1, 0]],
    [{ key: 'too big', field: 'id' }],
  ]);

  const [{ name, file }] = await harness.service.listJobs();
  const plan = await harness.service.planJob({ text: await harness.service.readJob(file), params: {} }, harness.call);
  expect([name, plan.blocked]).toEqual(['numbers', false]);
});

test('a password in the URL of a version 1 run is removed from disk, and the run still resumes', async () => {
  const harness = createGoldenHarness();
  const directory = join(harness.dataDirectory, 'runs', run);
  const file = join(directory, 'run.json');
  const record = JSON.parse(readFileSync(file, 'utf8'));
  record.connections.to.url += ' me hunter2';
  record.progress.receipt.warnings.push({
    severity: 'warning',
    message: { code: 'net.broken', params: { url: record.connections.to.url } },
  });
  writeFileSync(file, JSON.stringify(record));
  utimesSync(file, 0, 0);
  expect(JSON.stringify(await harness.service.getRunDetails(run))).not.toContain('hunter2');
  await harness.service.pruneRowData();
  for (const name of readdirSync(directory))
    expect(readFileSync(join(directory, name), 'utf8')).not.toContain('hunter2');
  expect(await harness.resume({ run })).toMatchObject({ status: 'done', written: 6 });
});

test.each([
  ['store.newer', '{"version":2,"unheardOf":true}'],
  ['store.damaged', '{"version":1,"name":"Sea'],
  ['store.damaged', '{"version":1}'],
  ['store.damaged', ''],
])('%s is reported for %j, and the file is not modified', async (code, text) => {
  const { dataDirectory, service, call, resume } = createGoldenHarness();
  const files = [join(dataDirectory, 'connections/search.json'), join(dataDirectory, 'runs', run, 'run.json')];
  for (const file of files) writeFileSync(file, text);
  const connection = { name: 'Search', store: 'elasticsearch', url: 'http://other' };
  const operations = [
    () => service.saveConnection(connection, {}),
    () => service.removeConnection('Search'),
    () => resume({ run }),
    () => service.discardRun(run, call),
  ];
  for (const operation of operations) await expect(operation()).rejects.toThrow(code);
  await service.saveConnection({ ...connection, name: 'Other' }, {});
  expect(await service.listConnections()).toMatchObject({
    connections: [{ name: 'Other' }],
    unreadable: [{ code, params: { file: files[0] } }],
  });
  expect(await service.listRuns()).toMatchObject({ runs: [], unreadable: [{ code, params: { file: files[1] } }] });
  expect(files.map((file) => readFileSync(file, 'utf8'))).toEqual([text, text]);
});

test('saving a job overwrites neither a job of the same name nor a newer version, and stays in the jobs directory', async () => {
  const { dataDirectory, service } = createGoldenHarness();
  expect((await service.saveJob({ name: 'Numbers' }, 'version: 1')).name).toBe('Numbers 2');
  const { name, file } = await service.saveJob({ name: '../50%: a/b' }, 'version: 2');
  expect([name, join(file, '..')]).toEqual(['../50%: a/b', join(dataDirectory, 'jobs')]);
  await expect(service.saveJob({ file }, 'version: 1')).rejects.toThrow('store.newer');
  expect(await service.readJob(file)).toBe('version: 2');
});
