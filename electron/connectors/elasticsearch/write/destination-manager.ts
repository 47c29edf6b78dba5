import pLimit from 'p-limit';
import type { Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { Json } from '#shared/model/json.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { WriterContext } from '#electron/connectors/api/connector.ts';
import { rethrowAsUsageError, isResponseError, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { flattenSettings, type IndexBody, type Mappings, type Settings } from '../index-info.ts';
import { readIndexMarker, withIndexMarker } from '../index-marker.ts';
import { memoizeAsync } from '../memoize-async.ts';
import { hasVectorFields, resolveSourceOption } from '../read/source-filter.ts';
import { buildStagingName } from '../staging-name.ts';
import { removeUndefinedAnalysis } from './copy-analyzers.ts';
import { checkIndexUuids } from './index-identity.ts';
import { type ExistingTarget, inspectTarget, isCreatedByRun, requiresMappingType } from './inspect-target.ts';
import { MappingBuilder } from './mapping-builder.ts';
import { buildNewIndexBody } from './new-index.ts';
import { listModeBlockers, runsPipeline } from './plan-checks.ts';
import { computeDefinitionDigest, findSwapBlockers, listUnexpectedSettings } from './replace-checks.ts';
import { omitRetypedFields } from './retyped-fields.ts';
import { getShardCopies } from './shard-copies.ts';
import type { Templates } from './templates.ts';
import { type WriterState, WRITER_STATE_VERSION, LOAD_SETTINGS, type AffectedIndex } from './writer-state.ts';

/** An index, alias or data stream that is ready for documents. */
export interface Destination {
  index: string;
  /** The mapping type, on Elasticsearch 6. */
  type?: string;
  isDataStream: boolean;
  /** True if the name resolves to one index, so that a document can be fetched by id. */
  isSingleIndex: boolean;
  hasPipeline: boolean;
  /** The `_source` option that makes a search return complete documents. */
  sourceOption?: Json;
  /** True if the server removes the vectors from each `_source`, which rounds its other fractions to doubles. */
  removesVectors?: boolean;
  /** The mapping, settings and aliases before this run added its fields. */
  existing: ExistingTarget;
}

/** Below `MIN_BULK_LOAD_ROWS` rows, changing and restoring the index settings costs more time than it saves. */
const MIN_BULK_LOAD_ROWS = 2000;

const UNKNOWN_HIDDEN_SETTING_ERROR = /unknown setting \[index\.hidden\]/;

/** Creates each index, or extends its mapping, when its first row is written. Each change is journalled beforehand. */
export class DestinationManager {
  readonly writerState: WriterState;
  readonly mappingBuilder: MappingBuilder;
  readonly saveWriterState: () => Promise<void>;
  readonly #server: SearchServer;
  readonly #spec: TargetSpec<'elasticsearch'>;
  readonly #writeSchema: WriteSchema;
  readonly #loadTemplates: () => Promise<Templates>;
  readonly #loadersByName = new Map<string, () => Promise<Destination | undefined>>();
  /** The new indices that have no readers yet, with the number of rows sent to each. */
  readonly #bulkLoads = new Map<string, { rowCount: number; applyLoadSettings: () => Promise<void> }>();
  #needsMappingType?: boolean;
  /** Runs tasks sequentially. The cluster serializes its state updates anyway, and journal writes must not overlap. */
  readonly #runExclusive = pLimit(1);

  constructor(
    server: SearchServer,
    spec: TargetSpec<'elasticsearch'>,
    writeSchema: WriteSchema,
    loadTemplates: () => Promise<Templates>,
    { run, savedState, saveState }: WriterContext<WriterState>,
  ) {
    this.writerState = savedState ?? { version: WRITER_STATE_VERSION, runId: run, affectedIndices: [] };
    this.mappingBuilder = new MappingBuilder(writeSchema);
    this.#server = server;
    this.#spec = spec;
    this.#writeSchema = writeSchema;
    this.#loadTemplates = loadTemplates;
    this.saveWriterState = () => saveState(this.writerState);
  }

  /**
   * Returns the prepared destination for `name`, or undefined if `name` does not exist and the write mode creates no
   * index.
   */
  prepareDestination(name: string): Promise<Destination | undefined> {
    if (!this.#loadersByName.has(name))
      this.#loadersByName.set(
        name,
        memoizeAsync(() => this.#runExclusive(() => this.#loadDestination(name))),
      );
    return this.#loadersByName.get(name)!();
  }

  /**
   * Adds `rowCount` to the total of a new index, and applies `LOAD_SETTINGS` at `MIN_BULK_LOAD_ROWS`. Every write waits
   * for that change, because it triggers a refresh, after which the server searches any concurrently written rows for
   * the id of each later row.
   */
  async registerRows({ index }: Destination, rowCount: number): Promise<void> {
    const bulkLoad = this.#bulkLoads.get(index);
    if (bulkLoad && (bulkLoad.rowCount += rowCount) >= MIN_BULK_LOAD_ROWS) await bulkLoad.applyLoadSettings();
  }

  async #applyLoadSettings(entry: AffectedIndex, settings: Settings): Promise<void> {
    const autoExpandsReplicas = (settings['index.auto_expand_replicas'] ?? 'false') !== 'false';
    // Without the routing table, a swap could not wait for the replicas to recover.
    const keepsReplicas =
      autoExpandsReplicas || (entry.index !== entry.name && !(await getShardCopies(this.#server, entry.index)));
    const names = Object.keys(LOAD_SETTINGS).filter((name) => !(keepsReplicas && name.endsWith('replicas')));
    entry.originalSettings ??= Object.fromEntries(names.map((name) => [name, settings[name] ?? null]));
    await this.saveWriterState();
    const loadSettings = Object.fromEntries(names.map((name) => [name, LOAD_SETTINGS[name]]));
    // A managed service may forbid changing the refresh interval or replica count. The error is ignored, because the
    // load is only slower.
    await ignoreStatus(
      [400, 403],
      this.#server.api.indices.putSettings({ index: entry.index, settings: loadSettings }),
    );
  }

  async #loadDestination(name: string): Promise<Destination | undefined> {
    const { mode } = this.#spec;
    let entry = this.writerState.affectedIndices.find((affectedIndex) => affectedIndex.name === name);
    if (entry) await checkIndexUuids(this.#server, [entry]);
    const current = await inspectTarget(this.#server, name);
    if (!current && (mode === 'update' || mode === 'delete')) return undefined;
    const [blocker] = current ? listModeBlockers(this.#spec, current) : [];
    if (blocker) throw new ForagerError('fatal', blocker.code, blocker.params);

    if (!entry) this.writerState.affectedIndices.push((entry = { name, index: name }));
    const staged = entry.index === name ? undefined : await inspectTarget(this.#server, entry.index);
    const loadTarget = mode === 'replace' ? staged : current;
    const existing = loadTarget ?? (await this.#createTarget(entry, current).catch(rethrowAsUsageError));
    entry.uuid ??= existing.settings['index.uuid'] as string | undefined;
    await this.saveWriterState();
    if (entry.index !== name) await this.#dropAliases(existing, entry, current);
    if (entry.index !== name && current) await this.#resetTemplateSettings(existing, current);
    if (mode !== 'delete') await this.#addFields(existing);
    if (existing.kind === 'index') await this.#markShared(existing);

    // After a resume, an index that was written in place may have readers.
    const hasNoReaders = entry.index !== name || !loadTarget;
    if (hasNoReaders && isCreatedByRun(existing, this.writerState.runId)) {
      const applyLoadSettings = memoizeAsync(() =>
        this.#runExclusive(() => this.#applyLoadSettings(entry, existing.settings)),
      );
      this.#bulkLoads.set(entry.index, { rowCount: 0, applyLoadSettings });
    }
    const sourceOption = await resolveSourceOption(this.#server, entry.index, undefined, [existing], [existing]);
    return {
      index: entry.index,
      type: existing.type ?? (this.#needsMappingType ? '_doc' : undefined),
      isDataStream: existing.kind === 'stream',
      isSingleIndex: existing.kind !== 'stream' && existing.indices.length === 1,
      hasPipeline: runsPipeline(this.#spec, existing.settings),
      sourceOption,
      removesVectors: sourceOption !== undefined && hasVectorFields(existing.mappings),
      existing,
    };
  }

  async #createTarget(entry: AffectedIndex, replaced: ExistingTarget | undefined): Promise<ExistingTarget> {
    const { name } = entry;
    const [templates, needsMappingType] = await Promise.all([
      this.#loadTemplates(),
      this.#needsMappingType ?? requiresMappingType(this.#server, name),
    ]);
    this.#needsMappingType = needsMappingType;
    const resolvedTemplate = templates.resolveTemplate(name);
    entry.isCreatedByRun = true;
    try {
      if (this.#spec.mode === 'replace')
        await this.#createStagingIndex(entry, replaced ?? resolvedTemplate, !replaced, !needsMappingType);
      else if (resolvedTemplate.isDataStream) await this.#createStream(name);
      else await this.#createIndex(entry, resolvedTemplate, templates.isReadable);
    } catch (error) {
      if (!isResponseError(error, 400)) throw error;
      // A data stream error is caused by a template that this account cannot read. An existing index is caused by a
      // concurrent writer or a lost response.
      if (/data stream/.test(error.message) && entry.index === name) await this.#createStream(name);
      else if (error.type !== 'resource_already_exists_exception') throw error;
    }
    const existing = await inspectTarget(this.#server, entry.index);
    if (!existing) throw new ForagerError('connection', 'es.index.missing', { index: entry.index });
    return existing;
  }

  /**
   * Removes the aliases that a template added, which would expose the incomplete staging index. After the swap, its
   * aliases are preserved.
   */
  async #dropAliases(staged: ExistingTarget, entry: AffectedIndex, current: ExistingTarget | undefined): Promise<void> {
    const actions = Object.keys(staged.aliases).map((alias) => ({ remove: { index: entry.index, alias } }));
    const isLive = current?.indices.includes(entry.index);
    if (actions.length > 0 && !isLive) await this.#server.api.indices.updateAliases({ actions });
  }

  /** Removes the pipelines and lifecycle policy that `replaced` lacks from the server's index and from `staged`. */
  async #resetTemplateSettings(staged: ExistingTarget, replaced: ExistingTarget): Promise<void> {
    const names = listUnexpectedSettings(staged.settings, {
      ...replaced.settings,
      ...flattenSettings(this.#spec.settings),
    });
    if (names.length === 0) return;
    const settings = Object.fromEntries(names.map((name) => [name, null]));
    await this.#server.api.indices.putSettings({ index: staged.name, settings });
    staged.settings = Object.fromEntries(Object.entries(staged.settings).filter(([name]) => !names.includes(name)));
  }

  async #createStream(name: string): Promise<void> {
    await this.saveWriterState();
    await this.#server.api.indices.createDataStream({ name }).catch((error: unknown) => {
      if (!isResponseError(error, 400) || error.type !== 'resource_already_exists_exception') throw error;
    });
  }

  async #createStagingIndex(
    entry: AffectedIndex,
    base: IndexBody,
    isNewName: boolean,
    isHidden: boolean,
  ): Promise<void> {
    const [blocker] = findSwapBlockers(this.#spec, this.#writeSchema, entry.name, base);
    if (blocker) throw new ForagerError('fatal', blocker.code, blocker.params);
    entry.index = buildStagingName(entry.name, this.writerState.runId, isHidden);
    entry.aliases = isNewName ? base.aliases : undefined;
    entry.definitionDigest = isNewName ? undefined : computeDefinitionDigest(base);
    entry.staysHidden = [true, 'true'].includes(
      { ...base.settings, ...flattenSettings(this.#spec.settings) }['index.hidden'] as string,
    );
    try {
      await this.#createIndex(
        entry,
        omitRetypedFields(base, this.#spec),
        true,
        isHidden ? { 'index.hidden': true } : {},
      );
    } catch (error) {
      // Hidden indices require Elasticsearch 7.7 or later.
      if (!isHidden || !isResponseError(error, 400) || !UNKNOWN_HIDDEN_SETTING_ERROR.test(error.message)) throw error;
      await this.#createStagingIndex(entry, base, isNewName, false);
    }
  }

  /**
   * If `shouldDeclareFields` is false, the index is created without fields, so that the mappings of unreadable
   * templates take precedence.
   */
  async #createIndex(
    { index }: AffectedIndex,
    base: IndexBody,
    shouldDeclareFields: boolean,
    extraSettings: Settings = {},
  ): Promise<void> {
    await this.saveWriterState();
    await this.mappingBuilder.sendWithFallback(base.mappings.properties, (addedProperties) => {
      const body = buildNewIndexBody({
        spec: this.#spec,
        base,
        addedProperties,
        writeSchema: this.#writeSchema,
        runId: this.writerState.runId,
      });
      const typelessMappings = shouldDeclareFields ? body.mappings : { ...body.mappings, properties: undefined };
      const mappings = this.#needsMappingType ? { [base.type ?? '_doc']: typelessMappings } : typelessMappings;
      const settings = { ...body.settings, ...extraSettings };
      return this.#server.requestJson({
        method: 'PUT',
        path: buildIndexPath(index),
        body: JSON.stringify({ settings, mappings }),
      });
    });
  }

  async #addFields(existing: ExistingTarget): Promise<void> {
    const sendMapping = async (addedProperties: Properties) => {
      const properties = removeUndefinedAnalysis(this.#writeSchema, addedProperties, existing.settings);
      // Without `subobjects`, the server would expand the dotted names of the change into objects.
      const { subobjects } = existing.mappings;
      if (Object.keys(properties).length > 0) await this.#putMapping(existing, { subobjects, properties });
    };
    await this.mappingBuilder.sendWithFallback(existing.mappings.properties, sendMapping).catch(rethrowAsUsageError);
  }

  /**
   * Sets `isShared`, so that an unfinished run that created the index does not report this run's documents as a count
   * mismatch.
   */
  async #markShared(existing: ExistingTarget): Promise<void> {
    const marker = readIndexMarker(existing.mappings);
    if (!marker || marker.isShared || marker.runId === this.writerState.runId) return;
    const _meta = withIndexMarker(existing.mappings, { ...marker, isShared: true });
    await ignoreStatus([403], this.#putMapping(existing, { _meta }));
  }

  async #putMapping(
    { name, kind, indices, writeIndex, mappings, type }: ExistingTarget,
    change: Mappings,
  ): Promise<void> {
    const hasNoMapping = type === undefined && Object.keys(mappings).length === 0;
    if (hasNoMapping) this.#needsMappingType ??= await requiresMappingType(this.#server, name);
    const typePath =
      type !== undefined || (hasNoMapping && this.#needsMappingType) ? buildIndexPath(type ?? '_doc') : '';
    // An alias of one index is addressed by the alias name, because the account may have privileges only on that name.
    const path = buildIndexPath(kind === 'alias' && indices.length > 1 ? writeIndex! : name, `/_mapping${typePath}`);
    const query = kind === 'stream' ? { write_index_only: true } : {};
    await this.#server.requestJson({ method: 'PUT', path, query, body: JSON.stringify(change) });
  }
}
