import { ForagerError } from '#shared/model/errors.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { chunkIndexNames } from '../index-info.ts';
import type { AffectedIndex } from './writer-state.ts';

type UuidReply = Record<string, { settings: { index: { uuid: string } } }>;

/**
 * Throws `es.write.indexLost` if a name no longer resolves to the index that the run wrote to. A bulk request recreates
 * a deleted index, with dynamic mappings and without the earlier rows, and only the UUID reveals the recreation.
 */
export async function checkIndexUuids(server: SearchServer, affectedIndices: AffectedIndex[]): Promise<void> {
  const entries = affectedIndices.filter(({ uuid }) => uuid !== undefined);
  const uuids = new Set<string>();
  for (const names of chunkIndexNames(entries.map(({ index }) => index)).map(String)) {
    const request = { path: buildIndexPath(names, '/_settings/index.uuid'), query: { ignore_unavailable: true } };
    for (const { settings } of Object.values(await server.requestJson<UuidReply>(request)))
      uuids.add(settings.index.uuid);
  }
  const lostEntry = entries.find(({ uuid }) => !uuids.has(uuid!));
  if (lostEntry) throw new ForagerError('fatal', 'es.write.indexLost', { index: lostEntry.index });
}
