import type { CleanupScope } from '#electron/connectors/api/connector.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { IndexBody, Settings } from '../index-info.ts';
import { countDocuments } from '../read/search-body.ts';
import type { ContentVersions } from './content-version.ts';
import { type ExistingTarget, inspectTarget, isCreatedByRun } from './inspect-target.ts';
import { refreshIndex } from './refresh.ts';

export const WRITER_STATE_VERSION = 1;

/** An index, alias or data stream that a run writes to. */
export type AffectedIndex = {
  name: string;
  /** The index that receives the documents: `name`, or the staging index that will replace it. */
  index: string;
  /**
   * True if the run attempted to create the index. Only the `IndexMarker` in its mapping proves that the creation
   * succeeded.
   */
  isCreatedByRun?: boolean;
  /** The values to restore for the settings that `LOAD_SETTINGS` changed. Null means the server's default. */
  originalSettings?: Settings;
  /** The aliases that a template defines for a new `name`. */
  aliases?: IndexBody['aliases'];
  /** The UUID of the index that received the first row. */
  uuid?: string;
  /** True if the replaced index or its template is hidden, so the new index stays hidden after the swap. */
  staysHidden?: boolean;
  /** A digest of the replaced index's settings and mappings, as the staging index copied them. */
  definitionDigest?: string;
};

/** The journalled record of every change that a run has made on the server. */
export type WriterState = {
  version: typeof WRITER_STATE_VERSION;
  runId: string;
  affectedIndices: AffectedIndex[];
  /** For a replace: the versions of the target's indices when the run began. */
  contentVersions?: ContentVersions;
  /** Old indices on which the run may have set a write block, just before the swap. */
  writeBlockedIndices?: string[];
};

/** Disabling refreshes and replicas speeds up the initial load of an index. */
export const LOAD_SETTINGS: Settings = { 'index.refresh_interval': '-1', 'index.number_of_replicas': '0' };

/** Restores `originalSettings`, except for settings that another client has changed since the load began. */
export async function restoreIndexSettings(
  server: SearchServer,
  existing: ExistingTarget,
  { originalSettings = {} }: AffectedIndex,
): Promise<void> {
  const settingsToRestore = Object.entries(originalSettings).filter(
    ([name]) => existing.settings[name] === LOAD_SETTINGS[name],
  );
  if (settingsToRestore.length > 0)
    await server.api.indices.putSettings({ index: existing.name, settings: Object.fromEntries(settingsToRestore) });
}

export const isIndexSwappedIn = (staged: ExistingTarget, { name }: AffectedIndex): boolean =>
  Object.hasOwn(staged.aliases, name);

/**
 * Clears `index.hidden`, which was set during the load so that wildcard searches did not return each document twice.
 */
export async function unhideIndex(
  server: SearchServer,
  { name, settings }: ExistingTarget,
  entry: AffectedIndex,
): Promise<void> {
  if (entry.staysHidden || settings['index.hidden'] !== 'true') return;
  await server.api.indices.putSettings({ index: name, settings: { 'index.hidden': null } });
}

const isIndexEmpty = async (server: SearchServer, index: string) =>
  (await refreshIndex(server, index)) && (await countDocuments(server, index)) === 0;

export async function rollBackRun(server: SearchServer, writerState: WriterState, scope: CleanupScope) {
  const { runId, affectedIndices, writeBlockedIndices = [] } = writerState;
  for (const index of writeBlockedIndices) {
    // After the swap, `index` may be an alias of the new index.
    const oldIndex = await inspectTarget(server, index);
    if (oldIndex?.kind === 'index' && oldIndex.settings['index.blocks.write'] === 'true')
      await server.api.indices.putSettings({ index, settings: { 'index.blocks.write': null } });
  }
  for (const entry of affectedIndices.filter(({ isCreatedByRun }) => isCreatedByRun)) {
    const existing = await inspectTarget(server, entry.index);
    const isStaged = entry.index !== entry.name;
    // A staging index has the run id in its name, so it belongs to the run even if a bulk request recreated it.
    if (existing?.kind !== 'index' || !(isStaged || isCreatedByRun(existing, runId))) continue;
    const isLive = !isStaged || isIndexSwappedIn(existing, entry);
    if (isLive || scope === 'settings') await restoreIndexSettings(server, existing, entry);
    if (isStaged && isLive) await unhideIndex(server, existing, entry);
    if (scope === 'settings') continue;
    // An empty index that the run created is deleted, because its field types would constrain the corrected job.
    const shouldDelete = isStaged ? !isLive : await isIndexEmpty(server, entry.index);
    if (shouldDelete) await ignoreStatus([403, 404], server.api.indices.delete({ index: entry.index }));
  }
}
