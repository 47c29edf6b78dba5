import { buildHandlerPath, type SolrApi, ignoreUnavailableHandler } from '../client/solr-api.ts';
import { type Cluster, listLeaderCores } from '../cluster.ts';
import { getText, parseDocuments, parseExactJson, type SolrDocument } from '../documents.ts';
import { selectDocuments } from '../read/cursor.ts';

/** Commits pending updates, and returns the document count and the highest `_version_`. */
export async function readContentMarker(api: SolrApi, collection: string) {
  await api.commit(collection);
  const page = await selectDocuments(api, collection, { sort: '_version_ desc', fl: '_version_', rows: 1 });
  return { documentCount: page.numFound, maxVersion: getText(parseDocuments(page)[0] ?? {}, '_version_') ?? '0' };
}

/**
 * Returns the latest version in the update log of each shard, or undefined if a log is not accessible. It covers
 * documents that `/select` filters out, and works after an alias has shadowed `collection`.
 */
export async function readUpdateLogMarker(
  api: SolrApi,
  cluster: Cluster,
  collection: string,
): Promise<string | undefined> {
  try {
    const replies = await Promise.all(
      listLeaderCores(cluster, collection).map((core) =>
        api.search(buildHandlerPath(core, 'get'), { getVersions: 1, distrib: false }),
      ),
    );
    return replies.map((reply) => getText(parseExactJson<SolrDocument>(reply.toString()), 'versions') ?? '0').join();
  } catch (error) {
    return ignoreUnavailableHandler(error);
  }
}
