import { ForagerError } from '#shared/model/errors.ts';
import type { SolrApi } from '../client/solr-api.ts';
import { fetchByIds, getText, indexById, selectByIds } from '../documents.ts';
import type { Page } from '../read/parse-response.ts';
import { findSelectRestrictions } from '../select-handler.ts';
import type { ExistingCollection } from './inspect-target.ts';

const VISIBILITY_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 500;

/** Polls `isVisible` until the server's own commit makes it true. Returns false after `VISIBILITY_TIMEOUT_MS`. */
export async function waitForAutoCommit(api: SolrApi, isVisible: () => Promise<boolean>): Promise<boolean> {
  for (
    const deadline = performance.now() + VISIBILITY_TIMEOUT_MS;
    !(await isVisible());
    await api.waitFor(POLL_INTERVAL_MS)
  )
    if (performance.now() > deadline) return false;
  return true;
}

/** Returns whether a search finds the latest version of each of `ids`, and none of those that were deleted. */
async function areSearchable(api: SolrApi, { collection, schema, routing }: ExistingCollection, ids: string[]) {
  const key = schema.key!;
  const fl = schema.buildFieldList([key, '_version_'], false);
  const listVersions = (page: Page) => {
    const documents = indexById(page, key);
    return ids.map((id) => documents.has(id) && getText(documents.get(id)!, '_version_')).join();
  };
  const latest = await fetchByIds(api, collection, ids, { fl, shards: routing?.shards.join() });
  return listVersions(latest) === listVersions(await selectByIds(api, collection, key, ids, { fl }));
}

/**
 * Commits `target`. If its chain may ignore the commit, waits until the writes of `ids` are searchable, and returns
 * false if they are not. A `/select` that hides documents cannot show that, so there is no wait.
 */
export async function commitWrites(api: SolrApi, target: ExistingCollection, ids: string[]): Promise<boolean> {
  await api.commit(target.collection);
  const isVisible = () => areSearchable(api, target, ids);
  if (!target.chain.mayIgnoreCommits || ids.length === 0 || (await isVisible())) return true;
  return (await findSelectRestrictions(api, target.collection)) !== undefined || waitForAutoCommit(api, isVisible);
}

export const createNotVisibleError = ({ collection }: ExistingCollection): ForagerError =>
  new ForagerError('overloaded', 'solr.notVisible', { collection });
