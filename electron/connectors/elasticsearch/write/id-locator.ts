import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { SearchServer } from '../client/search-server.ts';
import { memoizeAsync } from '../memoize-async.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import { findIndices, getMaxPageSize } from '../read/matched-indices.ts';
import type { Hits } from '../read/scan-hits.ts';
import { searchPage } from '../read/search-body.ts';
import type { Destination } from './destination-manager.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { type DocumentLocation, readHitMember } from './document-versions.ts';
import type { ExistingTarget } from './inspect-target.ts';
import { isWriteBlocked } from './plan-checks.ts';
import { awaitRefresh, refreshIndex } from './refresh.ts';
import { IDS_PER_REQUEST, chunkByIdLimit, searchDocumentsByIds } from './stored-documents.ts';

/** The number of written ids after which a refresh makes them searchable, so that they can be evicted from memory. */
const MAX_UNREFRESHED_IDS = 200_000;
const LOCATION_MEMBERS = ['_index', '_id', '_routing'];

/** Returns whether writes to `existing` may go to different indices over time. */
export const spansIndices = ({ kind, indices }: ExistingTarget): boolean => kind === 'stream' || indices.length > 1;

export const isFilteredAlias = ({ name, aliases }: ExistingTarget): boolean => aliases[name]?.filter !== undefined;

export const hasRouting = ({ routing }: TargetSpec<'elasticsearch'>, writeSchema: WriteSchema): boolean =>
  routing !== undefined || findMetadataColumnIndex(writeSchema, '_routing') >= 0;

/**
 * Returns true if a row's id may exist in a shard other than the one that the row is routed to, because an id is unique
 * only within one shard, or in a document that an alias filters out, because a write ignores the alias's filter.
 */
export function needsIdLookup(
  spec: TargetSpec<'elasticsearch'>,
  writeSchema: WriteSchema,
  existing: ExistingTarget,
): boolean {
  const isSharded = Number(existing.settings['index.number_of_shards']) !== 1;
  return (
    writeSchema.key.length > 0 &&
    (spansIndices(existing) || isFilteredAlias(existing) || (isSharded && hasRouting(spec, writeSchema)))
  );
}

/** Finds documents by id in every index and shard that a name resolves to. */
export class IdLocator {
  readonly #server: SearchServer;
  readonly #cursors: CursorManager;
  readonly #destination: Destination;
  /** This run's writes that a search may not find yet, by id. */
  #unrefreshed = new Map<string, DocumentLocation>();
  /** The previous value of `#unrefreshed`, until the refresh that covers it has succeeded. */
  #refreshing = new Map<string, DocumentLocation>();
  #awaitRefresh = memoizeAsync(() => this.#refreshIndices());
  readonly #loadIndices = memoizeAsync(() => findIndices(this.#server, this.#destination.index));

  constructor(server: SearchServer, cursors: CursorManager, destination: Destination) {
    this.#server = server;
    this.#cursors = cursors;
    this.#destination = destination;
  }

  /** Returns the known locations of each id. A location may be stale, so a real-time read must confirm it. */
  async findLocations(ids: string[]): Promise<Map<string, DocumentLocation[]>> {
    if (this.#unrefreshed.size >= MAX_UNREFRESHED_IDS && this.#refreshing.size === 0) {
      [this.#refreshing, this.#unrefreshed] = [this.#unrefreshed, new Map<string, DocumentLocation>()];
      this.#awaitRefresh = memoizeAsync(() => this.#refreshIndices());
    }
    await this.#awaitRefresh();
    const locations = new Map<string, DocumentLocation[]>();
    const addLocation = (location: DocumentLocation) => {
      const { _id, _index, routing } = location;
      if (
        !locations
          .get(_id)
          ?.some((knownLocation) => knownLocation._index === _index && knownLocation.routing === routing)
      )
        locations.getOrInsertComputed(_id, () => []).push(location);
    };
    for (const id of ids) {
      const writtenLocation = this.#unrefreshed.get(id) ?? this.#refreshing.get(id);
      if (writtenLocation) addLocation(writtenLocation);
    }
    const pages = await Promise.all([...chunkByIdLimit(ids)].map((chunk) => this.#searchIds(chunk)));
    const isMultiIndex = spansIndices(this.#destination.existing);
    for (const hits of pages.flat()) {
      for (let row = 0; row < hits.hitCount; row++) {
        const [_index, _id, routing] = LOCATION_MEMBERS.map((member) => readHitMember(hits, member, row));
        addLocation({ _index: isMultiIndex ? _index : undefined, _id: _id!, routing });
      }
    }
    return locations;
  }

  /** Records `location` as written. Call it after the server has acknowledged the write. */
  recordWrite(location: DocumentLocation): void {
    const { existing } = this.#destination;
    this.#unrefreshed.set(
      location._id,
      spansIndices(existing) ? { ...location, _index: existing.writeIndex } : location,
    );
  }

  /**
   * Invalidates the known locations. Call it after a request whose outcome is unknown, so that the next lookup finds
   * what the request wrote.
   */
  invalidateLocations(): void {
    this.#awaitRefresh = memoizeAsync(() => this.#refreshIndices());
  }

  async isReadOnlyIndex(index: string): Promise<boolean> {
    return (await this.#loadIndices()).some(({ name, settings }) => name === index && isWriteBlocked(settings));
  }

  async #refreshIndices(): Promise<void> {
    const { index } = this.#destination;
    const refreshingLocations = this.#refreshing;
    // A search would miss unrefreshed documents, so their ids would be duplicated or not deleted.
    if (!(await refreshIndex(this.#server, index)) && !(await awaitRefresh(this.#server, index)))
      throw new ForagerError('fatal', 'es.write.lookupNeedsRefresh', { index });
    refreshingLocations.clear();
  }

  /** Searches for the ids in `values`. One search suffices unless its page is full. */
  async #searchIds(values: string[]): Promise<Hits[]> {
    const { index, existing } = this.#destination;
    const size = Math.min(2 * IDS_PER_REQUEST, getMaxPageSize(existing.settings));
    const selection = { index, query: JSON.stringify({ ids: { values } }) };
    const hits = await searchPage(this.#server, selection, { size, _source: false }, LOCATION_MEMBERS);
    if (hits.hitCount < size) return [hits];
    return Array.fromAsync(searchDocumentsByIds(this.#cursors, index, values, LOCATION_MEMBERS, false, size));
  }
}
