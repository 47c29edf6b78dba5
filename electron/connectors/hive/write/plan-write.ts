import type { Message } from '#shared/i18n/message.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { WritePlan } from '#electron/connectors/api/connector.ts';
import { checkWriteRequest, type WriteRequest } from './check-write.ts';
import { createBlockingFinding } from './describe-target.ts';
import { isDynamicOverwrite, listPartitionSpecEntries } from './destination.ts';
import type { ExistingData } from './existing-data.ts';
import { formatPartitionName } from './partition-list.ts';
import { SQL_STAGING, parseStagingUrls } from './staging/open-transport.ts';
import { buildAddColumnsStatement, buildCreateTableStatement } from './statements.ts';

const MAX_LISTED_PARTITIONS = 24;

/** Plans a write to Hive. `staging` is undefined for a production connection that has no usable default. */
export function planWrite(
  request: WriteRequest,
  staging: string | undefined,
  existingData: ExistingData = {},
): WritePlan {
  const { spec, destination, table, server } = request;
  const { addedColumns, label, storage } = destination;
  const addedFields = addedColumns.map(({ name }) => name);
  const actions: Message[] = [];
  let ddl: string | undefined;
  if (!table) {
    actions.push({ code: 'hive.action.create', params: { table: label, format: storage.toUpperCase() } });
    ddl = buildCreateTableStatement(destination, spec, { isExternal: spec.location !== undefined });
  } else if (addedColumns.length > 0) {
    actions.push({ code: 'hive.action.add-columns', params: { table: label, columns: addedFields.join(', ') } });
    ddl = buildAddColumnsStatement(destination, addedColumns, server);
  }
  if (table)
    actions.push(
      describeModeAction(request, existingData.rowCount),
      ...describeReplacedPartitions(request, existingData),
    );
  actions.push(...describeWrittenPartitions(request));
  const findings = checkWriteRequest(request);
  if (staging && parseStagingUrls(staging))
    actions.push({ code: 'hive.action.stage-files', params: { folder: staging } });
  else findings.push(createSqlStagingFinding(request, staging));
  const definition = ddl ? ({ language: 'sql', text: ddl } as const) : undefined;
  const replacesPartitions = table && spec.mode === 'replace' && destination.partitionColumns.length > 0;
  const existingRowScope = replacesPartitions ? (isDynamicOverwrite(spec) ? 'upperBound' : 'partition') : undefined;
  return { actions, definition, existingRowCount: existingData.rowCount, existingRowScope, addedFields, findings };
}

function createSqlStagingFinding({ spec }: WriteRequest, staging: string | undefined): Finding {
  if (staging === undefined)
    return createBlockingFinding('hive.plan.production-staging', { connection: spec.connection });
  // The message omits the invalid `staging` value, because it may contain a password.
  return staging === SQL_STAGING
    ? createFinding('note', 'hive.plan.logged')
    : createBlockingFinding('hive.plan.bad-staging');
}

function describeModeAction({ spec, destination }: WriteRequest, existingRowCount: number | undefined): Message {
  const table = destination.label;
  if (spec.mode === 'append' && existingRowCount !== undefined) {
    return { code: 'hive.action.append-to', params: { table, count: existingRowCount } };
  }
  if (spec.mode !== 'replace' || destination.partitionColumns.length === 0) {
    return {
      code: `hive.action.${spec.mode === 'create' ? 'insert-new' : (spec.mode as Exclude<typeof spec.mode, 'create' | 'sync'>)}`,
      params: { table },
    };
  }
  const staticEntries = listPartitionSpecEntries(spec).filter(([, value]) => value !== '*');
  if (staticEntries.length < listPartitionSpecEntries(spec).length || staticEntries.length === 0) {
    return { code: 'hive.action.replace-touched', params: { table } };
  }
  const partition = staticEntries.map(([name, value]) => `${name}=${value}`).join('/');
  return { code: 'hive.action.replace-partition', params: { table, partition } };
}

/** Names the partitions that receive new rows, unless the action of a `replace` already does. */
function describeWrittenPartitions({ spec, destination, table }: WriteRequest): Message[] {
  const addsRows = spec.mode === 'replace' ? !table : spec.mode !== 'update' && spec.mode !== 'delete';
  if (!addsRows || destination.partitionColumns.length === 0) return [];
  const staticValues = new Map(listPartitionSpecEntries(spec));
  const entries = destination.partitionColumns.map(({ name }) => [name, staticValues.get(name) ?? '*']);
  const isStatic = entries.every(([, value]) => value !== '*');
  const partition = entries.map((entry) => entry.join('=')).join('/');
  return [{ code: isStatic ? 'hive.action.write-partition' : 'hive.action.write-partitions', params: { partition } }];
}

function describeReplacedPartitions({ spec, destination }: WriteRequest, { partitions = [] }: ExistingData): Message[] {
  if (partitions.length === 0) return [];
  const listedNames = partitions
    .slice(-MAX_LISTED_PARTITIONS)
    .map((values) => formatPartitionName(destination, values));
  const names = (partitions.length > listedNames.length ? ['…', ...listedNames] : listedNames).join(', ');
  const code = isDynamicOverwrite(spec) ? 'hive.action.replaceable-partitions' : 'hive.action.replaced-partitions';
  return [{ code, params: { total: partitions.length, names } }];
}
