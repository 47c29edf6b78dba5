import type { Message } from '#shared/i18n/message.ts';
import { type TargetSpec, WRITE_MODES } from '#shared/model/job.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { Path } from '#shared/model/path.ts';
import type { Dialect } from '../dialect.ts';
import { parseHiveType } from '../hive/types.ts';
import { toCellType, EPOCH_MILLIS, toFamilyType } from './cell-types.ts';
import { createFieldDecoder } from './decode-cell.ts';
import {
  CELL_TIMESTAMP,
  DEFAULT_FAMILY,
  isValidFamilyName,
  isMapField,
  normalizeCellName,
  parseCellName,
  ROW_KEY,
} from './field-names.ts';
import { checkGuessedEncoding, withEncodingCheck } from './inferred-encoding.ts';
import { createRowKeyEncoder } from './row-key.ts';

const toColumnPath = (qualifier: string, spec: TargetSpec<'hbase'>): Path => [
  `${spec.family ?? DEFAULT_FAMILY}:${qualifier}`,
];

const getStoredType = (type: LogicalType, [name = '']: Path): LogicalType =>
  isMapField(name) && type.kind === 'map' ? toFamilyType(type) : toCellType(type);

export const hbaseDialect: Dialect<'hbase'> = {
  store: 'hbase',
  label: 'HBase',
  capabilities: {
    modes: WRITE_MODES,
    hasLiveScans: true,
    idStrategy: 'required',
    storesKeyAsField: false,
    mergesOnAppend: true,
    supportsNestedPaths: false,
    fieldOptions: ['nulls', 'encoding'],
    queryLanguage: 'none',
  },
  metadata: { [ROW_KEY]: 'key', [CELL_TIMESTAMP]: EPOCH_MILLIS },
  typeNames: [
    ...['string', 'boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'decimal(38,10)'],
    ...['date', 'timestamp', 'timestamp with local time zone', 'binary'],
  ],

  // Hive's handler stores a struct in one cell and identifies its members by position. An object from a document store
  // has no stable member order, so it is flattened.
  shouldFlatten: (type) => type.kind === 'struct' && !type.native?.name.startsWith('STRUCT<'),
  proposePath(sourcePath, spec) {
    const name = sourcePath.join('.');
    const cell = parseCellName(name);
    if (!cell || !isValidFamilyName(cell.family)) return name === CELL_TIMESTAMP ? [name] : toColumnPath(name, spec);
    return spec.family === undefined ? [name] : toColumnPath(name.slice(cell.family.length + 1), spec);
  },
  proposeMemberName: (name) => name,
  parsePath: (text, spec) => (text.includes(':') ? [text] : toColumnPath(text, spec)),
  checkPath([name = '', ...nestedPath]): Message | undefined {
    if (nestedPath.length === 0 && (name === ROW_KEY || name === CELL_TIMESTAMP)) return undefined;
    const cell = parseCellName(name);
    if (!cell || nestedPath.length > 0)
      return { code: 'hbase.badField', params: { name: [name, ...nestedPath].join('.') } };
    return isValidFamilyName(cell.family) ? undefined : { code: 'hbase.badFamily', params: { family: cell.family } };
  },
  foldName: normalizeCellName,
  splitFamily(name) {
    const cell = parseCellName(name);
    return cell && { family: cell.family, qualifier: cell.isMap ? `${cell.qualifier}*` : cell.qualifier };
  },

  proposeType: (type, { path }) => getStoredType(type, path),
  parseType(text, _proposedType, { path }) {
    const type = parseHiveType(text);
    return type && getStoredType(type, path);
  },

  createKeyEncoder: createRowKeyEncoder,
  createDecoder: (field, type, encoding, timezone, { isEncodingGuessed, rejectsBlankText } = {}) =>
    createFieldDecoder(
      field.name,
      type,
      encoding,
      timezone,
      (cellType, decode) => (isEncodingGuessed ? withEncodingCheck(field, cellType, decode) : decode),
      rejectsBlankText,
    ),
  checkGuessedEncoding,
};
