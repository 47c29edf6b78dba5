import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import type { MessageCode, MessageParams } from '#shared/i18n/message.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { Finding, Fix } from '#shared/model/finding.ts';
import type { Job } from '#shared/model/job.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { SqlRelation } from '#electron/connectors/api/sql-pushdown.ts';

/** A planned job whose source or target is Hive. */
export interface HandlerJobContext {
  job: Job;
  mapping: Mapping;
  /** The connection of the non-Hive store. */
  connection: Connection;
  /** The source relation, if the source is Hive. */
  relation?: SqlRelation;
  /** Whether the target has no records that a row could overwrite. */
  isTargetEmpty: boolean;
  /**
   * True if the writer must read stored records, which a storage handler cannot do. See `WritePlan.readsBeforeWrite`.
   */
  readsBeforeWrite?: boolean;
}

/** An SQL expression and its Hive type. */
export interface SqlExpression {
  sql: string;
  type: LogicalType;
}

export interface HandlerColumn {
  name: string;
  type: LogicalType;
  /** The store field that the column maps to, in the handler's notation. */
  field?: string;
  /** Whether only a row check reads the column. */
  isCheckOnly?: boolean;
}

export type RowCheckReason =
  `handler.doubt.${'cast' | 'no-key' | 'early' | 'not-finite' | 'null-sent' | 'null-kept' | 'no-cells' | 'separator' | 'spelling' | 'unknown-field' | 'fraction' | 'repeated-hour' | 'skipped-time' | 'partition' | 'stored-time' | 'nested-item' | 'shared-qualifier' | 'null-text'}`;

/** A validation predicate. The handler would alter or lose the rows that meet `condition`. */
export interface RowCheck {
  field: string;
  condition: string;
  reason: RowCheckReason;
}

/** The class name and configuration of one storage handler. */
export interface StorageHandler {
  className: string;
  label: string;
  /** Returns the table's properties. `datasetName` overrides the job's index or table name. */
  buildProperties(
    columns: HandlerColumn[],
    datasetName?: string,
  ): { serde?: Record<string, string>; table: Record<string, string> };
  /**
   * The properties of a table that reads each document as one JSON string. Undefined if the handler has no such mode.
   */
  documentProperties?: Record<string, string>;
  /** Options for cluster runs. Undefined if Forager only exports scripts for this handler. */
  cluster?: {
    /** Whether the handler supports temporary tables. */
    supportsTemporaryTable: boolean;
    /** Returns the Hive settings for the statements. The settings may contain `password`. */
    buildSettings(password: string | undefined): Record<string, string>;
    /**
     * Table properties with which a query only tests the connection to the store. Undefined if the store's address
     * comes from Hive's configuration.
     */
    connectivityCheckProperties?: Record<string, string>;
  };
}

/** The columns, expressions, row checks and unsupported features of the handler table for one job. */
export class HandlerTablePlan {
  readonly context: HandlerJobContext;
  readonly columns: HandlerColumn[] = [];
  /**
   * The select list. If the source is Hive, it has one expression per handler table column, otherwise one per write
   * schema field.
   */
  readonly values: string[] = [];
  /** If the source is Hive, the expression for each write schema field that is stored in the record, by field index. */
  readonly fieldValues: string[] = [];
  /** The WHERE conditions for reading the handler table. */
  readonly conditions: string[] = [];
  readonly rowChecks: RowCheck[] = [];
  /**
   * Row checks on the column `CHECK_COLUMN` of a second handler table, which contains each source document as JSON
   * text.
   */
  readonly documentChecks: RowCheck[] = [];
  /** Conditions that find a NULL for which the handler would retain the value of another row with the same key. */
  readonly sparseRowTests: string[] = [];
  /** Blocking findings for the job features that the handler does not support. */
  readonly unsupportedFeatures: Finding[] = [];
  /** If the source is Hive, the expressions for the parts of the record id. */
  readonly keyParts: string[] = [];
  readonly #columnNames = new Set<string>();

  constructor(context: HandlerJobContext) {
    this.context = context;
  }

  /** Adds `column` under a valid, unique name derived from `preferredName`, and returns the quoted name. */
  declareColumn(
    preferredName: string,
    column: Omit<HandlerColumn, 'name'>,
    isUsable: (name: string) => boolean = () => true,
  ): string {
    const baseName = preferredName.toLowerCase().replace(/[^\p{L}\p{N}_]+/gu, '_') || 'value';
    const name = createUniqueName(baseName, (candidate) => this.#columnNames.has(candidate) || !isUsable(candidate));
    this.#columnNames.add(name);
    this.columns.push({ name, ...column });
    return quoteIdentifier(name);
  }

  addUnsupportedFeature(field: string | undefined, code: MessageCode, params?: MessageParams, fix?: Fix): void {
    this.unsupportedFeatures.push({ severity: 'blocked', field, message: { code, params }, fix });
  }

  addRowCheck(field: string, reason: RowCheckReason, condition: string): void {
    this.rowChecks.push({ field, condition, reason });
  }
}
