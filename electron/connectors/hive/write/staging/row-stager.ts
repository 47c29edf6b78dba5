import { parseTableName, quoteTable } from '#shared/connectors/hive/sql.ts';
import type { RowProblem, TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { HiveSession } from '#electron/connectors/hive/client/session.ts';
import { describeTable } from '#electron/connectors/hive/describe-table.ts';
import { compilePartitionGuard } from '../partition-scope.ts';
import { createCellProblem, compileJsonGuard, type RowGuard, compileTableGuard } from '../value-guards.ts';
import type { WriteContext } from '../write-context.ts';
import { getScratchNamePrefix } from '../writer-state.ts';
import { DelimitedLineEncoder } from './delimited-line.ts';
import { JsonLineEncoder } from './json-line.ts';
import type { LineFormat } from './line-format.ts';
import { stagePushdownRows, buildPushdownSubquery } from './pushdown-rows.ts';
import { UNMASKED_STAGING_LOSS } from './table-policies.ts';
import type { StagingTable, LineEncoding, StagingTransport } from './transport.ts';
import {
  discardSplitStreams,
  buildManifestCondition,
  formatChunkTag,
  getOrCreateStreamIndex,
} from './upload-manifest.ts';
import { UploadQueue } from './upload-queue.ts';

/** Makes the ordinals of a resumed run greater than the ordinals of all earlier attempts. */
const ORDINALS_PER_ATTEMPT = 2 ** 38;

/** Writes a run's rows to staging tables, and builds the subquery that selects them. */
export class RowStager {
  readonly #context: WriteContext;
  readonly #transport: StagingTransport;
  readonly #format: LineFormat;
  readonly #uploadQueue: UploadQueue;
  readonly #delimitedEncoder: DelimitedLineEncoder;
  readonly #jsonEncoder: JsonLineEncoder;
  readonly #guards: Record<'partition' | 'table' | 'json', RowGuard>;
  readonly #pendingCreations = new Map<StagingTable, Promise<StagingTable>>();
  /** The session that has each temporary table, by the table's name. */
  readonly #attachedSessions = new Map<string, HiveSession>();
  #nextOrdinal: number;

  constructor(context: WriteContext, transport: StagingTransport, format: LineFormat) {
    const { state, writeSchema, destination, server, staticValues } = context;
    this.#context = context;
    this.#transport = transport;
    this.#format = format;
    this.#nextOrdinal = ++state.manifest.attempt * ORDINALS_PER_ATTEMPT;
    this.#uploadQueue = new UploadQueue(state.manifest, transport, async ({ encoding, chunkNumber, out }) =>
      transport.sendChunk(await this.openTable(encoding), formatChunkTag(chunkNumber), out.getBytes()),
    );
    this.#delimitedEncoder = new DelimitedLineEncoder(
      writeSchema.fields.map(({ type }) => type),
      format.shouldEncodeTextAsBinary,
    );
    this.#jsonEncoder = new JsonLineEncoder(
      writeSchema.fields.map(({ type }, fieldIndex) => ({ name: `c${fieldIndex}`, type })),
    );
    const guardedPartitionColumns =
      context.spec.mode === 'delete'
        ? staticValues.map(({ targetColumn }) => targetColumn)
        : destination.partitionColumns;
    this.#guards = {
      partition: compilePartitionGuard(writeSchema, guardedPartitionColumns, staticValues),
      table: compileTableGuard(context),
      json: compileJsonGuard(writeSchema.fields, server),
    };
  }

  /** Returns the staging table for lines with `encoding`, and creates it on first use. */
  openTable(encoding: LineEncoding): Promise<StagingTable> {
    const stagingTable =
      this.#context.state.stagingTables.find((candidate) => candidate.encoding === encoding && !candidate.isSealed) ??
      this.#addTable({ encoding });
    if (stagingTable.isReady) return Promise.resolve(stagingTable);
    if (!this.#pendingCreations.has(stagingTable))
      this.#pendingCreations.set(stagingTable, this.#createTable(stagingTable));
    return this.#pendingCreations.get(stagingTable)!;
  }

  /** Stages `rows` of `batch` and returns the rejected rows. If it throws, none of `rows` were added. */
  async addRows(batch: TargetBatch, rows: Uint32Array, splitId: string): Promise<RowProblem[]> {
    await this.#uploadQueue.waitForCapacity();
    const streamIndex = getOrCreateStreamIndex(this.#context.state.manifest, splitId);
    const { partition, table } = this.#guards;
    const { columns } = batch;
    const rejectedRows: RowProblem[] = [];
    for (const row of rows) {
      const problem = partition(columns, row) ?? table(columns, row) ?? this.#addLine(batch, row, streamIndex);
      if (problem) rejectedRows.push(problem);
    }
    return rejectedRows;
  }

  /** Stages all of the run's rows with the statement that `populateTable` runs, instead of uploading lines. */
  async stageViaPushdown(populateTable: (table: string) => Promise<number>): Promise<void> {
    const { state, saveState, destination } = this.#context;
    // `populateTable` runs in another session, which cannot access a temporary table.
    if (state.isStagingTemporary) throw new ForagerError('usage', UNMASKED_STAGING_LOSS, { table: destination.label });
    const stagingTable =
      state.stagingTables.find(({ isPushdown }) => isPushdown) ??
      this.#addTable({ encoding: 'text', isSealed: true, isPushdown: true });
    await saveState();
    state.manifest.streams = [
      { split: '', rowCount: await stagePushdownRows(this.#context, stagingTable.quotedName, populateTable) },
    ];
    stagingTable.isReady = true;
    await saveState();
  }

  async flush(): Promise<void> {
    await this.#uploadQueue.flush();
    await this.#context.saveState();
  }

  rollbackSplit(splitId: string): Promise<void> {
    discardSplitStreams(this.#context.state.manifest, splitId);
    return this.#context.saveState();
  }

  /** Uploads the remaining chunks and makes the staging tables readable. */
  async sealTables(): Promise<void> {
    await this.completeMoves();
    await this.#uploadQueue.flush();
    const stagingTables = this.#listReadyTables();
    if (this.#transport.sealTable) for (const stagingTable of stagingTables) stagingTable.isSealed = true;
    await this.#context.saveState();
    for (const stagingTable of stagingTables)
      await this.#transport.sealTable?.(stagingTable, this.#format.buildDefinition(stagingTable.encoding));
    await this.attachTables();
  }

  /** Creates the temporary staging tables, if any, in the session that runs the next statements. Idempotent. */
  async attachTables(): Promise<void> {
    if (!this.#transport.attachTable) return;
    const session = await this.#context.jobSessions.withSession((currentSession) => Promise.resolve(currentSession));
    for (const stagingTable of this.#listReadyTables()) {
      if (this.#attachedSessions.get(stagingTable.quotedName) === session) continue;
      await this.#transport.attachTable(stagingTable, this.#format.buildDefinition(stagingTable.encoding));
      this.#attachedSessions.set(stagingTable.quotedName, session);
    }
  }

  /** Renames every staging table and moves its directory, so that a statement that uses the old names reads no rows. */
  async moveTables(): Promise<void> {
    const { state, saveState } = this.#context;
    for (const stagingTable of state.stagingTables.filter(({ isReady }) => isReady)) {
      stagingTable.pendingName ??= stagingTable.quotedName.replace(
        /(?:_r(\d+))?`$/,
        (_, moveCount = 0) => `_r${Number(moveCount) + 1}\``,
      );
    }
    await saveState();
    await this.completeMoves();
  }

  /** Finishes the moves that `moveTables` journalled. Idempotent. */
  async completeMoves(): Promise<void> {
    const { jobSessions, state, saveState } = this.#context;
    for (const stagingTable of state.stagingTables) {
      const { quotedName, pendingName } = stagingTable;
      if (!pendingName) continue;
      const requiresRename =
        !state.isStagingTemporary &&
        (await jobSessions.withSession((session) => describeTable(session, parseTableName(quotedName)!)));
      if (requiresRename) await jobSessions.execute(`ALTER TABLE ${quotedName} RENAME TO ${pendingName}`);
      const movedLocation = stagingTable.isPushdown ? undefined : await this.#transport.moveFiles?.(stagingTable);
      Object.assign(stagingTable, movedLocation, { quotedName: pendingName, pendingName: undefined });
      await saveState();
    }
  }

  /** A subquery for a FROM clause that selects the valid staged rows. */
  get subquery(): string {
    const pushdownTable = this.#context.state.stagingTables.find((stagingTable) => stagingTable.isPushdown);
    if (pushdownTable) return buildPushdownSubquery(this.#context, pushdownTable.quotedName);
    const condition = buildManifestCondition(this.#context.state.manifest);
    const selects = this.#listReadyTables().map(
      ({ encoding, quotedName }) =>
        `SELECT ${this.#format.buildSelectList(encoding)} FROM ${quotedName} WHERE ${condition}`,
    );
    if (selects.length === 1) return `(${selects[0]!})`;
    // On Tez, a union that is written with no shuffle leaves subdirectories, which other engines do not read.
    return `(SELECT * FROM (${selects.join(' UNION ALL ')}) staged_rows DISTRIBUTE BY parcel)`;
  }

  async close(): Promise<void> {
    await this.#uploadQueue.stop();
    await this.#transport.close?.();
  }

  #addTable(attributes: Omit<StagingTable, 'quotedName'>): StagingTable {
    const { state, spec, destination } = this.#context;
    const database = spec.stagingDatabase ?? destination.name.database;
    state.stagingTables.push({
      quotedName: quoteTable({ database, table: `${getScratchNamePrefix(state)}_${state.stagingTables.length}` }),
      ...attributes,
    });
    return state.stagingTables.at(-1)!;
  }

  #listReadyTables(): StagingTable[] {
    return this.#context.state.stagingTables.filter(({ isReady, isPushdown }) => isReady && !isPushdown);
  }

  async #createTable(stagingTable: StagingTable): Promise<StagingTable> {
    try {
      await this.#context.saveState();
      await this.#transport.createTable(stagingTable, this.#format.buildDefinition(stagingTable.encoding));
      stagingTable.isReady = true;
      return stagingTable;
    } finally {
      this.#pendingCreations.delete(stagingTable);
    }
  }

  #addLine({ columns }: TargetBatch, row: number, streamIndex: number): RowProblem | undefined {
    const ordinal = this.#format.hasOrdinal ? this.#nextOrdinal++ : undefined;
    const chunk = this.#uploadQueue.getOpenChunk('text');
    chunk.startLine(streamIndex, ordinal);
    const ambiguousIndex = this.#delimitedEncoder.write(columns, row, chunk.out);
    if (ambiguousIndex < 0) return void chunk.endLine();
    chunk.discardLine();

    const { writeSchema, destination, server } = this.#context;
    if (destination.textFormat || server.sqlEngine !== 'hive' || server.major < 3) {
      const code = destination.textFormat ? 'hive.value.ambiguous-in-text' : 'hive.value.needs-json-serde';
      return createCellProblem(code, writeSchema.fields[ambiguousIndex]!, columns[ambiguousIndex]!, row);
    }
    const problem = this.#guards.json(columns, row);
    if (problem) return problem;
    const jsonChunk = this.#uploadQueue.getOpenChunk('json');
    jsonChunk.startLine(streamIndex, ordinal);
    this.#jsonEncoder.write(columns, row, jsonChunk.out);
    return void jsonChunk.endLine();
  }
}
