import { formatTableName, quoteIdentifier, type TableName } from '#shared/connectors/hive/sql.ts';
import { findNearestName } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';

const MAX_EDIT_DISTANCE = 2;

/** Creates the error for the missing table `name`, and suggests an existing name within `MAX_EDIT_DISTANCE`. */
export async function createMissingTableError(session: HiveSession, name: TableName): Promise<ForagerError> {
  const databaseClause = name.database === undefined ? '' : ` IN ${quoteIdentifier(name.database)}`;
  const rows = await ignoreServerError(session.queryRows(`SHOW TABLES${databaseClause}`), []);
  // Spark returns the database in the first column and the table name in the second.
  const tableNames = rows.map((row) => row[1] ?? row[0] ?? '');
  const nearestName = findNearestName(name.table, tableNames, { maxEditCount: MAX_EDIT_DISTANCE });
  const table = formatTableName(name);
  return nearestName
    ? new ForagerError('usage', 'hive.read.noTableNear', {
        table,
        nearest: formatTableName({ ...name, table: nearestName }),
      })
    : new ForagerError('usage', 'hive.read.noTable', { table });
}
