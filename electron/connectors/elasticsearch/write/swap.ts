import type { estypes } from '@elastic/elasticsearch';
import type { Message } from '#shared/i18n/message.ts';
import { CommitPreconditionError, ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { getPublicName } from '../staging-name.ts';
import { getContentVersions } from './content-version.ts';
import type { DestinationManager } from './destination-manager.ts';
import { type ExistingTarget, inspectTarget, isCreatedByRun } from './inspect-target.ts';
import { copyIsmPolicy } from './ism-policy.ts';
import { computeDefinitionDigest, findSwapBlockers } from './replace-checks.ts';
import { waitForShardCopies } from './shard-copies.ts';
import { isIndexSwappedIn, restoreIndexSettings, type AffectedIndex, unhideIndex } from './writer-state.ts';

type AliasAction = estypes.IndicesUpdateAliasesAction;

interface SwapContext {
  server: SearchServer;
  spec: TargetSpec<'elasticsearch'>;
  writeSchema: WriteSchema;
  destinations: DestinationManager;
}

/** A loaded staging index, and the target that it replaces. */
interface Swap {
  entry: AffectedIndex;
  oldTarget?: ExistingTarget;
}

/**
 * Returns whether a replace deletes the old index. An index with a different public name is not owned by the job, and
 * is preserved.
 */
export const isDeletedByReplace = ({ name, indices }: ExistingTarget): boolean => getPublicName(indices[0]!) === name;

/**
 * Points every replaced name, and the old indices' aliases, at the staging indices in one atomic request. Before that,
 * each staging index must have as many shard copies as the old index, and the old index must be unchanged.
 */
export async function swapIndices(context: SwapContext): Promise<Message[]> {
  const { server, spec, writeSchema, destinations } = context;
  const { runId, affectedIndices } = destinations.writerState;
  const stagingIndices = new Map<AffectedIndex, ExistingTarget>();
  for (const entry of affectedIndices) {
    const staged = await inspectTarget(server, entry.index);
    if (!isCreatedByRun(staged, runId)) throw new ForagerError('fatal', 'es.write.stagingGone', { index: entry.index });
    stagingIndices.set(entry, staged);
    if (!isIndexSwappedIn(staged, entry)) await restoreIndexSettings(server, staged, entry);
  }

  const swaps: Swap[] = [];
  const warnings: Message[] = [];
  for (const [entry, staged] of stagingIndices) {
    if (isIndexSwappedIn(staged, entry)) continue;
    await waitForShardCopies(
      server,
      (entry.originalSettings && (await inspectTarget(server, entry.index))) || staged,
      entry.name,
    );
    const oldTarget = await inspectTarget(server, entry.name);
    const [blocker] = oldTarget ? findSwapBlockers(spec, writeSchema, entry.name, oldTarget) : [];
    if (blocker) throw new CommitPreconditionError(blocker.code, blocker.params);
    const policyLoss = oldTarget && (await copyIsmPolicy(server, oldTarget.indices[0]!, entry.index));
    if (policyLoss && !writeSchema.acceptedLosses?.includes(policyLoss.code))
      throw new CommitPreconditionError(policyLoss.code, policyLoss.params);
    if (policyLoss) warnings.push({ ...policyLoss, code: 'es.replace.policyDropped' });
    swaps.push({ entry, oldTarget });
  }

  warnings.push(...(await checkOldIndices(context, swaps)));
  if (swaps.length > 0) await server.api.indices.updateAliases({ actions: swaps.flatMap(buildAliasActions) });
  for (const [entry, staged] of stagingIndices) await unhideIndex(server, staged, entry);
  for (const { entry, oldTarget } of swaps) {
    if (oldTarget && !isDeletedByReplace(oldTarget))
      warnings.push({ code: 'es.write.oldIndexKept', params: { index: oldTarget.indices[0]!, alias: entry.name } });
  }
  return warnings;
}

function buildAliasActions({ entry: { name, index, aliases, staysHidden }, oldTarget }: Swap): AliasAction[] {
  // A wildcard matches a hidden index through any alias that is not hidden.
  const nameOptions = staysHidden ? { is_hidden: true } : {};
  const additions = Object.entries({ [name]: nameOptions, ...(oldTarget?.aliases ?? aliases) }).map(
    ([alias, options]) => ({
      add: { ...options, index, alias: alias.replaceAll('{index}', name) },
    }),
  );
  if (!oldTarget) return additions;
  const oldIndex = oldTarget.indices[0]!;
  if (isDeletedByReplace(oldTarget)) return [...additions, { remove_index: { index: oldIndex } }];
  return [...additions, ...Object.keys(oldTarget.aliases).map((alias) => ({ remove: { index: oldIndex, alias } }))];
}

/**
 * Throws `es.replace.targetChanged` if an old index was written to or redefined since the run began, or returns it as a
 * warning if the job accepts that loss. The indices that the swap deletes get a write block first, so that a write
 * which arrives between this check and the swap fails and is not discarded.
 */
async function checkOldIndices({ server, writeSchema, destinations }: SwapContext, swaps: Swap[]): Promise<Message[]> {
  const { writerState } = destinations;
  const oldIndices = swaps.flatMap(({ oldTarget }) => oldTarget ?? []);
  if (!writerState.contentVersions || oldIndices.length === 0) return [];
  const isAccepted = writeSchema.acceptedLosses?.includes('es.replace.targetChanged');
  if (!isAccepted) {
    const writableIndices = oldIndices
      .filter((oldTarget) => isDeletedByReplace(oldTarget) && oldTarget.settings['index.blocks.write'] !== 'true')
      .map(({ indices }) => indices[0]!);
    writerState.writeBlockedIndices = [...new Set([...(writerState.writeBlockedIndices ?? []), ...writableIndices])];
    await destinations.saveWriterState();
    for (const index of writableIndices) await addWriteBlock(server, index);
  }

  const versions = await getContentVersions(
    server,
    oldIndices.map(({ name }) => name),
  );
  const changedSwap = swaps.find(({ entry: { definitionDigest }, oldTarget }) => {
    if (!oldTarget) return false;
    const index = oldTarget.indices[0]!;
    const isRedefined = definitionDigest !== undefined && definitionDigest !== computeDefinitionDigest(oldTarget);
    return isRedefined || versions[index] !== writerState.contentVersions![index];
  });
  if (!changedSwap) return [];
  const params = { index: changedSwap.entry.name };
  if (!isAccepted) throw new CommitPreconditionError('es.replace.targetChanged', params);
  return [{ code: 'es.replace.changesDiscarded', params }];
}

/** The block API also waits for the writes in flight. Before Elasticsearch 7.9 there is only the index setting. */
async function addWriteBlock(server: SwapContext['server'], index: string): Promise<void> {
  const request = server.requestJson({ method: 'PUT', path: buildIndexPath(index, '/_block/write') });
  if (await ignoreStatus(UNAVAILABLE_STATUSES, request)) return;
  await ignoreStatus(
    UNAVAILABLE_STATUSES,
    server.api.indices.putSettings({ index, settings: { 'index.blocks.write': true } }),
  );
}
