import { hash } from 'node:crypto';
import type { Message } from '#shared/i18n/message.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { isResponseError, UNAVAILABLE_STATUSES } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { flattenSettings, type IndexBody, chunkIndexNames, type Settings } from '../index-info.ts';
import { buildScopeParameters } from '../read/search-body.ts';
import { getPublicName } from '../staging-name.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { formatNameList } from './mapped-fields.ts';
import { getCopyableSettings } from './new-index.ts';
import { ROLLOVER_SETTINGS } from './plan-checks.ts';

/**
 * Matches the settings that bind an index to another index or to a background task, which a new index would not
 * inherit.
 */
const BINDING_SETTING = /^index\.(xpack\.ccr\.|plugins\.replication\.|downsample\.|rollup\.|store\.snapshot\.)/;

/** Dynamic settings that make the server change documents, or delete the index later. */
const PROCESSING_SETTING =
  /^index\.((default|final)_pipeline$|lifecycle\.|(plugins|opendistro)\.index_state_management\.)/;

/**
 * Returns the names of the pipeline and lifecycle settings in `staged` that are not in `expected`. Such settings come
 * from a template that is newer than the replaced index, that only the staging name matches, or that an operator
 * overrode.
 */
export const listUnexpectedSettings = (staged: Settings, expected: Settings): string[] =>
  Object.keys(staged).filter((name) => PROCESSING_SETTING.test(name) && expected[name] === undefined);

/** Whether the lifecycle policy of an index has rolled the index over, or will roll it over. */
function isInRolloverSeries({ settings, aliases }: IndexBody, index: string): boolean {
  if (settings['index.lifecycle.indexing_complete'] === 'true') return true;
  // `listModeBlockers` reports a target that is the rollover alias itself.
  return Object.keys(aliases).some(
    (alias) => alias !== index && ROLLOVER_SETTINGS.some((name) => settings[name] === alias),
  );
}

/**
 * Returns the reasons why swapping in a new index for `replaced` would change the target's behavior for readers or
 * operators.
 */
export function findSwapBlockers(
  spec: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  index: string,
  replaced: IndexBody,
): Message[] {
  const blockers: Message[] = [];
  const settings = { ...replaced.settings, ...flattenSettings(spec.settings) };
  const isRouted = spec.routing !== undefined || findMetadataColumnIndex(writeSchema, '_routing') >= 0;
  const routedAlias = Object.entries(replaced.aliases).find(
    ([, options]) => options.routing ?? options.index_routing ?? options.search_routing,
  );
  if (routedAlias && !isRouted && Number(settings['index.number_of_shards'] ?? 1) > 1)
    blockers.push({ code: 'es.replace.routedAlias', params: { index, alias: routedAlias[0] } });

  const setting = Object.keys(replaced.settings).find((name) => BINDING_SETTING.test(name));
  if (setting) blockers.push({ code: 'es.replace.boundIndex', params: { index, setting } });
  if (isInRolloverSeries(replaced, index)) blockers.push({ code: 'es.replace.rolloverIndex', params: { index } });
  return blockers;
}

type LeaseStats = {
  indices?: Record<string, { shards: Record<string, { retention_leases: { leases: { source: string }[] } }[]> }>;
};

/**
 * Returns a blocker for each index of `names` that another cluster follows. A follower tracks its leader by UUID and
 * has a retention lease on the leader. The only other leases belong to the index's replicas.
 */
export async function checkFollowerIndices(server: SearchServer, names: string[]): Promise<Finding[]> {
  const query = { level: 'shards', filter_path: 'indices.*.shards.*.retention_leases.leases.source' };
  const blockers: Finding[] = [];
  for (const chunk of chunkIndexNames(names)) {
    let reply: LeaseStats | undefined;
    try {
      reply = await server.requestJson<LeaseStats>({ path: buildIndexPath(chunk.join(), '/_stats/docs'), query });
    } catch (error) {
      if (!isResponseError(error, ...UNAVAILABLE_STATUSES)) throw error;
      // Any other status means a serverless product, which has neither shard statistics nor replication.
      if (error.status === 401 || error.status === 403)
        blockers.push(createLossFinding('es.replace.followersUnreadable', { index: formatNameList(chunk) }));
    }
    for (const [index, { shards }] of Object.entries(reply?.indices ?? {})) {
      const leases = Object.values(shards).flatMap((copies) => copies.flatMap((copy) => copy.retention_leases.leases));
      if (leases.some(({ source }) => source !== 'peer recovery'))
        blockers.push(createFinding('blocked', 'es.replace.followedIndex', { index: getPublicName(index) }));
    }
  }
  return blockers;
}

/** Returns a digest of the settings and mappings that a replacement copies from the replaced index. */
export const computeDefinitionDigest = ({ settings, mappings }: IndexBody): string =>
  hash('sha256', JSON.stringify([Object.entries(getCopyableSettings(settings)).sort(), mappings]), 'base64url');

/** Counts the documents in the shards of `index` that are available, so that a replace can repair a red index. */
export async function countAvailableDocuments(server: SearchServer, index: string): Promise<number> {
  try {
    const request = { method: 'POST', path: buildIndexPath(index, '/_count'), query: buildScopeParameters(server) };
    return (await server.requestJson<{ count: number }>(request)).count;
  } catch (error) {
    if (isResponseError(error, 503) && /no_shard_available|search_phase_execution/.test(error.type ?? '')) return 0;
    throw error;
  }
}
