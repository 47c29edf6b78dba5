import { matchesWildcard } from '#shared/mapping/names.ts';
import { prefixNames } from './handler-table.ts';

/** The allow-list of session settings. They affect resources, query plans, checks, compression or logging, and no value. */
const HARMLESS_SESSION_SETTINGS = [
  ...prefixNames(
    'hive.',
    `execution.engine execution.mode mapred.mode strict.checks.* exec.dynamic.partition* exec.max.* exec.parallel* exec.reducers.*
    exec.compress.* exec.mode.local.* exec.orc.* exec.scratchdir exec.stagingdir merge.* auto.convert.* optimize.* vectorized.*
    cbo.* stats.* compute.query.using.stats fetch.task.* map.aggr* groupby.skewindata groupby.mapaggr.* mapjoin.* skewjoin.*
    ignore.mapjoin.hint smbjoin.* tez.* llap.* prewarm.* cli.* explain.* resultset.use.unique.column.names query.name
    server2.logging.* support.concurrency txn.manager enforce.bucketing enforce.sorting compactor.* aux.jars.path
    mapred.reduce.tasks.speculative.execution hbase.wal.enabled`,
  ),
  ...['mapred.', 'mapreduce.'].flatMap((prefix) =>
    prefixNames(
      prefix,
      `job.name job.queue* job.priority job.maps job.reduce* job.running.* job.jvm.* job.reuse.* map.tasks* reduce.tasks*
      *.speculative *.memory.mb *.cpu.vcores *.maxattempts *.java.opts *compress* *split.* task.timeout task.io.* reduce.shuffle.*`,
    ),
  ),
  ...prefixNames(
    'spark.',
    'app.name master yarn.* executor.* driver.* dynamicAllocation.* sql.shuffle.* sql.adaptive.*',
  ),
  ...prefixNames('', 'tez.* yarn.* io.sort.* dfs.replication dfs.block* orc.compress parquet.compression zookeeper.*'),
];

/** Whether `SET name=value` cannot change the rows that a later statement reads or writes. */
export const isHarmlessSessionSetting = (name: string, value: string): boolean =>
  HARMLESS_SESSION_SETTINGS.some((pattern) => matchesWildcard(pattern, name)) &&
  // JVM options can set the time zone or the character set of a task.
  !/user\.timezone|file\.encoding/.test(value);
