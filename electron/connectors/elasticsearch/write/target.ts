import {
  checkIndexName,
  replacePatternPlaceholders,
  listPlaceholders,
} from '#shared/connectors/elasticsearch/index-pattern.ts';
import { parseOrigins } from '#shared/formats/origins.ts';
import type { RowProblem, StoredBatch, TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { TargetSchema } from '#shared/model/schema.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter, decodeText } from '#shared/values/bytes.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import type {
  PartResolver,
  Target,
  WritePlan,
  Writer,
  WriterContext,
  CleanupScope,
} from '#electron/connectors/api/connector.ts';
import { PAGE_BYTES } from '#electron/connectors/api/page-size.ts';
import type { SearchServer } from '../client/search-server.ts';
import { chunkIndexNames, hasLiteralDots } from '../index-info.ts';
import { readIndexMarker } from '../index-marker.ts';
import { memoizeAsync } from '../memoize-async.ts';
import type { CursorManager } from '../read/cursor-manager.ts';
import { chooseSliceCount } from '../read/cursor.ts';
import { getMaxPageSize } from '../read/matched-indices.ts';
import { estimateRowCount, getTotalHitCount } from '../read/scan-hits.ts';
import { searchPage } from '../read/search-body.ts';
import { resolveSourceOption } from '../read/source-filter.ts';
import { INDICES_PER_SPLIT, listBoundedSelections } from '../read/splits.ts';
import { BulkEncoder } from './bulk-encoder.ts';
import { getContentVersions } from './content-version.ts';
import { DestinationManager } from './destination-manager.ts';
import { IgnoredValueCounter } from './ignored-values.ts';
import { compileRouter } from './index-router.ts';
import { checkPolicyAccess } from './ism-policy.ts';
import { findPatternTargets } from './pattern-targets.ts';
import { PipelineCatalog } from './pipelines.ts';
import { countExistingDocuments, planWrite } from './plan.ts';
import { awaitRefresh, refreshIndex } from './refresh.ts';
import { omitRetypedFields } from './retyped-fields.ts';
import { checkFollowerIndices, findSwapBlockers } from './replace-checks.ts';
import { compileIndexCheck, type IndexCheck } from './row-check.ts';
import { writerStateSchema } from './state-schema.ts';
import { STORED_MEMBERS, toStoredBatch } from './stored-documents.ts';
import { listDynamicPatterns, listTargetFields, fetchTargetMetadata } from './target-metadata.ts';
import { loadTemplates } from './templates.ts';
import { type WriterState, WRITER_STATE_VERSION, rollBackRun } from './writer-state.ts';
import { SearchWriter } from './writer.ts';

export class SearchTarget implements Target<WriterState> {
  readonly stateSchema = writerStateSchema;
  readonly stateVersion = WRITER_STATE_VERSION;
  readonly newerStateCode = 'es.write.unknownState';
  readonly #server: SearchServer;
  readonly #cursors: CursorManager;
  readonly #spec: TargetSpec<'elasticsearch'>;
  readonly #pipelines: PipelineCatalog;
  readonly #loadTemplates = memoizeAsync(() => loadTemplates(this.#server));
  readonly #loadMetadata = memoizeAsync(async () => {
    const { index } = this.#spec;
    // An invalid name could be parsed as a wildcard or a list, and match indices that the job does not name.
    const problem = checkIndexName(replacePatternPlaceholders(index, 'x'), index);
    if (problem) throw new ForagerError('usage', problem.code, problem.params);
    const metadata = await fetchTargetMetadata(this.#server, index, this.#loadTemplates);
    return {
      ...metadata,
      base: omitRetypedFields(metadata.base, this.#spec),
      indexBodies: metadata.indexBodies.map((body) => omitRetypedFields(body, this.#spec)),
    };
  });

  constructor(server: SearchServer, cursors: CursorManager, spec: TargetSpec<'elasticsearch'>) {
    this.#server = server;
    this.#cursors = cursors;
    this.#spec = spec;
    this.#pipelines = new PipelineCatalog(server);
  }

  async getSchema(): Promise<TargetSchema> {
    const { existing, base, datasetId, indexBodies } = await this.#loadMetadata();
    const serializedOrigins = existing && readIndexMarker(existing.mappings)?.origins;
    return {
      store: 'elasticsearch',
      exists: existing !== undefined,
      fields: listTargetFields({ base, indexBodies }),
      addsFields: true,
      ...(hasLiteralDots(base.mappings) && { hasLiteralDots: true }),
      patterns: listDynamicPatterns(base.mappings),
      origins: serializedOrigins === undefined ? undefined : parseOrigins(serializedOrigins, existing!.name),
      datasetId,
      ...(base.settings['index.mapping.coerce'] === 'false' && { disablesCoercion: true }),
      findings: [],
    };
  }

  async isEmpty(): Promise<boolean> {
    return (await countExistingDocuments(this.#server, (await this.#loadMetadata()).coveringNames)) === 0;
  }

  async planWrite(writeSchema: WriteSchema): Promise<WritePlan> {
    const [spec, targetMetadata] = [this.#spec, await this.#loadMetadata()];
    const isReplace = spec.mode === 'replace';
    const replacedNames = isReplace ? targetMetadata.coveringNames : [];
    const [plan, followerFindings, policyFindings] = await Promise.all([
      planWrite(this.#server, spec, writeSchema, targetMetadata, this.#pipelines),
      checkFollowerIndices(this.#server, replacedNames),
      checkPolicyAccess(this.#server, replacedNames),
    ]);
    const blockers = isReplace ? findSwapBlockers(spec, writeSchema, spec.index, targetMetadata.base) : [];
    plan.findings.push(
      ...followerFindings,
      ...policyFindings,
      ...blockers.map(({ code, params }) => createFinding('blocked', code, params)),
    );
    return plan;
  }

  async compileRowCheck(writeSchema: WriteSchema): Promise<(batch: TargetBatch, rows: Uint32Array) => RowProblem[]> {
    const spec = this.#spec;
    const { indexBodies, resolvedTemplate } = await this.#loadMetadata();
    const templates = resolvedTemplate && (await this.#loadTemplates());
    const routeRows = compileRouter(spec.index);
    const encoder = new BulkEncoder(spec, writeSchema);
    const checks = new Map<string, IndexCheck>();
    const compileCheck = (name: string) => {
      const body = indexBodies.find((indexBody) => indexBody.name === name) ?? {
        ...templates!.resolveTemplate(name),
        name,
      };
      return compileIndexCheck(spec, writeSchema, encoder, body);
    };
    return (batch, rows) => {
      const { groups, rejected } = routeRows(batch, rows);
      for (const [name, indexRows] of groups)
        checks.getOrInsertComputed(name, compileCheck)(batch, indexRows, rejected);
      return rejected;
    };
  }

  previewPayload(writeSchema: WriteSchema, batch: TargetBatch, rows: Uint32Array): string {
    const encoder = new BulkEncoder(this.#spec, writeSchema);
    const checkRow = encoder.compileRowCheck(batch);
    const out = new ByteWriter();
    for (const [index, indexRows] of compileRouter(this.#spec.index)(batch, rows).groups) {
      const encode = encoder.compileRowEncoder(batch, {
        index,
        isDataStream: false,
        hasPipeline: this.#spec.pipeline !== undefined,
      });
      for (const row of indexRows) if (!checkRow(row)) encode(row, out);
    }
    return decodeText(out.getBytes());
  }

  async openWriter(writeSchema: WriteSchema, context: WriterContext<WriterState>): Promise<Writer> {
    const [server, spec] = [this.#server, this.#spec];
    const destinations = new DestinationManager(server, spec, writeSchema, this.#loadTemplates, context);
    const isPattern = listPlaceholders(spec.index).length > 0;
    if (spec.mode === 'replace' && !context.savedState)
      destinations.writerState.contentVersions = await getContentVersions(server, (await this.#loadMetadata()).names);
    // A resumed run may have completed its swap, so it prepares an index only when it writes again.
    if (!isPattern && !context.savedState) await destinations.prepareDestination(spec.index);
    const listExistingNames = async () => {
      if (isPattern) return (await findPatternTargets(server, spec.index)).map(({ name }) => name);
      return (await destinations.prepareDestination(spec.index)) ? [spec.index] : [];
    };
    const ignoredValues = new IgnoredValueCounter(writeSchema, context.directory);
    if (context.savedState) await ignoredValues.loadCounts();
    const [cursors, pipelines] = [this.#cursors, this.#pipelines];
    return new SearchWriter({
      server,
      cursors,
      spec,
      writeSchema,
      destinations,
      listExistingNames,
      pipelines,
      ignoredValues,
    });
  }

  async cleanUpRun(saved: WriterState, scope: CleanupScope): Promise<void> {
    await rollBackRun(this.#server.withOptions(NO_SIGNAL), saved, scope);
  }

  compilePartResolver(): PartResolver | undefined {
    if (listPlaceholders(this.#spec.index).length === 0) return undefined;
    const routeRows = compileRouter(this.#spec.index);
    return (batch, rows) => routeRows(batch, rows).groups.keys();
  }

  async *scanRecords(_writeSchema: WriteSchema, parts?: ReadonlySet<string>): AsyncGenerator<StoredBatch> {
    const { names, coveringNames, base, indexBodies } = await this.#loadMetadata();
    const scannedNames = parts ? names.filter((name) => parts.has(name)) : coveringNames;
    // Each of two unfiltered names of one index would return the other's documents, which a sync would then delete.
    const isSharedName = ({ name, aliases }: (typeof indexBodies)[number]) =>
      parts?.has(name) && !coveringNames.includes(name) && aliases[name]?.filter === undefined;
    const sharedName = this.#spec.isSync ? indexBodies.find(isSharedName)?.name : undefined;
    if (sharedName) throw new ForagerError('fatal', 'sync.sharedIndex', { name: sharedName });
    for (const index of chunkIndexNames(scannedNames, INDICES_PER_SPLIT).map(String)) {
      const isRefreshed = await refreshIndex(this.#server, index);
      // A sync would take an outdated document for an unchanged one.
      if (!isRefreshed && this.#spec.isSync && !(await awaitRefresh(this.#server, index)))
        throw new ForagerError('fatal', 'es.write.lookupNeedsRefresh', { index });
      const selection = { index, query: '{"match_all":{}}' };
      const options = { _source: await resolveSourceOption(this.#server, index, undefined, indexBodies, [base]) };
      const sizeSample = await searchPage(
        this.#server,
        selection,
        { ...options, size: 10, track_total_hits: true },
        [],
      );
      const pageSize = estimateRowCount(PAGE_BYTES, sizeSample);
      const paging = {
        options,
        pageSize,
        sliceCount: chooseSliceCount(getTotalHitCount(sizeSample.envelope) ?? 0, pageSize),
        maxPageSize: getMaxPageSize(base.settings),
      };
      for (const splitSelection of await listBoundedSelections(this.#server, selection))
        for await (const hits of this.#cursors.read({ ...splitSelection, ...paging, members: STORED_MEMBERS }))
          yield toStoredBatch(hits);
    }
  }
}
