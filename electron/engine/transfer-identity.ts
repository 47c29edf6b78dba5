import { listNodeUrls } from '#shared/connectors/node-list.ts';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { getDatasetName, listFilterKeys, getNameKey } from '#shared/connectors/spec-settings.ts';
import type { ResolvedFilter } from '#shared/filter/resolved-filter.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import type { DatasetRef } from '#shared/model/run.ts';
import { sanitizeConnection } from '../persistence/connections/sanitize-connection.ts';
import { computeDigest } from '../persistence/runs/run-index.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { getSshHost, withSshHosts } from '../persistence/runs/ssh-digest.ts';
import type { Transfer } from './task.ts';

export function toDatasetRef(spec: SourceSpec | TargetSpec): DatasetRef {
  return { store: spec.store, connection: spec.connection, name: getDatasetName(spec) };
}

type Entries = [string, unknown][];

const sortByName = (entries: Entries) => entries.sort(([a], [b]) => (a < b ? -1 : 1));

function normalizeNodeUrl(url: string): string {
  const parsedUrl = URL.canParse(url) ? new URL(url) : undefined;
  return parsedUrl?.host ? `${parsedUrl.host}${parsedUrl.pathname.replace(/\/+$/, '')}` : url;
}

/**
 * Returns the canonical form of a server address and of a table, index or collection name on it. It does not depend on
 * the order of the nodes.
 */
export function normalizeLocation(spec: SourceSpec | TargetSpec, { url }: Connection): string[] {
  const { name } = toDatasetRef(spec);
  const address = [...new Set(listNodeUrls(url).map(normalizeNodeUrl))].sort().join(',');
  return connectorDefinitions[spec.store].dataset.normalizeLocation?.(address, name) ?? [address, name];
}

/** Lists the settings that restrict a source, with whitespace trimmed from queries and predicates. */
function listSourceFilters(spec: SourceSpec): Entries {
  const identityKeys = ['connection', getNameKey(spec.store)];
  // A change of the lookback continues the same transfer.
  return Object.entries({ ...spec, incremental: spec.incremental?.field })
    .map(([name, value]): Entries[0] => [
      name,
      typeof value === 'string' && listFilterKeys(spec.store).includes(name) ? value.trim() : value,
    ])
    .filter(([name, value]) => !identityKeys.includes(name) && value !== undefined && value !== '')
    .filter(([name]) => name !== 'filter' || spec.filter!.length > 0);
}

/** Returns the connection's URL, with the SSH host from which that URL is resolved. */
export function formatAddress(connection: Connection): string {
  const { url, ssh } = sanitizeConnection(connection);
  return ssh ? `${url} (SSH ${getSshHost({ ssh })})` : url;
}

/** Returns whether `getKey` has the same result for a node of `first` and a node of `second`. */
function hasCommonNode(first: Connection, second: Connection, getKey: (node: Connection) => string): boolean {
  const listKeys = (connection: Connection) =>
    new Set(listNodeUrls(connection.url).map((url) => getKey({ ...connection, url })));
  return !listKeys(first).isDisjointFrom(listKeys(second));
}

/** Returns whether both connections have exactly the same URL, or list a common node. */
export const hasCommonAddress = (first: Connection, second: Connection): boolean =>
  hasCommonNode(first, second, formatAddress);

/**
 * Returns whether `spec` resolves to the same server and database under both connections. Credentials are ignored, and
 * two node lists with a common node are the same cluster.
 */
export function isSameServer(spec: SourceSpec | TargetSpec, first: Connection, second: Connection): boolean {
  return hasCommonNode(first, second, (node) => computeDigest(normalizeLocation(spec, node), getSshHost(node)));
}

/** Returns the source and target as the plan and the receipt display them, with addresses and source filters. */
export function buildDatasetRefs({ job, from, to }: Transfer): { from: DatasetRef; to: DatasetRef } {
  const filters = listSourceFilters(job.from)
    .filter(
      ([name]) =>
        name !== 'store' &&
        name !== 'incremental' &&
        !connectorDefinitions[job.from.store].source.projectionKeys?.includes(name),
    )
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const);
  return {
    from: {
      ...toDatasetRef(job.from),
      address: formatAddress(from.connection),
      filters: filters.length > 0 ? Object.fromEntries(filters) : undefined,
    },
    to: { ...toDatasetRef(job.to), address: formatAddress(to.connection) },
  };
}

/** Replaces the `filter` that `dataset` lists with its resolved form, which has the value of each relative time. */
export const withFilterDescription = (dataset: DatasetRef, filter: ResolvedFilter | undefined): DatasetRef =>
  filter ? { ...dataset, filters: { ...dataset.filters, filter: filter.description } } : dataset;

/** Returns the resolved `from.filter` of `record`. It differs between runs of one transfer if it has a relative time. */
export const getFilterDescription = ({ progress }: RunRecord): string | undefined =>
  progress.receipt.from.filters?.filter;

/** Returns the partition columns that have a fixed value in `spec`, sorted by name. */
export function getStaticPartition(spec: TargetSpec): Entries {
  const values = connectorDefinitions[spec.store].target.listStaticPartitionValues?.(spec) ?? [];
  return sortByName(values.map(({ name, value }) => [name, value]));
}

export type DatasetIds = NonNullable<RunRecord['datasetIds']>;

/**
 * Computes the digests that identify a run's transfer and target. They depend on the SSH hosts, addresses and dataset
 * names, and not on connection names or write settings.
 */
export function computeRunDigests(
  transfer: Transfer,
  replayOf?: string,
): Pick<RunRecord, 'transferDigest' | 'targetDigest'> {
  const { transferDigests, targetDigests } = computeAliasDigests(transfer, {}, replayOf);
  return { transferDigest: transferDigests[0]!, targetDigest: targetDigests[0]! };
}

/** `connection` is set if `identifier` is an address, which is resolved from that connection's SSH host. */
interface DatasetIdentity {
  identifier: unknown;
  connection?: Connection;
}

/**
 * Computes the digests that are equal under another host name or alias, from the address and the id of each dataset.
 */
export function computeAliasDigests(
  { job, from, to }: Transfer,
  ids: DatasetIds,
  replayOf?: string,
): NonNullable<RunRecord['aliases']> {
  const listIdentities = (spec: SourceSpec | TargetSpec, connection: Connection, id?: string): DatasetIdentity[] => [
    { identifier: normalizeLocation(spec, connection), connection },
    ...(id === undefined ? [] : [{ identifier: { store: spec.store, id } }]),
  ];
  const filters = sortByName(listSourceFilters(job.from));
  const sources: DatasetIdentity[] = replayOf
    ? [{ identifier: replayOf }]
    : listIdentities(job.from, from.connection, ids.source).map((source) => ({
        ...source,
        identifier: [source.identifier, filters],
      }));
  const targets = listIdentities(job.to, to.connection, ids.target);
  const partition = getStaticPartition(job.to);
  const computeTransferDigest = (source: DatasetIdentity, target: DatasetIdentity) => {
    const digest = computeDigest(source.identifier, computeDigest(target.identifier), partition);
    return withSshHosts(digest, [source.connection, target.connection]);
  };
  return {
    transferDigests: sources.flatMap((source) => targets.map((target) => computeTransferDigest(source, target))),
    targetDigests: targets.map(({ identifier, connection }) => withSshHosts(computeDigest(identifier), [connection])),
  };
}
