import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTranslator } from '#shared/i18n/translate.ts';
import { createFinding } from '#shared/model/finding.ts';
import { createTestHarness, createNumberedRows } from '#electron/engine/test-harness.fixture.ts';
import { SavedConnections } from '#electron/persistence/connections/saved-connections.ts';
import {
  GOLDEN_DIRECTORY,
  listGoldenFiles,
  readGoldenJson,
  readGoldenText,
} from '#electron/persistence/formats/golden.fixture.ts';
import { RunHistory } from '#electron/persistence/runs/run-history.ts';
import { toRunProgress } from '#electron/persistence/runs/run-record.ts';
import { importScript } from '#electron/storage-handlers/import/import-script.ts';
import { serializeConnection, serializeConnectionReport, serializeRemoval } from './connections.ts';
import { serializeFailure } from './messages.ts';
import { serializePlan, serializePreview } from './plans.ts';
import { serializeReceipt, serializeVerifyReport } from './runs.ts';
import { serializeExport, serializeImport } from './scripts.ts';

const t = createTranslator('en');
const readOutput = (name) => readGoldenJson(`output/${name}.json`);

/** Lists each key path with its JSON type. Null matches any type, and the keys of `values` and `phases` vary. */
function listKeyPaths(value, path = '') {
  if (value === null) return [path];
  if (Array.isArray(value))
    return [`${path}: array`, ...value.flatMap((element) => listKeyPaths(element, `${path}[]`))];
  if (typeof value !== 'object' || /\.(values|phases)$/.test(path)) return [path, `${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, member]) => listKeyPaths(member, `${path}.${key}`));
}

function expectReleasedKeys(name, output) {
  const paths = new Set(listKeyPaths(JSON.parse(JSON.stringify(output))));
  expect(
    [...new Set(listKeyPaths(readOutput(name)))].filter((path) => !paths.has(path)),
    name,
  ).toEqual([]);
}

async function serializeStoredReceipt(dataDirectory, run) {
  const record = await new RunHistory(join(GOLDEN_DIRECTORY, dataDirectory)).readRecord(run);
  return serializeReceipt(toRunProgress(record).receipt, t);
}

test('a stored run is printed with the same keys and values, except for its path and message text', async () => {
  const outputs = listGoldenFiles('output/run-to-*.json').map((file) => /run-to-\w+/.exec(file)[0]);
  for (const name of [...outputs, 'run-rejects', 'show', 'replay']) {
    const expected = readOutput(name);
    const dataDirectory = outputs.includes(name) ? name.replace('run', 'completed') : 'completed-with-rejects';
    const output = await serializeStoredReceipt(dataDirectory, expected['run']);
    expectReleasedKeys(name, output);
    for (const key of ['rejects', 'warnings', 'remains']) delete expected[key];
    delete expected['error']?.['message'];
    expect(output, name).toMatchObject(expected);
  }
});

test('the receipts of blocked, interrupted, resumed and discarded runs have the released keys', async () => {
  const harness = createTestHarness({ source: { countRows: async () => 1000 } });
  const blocked = await harness.run({ key: ['missing'] });
  harness.disconnectAtRequest(3);
  const interrupted = await harness.run({ key: ['id'] });
  harness.onWrite = undefined;
  const resumed = await harness.resume(interrupted);
  const receipts = [blocked, interrupted, resumed].map((receipt) =>
    serializeReceipt({ ...receipt, job: 'job.yaml' }, t),
  );
  expectReleasedKeys('run-blocked', receipts[0]);
  const allKeys = new Set(receipts.flatMap((receipt) => listKeyPaths(receipt)));
  for (const name of listGoldenFiles('output/{runs,resume,discard}-*.json')) {
    const [receipt] = [readGoldenJson(name)].flat();
    delete receipt['warnings'];
    expect(
      listKeyPaths(receipt).filter((path) => !allKeys.has(path)),
      name,
    ).toEqual([]);
  }
});

test('plan, preview and verify print the released keys', async () => {
  const writePlan = { actions: [{ code: 'error.cancelled' }], definition: { language: 'json', text: '{}' } };
  const harness = createTestHarness({
    splits: [createNumberedRows(3)],
    writePlan,
    source: { countRows: async () => 3 },
  });
  harness.splits[0][1][0] = '99999';
  const spec = { key: ['v'], fields: [{ from: 'id', type: 'short' }] };
  expectReleasedKeys(
    'plan',
    serializePlan(await harness.service.planJob(harness.createJobInput(spec), harness.call), t),
  );
  expectReleasedKeys(
    'preview',
    serializePreview(await harness.service.previewJob(harness.createJobInput(spec), 3, harness.call), t),
  );
  await harness.run(spec);
  expectReleasedKeys('verify', serializeVerifyReport(await harness.verify(spec)));
});

test('connections are printed with the same keys and values', async () => {
  const { connections } = await new SavedConnections(join(GOLDEN_DIRECTORY, 'completed-with-rejects')).list();
  const outputs = connections.map(serializeConnection);
  expect(outputs).toEqual(readOutput('connections-list'));
  expect(outputs).toEqual([readOutput('connections-add-minimal'), readOutput('connections-add')]);
  expect(serializeRemoval('Search')).toEqual(readOutput('connections-remove'));
  const steps = [{ step: 'name', status: 'passed', note: { code: 'error.cancelled' } }];
  expectReleasedKeys('connections-test', serializeConnectionReport({ ok: true, steps, server: 'Elasticsearch' }, t));
});

test('import, export and errors print the released keys', () => {
  const result = importScript(readGoldenText('script.hql'), { hive: 'Warehouse' }, () => false);
  expectReleasedKeys('import', serializeImport(result, ['orders.yaml'], t));
  expectReleasedKeys(
    'export',
    serializeExport('SELECT 1', [{ ...createFinding('note', 'error.cancelled'), field: 'n' }], t),
  );
  expectReleasedKeys('error', serializeFailure({ class: 'usage', code: 'run.unknown', params: { run: 'a' } }, t));
});
