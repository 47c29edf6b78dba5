import { buildQueryClause, dependsOnTimezone } from '#shared/connectors/elasticsearch/query.ts';
import { quoteLiteral } from '#shared/connectors/hive/sql.ts';
import { createNestedType, SCALARS } from '#shared/connectors/hive/types.ts';
import type { ColumnPlan } from '#shared/mapping/mapping.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import { getInnermostElementType, isTime, type LogicalType, type OfKind } from '#shared/model/logical-type.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import { isLossAllowed } from '#shared/values/row-losses.ts';
import { isIsoFormat } from '#shared/values/time-format.ts';
import { FieldAliases, createEsHadoopHandler } from './es-table.ts';
import { reportUnsupportedConversion, planFieldReads } from './expressions.ts';
import type { HandlerTablePlan, StorageHandler, SqlExpression } from './handler-table-plan.ts';
import { checkIntegerMember, checkUnknownMembers } from './source-checks.ts';
import { checkRepeatedHour } from './time-checks.ts';
import { DATE_TEXT_PATTERN, TIME_EXPRESSIONS, TIMESTAMP_TEXT_PATTERN } from './time-expressions.ts';

/**
 * The Hive column type for each Elasticsearch field type. ES-Hadoop selects a value's class from the index mapping and
 * never casts. It returns NULL for most other types, and corrupts `binary`.
 */
const COLUMN_TYPES = new Map(
  Object.entries({
    'keyword text wildcard ip': SCALARS.STRING,
    byte: SCALARS.TINYINT,
    short: SCALARS.SMALLINT,
    integer: SCALARS.INT,
    long: SCALARS.BIGINT,
    'float half_float': SCALARS.FLOAT,
    'double scaled_float': SCALARS.DOUBLE,
    boolean: SCALARS.BOOLEAN,
  }).flatMap(([names, type]) => names.split(' ').map((name) => [name, type] as const)),
);
const METADATA_FIELDS = ['_id', '_index', '_routing', '_type'];
const EPOCH_MILLIS_FORMAT = 'epoch_millis';
const SUPPORTED_FORMAT_PATTERN = /^(strict_date|date|(yyyy|uuuu)-MM-dd(('T'| )HH:mm:ss(\.S+)?)?)$/;

class EsReadPlanner {
  readonly aliases: FieldAliases;
  readonly arrayPaths: string[] = [];
  readonly #tablePlan: HandlerTablePlan;

  constructor(tablePlan: HandlerTablePlan) {
    this.#tablePlan = tablePlan;
    this.aliases = new FieldAliases(tablePlan);
  }

  /** Returns the column type that the handler requires for `sourceType`, with the struct members of `targetType`. */
  resolveColumnType(
    columnPlan: ColumnPlan,
    sourceType: LogicalType,
    targetType: LogicalType,
    memberPath: Path = [],
  ): LogicalType {
    if (sourceType.kind === 'array') {
      this.arrayPaths.push([...columnPlan.source!.path, ...memberPath].join('.'));
      if (sourceType.element.kind === 'array') reportUnsupportedConversion(this.#tablePlan, columnPlan);
      return createNestedType({
        kind: 'array',
        element: this.resolveColumnType(
          columnPlan,
          getInnermostElementType(sourceType),
          getInnermostElementType(targetType),
          memberPath,
        ),
      });
    }
    if (sourceType.kind === 'struct' && targetType.kind === 'struct')
      return this.#resolveStructType(columnPlan, sourceType, targetType, memberPath);
    const type = COLUMN_TYPES.get(sourceType.native?.name ?? 'keyword');
    if (!type || sourceType.kind === 'struct' || sourceType.kind === 'json')
      reportUnsupportedConversion(this.#tablePlan, columnPlan);
    if (
      type === SCALARS.FLOAT &&
      (targetType.kind !== 'float' || targetType.bits > 32 || !this.#allowsFloatRounding(columnPlan))
    ) {
      const fix =
        memberPath.length === 0
          ? { label: { code: 'handler.fix.float' as const }, field: { type: 'FLOAT' } }
          : undefined;
      this.#tablePlan.addUnsupportedFeature(columnPlan.from, 'handler.gap.float', undefined, fix);
    }
    if (type?.kind === 'integer')
      checkIntegerMember(this.#tablePlan, columnPlan.from, [...columnPlan.source!.path, ...memberPath].at(-1)!);
    return type ?? SCALARS.STRING;
  }

  /**
   * Whether the job requests or accepts 32-bit floats. An existing FLOAT column alone neither requests nor accepts
   * them.
   */
  #allowsFloatRounding({ from, allowedLosses }: ColumnPlan): boolean {
    const { job, mapping } = this.#tablePlan.context;
    const { entryIndex, target } = mapping.fields.find((field) => field.from === from) ?? {};
    const isRequested = entryIndex !== undefined && job.fields?.[entryIndex]?.type !== undefined;
    return isRequested || !target?.exists || isLossAllowed('judge.float32', allowedLosses);
  }

  #resolveStructType(
    columnPlan: ColumnPlan,
    sourceType: OfKind<'struct'>,
    targetType: OfKind<'struct'>,
    memberPath: Path,
  ): LogicalType {
    const sourceMembers = new Map(
      sourceType.members.map((member) => [columnPlan.memberNames?.[toPathKey([...memberPath, member.name])], member]),
    );
    const members = targetType.members.map(({ name, type }) => {
      const sourceMember = sourceMembers.get(name) ?? sourceType.members.find((member) => member.name === name);
      this.aliases.addAlias(columnPlan.from, name.toLowerCase(), sourceMember?.name ?? name);
      return {
        name,
        type: sourceMember
          ? this.resolveColumnType(columnPlan, sourceMember.type, type, [...memberPath, sourceMember.name])
          : type,
      };
    });
    return createNestedType({ kind: 'struct', members });
  }

  buildTimeExpression(
    columnPlan: ColumnPlan,
    { formats = [] }: OfKind<'date' | 'timestamp' | 'instant'>,
    declareColumn: (type: LogicalType) => string,
  ): SqlExpression {
    const { timezone } = this.#tablePlan.context.mapping.writeSchema;
    const isDate = columnPlan.source!.type.kind === 'date';
    const hasSupportedFormats = formats.every(
      (format) => format === EPOCH_MILLIS_FORMAT || isIsoFormat(format) || SUPPORTED_FORMAT_PATTERN.test(format),
    );
    if (!hasSupportedFormats || columnPlan.type.kind !== (isDate ? 'date' : 'timestamp'))
      reportUnsupportedConversion(this.#tablePlan, columnPlan);
    // The handler returns a number or a string, as stored in the document, and a column accepts only one of the two
    // JSON types.
    const examples =
      this.#tablePlan.context.mapping.fields.find(({ from }) => from === columnPlan.from)?.profile?.examples ?? [];
    const hasNumericExamples = examples.length > 0 && examples.every((example) => /^-?\d{5,}$/.test(example));
    if (formats.includes(EPOCH_MILLIS_FORMAT) && (formats.length === 1 || hasNumericExamples)) {
      const millis = declareColumn(SCALARS.BIGINT);
      checkRepeatedHour(this.#tablePlan, columnPlan, TIME_EXPRESSIONS.millisToTimestamp.toSql(millis, 'UTC'));
      return { sql: TIME_EXPRESSIONS.millisToTimestamp.toSql(millis, timezone), type: SCALARS.TIMESTAMP };
    }
    const text = declareColumn(SCALARS.STRING);
    this.#tablePlan.addRowCheck(
      columnPlan.from,
      'handler.doubt.spelling',
      `NOT (${text} RLIKE ${quoteLiteral(isDate ? DATE_TEXT_PATTERN : TIMESTAMP_TEXT_PATTERN)})`,
    );
    if (isDate) return { sql: `CAST(${text} AS DATE)`, type: SCALARS.DATE };
    if (timezone !== 'UTC') this.#tablePlan.addRowCheck(columnPlan.from, 'handler.doubt.early', `${text} < '1901'`);
    checkRepeatedHour(this.#tablePlan, columnPlan, TIME_EXPRESSIONS.textToTimestamp.toSql(text, 'UTC'));
    return { sql: TIME_EXPRESSIONS.textToTimestamp.toSql(text, timezone), type: SCALARS.TIMESTAMP };
  }
}

export function planEsHadoopRead(tablePlan: HandlerTablePlan): StorageHandler {
  const { job, mapping } = tablePlan.context;
  const { index, query } = job.from as SourceSpec<'elasticsearch'>;
  const planner = new EsReadPlanner(tablePlan);
  // Struct members get their aliases first, because a column can be renamed on a conflict and a member cannot.
  const columnTypes = new Map(
    mapping.columnPlans.fields.map((columnPlan) => {
      const { source, type } = columnPlan;
      return [
        columnPlan,
        source && !isTime(source.type) ? planner.resolveColumnType(columnPlan, source.type, type) : undefined,
      ];
    }),
  );
  planFieldReads(tablePlan, (columnPlan, name) => {
    const { path, type: sourceType } = columnPlan.source!;
    const isMetadata = mapping.source.fields.some((field) => field.metadata && field.name === path[0]);
    if (isMetadata && !METADATA_FIELDS.includes(path[0]!)) reportUnsupportedConversion(tablePlan, columnPlan);
    const field = (isMetadata ? ['_metadata', ...path] : path).join('.');
    const declareColumn = (type: LogicalType) => planner.aliases.declareColumn(columnPlan.from, name, { type, field });
    return isTime(sourceType)
      ? planner.buildTimeExpression(columnPlan, sourceType, declareColumn)
      : { sql: declareColumn(columnTypes.get(columnPlan)!), type: columnTypes.get(columnPlan)! };
  });

  checkUnknownMembers(tablePlan);

  // A URI query has no time zone parameter.
  const isQueryString =
    typeof query === 'string' && !dependsOnTimezone(query, job.timezone) && !/^\s*[?{]|[&%+]/.test(query);
  return createEsHadoopHandler(tablePlan, [index].flat().join(), {
    'es.query': query && (isQueryString ? `?q=${query}` : `{"query":${buildQueryClause(query, job.timezone)}}`),
    'es.mapping.names': planner.aliases.propertyValue,
    'es.read.metadata': tablePlan.columns.some(({ field }) => field?.startsWith('_metadata.')) ? 'true' : undefined,
    'es.read.field.as.array.include': planner.arrayPaths.join(),
    'es.read.field.empty.as.null': 'false',
    'es.mapping.date.rich': 'false',
  });
}
