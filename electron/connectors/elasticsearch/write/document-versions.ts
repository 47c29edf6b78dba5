import { getCellText, VALUE } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import type { Hits } from '../read/scan-hits.ts';
import type { Destination } from './destination-manager.ts';
import { refreshIndex } from './refresh.ts';
import { getDocuments, chunkByIdLimit, searchDocumentsByIds } from './stored-documents.ts';

/** Addresses one document, with the member names of a multi-get or bulk item. */
export interface DocumentLocation {
  /** The document's index. Undefined for the destination's own index. */
  _index?: string;
  _id: string;
  routing?: string;
}

/** The current version of a document. */
export interface DocumentVersion {
  location: DocumentLocation;
  version: bigint;
  /** The bulk parameters that make a write fail with status 409 if the document has changed since it was read. */
  precondition: object;
  source?: Uint8Array;
}

const VERSION_MEMBERS = ['_routing', '_version', '_seq_no', '_primary_term', '_source'];

/** Returns the value of a hit's string member, or undefined if the hit lacks it. */
export function readHitMember({ columns }: Hits, member: string, row: number): string | undefined {
  const json = getCellText(columns.get(member)!, row);
  return json ? (JSON.parse(json) as string) : undefined;
}

function readVersion(hits: Hits, row: number, location: DocumentLocation): DocumentVersion {
  const readText = (member: string) => getCellText(hits.columns.get(member)!, row);
  const version = BigInt(readText('_version')!);
  const sequenceNumber = readText('_seq_no');
  const { data, starts, ends, states } = hits.columns.get('_source')!;
  return {
    location: { ...location, routing: readHitMember(hits, '_routing', row) },
    version,
    // Servers before Elasticsearch 6.7 return no sequence number.
    precondition: sequenceNumber
      ? { if_seq_no: Number(sequenceNumber), if_primary_term: Number(readText('_primary_term')) }
      : { version: Number(version) },
    source: states[row] === VALUE ? data.subarray(starts[row], ends[row]) : undefined,
  };
}

/** Reads documents in real time, for a conditional write. */
export class VersionReader {
  readonly #server: SearchServer;
  readonly #cursors: CursorManager;
  readonly #destination: Destination;

  constructor(server: SearchServer, cursors: CursorManager, destination: Destination) {
    this.#server = server;
    this.#cursors = cursors;
    this.#destination = destination;
  }

  /** Returns one element for each of `locations`, which is undefined if no document exists there. */
  async readVersions(locations: DocumentLocation[], needsSource: boolean): Promise<(DocumentVersion | undefined)[]> {
    const chunks = await Promise.all(
      [...chunkByIdLimit(locations)].map((chunk) => this.#readChunk(chunk, needsSource)),
    );
    return chunks.flat();
  }

  async #readChunk(locations: DocumentLocation[], needsSource: boolean): Promise<(DocumentVersion | undefined)[]> {
    const { index, sourceOption } = this.#destination;
    // With `_source: false`, Elasticsearch 8 omits `_routing` as well.
    const { hits, foundRows } = await getDocuments(this.#server, index, locations, VERSION_MEMBERS);
    const versions = locations.map((): DocumentVersion | undefined => undefined);
    for (const row of foundRows) versions[row] = readVersion(hits, row, locations[row]!);
    const existingVersions = versions.filter((version) => version !== undefined);
    if (needsSource && sourceOption !== undefined && existingVersions.length > 0)
      await this.#readSourcesWithVectors(existingVersions);
    // A merge with an incomplete source would erase the stored members.
    if (needsSource && existingVersions.some((version) => !version.source))
      throw new ForagerError('connection', 'es.read.partial', { index }).withReason('partial-result');
    return versions;
  }

  /**
   * A multi-get omits the vectors that an index excludes by default. A search after a refresh is at least as recent,
   * and returns the vectors.
   */
  async #readSourcesWithVectors(versions: DocumentVersion[]): Promise<void> {
    const { index, sourceOption } = this.#destination;
    if (!(await refreshIndex(this.#server, index))) throw new ForagerError('fatal', 'es.write.forbidden', { index });
    const formatKey = (id?: string, routing?: string) => JSON.stringify([id, routing]);
    const sources = new Map<string, Uint8Array>();
    const ids = versions.map(({ location }) => location._id);
    for await (const hits of searchDocumentsByIds(
      this.#cursors,
      index,
      ids,
      ['_id', '_routing', '_source'],
      sourceOption,
    )) {
      const { data, starts, ends } = hits.columns.get('_source')!;
      for (let row = 0; row < hits.hitCount; row++) {
        const key = formatKey(readHitMember(hits, '_id', row), readHitMember(hits, '_routing', row));
        sources.set(key, data.subarray(starts[row], ends[row]));
      }
    }
    for (const version of versions)
      version.source = sources.get(formatKey(version.location._id, version.location.routing));
  }
}
