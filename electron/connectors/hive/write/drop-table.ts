import { formatTableName, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type HiveSession, type StatementOptions, ignoreServerError } from '../client/session.ts';
import { describeTable, type TableDescription } from '../describe-table.ts';
import { PURGE_PROPERTY, buildSetPropertiesStatement } from './statements.ts';

/** `delete` and `purge` require proof that the run created every file. `purge` also bypasses the HDFS trash. */
export type FileAction = 'keep' | 'delete' | 'purge';

const isTrue = (value: string | undefined): boolean => value?.toLowerCase() === 'true';

/**
 * Returns whether DROP can delete the table's files. The check ignores the server version, because CDP reports 3.1 but
 * honors the purge flag.
 */
const canDropDeleteFiles = ({ tableType, properties }: TableDescription): boolean =>
  tableType !== 'EXTERNAL_TABLE' || isTrue(properties[PURGE_PROPERTY]);

/**
 * Aligns the table type and purge flag with `fileAction`, then drops the table. This is the writer's only DROP
 * statement. Throws without dropping if `fileAction` is `'keep'` and the server would delete the files. Does nothing if
 * the table does not exist.
 */
export async function dropTable(
  session: HiveSession,
  name: TableName,
  fileAction: FileAction,
  options?: StatementOptions,
): Promise<void> {
  const table = await describeTable(session, name, options);
  if (!table) return;
  const quotedName = quoteTable(name);
  // Some servers reject a change of `PURGE_PROPERTY` or of `EXTERNAL`, so each property is set in a separate statement.
  const setOwnership = async (ownsFiles: boolean) => {
    const changes: Record<string, string>[] = [
      { [PURGE_PROPERTY]: String(ownsFiles) },
      { EXTERNAL: ownsFiles ? 'FALSE' : 'TRUE' },
    ];
    for (const change of changes)
      await ignoreServerError(session.execute(buildSetPropertiesStatement(quotedName, change), options), undefined);
  };

  if (fileAction === 'keep' && canDropDeleteFiles(table)) {
    await setOwnership(false);
    const alteredTable = await describeTable(session, name, options);
    if (alteredTable && canDropDeleteFiles(alteredTable)) {
      const params = { table: formatTableName(name), location: table.location ?? '' };
      throw new ForagerError('fatal', 'hive.write.unsafe-drop', params);
    }
  }
  const isDeclaredExternal = table.tableType === 'EXTERNAL_TABLE' && !isTrue(table.properties.TRANSLATED_TO_EXTERNAL);
  if (fileAction !== 'keep' && isDeclaredExternal) await setOwnership(true);
  await session.execute(`DROP TABLE IF EXISTS ${quotedName}${fileAction === 'purge' ? ' PURGE' : ''}`, options);
}
