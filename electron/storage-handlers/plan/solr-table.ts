import { listNodeUrls } from '#shared/connectors/node-list.ts';
import { SCALARS } from '#shared/connectors/hive/types.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import { getInnermostElementType, isNested, isTime } from '#shared/model/logical-type.ts';
import { buildConversion, toHiveColumnType, planFieldReads, buildSourceExpression } from './expressions.ts';
import type { HandlerTablePlan, StorageHandler } from './handler-table-plan.ts';
import { checkDaylightSavingGap, checkTimePrecision } from './time-checks.ts';
import { TIME_EXPRESSIONS } from './time-expressions.ts';

const ID_FIELD = 'id';

/**
 * Returns the Lucidworks handler, which uses column names as field names. Returns the Chimpler handler if a field needs
 * a different name and `query` is undefined.
 */
function createSolrHandler(tablePlan: HandlerTablePlan, collection: string, query: string | undefined): StorageHandler {
  // Both handlers take one URL.
  const url = `${listNodeUrls(tablePlan.context.connection.url)[0]!.replace(/\/+$/, '')}/${collection}`;
  const renamedColumns = tablePlan.columns.filter(({ name, field }) => name !== field);
  if (renamedColumns.length === 0 || query !== undefined) {
    for (const { field } of renamedColumns)
      tablePlan.addUnsupportedFeature(field, 'handler.gap.name', { name: field! });
    return {
      className: 'com.lucidworks.hadoop.hive.LWStorageHandler',
      label: 'solr-hive-serde',
      buildProperties: () => ({
        table: { 'solr.server.url': url, 'solr.collection': collection, 'solr.query': query ?? '*:*' },
      }),
    };
  }
  tablePlan.addUnsupportedFeature(undefined, 'handler.gap.chimpler');
  return {
    className: 'com.chimpler.hive.solr.SolrStorageHandler',
    label: 'hive-solr',
    buildProperties: (columns) => ({
      serde: { 'solr.column.mapping': columns.map(({ field }) => field).join() },
      table: { 'solr.url': url },
    }),
  };
}

function buildFieldExpression(tablePlan: HandlerTablePlan, columnPlan: ColumnPlan): ReturnType<typeof buildConversion> {
  const sourceExpression = buildSourceExpression(tablePlan, columnPlan);
  const { timezone } = tablePlan.context.mapping.writeSchema;
  const [element, targetElement] = [
    getInnermostElementType(sourceExpression.type),
    getInnermostElementType(columnPlan.type),
  ];
  if (isTime(element) && element.kind !== 'date') checkTimePrecision(tablePlan, columnPlan, sourceExpression.sql);
  if (sourceExpression.type.kind === 'timestamp' && isTime(columnPlan.type)) {
    checkDaylightSavingGap(tablePlan, columnPlan, sourceExpression.sql);
    return { sql: TIME_EXPRESSIONS.timestampToText.toSql(sourceExpression.sql, timezone), type: SCALARS.STRING };
  }
  const isNarrowed = 'bits' in element && 'bits' in targetElement && targetElement.bits < element.bits;
  const isPassThrough = element.kind === targetElement.kind && !isNested(element) && !isNarrowed;
  return isPassThrough ? sourceExpression : buildConversion(tablePlan, columnPlan, sourceExpression, columnPlan.type);
}

export function planSolrWrite(tablePlan: HandlerTablePlan): StorageHandler {
  const { job, mapping } = tablePlan.context;
  const { writeSchema, columnPlans } = mapping;
  const { collection, mode } = job.to as TargetSpec<'solr'>;
  writeSchema.fields.forEach(({ path: [field = ''] }, index) => {
    const columnPlan = columnPlans.fields[index]!;
    const { sql, type } = buildFieldExpression(tablePlan, columnPlan);
    tablePlan.declareColumn(field, { type, field });
    tablePlan.values.push(sql);
  });
  const [keyPart, secondKeyPart] = columnPlans.key;
  if (secondKeyPart) tablePlan.addUnsupportedFeature(secondKeyPart.from, 'handler.gap.key');
  else if (keyPart && !tablePlan.columns.some(({ field }) => field === ID_FIELD)) {
    tablePlan.declareColumn(ID_FIELD, { type: SCALARS.STRING, field: ID_FIELD });
    tablePlan.values.push(
      buildConversion(tablePlan, keyPart, buildSourceExpression(tablePlan, keyPart), SCALARS.STRING).sql,
    );
  }
  if (mode !== 'append' && mode !== 'replace')
    tablePlan.addUnsupportedFeature(undefined, 'handler.gap.only-puts', { mode });
  return createSolrHandler(tablePlan, collection, undefined);
}

export function planSolrRead(tablePlan: HandlerTablePlan): StorageHandler {
  const { collection, query } = tablePlan.context.job.from as SourceSpec<'solr'>;
  planFieldReads(tablePlan, (columnPlan) => {
    const {
      path: [field = ''],
      type: sourceType,
    } = columnPlan.source!;
    const type = toHiveColumnType(isTime(sourceType) ? columnPlan.type : sourceType);
    if (type.kind === 'array') tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.first-value');
    return { sql: tablePlan.declareColumn(field, { type, field }), type };
  });
  tablePlan.addUnsupportedFeature(undefined, 'handler.gap.missing-fields');
  return createSolrHandler(tablePlan, collection, query);
}
