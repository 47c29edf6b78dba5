import { importScript } from './import-script.ts';

export const importTestScript = (script) => importScript(script, { hive: 'warehouse', hbase: 'cells' });

export const importJobs = (script) => importTestScript(script).jobs.map(({ job }) => job);

/** Returns the `unsupported` list of each job of `script`. */
export const listBlockers = (script) => importJobs(script).map(({ unsupported = [] }) => unsupported);

/** Returns the statuses of the findings about `subject`. */
export const listStatuses = (script, subject) =>
  importTestScript(script)
    .findings.filter((finding) => finding.subject === subject)
    .map(({ status }) => status);

export const createEsTable = (name, columns, resource, properties = '') =>
  `CREATE EXTERNAL TABLE ${name} (${columns}) STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
  TBLPROPERTIES ('es.resource' = '${resource}'${properties});\n`;

export const createHBaseTable = (columns, mapping, properties = '') =>
  `CREATE TABLE cells (${columns}) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
  WITH SERDEPROPERTIES ('hbase.columns.mapping' = '${mapping}'${properties});\n`;
