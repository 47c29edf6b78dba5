export interface HiveServer {
  /** The SQL engine. Kyuubi identifies itself as its backend engine. */
  sqlEngine: 'hive' | 'spark' | 'impala';
  /** The product name and version that the server reports. */
  description: string;
  major: number;
  minor: number;
}

function detectSqlEngine(product: string): HiveServer['sqlEngine'] {
  if (/spark|kyuubi/i.test(product)) return 'spark';
  return /impala/i.test(product) ? 'impala' : 'hive';
}

export function identifyServer(product: string, version: string): HiveServer {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return { sqlEngine: detectSqlEngine(product), description: `${product} ${version}`, major, minor };
}

export const isHiveBefore = (server: HiveServer, major: number, minor: number): boolean =>
  server.sqlEngine === 'hive' && (server.major - major || server.minor - minor) < 0;

/** If `ROW_CAP_SETTING` is above 0, Kyuubi silently truncates a result to that row count. */
export const ROW_CAP_SETTING = 'kyuubi.operation.result.max.rows';

const IMPALA_SETTINGS = { ABORT_ON_ERROR: 'true' };

const SPARK_SETTINGS = {
  'spark.sql.variable.substitute': 'false',
  // Without incremental collection, the Spark driver buffers the whole result before it returns a row.
  'spark.sql.thriftServer.incrementalCollect': 'true',
  'kyuubi.operation.incremental.collect': 'true',
  [ROW_CAP_SETTING]: '0',
  // With the default field limit, DESCRIBE truncates a struct's type.
  'spark.sql.debug.maxToStringFields': '1000000',
  // The java.sql classes shift dates before 1582, and times before a zone had its standard offset.
  'spark.sql.datetime.java8API.enabled': 'true',
  // If corrupt files were ignored, the rows of an unreadable file would be omitted without an error.
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
};

const getHiveSettings = (major: number) => ({
  // With variable substitution, `${...}` in data is replaced, for example with the server's environment variables.
  'hive.variable.substitute': 'false',
  'hive.resultset.use.unique.column.names': 'false',
  // Statistics may be stale, and row counts are used for verification.
  'hive.compute.query.using.stats': 'false',
  // With TextFile, a line break starts another row before Hive 2.1, and a job's result is empty on Hive 4.
  'hive.query.result.fileformat': 'SequenceFile',
  // Preserves a user's ORDER BY when the query is wrapped in a subquery.
  ...(major >= 3 && { 'hive.remove.orderby.in.subquery': 'false' }),
  ...(major >= 2 && { 'hive.server2.thrift.resultset.serialize.in.tasks': 'false' }),
  // The vectorized reader for text tables corrupts BINARY, and turns a nested [] into [''].
  ...(major >= 2 && { 'hive.vectorized.use.vector.serde.deserialize': 'false' }),
  // With fetch task caching, the server buffers the whole result in its heap.
  ...(major >= 4 && { 'hive.fetch.task.caching': 'false' }),
});

export type BaseSettingName = keyof (typeof IMPALA_SETTINGS &
  typeof SPARK_SETTINGS &
  ReturnType<typeof getHiveSettings>);

/**
 * Returns the settings that every session requests. `REJECTED_SETTING_RULES` defines the effect if the server rejects a
 * setting.
 */
export function getBaseSettings({ sqlEngine, major }: HiveServer): Record<string, string> {
  if (sqlEngine === 'impala') return IMPALA_SETTINGS;
  return sqlEngine === 'spark' ? SPARK_SETTINGS : getHiveSettings(major);
}
