import type { Message } from '#shared/i18n/message.ts';
import { ABSENT, getCellText, type RowProblem, type TargetBatch } from '#shared/model/batch.ts';
import type { WriteMode } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { findNestedIds } from '../child-documents.ts';
import type { SolrApi } from '../client/solr-api.ts';
import {
  type CopyTarget,
  findDirectValues,
  isSchemalessStringCopy,
  listCopyFieldNames,
  listCopyTargets,
} from '../copy-fields.ts';
import { getFieldValues, indexById, selectByIds, type SolrDocument } from '../documents.ts';
import { listWildcardTargetNames } from './copy-rewriter.ts';
import type { StoredRows } from './encode-documents.ts';
import { listFieldsLostInUpdate, listMappedNames } from './field-checks.ts';
import type { ExistingCollection } from './inspect-target.ts';
import { getRouteParameter, locateDocuments } from './shard-locator.ts';
import { isPartialMode, overwritesById, type TargetContents } from './target-contents.ts';
import { compileValueCheck } from './value-checks.ts';
import { commitWrites, createNotVisibleError } from './visibility.ts';

/** The outcome of the guards for the rows of one request. */
export interface GuardResult {
  rejected: Map<number, RowProblem>;
  /** The `_route_` parameter of each row that needs explicit routing. */
  routes: Map<number, string | undefined>;
  /** The stored `copyField` sources and targets of each row that updates a document. */
  storedDocuments: Map<number, SolrDocument>;
}

interface GuardedRows extends GuardResult {
  batch: TargetBatch;
  /** The id of each row. */
  ids: Map<number, string>;
  storedRows?: StoredRows;
}

/** Protects stored data from the side effects of an update. For a plain collection it sends no request. */
export class RowGuards {
  readonly #api: SolrApi;
  readonly #writeSchema: WriteSchema;
  readonly #mode: WriteMode;
  readonly #target: ExistingCollection;
  readonly #checkValues: ReturnType<typeof compileValueCheck>;
  readonly #checksChildren: boolean;
  readonly #copyTargets: CopyTarget[] = [];
  readonly #unstoredColumns: number[] = [];
  /** The columns that are mapped to one of `#copyTargets`. */
  readonly #copyTargetColumns: number[] = [];
  /** The ids whose `#copyTargetColumns` this writer has set. */
  readonly #idsWithSetTargets = new Set<string>();

  /** `contents` is undefined if no row can affect a document that this run did not write. */
  constructor(
    api: SolrApi,
    writeSchema: WriteSchema,
    mode: WriteMode,
    target: ExistingCollection,
    contents?: TargetContents,
  ) {
    this.#api = api;
    this.#writeSchema = writeSchema;
    this.#mode = mode;
    this.#target = target;
    this.#checkValues = compileValueCheck(writeSchema, mode, target);
    this.#checksChildren = Boolean(contents?.hasChildren) && overwritesById(mode, writeSchema);
    if (!contents || !isPartialMode(mode)) return;
    const guardedNames = contents.populatedFields
      .union(new Set(listWildcardTargetNames(target.schema, writeSchema)))
      .union(listMappedNames(writeSchema));
    const names = guardedNames.union(new Set(target.schema.fields.keys()));
    this.#copyTargets = listCopyTargets(target.schema, names).filter(
      (copyTarget) => guardedNames.has(copyTarget.name) && !isSchemalessStringCopy(target.schema, copyTarget),
    );
    this.#copyTargetColumns = [...writeSchema.fields.keys()].filter((column) =>
      this.#copyTargets.some(({ name }) => name === writeSchema.fields[column]!.path[0]),
    );
    const lostNames = listFieldsLostInUpdate(target.schema, names);
    this.#unstoredColumns = [...writeSchema.fields.keys()].filter((column) =>
      lostNames.includes(writeSchema.fields[column]!.path[0]!),
    );
  }

  /** True if a row's guards depend on the previous row with its id, so that they need separate requests. */
  get dependsOnPreviousRow(): boolean {
    return this.#copyTargetColumns.length > 0;
  }

  /** Checks `rows`, and adds to `storedRows` the values that their updates must preserve. */
  async checkRows(batch: TargetBatch, rows: number[], storedRows?: StoredRows): Promise<GuardResult> {
    const rejected = new Map(this.#checkValues(batch, rows).map((problem) => [problem.row, problem]));
    const result = { rejected, routes: new Map(), storedDocuments: new Map() };
    if (this.#unstoredColumns.length > 0) this.#checkUnstoredFields(batch, storedRows, rejected);
    if (!this.#target.routing && !this.#checksChildren && this.#copyTargets.length === 0) return result;
    const guarded = {
      ...result,
      batch,
      storedRows,
      ids: new Map(rows.map((row) => [row, getCellText(batch.ids!, row)!])),
    };
    if (this.#checksChildren) await this.#checkChildren(guarded);
    if (this.dependsOnPreviousRow) await this.#commitPreviousRows(guarded);
    if (this.#copyTargets.length > 0) await this.#preserveCopyTargets(guarded);
    if (this.#target.routing) await this.#checkRouting(guarded);
    return result;
  }

  /** A row that lacks an unstored field would erase that field's value. */
  #checkUnstoredFields(
    batch: TargetBatch,
    storedRows: StoredRows | undefined,
    rejected: GuardResult['rejected'],
  ): void {
    for (const row of storedRows?.keys() ?? []) {
      const column = this.#unstoredColumns.find((column) => batch.columns[column]!.states[row] === ABSENT);
      if (column === undefined) continue;
      const { from: field, path } = this.#writeSchema.fields[column]!;
      rejected.set(row, { row, field, reason: { code: 'solr.lostInUpdate', params: { name: path[0]! } } });
    }
  }

  /** Solr replaces or deletes a parent with all its children, and treats a child's id as a new document's. */
  async #checkChildren({ ids, rejected }: GuardedRows): Promise<void> {
    const { collection, schema } = this.#target;
    const roles = await findNestedIds(this.#api, collection, schema.key!, [...ids.values()]);
    const mayDeleteChildren = this.#writeSchema.acceptedLosses?.includes('solr.deletesChildren');
    for (const [row, id] of ids) {
      const role = roles.get(id);
      if (role === 'child') rejected.set(row, { row, reason: { code: 'solr.childId' } });
      else if (role && !mayDeleteChildren) rejected.set(row, { row, reason: { code: 'solr.deletesChildren' } });
    }
  }

  /** Commits if a row must preserve `copyField` target values that an earlier row with its id set. */
  async #commitPreviousRows({ batch, ids }: GuardedRows): Promise<void> {
    let needsCommit = false;
    for (const [row, id] of ids) {
      const setCount = this.#copyTargetColumns.filter((column) => this.#setsColumn(batch, column, row)).length;
      needsCommit ||= setCount < this.#copyTargetColumns.length && this.#idsWithSetTargets.has(id);
      if (setCount > 0) this.#idsWithSetTargets.add(id);
    }
    if (needsCommit && !(await commitWrites(this.#api, this.#target, [...ids.values()])))
      throw createNotVisibleError(this.#target);
  }

  /** An atomic update discards an explicit `copyField` target, and adds duplicate copies to a wildcard target. */
  async #preserveCopyTargets({ batch, ids, storedRows, storedDocuments, rejected }: GuardedRows): Promise<void> {
    if (!storedRows?.size) return;
    const { collection, schema } = this.#target;
    const key = schema.key!;
    const fl = schema.buildFieldList([key, ...listCopyFieldNames(this.#copyTargets)], false);
    const storedIds = [...storedRows.keys()].map((row) => ids.get(row)!);
    const documents = indexById(await selectByIds(this.#api, collection, key, storedIds, { fl }), key);
    for (const row of storedRows.keys()) storedDocuments.set(row, documents.get(ids.get(row)!) ?? {});
    for (const target of this.#copyTargets) {
      const { name } = target;
      const column = this.#writeSchema.fields.findIndex(({ path }) => path[0] === name);
      for (const [row, members] of storedRows) {
        const document = storedDocuments.get(row)!;
        if (this.#setsColumn(batch, column, row) || getFieldValues(document, name).length === 0) continue;
        const { values, isCertain } = findDirectValues(document, target);
        if (!isCertain && !this.#writeSchema.acceptedLosses?.includes('solr.copyTargetErased')) {
          rejected.set(row, { row, reason: { code: 'solr.copyTargetErased', params: { name } } });
        } else if (isCertain && values.length > 0) {
          storedRows.set(row, `${members},${JSON.stringify(name)}:${JSON.stringify({ set: values })}`);
        } else if (!schema.isExplicitCopyTarget(name))
          storedRows.set(row, `${members},${JSON.stringify(name)}:{"set":null}`);
      }
    }
  }

  #setsColumn(batch: TargetBatch, column: number, row: number): boolean {
    const text = column < 0 ? undefined : getCellText(batch.columns[column]!, row);
    return text === null ? this.#writeSchema.fields[column]!.nulls !== 'omit' : text !== undefined;
  }

  /** Solr enforces a unique id only within a shard, so a row must go to the shard that contains its id. */
  async #checkRouting({ batch, ids, storedRows, rejected, routes }: GuardedRows): Promise<void> {
    const { field } = this.#target.routing!;
    const locations = await locateDocuments(this.#api, this.#target, [...ids.values()]);
    const column = this.#writeSchema.fields.findIndex(({ path }) => path[0] === field);
    const routeValues = new Map(locations.entries().map(([id, [location]]) => [id, location!.routeValue]));
    for (const [row, id] of ids) {
      const rejectRow = (reason: Message) =>
        rejected.set(row, { row, field: this.#writeSchema.fields[column]?.from, reason });
      routes.set(row, getRouteParameter(this.#target, locations.get(id)));
      if ((locations.get(id)?.length ?? 0) > 1) rejectRow({ code: 'solr.duplicateId' });
      if (field === undefined || this.#mode === 'delete' || rejected.has(row)) continue;
      const [storedValue, value] = [
        routeValues.get(id),
        column < 0 ? undefined : getCellText(batch.columns[column]!, row),
      ];
      if (
        storedValue !== undefined &&
        storedRows?.has(row) &&
        isPartialMode(this.#mode) &&
        !this.#setsColumn(batch, column, row)
      ) {
        storedRows.set(row, `${storedRows.get(row)},${JSON.stringify(field)}:${JSON.stringify(storedValue)}`);
      } else if (routeValues.has(id) && storedValue !== (value ?? undefined))
        rejectRow({ code: 'solr.routeChanged', params: { name: field } });
      else routeValues.set(id, value ?? undefined);
    }
  }
}
