import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { getCellText } from '#shared/model/batch.ts';
import { createLocalLauncher } from '#electron/engine/local-launcher.ts';
import { createService } from '#electron/service/create-service.ts';
import { loadConnector } from '../registry.ts';
import { FileSource } from './read/source.ts';

export const { signal } = new AbortController();
export const ignoreProgress = () => undefined;

/** Creates a directory with `files` for the current test, and a service whose job file is in it. */
export function createWorkspace(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'forager-files-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const getPath = (name) => join(directory, name);
  const writeFile = (name, content) => {
    mkdirSync(dirname(getPath(name)), { recursive: true });
    writeFileSync(getPath(name), content);
  };
  for (const [name, content] of Object.entries(files)) writeFile(name, content);
  const service = createService({
    dataDirectory: getPath('.home'),
    loadConnector,
    launchTask: createLocalLauncher(loadConnector),
    secretStore: {},
    getLanguage: () => 'en',
  });
  const toInput = (job) => {
    const text = stringify({ version: 1, ...job });
    writeFile('job.yaml', text);
    return { text, params: {}, file: getPath('job.yaml') };
  };
  return {
    service,
    getPath,
    writeFile,
    toInput,
    readText: (name) => readFileSync(getPath(name), 'utf8'),
    createSource: (name, settings) =>
      new FileSource({ store: 'file', connection: '', file: getPath(name), ...settings }, signal),
    runJob: async (job, options = {}) => (await service.startRun(toInput(job), options, ignoreProgress)).finished,
    verifyJob: (job) => service.verifyJob(toInput(job), ignoreProgress, { signal }),
  };
}

/** Returns the schema of `source`, the cells of its valid rows, and the line and code of each other row. */
export async function readSource(source) {
  const schema = await source.getSchema();
  const names = schema.fields.map(({ name }) => name);
  const rows = [];
  const rejects = [];
  for (const split of await source.listSplits()) {
    for await (const batch of source.read(split, { fields: names.map((name) => [name]) })) {
      const codesByRow = new Map(batch.problems?.map(({ row, reason }) => [row, reason.code]));
      const getCell = (name, row) => (batch.columns.has(name) ? getCellText(batch.columns.get(name), row) : undefined);
      for (let row = 0; row < batch.rowCount; row++) {
        if (codesByRow.has(row)) rejects.push([batch.lineNumbers[row], codesByRow.get(row)]);
        else rows.push(names.map((name) => getCell(name, row)));
      }
    }
  }
  return { schema, names, types: schema.fields.map(({ type }) => type.native.name), rows, rejects };
}

export const readContent = (name, content, settings) =>
  readSource(createWorkspace({ [name]: content }).createSource(name, settings));
