import type { TableName } from '#shared/connectors/hive/sql.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { type Relation, buildSelect } from './relation.ts';

export interface Dependencies {
  tables: (TableName & { isView: boolean })[];
  /**
   * The partitions that remain after Hive's pruning. Each `name` has the form `column=value/...`, with path escaping.
   */
  partitions: { database: string; table: string; name: string }[];
}

/**
 * Returns the tables and partitions that `relation` reads, or undefined if the server does not report its dependencies.
 */
export async function findDependencies(session: HiveSession, relation: Relation): Promise<Dependencies | undefined> {
  if (session.server.sqlEngine !== 'hive') return undefined;
  const rows = await ignoreServerError(session.queryRows(`EXPLAIN DEPENDENCY ${buildSelect(relation, {})}`), undefined);
  if (!rows) return undefined;
  const inputs = JSON.parse(rows.flat().join('') || '{}') as {
    input_tables?: { tablename: string; tabletype: string }[];
    input_partitions?: { partitionName: string }[];
  };
  const partitions = (inputs.input_partitions ?? []).map(({ partitionName }) => {
    const [database = '', table = '', ...nameParts] = partitionName.split('@');
    return { database, table, name: nameParts.join('@') };
  });
  const tables = (inputs.input_tables ?? []).map(({ tablename, tabletype }) => {
    const [database = '', table = ''] = tablename.split('@');
    return { database, table, isView: tabletype === 'VIRTUAL_VIEW' };
  });
  return { tables, partitions };
}
