import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { getFieldMapping, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Message } from '#shared/i18n/message.ts';
import { getCellText, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { isNested } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WriteResult } from '#electron/connectors/api/connector.ts';
import { ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { IndexBody } from '../index-info.ts';
import type { Destination } from './destination-manager.ts';
import { findMetadataColumnIndex } from './document-encoder.ts';
import { countDocumentsByFilter } from './filter-counts.ts';
import { forEachCellScalar } from './json-document.ts';
import { findMapping, listIndexedMappings, listMappedFields, listWrittenFields } from './mapped-fields.ts';
import type { IndexRowGroup } from './write-rows.ts';

/** A written field or multi-field that stores some values without indexing them. */
interface LenientField {
  /** The dotted name in the index, such as `title.keyword`. */
  indexedName: string;
  /** The dotted name in the document. */
  name: string;
  column: number;
  /** The value of `ignore_above`. */
  maxLength: number | undefined;
  ignoresMalformed: boolean;
}

const COUNTS_FILE = 'ignored-values.json';

function listLenientFields(writeSchema: WriteSchema, { mappings, settings }: IndexBody): LenientField[] {
  const isLogsIndex = settings['index.mode'] === 'logsdb';
  const defaultMaxLength = settings['index.mapping.ignore_above'] ?? (isLogsIndex ? 8191 : undefined);
  const ignoresByDefault = settings['index.mapping.ignore_malformed'] ?? isLogsIndex;
  const documentColumn = findMetadataColumnIndex(writeSchema, '_source');
  const writtenFields = listWrittenFields(writeSchema).map(({ name, column, type }) => {
    return { name, column, mapping: findMapping(mappings.properties, name) ?? getFieldMapping(type) ?? {} };
  });
  const documentFields = (documentColumn < 0 ? [] : listMappedFields(mappings.properties))
    .filter(({ name }) => !writtenFields.some((field) => field.name === name))
    .map((field) => ({ ...field, column: documentColumn }));
  return [...writtenFields, ...documentFields].flatMap(({ name, column, mapping: fieldMapping }) =>
    listIndexedMappings(name, fieldMapping).flatMap(([indexedName, mapping]) => {
      const hasLengthLimit = ['keyword', 'wildcard', 'flattened'].includes(mapping.type ?? '');
      const limit = mapping.ignore_above ?? (hasLengthLimit ? defaultMaxLength : undefined);
      const canBeMalformed = mapping.type === 'ip' || toLogicalType(mapping).kind !== 'string';
      const ignoresMalformed =
        canBeMalformed && [true, 'true'].includes((mapping.ignore_malformed ?? ignoresByDefault) as string);
      const maxLength = limit === undefined ? undefined : Number(limit);
      return limit !== undefined || ignoresMalformed ? { indexedName, name, column, maxLength, ignoresMalformed } : [];
    }),
  );
}

/** Counts the values that the server stores in `_source` and does not index, for the receipt. */
export class IgnoredValueCounter {
  readonly #writeSchema: WriteSchema;
  readonly #path: string;
  readonly #fields = new Map<Destination, LenientField[]>();
  /** The number of written values over `ignore_above`, by `indexedName`. */
  #counts = new Map<string, number>();
  #savedJson = '[]';
  readonly #runExclusive = pLimit(1);

  constructor(writeSchema: WriteSchema, runDirectory: string) {
    this.#writeSchema = writeSchema;
    this.#path = join(runDirectory, COUNTS_FILE);
  }

  /** Restores the counts of an interrupted run. */
  async loadCounts(): Promise<void> {
    this.#savedJson = await readFile(this.#path, 'utf8').catch(() => '[]');
    this.#counts = new Map(JSON.parse(this.#savedJson) as [string, number][]);
  }

  saveCounts(): Promise<void> {
    const writeCounts = async () => {
      const json = JSON.stringify([...this.#counts]);
      if (json === this.#savedJson) return;
      await writeFile(`${this.#path}.tmp`, json, { flush: true });
      await rename(`${this.#path}.tmp`, this.#path);
      this.#savedJson = json;
    };
    return this.#runExclusive(writeCounts);
  }

  /**
   * Counts the long values in the rows that `result` reports as written. Not every server records such values in
   * `_ignored`.
   */
  countLongValues(batch: TargetBatch, groups: IndexRowGroup[], { rejected, skipped, deferred }: WriteResult): void {
    let unwrittenRows: Set<number> | undefined;
    for (const { destination, rows } of groups) {
      for (const field of this.#fields.getOrInsertComputed(destination, () =>
        listLenientFields(this.#writeSchema, destination.existing),
      )) {
        const { maxLength, indexedName } = field;
        if (maxLength === undefined) continue;
        const { starts, ends, states } = batch.columns[field.column]!;
        for (const row of rows) {
          // A value has at most as many characters as bytes.
          if (states[row] !== VALUE || ends[row]! - starts[row]! <= maxLength) continue;
          unwrittenRows ??= new Set([...rejected.map((problem) => problem.row), ...skipped, ...deferred]);
          const count = unwrittenRows.has(row) ? 0 : this.#countInCell(batch, row, field, maxLength);
          if (count > 0) this.#counts.set(indexedName, (this.#counts.get(indexedName) ?? 0) + count);
        }
      }
    }
  }

  /**
   * Returns the receipt's warnings. Malformed values are counted with a search, so the indices must be refreshed first.
   */
  async buildWarnings(server: SearchServer): Promise<Message[]> {
    const malformedCounts = new Map<string, number>();
    for (const [{ index }, fields] of this.#fields) {
      const names = fields.flatMap(({ ignoresMalformed, indexedName }) => (ignoresMalformed ? indexedName : []));
      if (names.length === 0) continue;
      const filters = Object.fromEntries(names.map((name) => [name, { term: { _ignored: name } }]));
      for (const [name, count] of (await ignoreStatus([400, 403], countDocumentsByFilter(server, index, filters))) ??
        []) {
        if (count > 0) malformedCounts.set(name, (malformedCounts.get(name) ?? 0) + count);
      }
    }
    const toMessages = (code: Message['code'], counts: Map<string, number>) =>
      [...counts].map(([field, count]): Message => ({ code, params: { field, count } }));
    return [
      ...toMessages('es.write.ignoredAbove', this.#counts),
      ...toMessages('es.write.ignoredMalformed', malformedCounts),
    ];
  }

  #countInCell({ columns }: TargetBatch, row: number, { name, column }: LenientField, maxLength: number): number {
    const { type, path, metadata } = this.#writeSchema.fields[column]!;
    if (!isNested(type)) return getCellText(columns[column]!, row)!.length > maxLength ? 1 : 0;
    let count = 0;
    forEachCellScalar(columns[column]!, row, metadata ? '' : formatPath(path), (member, json) => {
      if (json.length <= maxLength || json === 'null' || !`${member}.`.startsWith(`${name}.`)) return;
      if ((json.startsWith('"') ? (JSON.parse(json) as string) : json).length > maxLength) count++;
    });
    return count;
  }
}
