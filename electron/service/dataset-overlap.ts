import { matchesGlob } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dialects } from '#shared/connectors/dialects.ts';
import { isLocalStore } from '#shared/connectors/local-paths.ts';
import { listNodeUrls } from '#shared/connectors/node-list.ts';
import { getDatasetName, getNameKey, getSetting, listFilterKeys } from '#shared/connectors/spec-settings.ts';
import { matchesWildcard } from '#shared/mapping/names.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import { getStaticPartition, normalizeLocation } from '../engine/transfer-identity.ts';
import { getSshHost } from '../persistence/runs/ssh-digest.ts';

/** The datasets that one side of a job names. It is computed without accessing a store. */
interface DatasetScope<Spec extends SourceSpec | TargetSpec = SourceSpec | TargetSpec> {
  spec: Spec;
  servers: Set<string>;
  /** The canonical names. A placeholder of an index pattern is replaced with `*`. */
  names: string[];
  /** The lower-case words of a SQL source's query and predicate, any of which may be a table. */
  sqlWords: Set<string>;
}

export interface RunScope {
  source?: DatasetScope<SourceSpec>;
  target?: DatasetScope<TargetSpec>;
}

const OVERWRITING_MODES: readonly string[] = ['replace', 'sync'];

export function buildDatasetScope<Spec extends SourceSpec | TargetSpec>(
  spec: Spec,
  connection: Connection,
): DatasetScope<Spec> {
  const { store } = spec;
  const name = getDatasetName(spec);
  if (isLocalStore(store)) {
    // The default file systems of macOS and Windows ignore case.
    const path = process.platform === 'linux' ? name : name.toLowerCase();
    return { spec, servers: new Set([store]), names: [path], sqlWords: new Set() };
  }
  const servers = listNodeUrls(connection.url).map((url) =>
    JSON.stringify([store, normalizeLocation(spec, { ...connection, url })[0], getSshHost(connection)]),
  );
  const names = name
    .replace(/\{[^}]*\}/g, '*')
    .split(',')
    .map((part) =>
      normalizeLocation({ ...spec, [getNameKey(store)]: part }, connection)
        .slice(1)
        .join('.'),
    );
  const sqlKeys = dialects[store].capabilities.queryLanguage === 'sql' ? listFilterKeys(store) : [];
  const sql = sqlKeys.map((key) => getSetting(spec, key) as string | undefined).join(' ');
  return { spec, servers: new Set(servers), names, sqlWords: new Set(sql.toLowerCase().match(/[\p{L}\p{N}_]+/gu)) };
}

/** Returns whether `scope` may include the dataset `target`. */
function includesTarget(scope: DatasetScope, target: DatasetScope): boolean {
  if (scope.servers.isDisjointFrom(target.servers)) return false;
  const targetName = target.names[0]!;
  if (scope.names.includes(targetName)) return true;
  if (isLocalStore(scope.spec.store)) return /[*?[{]/.test(scope.names[0]!) && matchesGlob(targetName, scope.names[0]!);
  return (
    scope.sqlWords.has(targetName.split('.').at(-1)!) ||
    scope.names.some((name) => matchesWildcard(name, targetName) || matchesWildcard(targetName, name))
  );
}

/** Returns whether the source of `reader` may include the target of `writer`. */
export const readsTargetOf = ({ source }: RunScope, { target }: RunScope): boolean =>
  source !== undefined && target !== undefined && includesTarget(source, target);

/**
 * Returns whether both runs may replace or sync the same rows. Dynamic partitions and index patterns depend on the
 * data, so they are treated as overlapping.
 */
export function overwritesSameRows(first: RunScope, second: RunScope): boolean {
  if (!first.target || !second.target) return false;
  const specs = [first.target.spec, second.target.spec];
  if (!specs.every(({ mode }) => OVERWRITING_MODES.includes(mode))) return false;
  if (!includesTarget(first.target, second.target)) return false;
  const partition = new Map(getStaticPartition(first.target.spec));
  const hasOtherPartition = getStaticPartition(second.target.spec).some(
    ([name, value]) => partition.has(name) && partition.get(name) !== value,
  );
  const hasOtherFilterScope =
    specs.every((spec) => spec.mode !== 'replace' && getSetting(spec, 'deleteScope') === 'filter') &&
    !isDeepStrictEqual(first.source?.spec.filter, second.source?.spec.filter);
  return !hasOtherPartition && !hasOtherFilterScope;
}
