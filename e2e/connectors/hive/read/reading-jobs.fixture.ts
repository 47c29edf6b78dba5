import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager, readRejects, createTempDirectory } from '#e2e/support/forager.ts';
import { callJson } from '#e2e/support/http.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';

const search = await getServer('es8');

/** Writes each entry of `files` as Latin-1 bytes, and returns a LOCATION clause for their directory. */
export function createLocation(files) {
  const directory = createTempDirectory();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text, 'latin1');
  }
  return `LOCATION 'file://${directory}'`;
}

/**
 * Runs `action` with the URL of a proxy that replaces `pattern` in `direction`. `replacement` must have the same
 * length.
 */
export async function withRewritingProxy(hive, direction, pattern, replacement, action) {
  const rewriteChunk = (chunk) => {
    if (chunk.direction === direction)
      chunk.bytes.write(chunk.bytes.toString('latin1').replace(pattern, replacement), 'latin1');
  };
  const proxy = await startTcpProxy(hive, { inspect: rewriteChunk });
  try {
    return await action(proxy.url);
  } finally {
    await proxy.close();
  }
}

/** Returns a function that runs a job from `hive` into a new index, and reads the index with the search API. */
export function createExporter(hive) {
  const names = createScratchNames({ search });
  let jobCount = 0;
  afterAll(names.cleanUp);
  return async (from, jobOptions = {}) => {
    const index = names.getName(`export${jobCount++}`);
    const job = { from: { hive: hive.url, ...from }, to: { elasticsearch: search.url, index } };
    const { code, json: receipt } = await runForager(['run'], { job: { ...job, ...jobOptions } });
    const { hits } = await callJson(search, 'GET', `/${index}/_search?size=100&ignore_unavailable=true`);
    const documents = hits.hits.map(({ _source }) => _source).sort((left, right) => left.id - right.id);
    const rejects = receipt.rejected > 0 ? readRejects(receipt) : [];
    return { code, receipt, documents, ids: documents.map(({ id }) => Number(id)), rejects };
  };
}
