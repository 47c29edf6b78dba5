import type { Message } from '#shared/i18n/message.ts';
import { toSnakeCase } from '#shared/mapping/names.ts';
import type { Finding } from '#shared/model/finding.ts';
import { type TargetSpec, WRITE_MODES } from '#shared/model/job.ts';
import { type IntegerType, isNested, type LogicalType } from '#shared/model/logical-type.ts';
import type { Path } from '#shared/model/path.ts';
import type { Dialect, TypeContext } from '../dialect.ts';
import { parseTableName } from './sql.ts';
import { listStaticPartitionValues } from './table-identity.ts';
import { applyAvroLimits } from './avro-limits.ts';
import { applyTextLimits, parseTextFormat } from './text-format.ts';
import { createDecimalType, isWritable, MAX_PRECISION, createNestedType, parseHiveType, SCALARS } from './types.ts';

/** Older metastores limit a name to 128 characters, and a duplicate name needs space for its suffix. */
const MAX_PROPOSED_NAME_LENGTH = 120;
const MAX_NAME_LENGTH = 767;
/** Hive's parser rejects dots and colons, its column lists are split at commas, and `${` starts a variable. */
const INVALID_COLUMN_NAME_CHARACTERS = /[.:,\p{Cc}]|\$(?=\{)/gu;
/** Hive parses member names by UTF-16 code unit, and accepts only letters, digits and underscores. */
const INVALID_MEMBER_NAME_CHARACTERS = /[^\p{L}\p{Nd}_]|[\u{10000}-\u{10ffff}]/gu;
const FALLBACK_NAME = 'field';

const INTEGER_TYPES = [SCALARS.TINYINT, SCALARS.SMALLINT, SCALARS.INT, SCALARS.BIGINT, createDecimalType(20, 0)];
const POINT_TYPE = createNestedType({
  kind: 'struct',
  members: ['lat', 'lon'].map((name) => ({ name, type: SCALARS.DOUBLE })),
});

export const hiveDialect: Dialect<'hive'> = {
  store: 'hive',
  label: 'Hive',
  capabilities: {
    modes: WRITE_MODES,
    idStrategy: 'none',
    storesKeyAsField: true,
    supportsNestedPaths: false,
    fieldOptions: ['nulls'],
    queryLanguage: 'sql',
  },
  metadata: {},
  typeNames: [...Object.keys(SCALARS), 'DECIMAL(38,10)', 'VARCHAR(255)', 'ARRAY<STRING>', 'MAP<STRING,STRING>'],

  shouldFlatten: (type, spec) => type.kind === 'struct' && (type.native?.store !== 'hive' || spec.impala === true),

  proposePath(sourcePath, _spec, shouldKeepName) {
    const name = shouldKeepName
      ? sourcePath.join('_').toLowerCase().replace(INVALID_COLUMN_NAME_CHARACTERS, '_').trim()
      : sourcePath.map(toSnakeCase).filter(Boolean).join('_');
    if (name.length <= MAX_PROPOSED_NAME_LENGTH) return [name || FALLBACK_NAME];
    return [[...name].slice(0, MAX_PROPOSED_NAME_LENGTH).join('').trimEnd()];
  },

  proposeMemberName: (name) => toSnakeCase(name).replace(INVALID_MEMBER_NAME_CHARACTERS, '') || FALLBACK_NAME,

  parsePath: (text) => [text.toLowerCase()],

  checkPath(path): Message | undefined {
    const name = path.join('.');
    if (name.length > MAX_NAME_LENGTH) return { code: 'hive.name-too-long', params: { limit: MAX_NAME_LENGTH } };
    const isValid = name !== '' && name === name.trim() && name.search(INVALID_COLUMN_NAME_CHARACTERS) < 0;
    return isValid ? undefined : { code: 'hive.bad-column-name', params: { name } };
  },

  foldName: (name) => name.toLowerCase(),

  proposeType(type, { spec, path, isDateOnly }) {
    if (type.kind === 'instant' && isDateOnly && isPartitionColumn(spec, path)) return SCALARS.DATE;
    return spec.impala && isNested(type) ? SCALARS.STRING : applyFormatLimits(toHiveType(type, spec), { spec, path });
  },

  parseType(text, _proposedType, context) {
    const type = parseHiveType(text);
    return type && isWritable(type) ? applyFormatLimits(type, context) : undefined;
  },

  getMappingRequirements: (spec) => ({
    constants: listStaticPartitionValues(spec),
    byPosition: spec.byPosition,
    findings: checkTarget(spec),
  }),

  checkSource({ table, where, query }) {
    if ((table === undefined) === (query === undefined)) return { code: 'hive.table-or-query' };
    if (table === undefined) return where ? { code: 'hive.where-needs-table' } : undefined;
    return parseTableName(table) ? undefined : { code: 'hive.bad-table-name', params: { name: table } };
  },
};

function isPartitionColumn({ partitionBy, partition }: TargetSpec<'hive'>, path: Path): boolean {
  const names = partitionBy ?? Object.keys(typeof partition === 'object' ? partition : {});
  return path.length === 1 && names.some((name) => name.toLowerCase() === path[0]);
}

/** Returns `type` with the limits of a new table's file format, so that the converter rejects values that exceed them. */
function applyFormatLimits(type: LogicalType, { spec, path }: Pick<TypeContext<'hive'>, 'spec' | 'path'>): LogicalType {
  const { format, serdeProperties } = spec;
  if ((format !== 'avro' && !serdeProperties) || isPartitionColumn(spec, path)) return type;
  return serdeProperties ? applyTextLimits(type, parseTextFormat(serdeProperties)) : applyAvroLimits(type);
}

/** Returns the Hive type that can represent every value of `type`. */
function toHiveType(type: LogicalType, spec: TargetSpec<'hive'>): LogicalType {
  switch (type.kind) {
    case 'boolean':
      return SCALARS.BOOLEAN;
    case 'integer':
      return toHiveIntegerType(type);
    case 'float':
      // A store that preserves the original digits may return more precision than a 32-bit float has.
      return type.bits === 32 && !type.preservesDigits ? SCALARS.FLOAT : SCALARS.DOUBLE;
    case 'decimal':
      return type.precision > MAX_PRECISION ? SCALARS.STRING : createDecimalType(type.precision, type.scale);
    case 'binary':
      return SCALARS.BINARY;
    case 'date':
      return SCALARS.DATE;
    case 'timestamp':
      return SCALARS.TIMESTAMP;
    case 'instant':
      // Of the formats of a new table, only text stores a TIMESTAMP WITH LOCAL TIME ZONE.
      return (spec.format === 'text' ? findNativeHiveType(type) : undefined) ?? SCALARS.TIMESTAMP;
    case 'point':
      return POINT_TYPE;
    case 'string':
    case 'json':
      return findNativeHiveType(type) ?? SCALARS.STRING;
    case 'array':
      return createNestedType({ kind: 'array', element: toHiveType(type.element, spec) });
    case 'map':
      return createNestedType({
        kind: 'map',
        key: isNested(type.key) ? SCALARS.STRING : toHiveType(type.key, spec),
        value: toHiveType(type.value, spec),
      });
    case 'struct': {
      const members = type.members.map((member) => ({ name: member.name, type: toHiveType(member.type, spec) }));
      return members.length > 0 ? createNestedType({ kind: 'struct', members }) : SCALARS.STRING;
    }
  }
}

/** Returns the field's original Hive type, or undefined if the field is not from Hive or that type is not writable. */
function findNativeHiveType({ native }: LogicalType): LogicalType | undefined {
  const type = native?.store === 'hive' ? parseHiveType(native.name) : undefined;
  return type && isWritable(type) ? type : undefined;
}

function toHiveIntegerType({ bits, unsigned }: IntegerType): LogicalType {
  return INTEGER_TYPES[Math.log2(bits / 8) + (unsigned ? 1 : 0)]!;
}

function checkTarget({ table, impala, format, settings, serdeProperties }: TargetSpec<'hive'>): Finding[] {
  const findings: Finding[] = [];
  if (!parseTableName(table)) {
    findings.push({ severity: 'blocked', message: { code: 'hive.bad-table-name', params: { name: table } } });
  }
  if (serdeProperties && format !== 'text') {
    findings.push({ severity: 'blocked', message: { code: 'hive.serde-needs-text' } });
  }
  if (impala && ((format ?? 'parquet') !== 'parquet' || String(settings?.transactional) === 'true')) {
    findings.push({ severity: 'blocked', message: { code: 'hive.impala-conflict' } });
  }
  return findings;
}
