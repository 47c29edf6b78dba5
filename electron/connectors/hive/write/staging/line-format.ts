import { formatHiveType } from '#shared/connectors/hive/types.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { HiveServer } from '#electron/connectors/hive/client/server-kind.ts';
import { type Destination, type TargetColumn, listAllColumns } from '../destination.ts';
import { buildEscapedSerdeClause } from '../statements.ts';
import { isTypeStagedAsText } from './json-line.ts';
import type { LineEncoding, LineDefinition } from './transport.ts';

/** Defines the columns of the staging tables, and the select list that converts them to the target's types. */
export class LineFormat {
  /**
   * True if lines have an `ordinal` column, their sequence number in the run, by which a MERGE orders rows with the
   * same key.
   */
  readonly hasOrdinal: boolean;
  /** True on Hive 1, which cannot escape a line break, so string columns are staged as BINARY. */
  readonly shouldEncodeTextAsBinary: boolean;
  /** The columns in line order. Unmapped columns are last, so a line can omit those columns. */
  readonly #columns: TargetColumn[];

  constructor(destination: Destination, hasOrdinal: boolean, server: HiveServer) {
    const columns = listAllColumns(destination);
    const mappedColumns = columns
      .filter(({ fieldIndex }) => fieldIndex !== undefined)
      .sort((left, right) => left.fieldIndex! - right.fieldIndex!);
    this.#columns = [...mappedColumns, ...columns.filter(({ fieldIndex }) => fieldIndex === undefined)];
    this.hasOrdinal = hasOrdinal;
    this.shouldEncodeTextAsBinary = server.sqlEngine === 'hive' && server.major < 2;
  }

  /** A fingerprint of the line format, which changes whenever previously staged lines can no longer be published. */
  get fingerprint(): string {
    return JSON.stringify(this.#columns.map(({ name, type }) => [name, formatHiveType(type)]));
  }

  buildDefinition(encoding: LineEncoding): LineDefinition {
    const declarations = this.#columns.map(
      ({ stagingName, type }) => `${stagingName} ${this.#getStagingType(encoding, type)}`,
    );
    return {
      columns: ['stream INT', ...(this.hasOrdinal ? ['ordinal BIGINT'] : []), ...declarations].join(', '),
      serde:
        encoding === 'json'
          ? "'org.apache.hadoop.hive.serde2.JsonSerDe'"
          : buildEscapedSerdeClause({ 'field.delim': '\t' }),
    };
  }

  buildSelectList(encoding: LineEncoding): string {
    const selectItems = this.#columns.map(({ stagingName, type }) => {
      if (this.#getStagingType(encoding, type) === formatHiveType(type)) return stagingName;
      if (type.kind === 'string')
        return `CAST(CAST(${stagingName} AS STRING) AS ${formatHiveType(type)}) AS ${stagingName}`;
      if (type.kind === 'binary') return `unbase64(${stagingName}) AS ${stagingName}`;
      const text = type.kind === 'instant' ? `replace(${stagingName}, 'T', ' ')` : stagingName;
      return `CAST(${text} AS ${formatHiveType(type)}) AS ${stagingName}`;
    });
    return ['parcel', ...(this.hasOrdinal ? ['ordinal'] : []), ...selectItems].join(', ');
  }

  #getStagingType(encoding: LineEncoding, type: LogicalType): string {
    if (encoding === 'json') return isTypeStagedAsText(type) ? 'STRING' : formatHiveType(type);
    return this.shouldEncodeTextAsBinary && type.kind === 'string' ? 'BINARY' : formatHiveType(type);
  }
}
