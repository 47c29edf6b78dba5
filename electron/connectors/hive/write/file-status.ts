import { quoteIdentifier, quoteLiteral, type TableName } from '#shared/connectors/hive/sql.ts';
import { toErrorRecord } from '#shared/model/errors.ts';
import { isServerError } from '../client/server-error.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';

/** A recursive listing of a directory, hidden files included. */
export interface FileStatus {
  location: string;
  fileCount: number;
  byteCount: number;
  /**
   * The latest modification time, in milliseconds since 1970. For a partition it includes the table's own directory.
   */
  modificationTime: number;
}

/**
 * Returns the file statistics of a table's registered partitions, or of the partition `partitionSpec`, without starting
 * a job. Returns undefined if the server reports no file count, as Spark does, or rejects the statement.
 */
export async function getFileStatus(
  session: HiveSession,
  { database, table }: TableName,
  partitionSpec?: string,
): Promise<FileStatus | undefined> {
  // LIKE takes a pattern, and a wildcard in the name would match other tables.
  if (session.server.sqlEngine !== 'hive' || /[*|%.]/.test(table)) return undefined;
  const statement = [
    'SHOW TABLE EXTENDED',
    database && `IN ${quoteIdentifier(database)}`,
    `LIKE ${quoteLiteral(table)}`,
    partitionSpec && `PARTITION (${partitionSpec})`,
  ];
  const lines = (await ignoreServerError(session.queryRows(statement.filter(Boolean).join(' ')), [])).map(
    ([line]) => line,
  );
  const startIndex = lines.indexOf(`tableName:${table.toLowerCase()}`);
  if (startIndex < 0) return undefined;
  const getValue = (label: string) =>
    lines.find((line, index) => index > startIndex && line?.startsWith(`${label}:`))?.slice(label.length + 1);
  const [fileCount, byteCount] = [Number(getValue('totalNumberFiles')), Number(getValue('totalFileSize'))];
  return Number.isNaN(fileCount + byteCount)
    ? undefined
    : {
        location: getValue('location') ?? '',
        fileCount,
        byteCount,
        modificationTime: Number(getValue('lastUpdateTime')),
      };
}

/**
 * Returns the latest modification time of the files in `location` on Spark, in milliseconds since 1970, or 0 if there
 * are no files. It reads no file content. Returns undefined if the server rejects the query, as it does before Spark 3.
 */
export async function getSparkModificationTime(session: HiveSession, location: string): Promise<number | undefined> {
  const globPattern = location.replace(/[\\*?[\]{}]/g, '\\$&');
  try {
    const rows = await session.queryRows(
      `SELECT max(CAST(modificationTime AS DOUBLE)) FROM binaryFile.${quoteIdentifier(globPattern)}`,
    );
    return Number(rows[0]?.[0] ?? 0) * 1000;
  } catch (error) {
    if (!isServerError(error)) throw error;
    return /Path does not exist/.test(toErrorRecord(error).detail ?? '') ? 0 : undefined;
  }
}
