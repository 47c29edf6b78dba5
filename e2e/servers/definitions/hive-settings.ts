import { queryHive } from '#e2e/support/hive.ts';
import type { Launch } from '../launch.ts';
import type { Settings } from './jvm.ts';

export interface HiveServer {
  /** The JDBC URL, in the form that a job file accepts. */
  url: string;
  port: number;
  /** The directory that contains the server's `log`, `warehouse` and `conf`. */
  directory: string;
}

/**
 * Returns the settings common to all Hive versions: one process with an embedded metastore, and all files in the
 * directory of `launch`.
 */
export function buildHiveSettings(launch: Launch, port: number): Settings {
  return {
    'javax.jdo.option.ConnectionURL': `jdbc:derby:;databaseName=${launch.resolvePath('metastore')};create=true`,
    'hive.metastore.schema.verification': false,
    'hive.metastore.warehouse.dir': `file://${launch.resolvePath('warehouse')}`,
    'hive.metastore.event.db.notification.api.auth': false,
    'hive.notification.event.poll.interval': '0s',
    'hive.exec.scratchdir': launch.resolvePath('scratch'),
    'hive.exec.local.scratchdir': launch.resolvePath('local-scratch'),
    'hive.query.results.cache.directory': launch.resolvePath('results-cache'),
    'hadoop.tmp.dir': launch.resolvePath('tmp'),
    'hive.server2.thrift.bind.host': '127.0.0.1',
    'hive.server2.thrift.port': port,
    'hive.server2.webui.port': 0,
    'hive.server2.enable.doAs': false,
    'hive.server2.materializedviews.registry.impl': 'DUMMY',
    'hive.async.log.enabled': false,
    'hive.driver.parallel.compilation': true,
    'mapreduce.framework.name': 'local',
    'hive.exec.submit.local.task.via.child': false,
    'hive.exec.counters.pull.interval': 50,
  };
}

export const hiveProperties: Settings = {
  // The metastore is disposable, so Derby does not need to sync to disk.
  'derby.system.durability': 'test',
  // Tests alter tables concurrently, and Derby starts deadlock detection only after `deadlockTimeout` seconds.
  'derby.locks.deadlockTimeout': 2,
  // The metastore uses more than the default of 100 statements, and Derby compiles each evicted statement to bytecode
  // again.
  'derby.language.statementCacheSize': 2000,
};

export async function waitForHive(launch: Launch, port: number, sessionVariables = ''): Promise<HiveServer> {
  const hive = { url: `jdbc:hive2://127.0.0.1:${port}/default${sessionVariables}`, port, directory: launch.directory };
  await launch.waitUntil(() => queryHive(hive, 'SHOW DATABASES'));
  return hive;
}
