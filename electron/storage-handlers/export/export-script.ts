import { dialects } from '#shared/connectors/dialects.ts';
import {
  buildAlteredTimePredicate,
  parseTableName,
  quoteIdentifier,
  quoteLiteral,
  quoteTable,
} from '#shared/connectors/hive/sql.ts';
import { getDatasetName } from '#shared/connectors/spec-settings.ts';
import { formatFinding } from '#shared/i18n/format-finding.ts';
import type { Translate } from '#shared/i18n/translate.ts';
import { findHashTransform } from '#shared/mapping/hashing.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import { applyAcceptedLosses, createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { getInnermostElementType, isTime, type Member } from '#shared/model/logical-type.ts';
import type { Plan } from '#shared/model/plan.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import { dependsOnRowOrder, type HandlerPlan, type HandlerDirection } from '../plan/handler-direction.ts';
import type { HandlerJobContext, RowCheck, HandlerTablePlan } from '../plan/handler-table-plan.ts';
import {
  formatColumnList,
  buildSparseRowCount,
  buildConditionalCount,
  buildDocumentTableDdl,
  buildHandlerTableDdl,
  buildSelectStatement,
} from '../plan/statements.ts';

export interface ExportRequest extends HandlerJobContext {
  /** The request that a run would send to create the target. */
  definition?: Plan['definition'];
  /** The schema of the target Hive table, if it exists. */
  existingSchema?: SourceSchema;
  /** Whether the store's connection has credentials, which the user of the script must supply. */
  hasLogin?: boolean;
}

export interface ExportedScript {
  /** The exported HiveQL script. Undefined if the export is blocked. */
  script?: string;
  /**
   * The blocking findings, or else the differences between the script and the job. The script's comments repeat these
   * findings.
   */
  notes: Finding[];
}

const STORAGE = { orc: 'ORC', parquet: 'PARQUET', text: 'TEXTFILE', avro: 'AVRO' };

/**
 * Formats `text` as SQL comments. Semicolons and quotes are replaced, because some Hive shells interpret them even
 * inside a comment.
 */
const formatSqlComment = (text: string) =>
  text
    .split(/\r\n?|\n/)
    .map((line) => `-- ${line.replaceAll(';', ',').replaceAll("'", '’')}`.trimEnd())
    .join('\n');

const toJsonEscape = (character: string) => `\\u00${character.charCodeAt(0).toString(16)}`;

/** Returns the statements that create the Hive target if it is missing and insert the rows of `handlerTable`. */
function buildHiveTargetStatements(
  tablePlan: HandlerTablePlan,
  handlerTable: string,
  existingSchema: SourceSchema | undefined,
): string[] {
  const { job, mapping } = tablePlan.context;
  const { fields } = mapping.writeSchema;
  const {
    table: name,
    mode,
    partition,
    partitionBy,
    format,
    impala,
    serdeProperties,
    location,
  } = job.to as TargetSpec<'hive'>;
  const table = quoteTable(parseTableName(name)!);
  const partitionValues = new Map(
    Object.entries(typeof partition === 'object' ? partition : {}).map(([key, value]) => [key.toLowerCase(), value]),
  );
  const partitionNames = existingSchema
    ? (existingSchema.partitions?.columns ?? [])
    : (partitionBy?.map((columnName) => columnName.toLowerCase()) ?? [...partitionValues.keys()]);
  const allColumns: Member[] = existingSchema?.fields ?? fields.map(({ path, type }) => ({ name: path[0]!, type }));
  const columns = allColumns.filter((column) => !partitionNames.includes(column.name));
  const partitions = partitionNames.flatMap(
    (columnName) => allColumns.find((column) => column.name === columnName) ?? [],
  );
  const findFieldIndex = (column: Member) => fields.findIndex(({ path }) => path[0] === column.name);
  const getColumnSql = (column: Member) => tablePlan.values[findFieldIndex(column)] ?? 'NULL';

  // Hive accepts static values only for the leading partition columns.
  const firstDynamicIndex = partitions.findIndex((column) => (partitionValues.get(column.name) ?? '*') === '*');
  const dynamicPartitions = firstDynamicIndex < 0 ? [] : partitions.slice(firstDynamicIndex);
  const partitionItems = partitions.map((column) => {
    const value = partitionValues.get(column.name) ?? '*';
    const columnPlan = mapping.columnPlans.fields[findFieldIndex(column)];
    const mismatchCondition =
      value === '*'
        ? `coalesce(CAST(${getColumnSql(column)} AS STRING), '') = ''`
        : `NOT (${getColumnSql(column)} <=> ${quoteLiteral(value)})`;
    if (columnPlan?.source) tablePlan.addRowCheck(columnPlan.from, 'handler.doubt.partition', mismatchCondition);
    return quoteIdentifier(column.name) + (dynamicPartitions.includes(column) ? '' : ` = ${quoteLiteral(value)}`);
  });
  if (mode !== 'append' && mode !== 'replace')
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.only-puts', { mode });
  if (existingSchema && fields.some(({ exists }) => !exists))
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting: 'addColumns' });
  if (!existingSchema && serdeProperties)
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.setting', { setting: 'serdeProperties' });
  const storage = format ?? (impala ? 'parquet' : 'orc');
  const mayBeOrc = existingSchema !== undefined || storage === 'orc';
  for (const [index, { from, type }] of fields.entries())
    if (isTime(type))
      tablePlan.addRowCheck(
        from,
        'handler.doubt.stored-time',
        buildAlteredTimePredicate(tablePlan.values[index]!, mayBeOrc),
      );
  // The script creates a text table without an escape character.
  const isNewTextTable = !existingSchema && format === 'text';
  if (isNewTextTable || fields.some(({ type }) => 'forbidden' in getInnermostElementType(type)))
    tablePlan.addUnsupportedFeature(undefined, 'cluster.delimited');

  const createClauses = [
    `CREATE ${location ? 'EXTERNAL ' : ''}TABLE IF NOT EXISTS ${table} ${formatColumnList(columns)}`,
    partitions.length > 0 && `PARTITIONED BY ${formatColumnList(partitions)}`,
    `STORED AS ${STORAGE[storage]}`,
    location && `LOCATION ${quoteLiteral(location)}`,
  ];
  const insertClause = `INSERT ${mode === 'replace' ? 'OVERWRITE' : 'INTO'} TABLE ${table}${partitionItems.length > 0 ? ` PARTITION (${partitionItems.join(', ')})` : ''}`;
  return [
    createClauses.filter(Boolean).join('\n'),
    ...(dynamicPartitions.length > 0 ? ['SET hive.exec.dynamic.partition.mode=nonstrict'] : []),
    buildSelectStatement(tablePlan, handlerTable, [...columns, ...dynamicPartitions].map(getColumnSql), insertClause),
  ];
}

const hashesOrSkipsValues = ({
  transforms,
  memberTransforms = [],
  omittedPaths,
  omittedPatterns,
  memberNames = {},
}: ColumnPlan): boolean =>
  Boolean(omittedPaths ?? omittedPatterns) ||
  Object.values(memberNames).includes(null) ||
  findHashTransform([...transforms, ...memberTransforms.flatMap((member) => member.transforms)]) !== undefined;

/**
 * Returns a finding for each way in which the script would differ from the job. The job can accept each finding by its
 * code, unless the script would write a value that the job hashes or skips.
 */
function listDifferences({ unsupportedFeatures, context }: HandlerTablePlan): Finding[] {
  const { fields, key, inputs } = context.mapping.columnPlans;
  const hashedOrSkippedFields = new Set(
    [...fields, ...key, ...inputs].filter(hashesOrSkipsValues).map(({ from }) => from),
  );
  return unsupportedFeatures.map((feature) =>
    hashedOrSkippedFields.has(feature.field!)
      ? { severity: 'blocked', field: feature.field, message: { code: 'export.concealed' } }
      : { ...feature, loss: 'unaccepted' },
  );
}

/**
 * Returns statements that fail if the source has a row that the handler would change. These statements precede the
 * INSERT.
 */
function createSourceChecks(handlerPlan: HandlerPlan, table: string, checkTable: string): string[] {
  const { tablePlan } = handlerPlan;
  const buildAssertion = (sourceTable: string, rowChecks: RowCheck[]) =>
    buildSelectStatement(
      tablePlan,
      sourceTable,
      rowChecks.map(({ condition }) => `assert_true(coalesce(${buildConditionalCount(condition)}, 0) = 0)`),
    );
  const withCheckTable = (createTableSql: string, rowChecks: RowCheck[]) => [
    createTableSql,
    buildAssertion(checkTable, rowChecks),
    `DROP TABLE ${checkTable}`,
  ];
  const { rowChecks, documentChecks, columns } = tablePlan;
  if (columns.some(({ isCheckOnly }) => isCheckOnly))
    return withCheckTable(buildHandlerTableDdl(checkTable, handlerPlan, { includesCheckColumns: true }), rowChecks);
  return [
    ...(rowChecks.length > 0 ? [buildAssertion(table, rowChecks)] : []),
    ...(documentChecks.length > 0
      ? withCheckTable(buildDocumentTableDdl(checkTable, handlerPlan), documentChecks)
      : []),
  ];
}

/** Returns a statement that fails at a repeated key, if the job depends on row order or the handler would merge the rows. */
function createKeyChecks(tablePlan: HandlerTablePlan, table: string): string[] {
  const { keyParts, sparseRowTests, context } = tablePlan;
  const isOrdered = dependsOnRowOrder(context.job);
  if (keyParts.length === 0 || !(isOrdered || sparseRowTests.length > 0)) return [];
  const exemption = isOrdered ? '' : ` OR ${buildSparseRowCount(tablePlan)} = 0`;
  return [
    buildSelectStatement(tablePlan, table, [
      `assert_true(count(*) = count(DISTINCT ${keyParts.join(', ')})${exemption})`,
    ]),
  ];
}

/**
 * Generates the HiveQL script that runs the job of `request` through a storage handler. The script contains no secrets.
 */
export function exportScript(direction: HandlerDirection, request: ExportRequest, t: Translate): ExportedScript {
  const { job, definition, existingSchema, hasLogin, mapping } = request;
  const handlerPlan = direction.createPlan(request);
  const { tablePlan, handler } = handlerPlan;
  const storeSpec = job[direction.storeSide];
  const { label } = dialects[storeSpec.store];
  const datasetName = getDatasetName(storeSpec);
  const tableName = `${datasetName
    .replace(/\{[^}]*\}|\d{12,}/g, '')
    .replace(/\W+/g, '_')
    .replace(/^_+|_+$/g, '')
    .toLowerCase()}_${storeSpec.store}_handler`.replace(/^_/, '');
  const table = quoteIdentifier(tableName);
  const isHiveSource = direction.hiveSide === 'from';
  const transferStatements = isHiveSource
    ? [buildSelectStatement(tablePlan, table, tablePlan.values, `INSERT INTO TABLE ${table}`)]
    : buildHiveTargetStatements(tablePlan, table, existingSchema);

  const createNote = (
    code: Finding['message']['code'],
    params?: Finding['message']['params'],
    field?: string,
  ): Finding => ({
    severity: 'note',
    field,
    message: { code, params },
  });
  const differences = [
    ...listDifferences(tablePlan),
    ...(isHiveSource && job.to.mode === 'replace'
      ? [createLossFinding('export.no-replace', { place: datasetName })]
      : []),
    ...(job.to.store === 'hbase' && !request.isTargetEmpty
      ? [createLossFinding('export.hidden-puts', { place: datasetName })]
      : []),
    ...(job.from.store === 'hbase' && mapping.readRequest.includesUnknownFields
      ? [createLossFinding('export.empty-cells', { table: datasetName })]
      : []),
  ].map((finding) => applyAcceptedLosses(finding, job.accept));
  const blockers = differences.filter(({ severity }) => severity === 'blocked');
  if (blockers.length > 0) return { notes: blockers };
  const notes: Finding[] = [
    ...differences,
    ...(isHiveSource && ['create', 'update'].includes(job.to.mode)
      ? [createNote('handler.gap.mode', { mode: job.to.mode })]
      : []),
    ...(hasLogin ? [createNote('export.login')] : []),
  ];
  const fieldsByReason = new Map<Finding['message']['code'], Set<string>>();
  for (const { reason, field } of [...tablePlan.rowChecks, ...tablePlan.documentChecks])
    fieldsByReason.set(reason, (fieldsByReason.get(reason) ?? new Set()).add(field));
  for (const [reason, fields] of fieldsByReason)
    notes.push({ ...createNote('export.checked', undefined, [...fields].join(', ')), cause: { code: reason } });

  const statements = [
    ...(job.jars ?? []).map((jar) => `ADD JAR ${jar}`),
    // Speculative execution could run a task twice and duplicate its rows.
    ...(isHiveSource && mapping.writeSchema.key.length === 0
      ? ['SET mapreduce.map.speculative=false', 'SET mapreduce.reduce.speculative=false']
      : []),
    buildHandlerTableDdl(table, handlerPlan),
    ...createSourceChecks(handlerPlan, table, quoteIdentifier(`${tableName}_check`)),
    ...createKeyChecks(tablePlan, table),
    ...transferStatements,
    `DROP TABLE ${table}`,
  ];
  const headerLines = [
    t('export.heading', { handler: handler.label, store: label }),
    ...notes.map((finding) => `* ${formatFinding(finding, t)}`),
    ...(isHiveSource && request.isTargetEmpty
      ? [
          t('export.make-target', { place: datasetName }),
          ...(definition ? [definition.text.replace(/[;']/g, toJsonEscape)] : []),
        ]
      : []),
  ];
  return {
    script: `${formatSqlComment(headerLines.join('\n'))}\n\n${statements.map((sql) => `${sql};\n`).join('\n')}`,
    notes,
  };
}
