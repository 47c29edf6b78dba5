import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects } from '#e2e/support/forager.ts';
import { callJson, type Reply } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { putDocuments } from '#e2e/support/search.ts';

export const [solr, search] = await Promise.all([getServer('solr'), getServer('es8')]);
export const standalone = { url: solr.standaloneUrl, port: Number(new URL(solr.standaloneUrl).port) };
export const names = createScratchNames({ solr, search });

const cores: string[] = [];
let sourceCount = 0;

afterAll(async () => {
  await names.cleanUp();
  for (const core of cores)
    await callJson(standalone, 'GET', `/admin/cores?action=UNLOAD&core=${core}&deleteInstanceDir=true`);
});

/** Creates an index with `documents` by id, and returns the `from` and `fields` of a job that reads it. */
export async function createSource(documents: Record<string, object>) {
  const index = names.getName(`source${sourceCount++}`);
  await putDocuments(search, index, documents);
  return { from: { elasticsearch: search.url, index }, fields: [{ from: '_id', to: 'id' }] };
}

/** Creates a standalone core. `processors` is XML that is inserted at the start of its default update chain. */
export async function createCore(label: string, processors = ''): Promise<string> {
  const core = names.getName(label);
  const configDirectory = join(solr.standaloneHome, core, 'conf');
  cpSync(join(solr.standaloneHome, 'configsets/_default/conf'), configDirectory, { recursive: true });
  const configPath = join(configDirectory, 'solrconfig.xml');
  writeFileSync(configPath, readFileSync(configPath, 'utf8').replace('<processor ', `${processors}$&`));
  await callJson(standalone, 'GET', `/admin/cores?action=CREATE&name=${core}`);
  cores.push(core);
  return core;
}

export const callCollectionsApi = (query: string): Promise<Reply> =>
  callJson(solr, 'GET', `/admin/collections?action=${query}`);

/** Runs `job`, asserts its exit code, and returns the receipt. */
export async function runJob(job: object, expectedCode = 0): Promise<Reply> {
  const result = await runForager(['run'], { job });
  expect(result.code, result.stdout + result.stderr).toBe(expectedCode);
  return result.json;
}

export const listBlockerCodes = async (job: object): Promise<string[]> =>
  ((await runJob(job, 2)) as { blockers: { code: string }[] }).blockers.map(({ code }) => code);

export const listRejectedKeys = (receipt: { rejects: string }): string[] =>
  (readRejects(receipt) as { key: string }[]).map(({ key }) => key).sort();
