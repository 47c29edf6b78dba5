import type { Launch } from '../launch.ts';
import { waitForHive, type HiveServer } from './hive-settings.ts';
import { spawnHive4 } from './hive4.ts';

export interface HardenedHiveServer extends HiveServer {
  /** The port of a second HiveServer2 with the same metastore. */
  secondPort: number;
}

const SECURITY_PACKAGE = 'org.apache.hadoop.hive.ql.security';

/**
 * Starts two Hive 4 servers with strict mode, SQL-standard authorization with its list of allowed settings, and
 * transactional tables by default. The test client's user may take the admin role.
 */
export async function startHardenedHive4(launch: Launch): Promise<HardenedHiveServer> {
  const secondPort = await launch.allocatePort();
  const port = await spawnHive4(launch, {
    classes: ['HivePair'],
    main: ['HivePair', String(secondPort)],
    settings: {
      'hive.mapred.mode': 'strict',
      'hive.exec.dynamic.partition.mode': 'strict',
      'hive.security.authorization.enabled': true,
      'hive.security.authorization.manager': `${SECURITY_PACKAGE}.authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory`,
      'hive.security.authenticator.manager': `${SECURITY_PACKAGE}.SessionStateUserAuthenticator`,
      'hive.users.in.admin.role': 'tester',
      'hive.support.concurrency': true,
      'hive.txn.manager': 'org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
      'hive.create.as.acid': true,
      'hive.create.as.insert.only': true,
      'hive.strict.managed.tables': true,
      'hive.metastore.warehouse.external.dir': `file://${launch.resolvePath('external-warehouse')}`,
    },
  });
  await waitForHive(launch, secondPort);
  return { ...(await waitForHive(launch, port)), secondPort };
}
