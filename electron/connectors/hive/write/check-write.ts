import { isWritable, formatHiveType } from '#shared/connectors/hive/types.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { type Finding, createFinding } from '#shared/model/finding.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import { isNested, formatTypeName } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { HiveServer } from '../client/server-kind.ts';
import type { TableDescription } from '../describe-table.ts';
import { containsType } from '../nested-types.ts';
import { createBlockingFinding } from './describe-target.ts';
import { type Destination, isKeyedMode, listPartitionSpecEntries, listNewPartitionColumnNames } from './destination.ts';
import { getStaticPartitionValues } from './partition-scope.ts';
import { countSeparatorLevels } from './staging/delimited-line.ts';
import { findUnsupportedFeature } from './table-formats.ts';
import { findConflictingSeparator, SEPARATORS } from '#shared/connectors/hive/text-format.ts';
import { CSV_NULL_LOSS, isNullStoredAsEmpty } from './value-guards.ts';

export interface WriteRequest {
  spec: TargetSpec<'hive'>;
  writeSchema: WriteSchema;
  destination: Destination;
  table: TableDescription | undefined;
  server: HiveServer;
}

type WriteCheck = (request: WriteRequest) => (Finding | false | undefined)[];

/** Returns the findings that block the write, and the findings about job settings that the table does not honor. */
export function checkWriteRequest(request: WriteRequest): Finding[] {
  if (request.server.sqlEngine === 'impala') return [createBlockingFinding('hive.plan.impala-server')];
  return [
    checkFormat,
    checkColumns,
    checkCsvNulls,
    checkUnmappedColumns,
    checkPartitions,
    checkMode,
    checkIgnoredSettings,
  ]
    .flatMap((check) => check(request))
    .filter((finding) => typeof finding === 'object');
}

const checkFormat: WriteCheck = ({ spec, table, server, destination }) => {
  const feature = table && !table.tableType.endsWith('VIEW') && findUnsupportedFeature(table, server, spec.mode);
  if (!feature) return [];
  const params = { table: destination.label, mode: spec.mode, feature };
  const isHandlerReplace = spec.mode === 'replace' && table.properties.storage_handler !== undefined;
  return [createBlockingFinding(isHandlerReplace ? 'hive.plan.handler-table' : 'hive.plan.unsupported-table', params)];
};

const checkColumns: WriteCheck = ({ writeSchema, server, destination: { columns, textFormat, storage, label } }) => [
  columns.length === 0 && createBlockingFinding('hive.plan.no-columns'),
  ...columns.flatMap(({ name: column, type, fieldIndex }) => {
    if (fieldIndex === undefined) return [];
    const field = writeSchema.fields[fieldIndex]!.from;
    const fix = { label: { code: 'hive.fix.skip' }, field: { skip: true } } as const;
    const separator = textFormat && findConflictingSeparator(type, textFormat);
    const isTooDeep = countSeparatorLevels(type) > SEPARATORS.length;
    return [
      !isWritable(type) &&
        createBlockingFinding('hive.target.unknown-type', { column, type: formatTypeName(type) }, { field, fix }),
      isTooDeep &&
        createBlockingFinding('hive.plan.too-deep', { column, limit: SEPARATORS.length - 1 }, { field, fix }),
      separator !== undefined &&
        createBlockingFinding('hive.plan.separator', { column, separator, table: label }, { field, fix }),
      server.sqlEngine === 'spark' &&
        storage === 'orc' &&
        formatHiveType(type).includes('MAP<DATE,') &&
        createBlockingFinding('hive.plan.spark-date-keys', { column }, { field, fix }),
      (storage === 'orc' || storage === 'parquet') &&
        containsType(type, ({ kind }) => kind === 'instant') &&
        createBlockingFinding(`hive.plan.${storage}-zone`, { column }, { field }),
    ];
  }),
];

const checkCsvNulls: WriteCheck = ({ writeSchema, destination: { label: table } }) => [
  writeSchema.fields.some(isNullStoredAsEmpty) &&
    (writeSchema.acceptedLosses?.includes(CSV_NULL_LOSS)
      ? createLossFinding(CSV_NULL_LOSS, { table })
      : createFinding('note', 'hive.plan.csv-nulls', { table })),
];

const isInsertingMode = ({ mode }: TargetSpec<'hive'>): boolean => mode !== 'update' && mode !== 'delete';

const checkUnmappedColumns: WriteCheck = ({ spec, table, destination: { columns, label } }) =>
  (isInsertingMode(spec) ? columns : []).map(({ name, fieldIndex, defaultExpression }) => {
    if (defaultExpression)
      return createFinding('note', 'hive.plan.unfilled-default', { name, table: label, value: defaultExpression });
    const violatesNotNull = fieldIndex === undefined && table?.notNullColumns.includes(name);
    return violatesNotNull && createFinding('warning', 'hive.plan.unfilled-not-null', { name, table: label });
  });

const checkPartitions: WriteCheck = ({ spec, writeSchema, destination, table }) => {
  const { partitionColumns, label } = destination;
  const isPartitionColumn = (name: string) => partitionColumns.some((column) => column.name === name);
  const example = partitionColumns.map(({ name }) => `${name}: '...'`).join(', ');
  const anyPartitionFix = {
    label: { code: 'hive.fix.any-partition' },
    setting: { path: ['to', 'partition'], value: '*' },
  };
  return [
    ...(table ? [] : listNewPartitionColumnNames(spec)).map(
      (name) => !isPartitionColumn(name) && createBlockingFinding('hive.plan.no-such-column', { name }),
    ),
    ...listPartitionSpecEntries(spec).map(
      ([name]) =>
        !isPartitionColumn(name) && createBlockingFinding('hive.plan.not-a-partition', { name, table: label }),
    ),
    ...partitionColumns.flatMap(({ name, type, fieldIndex }) => [
      fieldIndex === undefined &&
        isInsertingMode(spec) &&
        createBlockingFinding('hive.plan.unfilled-partition', { name, table: label }),
      (isNested(type) || type.kind === 'binary') &&
        createBlockingFinding('hive.plan.partition-type', { name, type: formatTypeName(type) }),
    ]),
    ...(table ? [] : partitionColumns).map(
      ({ name, type: { kind } }): Finding | false =>
        (kind === 'timestamp' || kind === 'instant') && {
          severity: 'warning',
          message: { code: 'hive.plan.fine-partition', params: { name } },
        },
    ),
    ...getStaticPartitionValues(spec, destination, writeSchema.timezone).map(
      ({ targetColumn: { name, type }, value }) =>
        value === null && createBlockingFinding('hive.plan.partition-value', { name, type: formatTypeName(type) }),
    ),
    spec.mode === 'replace' &&
      partitionColumns.length > 0 &&
      spec.partition !== '*' &&
      listPartitionSpecEntries(spec).length === 0 &&
      createBlockingFinding(
        'hive.plan.name-partition',
        { table: label, example },
        { fix: anyPartitionFix as Finding['fix'] },
      ),
  ];
};

const checkMode: WriteCheck = ({ spec, writeSchema, destination, table, server }) => {
  const { mode } = spec;
  const { label, transactionMode, keyColumns } = destination;
  const params = { mode, table: label };
  if (transactionMode !== 'none' && server.sqlEngine !== 'hive')
    return [createBlockingFinding('hive.plan.no-transactions', params)];
  if (!isKeyedMode(spec)) return [];
  if (!table && (mode === 'update' || mode === 'delete'))
    return [createBlockingFinding('hive.plan.missing-table', params)];
  if (server.sqlEngine !== 'hive' || server.major * 100 + server.minor < 202) {
    return [createBlockingFinding('hive.plan.no-merge', { mode, server: server.description })];
  }
  if (transactionMode !== 'full' && table) return [createBlockingFinding('hive.plan.not-transactional', params)];
  if (transactionMode !== 'full') {
    const setting = { path: ['to', 'settings', 'transactional'], value: 'true' };
    const fix = { label: { code: 'hive.fix.transactional' as const }, setting };
    return [createBlockingFinding('hive.plan.make-transactional', params, { fix })];
  }
  const isKeyUsable =
    keyColumns.length > 0 &&
    keyColumns.length === writeSchema.key.length &&
    !keyColumns.some(({ type }) => isNested(type));
  return [!isKeyUsable && createBlockingFinding('hive.plan.key-columns', params)];
};

/** Warns about settings that apply only to a new table and differ from the existing table, which is not altered. */
const checkIgnoredSettings: WriteCheck = ({ spec, destination: { storage, partitionColumns, label }, table }) => {
  const mismatchBySetting = {
    format: spec.format !== undefined && spec.format !== storage,
    impala: spec.impala === true && storage !== 'parquet',
    partitionBy:
      spec.partitionBy && listNewPartitionColumnNames(spec).join() !== partitionColumns.map(({ name }) => name).join(),
  };
  return Object.entries(table ? mismatchBySetting : {}).map(
    ([setting, isMismatch]) =>
      isMismatch && { severity: 'warning', message: { code: 'hive.plan.ignored', params: { setting, table: label } } },
  );
};
