import { formatTableName, quoteTable } from '#shared/connectors/hive/sql.ts';
import type { CatalogEntry } from '#shared/model/catalog.ts';
import type { Path } from '#shared/model/path.ts';
import type { HiveSessionPool } from './client/session-pool.ts';

/** Lists the databases if the path is empty, and otherwise the tables and views of `database`. */
export async function listCatalog(sessions: HiveSessionPool, [database]: Path): Promise<CatalogEntry[]> {
  const entries = await (database === undefined ? listDatabases(sessions) : listTables(sessions, database));
  return entries.sort((a, b) => a.label.localeCompare(b.label, 'en', { numeric: true }));
}

async function listDatabases(sessions: HiveSessionPool): Promise<CatalogEntry[]> {
  const names = (await sessions.queryRows('SHOW DATABASES')).map(([name]) => name ?? '');
  return names.map((name) => ({ path: [name], label: name, kind: 'namespace', expandable: true }));
}

async function listTables(sessions: HiveSessionPool, database: string): Promise<CatalogEntry[]> {
  const rows = await sessions.withSession((session) => session.listTables(database));
  // The server treats `database` as a LIKE pattern, in which `_` matches any character.
  return rows
    .filter(([, tableDatabase]) => tableDatabase?.toLowerCase() === database.toLowerCase())
    .map(([, , tableName, tableType]) => {
      const name = { database, table: tableName ?? '' };
      return {
        path: [database, name.table],
        label: name.table,
        kind: tableType?.includes('VIEW') ? 'view' : 'table',
        name: /[.`\s]/.test(database + name.table) ? quoteTable(name) : formatTableName(name),
      };
    });
}
