import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { defineStoredObject, flag } from '#shared/formats/stored-object.ts';
import { parseHiveColumns } from '#shared/mapping/transfer.fixture.ts';
import { getCellText, createColumn } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { createService } from '../service/create-service.ts';
import { createLocalBatchLauncher, createLocalLauncher } from './local-launcher.ts';

export const createStoreError = (errorClass, detail) =>
  new ForagerError(errorClass, 'net.broken', { address: 'fake' }, detail);

export const createNumberedRows = (rowCount, firstId = 0) =>
  Array.from({ length: rowCount }, (_, index) => [`${firstId + index}`, `v${firstId + index}`]);

const yieldToEventLoop = () => new Promise(setImmediate);

function createFakeSource(harness) {
  const { columns } = harness;
  const createPage = (rows) => ({
    rowCount: rows.length,
    columns: new Map(Object.keys(columns).map((name, index) => [name, createColumn(rows.map((row) => row[index]))])),
  });
  return {
    parallelism: 2,
    getSchema: async () => ({
      store: 'hive',
      fields: parseHiveColumns(columns),
      timezone: harness.timezone ?? 'UTC',
      creationIds: harness.creationIds,
      findings: [],
    }),
    readSample: async () => (harness.sampleCount++, { batches: [createPage(harness.splits[0].slice(0, 5))] }),
    countRows: async () => null,
    listSplits: async () => harness.splits.map((_, index) => ({ id: `part${index}`, definition: index })),
    async *read({ definition }, _request, startPosition = 0) {
      harness.readCalls.push([definition, startPosition]);
      const rows = harness.splits[definition];
      for (let offset = startPosition; offset < rows.length; offset += harness.pageRows) {
        await yieldToEventLoop();
        await harness.onRead?.(definition, offset);
        const page = rows.slice(offset, offset + harness.pageRows);
        yield { ...createPage(page), position: harness.hasPositions ? offset + page.length : undefined };
      }
    },
  };
}

function createStoredBatch(writeSchema, entries) {
  return {
    rowCount: entries.length,
    ids: createColumn(entries.map(([id]) => id)),
    values: { columns: writeSchema.fields.map((_, index) => createColumn(entries.map(([, cells]) => cells[index]))) },
  };
}

/**
 * Creates a writer that stores records by id. A replace, and a store without ids, write to `harness.stagedRecords` until the
 * commit.
 */
function createFakeWriter(harness, { store, mode }, writeSchema, isNewTarget) {
  const usesStaging = mode === 'replace' || store === 'hive';
  const getRecords = () => (usesStaging && harness.stagedRecords) || harness.records;
  const applyWrite = (batch, rows, splitId, { deferred = [], rejected = [] } = {}) => {
    const rejectReason = { code: 'net.http.status', params: { address: 'fake', status: 400, path: '/' } };
    const result = {
      deferred,
      rejected: rejected.map((row) => ({ row, reason: rejectReason })),
      skipped: [],
      overwritten: 0,
    };
    for (const row of rows.filter((row) => !deferred.includes(row) && !rejected.includes(row))) {
      const id = store === 'hive' ? `${splitId}/${harness.nextRowId++}` : getCellText(batch.ids, row);
      const oldCells = getRecords().get(id);
      const cells = batch.columns.map((column) => getCellText(column, row));
      const isOmitted = (index) =>
        mode === 'upsert' && cells[index] === null && writeSchema.fields[index].nulls === 'omit';
      if (oldCells ? mode === 'create' : mode === 'update' || mode === 'delete') result.skipped.push(row);
      else if (mode === 'delete') getRecords().delete(id);
      else {
        getRecords().set(
          id,
          cells.map((cell, index) => (isOmitted(index) ? (oldCells?.[index] ?? null) : cell)),
        );
        if (oldCells) result.overwritten++;
      }
    }
    return result;
  };
  return {
    limits: { maxRows: 100, maxBytes: 1e6, maxConcurrency: 4, initialRows: 100, initialConcurrency: 3 },
    async write(batch, rows, splitId) {
      const request = { number: harness.requests.push(rows.length), rows: [...rows], batch };
      await yieldToEventLoop();
      const sendRequest = (faults) => applyWrite(batch, rows, splitId, faults);
      return (await harness.onWrite?.(request, sendRequest)) ?? sendRequest();
    },
    notifyEndOfInput: () => harness.onEndOfInput?.(),
    flush: async () => undefined,
    async rollbackSplit(splitId, ids) {
      for (const column of ids) column.states.forEach((_, row) => getRecords().delete(getCellText(column, row)));
      for (const id of getRecords().keys()) if (id.startsWith(`${splitId}/`)) getRecords().delete(id);
    },
    prepareCommit: async () => ({
      targetRowCount: usesStaging || isNewTarget ? getRecords().size : null,
      replacements:
        mode === 'replace' ? [{ name: 'target', before: harness.records.size, after: getRecords().size }] : [],
      isReadable: store !== 'hive',
    }),
    async commit() {
      if (harness.stagedRecords)
        harness.records = new Map([...(mode === 'replace' ? [] : harness.records), ...harness.stagedRecords]);
      harness.stagedRecords = undefined;
      await harness.onCommit?.();
      return {};
    },
    async abort() {
      await harness.onAbort?.();
      harness.stagedRecords = undefined;
    },
    fetchRecords: async () => [createStoredBatch(writeSchema, [...getRecords()])],
  };
}

const stateSchema = defineStoredObject({ isNewTarget: ['made', flag] });

function createFakeTarget(harness, spec) {
  return {
    stateSchema,
    stateVersion: 1,
    getSchema: async () => ({
      store: spec.store,
      exists: harness.exists,
      datasetId: harness.exists ? harness.datasetId : undefined,
      fields: [],
      addsFields: true,
      findings: [],
    }),
    planWrite: async () => ({
      actions: [],
      existingRowCount: harness.records.size,
      findings: [],
      ...harness.writePlan,
    }),
    previewPayload: () => '',
    async openWriter(writeSchema, { savedState, saveState }) {
      const state = savedState ?? { isNewTarget: !harness.exists };
      await saveState(state);
      harness.exists = true;
      if (!savedState && (spec.mode === 'replace' || spec.store === 'hive')) harness.stagedRecords = new Map();
      return createFakeWriter(harness, spec, writeSchema, state.isNewTarget);
    },
    async cleanUpRun(_savedState, scope) {
      harness.cleanupScopes.push(scope);
      if (scope === 'all') harness.stagedRecords = undefined;
    },
    async *scanRecords(writeSchema) {
      yield createStoredBatch(writeSchema, [...harness.records]);
      await harness.onScanned?.();
    },
  };
}

/**
 * Creates the real service and engine between two in-memory stores. Tests configure them through the result's
 * properties.
 */
export function createTestHarness(overrides = {}) {
  // With a jitter factor of 0, there is no delay between retries.
  const randomSpy = vi.spyOn(Math, 'random').mockReturnValue(0);
  const dataDirectory = mkdtempSync(join(tmpdir(), 'forager-test-'));
  onTestFinished(() => {
    randomSpy.mockRestore();
    rmSync(dataDirectory, { recursive: true, force: true });
  });
  const client = {
    createSource: () => ({ ...createFakeSource(harness), ...harness.source }),
    createTarget: (spec) => ({ ...createFakeTarget(harness, spec), ...harness.target }),
    close: async () => undefined,
  };
  const connector = {
    openClient: async (endpoint) => (harness.endpoints.push(endpoint), client),
    testConnection: async (endpoint) => (harness.endpoints.push(endpoint), { ok: true, steps: [] }),
  };
  const loadConnector = async () => connector;
  const keychain = new Map();
  const secretStore = {
    findSecret: async ({ name }, secret) => keychain.get(name)?.[secret],
    saveSecret: async (name, secret, value) => (
      keychain.set(name, { ...keychain.get(name), [secret]: value }),
      'keychain'
    ),
    deleteSecrets: async (name) => void keychain.delete(name),
  };
  const service = createService({
    dataDirectory,
    loadConnector,
    launchTask: createLocalLauncher(loadConnector),
    createBatchLauncher: () => createLocalBatchLauncher(loadConnector),
    secretStore,
    getLanguage: () => 'en',
  });
  const call = { signal: new AbortController().signal };
  const createJobInput = ({ from, to, ...otherKeys } = {}) => {
    const target = to?.hive ? { table: 't', ...to } : { elasticsearch: 'http://fake', index: 'i', ...to };
    return {
      text: stringify({
        version: 1,
        from: { hive: 'jdbc:hive2://fake', table: 's', ...from },
        to: target,
        ...otherKeys,
      }),
      params: {},
    };
  };
  const waitForReceipt = async (pendingStart) => {
    const { run, finished } = await pendingStart;
    harness.runningRunId = run;
    return finished;
  };
  const onProgress = (progress) => void (harness.progress = progress);
  const harness = {
    ...{ columns: { id: 'INT', v: 'STRING' }, splits: [createNumberedRows(1000)], pageRows: 100, hasPositions: false },
    ...{
      records: new Map(),
      exists: false,
      nextRowId: 0,
      sampleCount: 0,
      readCalls: [],
      requests: [],
      cleanupScopes: [],
      endpoints: [],
    },
    ...{ dataDirectory, service, call, createJobInput, keychain },
    run: (spec, options = {}) => waitForReceipt(service.startRun(createJobInput(spec), options, onProgress)),
    resume: ({ run }, confirmations) => waitForReceipt(service.resumeRun(run, onProgress, confirmations)),
    replay: ({ run }, spec, confirmations) =>
      waitForReceipt(service.replayRun(run, { job: createJobInput(spec), ...confirmations }, onProgress)),
    verify: (spec) => service.verifyJob(createJobInput(spec), () => undefined, call),
    listRows: () => [...harness.records.values()].sort((a, b) => a[0] - b[0]),
    readRejects: ({ rejects }) =>
      readFileSync(rejects, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    /**
     * Fails request `requestNumber` and all later ones with a connection error. That first request is still applied.
     */
    disconnectAtRequest: (requestNumber) => {
      harness.onWrite = (request, sendRequest) => {
        if (request.number === requestNumber) sendRequest();
        if (request.number >= requestNumber) throw createStoreError('connection');
      };
    },
    ...overrides,
  };
  return harness;
}

/** Returns the overrides for a target that already contains `rows`, keyed by their first cell. */
export const withExistingRows = (rows) => ({ exists: true, records: new Map(rows.map((row) => [row[0], row])) });
