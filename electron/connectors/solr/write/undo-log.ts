import { createReadStream, existsSync } from 'node:fs';
import { appendFile, rename, rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { serializeObject } from '#shared/formats/stored-object.ts';
import { CommitPreconditionError, type ForagerError } from '#shared/model/errors.ts';
import { type SolrApi, getErrorStatus } from '../client/solr-api.ts';
import { findDirectValues, listCopyTargets } from '../copy-fields.ts';
import {
  fetchByIds,
  getText,
  indexById,
  parseDocuments,
  parseExactJson,
  selectByIds,
  type SolrDocument,
} from '../documents.ts';
import { NEST_PATH, ROOT } from '../schema.ts';
import { matchesSentDocument } from './compare-documents.ts';
import type { ExistingCollection } from './inspect-target.ts';
import { deleteDocuments, getRouteParameter, locateDocuments } from './shard-locator.ts';
import { type UndoEntry, undoEntrySchema } from './state-schema.ts';
import { BYPASS_CHAIN } from './update-chain.ts';

/**
 * A write with no `after` entry is attributed to the run if it has the sent values and a version at most `IN_FLIGHT_MS`
 * after its `before` entry.
 */
const IN_FLIGHT_MS = 60_000;
/** A `_version_` is a time in milliseconds, shifted left by `VERSION_SHIFT` bits. */
const VERSION_SHIFT = 20n;
/** The alias in `fl` of the server's time in milliseconds. */
const SERVER_TIME = '_forager_time_';

/** Records the documents that an in-place `replace` overwrites, so that a failed run can restore them. */
export class UndoLog {
  readonly #api: SolrApi;
  readonly #path: string;
  readonly #target: ExistingCollection;
  readonly #key: string;
  readonly #runExclusive = pLimit(1);

  constructor(api: SolrApi, path: string, target: ExistingCollection) {
    this.#api = api;
    this.#path = path;
    this.#target = target;
    this.#key = target.schema.key!;
  }

  /**
   * Calls `sendUpdate`, which sends the documents with `ids` in `requestBody`, and logs their state before and after.
   * `fieldNames` lists the fields in use.
   */
  async recordUpdate<Result>(
    ids: string[],
    requestBody: string,
    fieldNames: Set<string>,
    sendUpdate: () => Promise<Result>,
  ): Promise<Result> {
    const { collection, schema } = this.#target;
    const fl = schema.buildFieldList(
      [...fieldNames].filter((name) => schema.returnsValues(name)),
      true,
    );
    const documents = parseDocuments(
      await selectByIds(this.#api, collection, this.#key, ids, { fl: `${fl},${SERVER_TIME}:ms()` }),
    );
    const requestTime = Number(getText(documents[0] ?? {}, SERVER_TIME) ?? Date.now());
    const copyTargets = listCopyTargets(schema, fieldNames);
    for (const document of documents) {
      // Solr recreates the `copyField` copies when the document is restored.
      const directValues = copyTargets.map(
        (target) => [target.name, findDirectValues(document, target).values] as const,
      );
      for (const [name, values] of directValues) document[name] = values.length > 0 ? values : undefined;
      for (const name of ['_version_', ROOT, NEST_PATH, SERVER_TIME]) document[name] = undefined;
      for (const name of Object.keys(document)) if (!schema.returnsValues(name)) document[name] = undefined;
    }
    const maxVersion = String(BigInt(requestTime + IN_FLIGHT_MS) << VERSION_SHIFT);
    await this.#appendEntry({ kind: 'before', ids, documents, maxVersion, requestBody });
    const result = await sendUpdate();
    await this.#appendEntry({ kind: 'after', versions: [...(await this.#fetchVersions(ids))] });
    return result;
  }

  /** Restores or deletes each document that the run wrote, unless another client has written it since. Idempotent. */
  async rollBack(): Promise<void> {
    const { collection } = this.#target;
    const confirmedVersions = new Map<string, bigint>();
    const unconfirmedWrites = new Map<string, { sent: SolrDocument; maxVersion: bigint }[]>();
    for await (const entry of this.#readEntries()) {
      if (entry.kind === 'after') {
        for (const [id, version] of entry.versions) {
          confirmedVersions.set(id, BigInt(version));
          unconfirmedWrites.delete(id);
        }
        continue;
      }
      for (const sent of parseExactJson<SolrDocument[]>(entry.requestBody)) {
        const id = getText(sent, this.#key)!;
        unconfirmedWrites.set(id, [
          ...(unconfirmedWrites.get(id) ?? []),
          { sent, maxVersion: BigInt(entry.maxVersion) },
        ]);
      }
    }
    const isOwnWrite = (id: string, stored: SolrDocument): boolean => {
      const version = BigInt(getText(stored, '_version_')!);
      return (
        version === confirmedVersions.get(id) ||
        (unconfirmedWrites.get(id) ?? []).some(
          ({ sent, maxVersion }) => version <= maxVersion && matchesSentDocument(this.#target, sent, stored),
        )
      );
    };
    for await (const entry of this.#readEntries()) {
      if (entry.kind !== 'before') continue;
      const sentNames = entry.ids
        .flatMap((id) => unconfirmedWrites.get(id) ?? [])
        .flatMap(({ sent }) => Object.keys(sent));
      const storedDocuments = await this.#fetchDocuments(entry.ids, [...new Set(sentNames)]);
      const ownIds = new Set(storedDocuments.keys().filter((id) => isOwnWrite(id, storedDocuments.get(id)!)));
      // Only the first entry for an id contains the original document.
      for (const id of entry.ids) {
        confirmedVersions.delete(id);
        unconfirmedWrites.delete(id);
      }
      const originals = entry.documents.filter((document) => ownIds.delete(getText(document, this.#key)!));
      await this.#restoreDocuments(originals);
      await deleteDocuments(this.#api, this.#target, [...ownIds]);
    }
    await this.#api.commit(collection);
    await rm(this.#path, { force: true });
  }

  /**
   * Calls `deleteOldDocuments`, after which a rollback would leave neither the old nor the new data. The log stays
   * usable only if Solr rejects the first attempt, which throws `CommitPreconditionError`.
   */
  async commitReplace(deleteOldDocuments: () => Promise<void>): Promise<void> {
    const disabledPath = `${this.#path}.disabled`;
    const isFirstAttempt = existsSync(this.#path);
    if (isFirstAttempt) await rename(this.#path, disabledPath);
    try {
      await deleteOldDocuments();
    } catch (error) {
      const status = getErrorStatus(error);
      if (!isFirstAttempt || (status !== 400 && status !== 403)) throw error;
      await rename(disabledPath, this.#path);
      const reason = (error as ForagerError).record.detail ?? `HTTP ${status}`;
      throw new CommitPreconditionError('solr.deleteRefused', { collection: this.#target.collection, reason });
    }
    await rm(disabledPath, { force: true });
  }

  async #restoreDocuments(documents: SolrDocument[]): Promise<void> {
    const getId = (document: SolrDocument) => getText(document, this.#key)!;
    const locations = await locateDocuments(this.#api, this.#target, documents.map(getId));
    for (const [route, group] of Map.groupBy(documents, (document) =>
      getRouteParameter(this.#target, locations.get(getId(document))),
    )) {
      // The update chain has already processed the values of the restored documents.
      await this.#api.update(this.#target.collection, JSON.stringify(group), { ...BYPASS_CHAIN, _route_: route });
    }
  }

  /** Returns the id and version of each stored document, and all its fields unless `sentNames` is empty. */
  async #fetchDocuments(ids: string[], sentNames: string[] = []): Promise<Map<string, SolrDocument>> {
    const { collection, schema, routing } = this.#target;
    const fl = schema.buildFieldList([this.#key, '_version_', ...sentNames], sentNames.length > 0);
    return indexById(await fetchByIds(this.#api, collection, ids, { fl, shards: routing?.shards.join() }), this.#key);
  }

  async #fetchVersions(ids: string[]): Promise<Map<string, string>> {
    const documents = await this.#fetchDocuments(ids);
    return new Map(documents.entries().map(([id, document]) => [id, getText(document, '_version_')!]));
  }

  /** Appends run one at a time. The leading newline terminates a line that a crash or a failed append left incomplete. */
  #appendEntry(entry: UndoEntry): Promise<void> {
    const appendLine = () =>
      appendFile(this.#path, `\n${JSON.stringify(serializeObject(undoEntrySchema, entry))}`, {
        mode: 0o600,
        flush: true,
      });
    return this.#runExclusive(appendLine);
  }

  async *#readEntries(): AsyncGenerator<UndoEntry> {
    for await (const line of splitLines(this.#path)) {
      try {
        yield undoEntrySchema.parse(parseExactJson(line));
      } catch (error) {
        // No update followed an incomplete `before` entry, and an incomplete `after` entry counts as missing.
        if (!(error instanceof SyntaxError)) throw error;
      }
    }
  }
}

/** Splits at line feeds only. `node:readline` also splits at U+2028, which JSON does not escape. */
async function* splitLines(path: string): AsyncGenerator<string> {
  let remainder = '';
  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = remainder + lines[0]!;
    remainder = lines.pop()!;
    yield* lines;
  }
  yield remainder;
}
