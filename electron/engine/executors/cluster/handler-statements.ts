import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { GuardError } from '#electron/connectors/api/guards.ts';
import type { ProbeCell, SqlSession } from '#electron/connectors/api/sql-pushdown.ts';
import type { ActiveRun } from '#electron/engine/run/active-run.ts';
import type { RowCheck } from '#electron/storage-handlers/plan/handler-table-plan.ts';
import {
  buildSparseRowCount,
  buildConditionalCount,
  buildDocumentTableDdl,
  buildHandlerTableDdl,
  buildProbeTableDdl,
  buildSelectStatement,
} from '#electron/storage-handlers/plan/statements.ts';
import type { ClusterPlan } from './cluster-plan.ts';
import { getHandlerTableName } from './handler-session.ts';

/** Throws for the first of `rowChecks` whose entry in `rowCounts` is above 0. */
function assertNoRows(rowChecks: RowCheck[], rowCounts: number[]): void {
  rowChecks.forEach(({ field, reason }, index) => {
    if (rowCounts[index]! > 0) throw new GuardError('fatal', `${reason}.found`, { field, count: rowCounts[index]! });
  });
}

/** Executes the statements of one run that use its handler table. */
export class HandlerStatements {
  readonly table: string;
  readonly #run: ActiveRun;
  readonly #session: SqlSession;
  readonly #handlerPlan: ClusterPlan;
  readonly #options: { statementSettings: Record<string, string> };

  constructor(run: ActiveRun, session: SqlSession, handlerPlan: ClusterPlan, password: string | undefined) {
    this.table = getHandlerTableName(run.job, run.id);
    this.#run = run;
    this.#session = session;
    this.#handlerPlan = handlerPlan;
    this.#options = { statementSettings: handlerPlan.cluster.buildSettings(password) };
  }

  async createTable(datasetName?: string): Promise<void> {
    const { supportsTemporaryTable } = this.#handlerPlan.cluster;
    await this.#session.execute(`DROP TABLE IF EXISTS ${this.table}`);
    await this.#session.execute(
      buildHandlerTableDdl(this.table, this.#handlerPlan, {
        datasetName,
        temporary: supportsTemporaryTable,
        includesCheckColumns: true,
      }),
    );
  }

  /** Scans the source once before any write, and returns its row counts. Throws if the handler would alter a row. */
  async validateSourceRows(): Promise<{ rowCount: number; distinctKeyCount: number; sparseRowCount: number }> {
    const { checkpoint, tracker, mapping } = this.#run;
    const { tablePlan } = this.#handlerPlan;
    const { rowChecks, keyParts, values, context } = tablePlan;
    const getFieldSql = (fieldIndex: number) =>
      (context.relation ? tablePlan.fieldValues[fieldIndex] : values[fieldIndex]) ?? 'NULL';
    const emptyColumns = checkpoint.emptyColumns.filter(
      (fieldIndex) => !mapping.writeSchema.fields[fieldIndex]!.metadata,
    );
    const aggregates = [
      'count(*)',
      keyParts.length > 0 ? `count(DISTINCT ${keyParts.join(', ')})` : 'count(1)',
      buildSparseRowCount(tablePlan),
      ...[
        ...rowChecks.map(({ condition }) => condition),
        ...emptyColumns.map((fieldIndex) => `${getFieldSql(fieldIndex)} IS NOT NULL`),
      ].map(buildConditionalCount),
    ];
    tracker.enterPhase('query');
    const [resultRow = []] = await this.#session.queryRows(
      buildSelectStatement(tablePlan, this.table, aggregates),
      this.#options,
    );
    const [rowCount = 0, distinctKeyCount = 0, sparseRowCount = 0, ...matchCounts] = resultRow.map(Number);
    assertNoRows(rowChecks, matchCounts);
    checkpoint.emptyColumns = emptyColumns.filter((_, index) => matchCounts[rowChecks.length + index] === 0);
    return { rowCount, distinctKeyCount, sparseRowCount };
  }

  /**
   * Reads the source's documents as JSON text, and throws if the handler would alter a document. Call it before
   * `createTable`.
   */
  async checkDocuments(): Promise<void> {
    const { tablePlan, cluster } = this.#handlerPlan;
    if (tablePlan.documentChecks.length === 0) return;
    this.#run.tracker.enterPhase('query');
    await this.#session.execute(buildDocumentTableDdl(this.table, this.#handlerPlan, cluster.supportsTemporaryTable));
    const aggregates = tablePlan.documentChecks.map(({ condition }) => buildConditionalCount(condition));
    const [resultRow = []] = await this.#session.queryRows(
      buildSelectStatement(tablePlan, this.table, aggregates),
      this.#options,
    );
    assertNoRows(tablePlan.documentChecks, resultRow.map(Number));
  }

  async insertRows(targetTable: string): Promise<void> {
    const { tablePlan } = this.#handlerPlan;
    this.#run.tracker.enterPhase('transfer');
    await this.#session.execute(
      buildSelectStatement(tablePlan, this.table, tablePlan.values, `INSERT INTO TABLE ${targetTable}`),
      this.#options,
    );
  }

  /** Throws unless the handler reads the value of `probe`. Call it before `createTable`. */
  async verifyProbe(probe: ProbeCell): Promise<void> {
    await this.#session.execute(`DROP TABLE IF EXISTS ${this.table}`);
    await this.#session.execute(buildProbeTableDdl(this.table, this.#handlerPlan, probe));
    const rows = await this.#session.queryRows(
      `SELECT probe_value FROM ${this.table} WHERE probe_key = ${quoteLiteral(probe.key)}`,
    );
    if (rows[0]?.[0] !== probe.value) throw new GuardError('fatal', 'cluster.probe-not-found', { table: probe.table });
  }

  /**
   * Throws if the handler table has rows while `isEmptyInStore` returns true. A handler that takes the store's address
   * from Hive's configuration may be connected to another cluster with a table of the same name.
   */
  async assertSameStore(datasetName: string, isEmptyInStore: () => Promise<boolean>): Promise<void> {
    if (this.#handlerPlan.cluster.connectivityCheckProperties) return;
    const firstRows = await this.#session.queryRows(`SELECT * FROM ${this.table} LIMIT 1`);
    if (firstRows.length > 0 && (await isEmptyInStore()))
      throw new GuardError('fatal', 'cluster.other-store', { place: datasetName });
  }

  async countRows(table: string): Promise<number> {
    return Number((await this.#session.queryRows(`SELECT count(*) FROM ${table}`))[0]![0]);
  }
}
