import { decodePercentEncoding, splitJdbcUrl } from '#shared/model/jdbc-settings.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { parseTableName } from './sql.ts';

/**
 * The settings that select one of several servers behind a host. Other settings affect only authentication or query
 * execution.
 */
const SERVER_SELECTOR_SETTINGS = ['httppath', 'zookeepernamespace'];

/**
 * Returns the normalized server, database and table name. For a query, `name` is undefined and the table name is empty.
 */
export function getTableIdentity(url: string, name: string | undefined): string[] {
  const { head, session } = splitJdbcUrl(url);
  const [, hosts = head, urlDatabase] = /\/\/([^/?#]+)(?:\/([^/?#]+))?/.exec(head) ?? [];
  const addresses = hosts.split(',').map((host) => host.trim().replace(/:10000$/, ''));
  const selectors = session
    .filter(([key]) => SERVER_SELECTOR_SETTINGS.includes(key.toLowerCase()))
    .map((entry) => entry.join('='));
  const { database = decodePercentEncoding(urlDatabase ?? 'default'), table = '' } = parseTableName(name ?? '') ?? {};
  return [
    String([...addresses, ...selectors].map((serverPart) => serverPart.toLowerCase()).sort()),
    database,
    table,
  ].map((part) => part.toLowerCase());
}

/** Returns the partition columns that have a fixed value in `spec`, with lower-case names. */
export const listStaticPartitionValues = ({ partition }: TargetSpec<'hive'>) =>
  Object.entries(typeof partition === 'object' ? partition : {})
    .filter(([, value]) => value !== '*')
    .map(([name, value]) => ({ name: name.toLowerCase(), value }));
