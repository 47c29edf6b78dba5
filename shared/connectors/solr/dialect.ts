import { checkQuerySyntax } from '#shared/lucene/check-query-syntax.ts';
import { WRITE_MODES } from '#shared/model/job.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { Dialect, TypeContext } from '../dialect.ts';
import {
  getFieldDeclaration,
  toLogicalType,
  MAX_TERM_BYTES,
  getLogicalTypeByName,
  DEFAULT_TYPE_CLASSES,
} from './field-types.ts';

/** Solr reserves names such as `_version_`. */
const RESERVED_NAME = /^_.*_$/;
/** Matches the characters that have a special meaning in Solr's query syntax or field lists. */
const INVALID_CHARACTER = /[\s,*?()[\]{}^~"'\\:\p{Cc}]/u;

function chooseTextType({ path, isFullText, maxValueBytes }: TypeContext<'solr'>): string {
  const name = path.at(-1) ?? '';
  if (maxValueBytes > MAX_TERM_BYTES || /_(t|txt)$/.test(name)) return 'text_general';
  return isFullText && !/_ss?$/.test(name) ? 'text_general' : 'string';
}

function chooseScalarType(type: LogicalType, context: TypeContext<'solr'>): string {
  switch (type.kind) {
    case 'integer':
      if (type.unsigned && type.bits === 64) return 'string';
      return type.bits < 32 || (type.bits === 32 && !type.unsigned) ? 'pint' : 'plong';
    case 'float':
      return type.bits === 32 && !type.preservesDigits ? 'pfloat' : 'pdouble';
    case 'decimal':
      // Solr has no exact decimal, and a double would round it.
      return type.scale === 0 && type.precision <= 18 ? 'plong' : 'string';
    case 'date':
    case 'timestamp':
    case 'instant':
      return 'pdate';
    case 'boolean':
    case 'binary':
      return type.kind;
    default:
      return chooseTextType(context);
  }
}

function proposeType(type: LogicalType, context: TypeContext<'solr'>): LogicalType {
  if (type.native?.store === 'solr') {
    const { type: name, multiValued, vectorType } = getFieldDeclaration(type);
    if (vectorType) return toLogicalType({ type: name, multiValued }, vectorType.class, vectorType);
    // A custom field type of the source does not exist in the target's schema.
    if (Object.hasOwn(DEFAULT_TYPE_CLASSES, name)) return getLogicalTypeByName(name, multiValued);
  }
  if (type.kind !== 'array' || type.element.kind === 'array')
    return getLogicalTypeByName(chooseScalarType(type, context));
  return getLogicalTypeByName(getFieldDeclaration(proposeType(type.element, context)).type, true);
}

export const solrDialect: Dialect<'solr'> = {
  store: 'solr',
  label: 'Solr',
  capabilities: {
    modes: WRITE_MODES,
    hasLiveScans: true,
    idStrategy: 'optional',
    storesKeyAsField: true,
    supportsNestedPaths: false,
    fieldOptions: ['nulls'],
    queryLanguage: 'lucene',
  },
  checkSource: ({ query = '' }) =>
    checkQuerySyntax(query, { supportsComparisons: false, supportsNegativeGroups: false }),
  metadata: {},
  typeNames: Object.keys(DEFAULT_TYPE_CLASSES).flatMap((name) => [name, `${name}[]`]),
  alternativeTypes: { searchableText: { type: 'text_general', nativeName: 'text_general', replacedName: 'string' } },

  shouldFlatten: (type) => type.kind === 'struct',
  proposePath(source, _spec, shouldPreserveName) {
    const joined = source.join('_');
    const name = shouldPreserveName
      ? joined
      : joined.replace(/^[^\p{L}\p{N}_]+/u, '').replace(/[^\p{L}\p{M}\p{N}_]+/gu, '_');
    return [name.replace(new RegExp(INVALID_CHARACTER, 'gu'), '_').replace(/^_+(.*_)$/, '$1') || 'field'];
  },
  proposeMemberName: (name) => name,
  parsePath: (text) => [text],
  checkPath(path) {
    const name = path.join('.');
    const isValid = path.length === 1 && name !== '' && !RESERVED_NAME.test(name) && !INVALID_CHARACTER.test(name);
    return isValid ? undefined : { code: 'solr.badField', params: { name } };
  },
  foldName: (name) => name,

  proposeType,
  parseType(text, proposed) {
    const [, name, brackets] = /^\s*([\w.-]+)(\[\])?\s*$/.exec(text) ?? [];
    if (name === undefined) return undefined;
    // The default schema names multi-valued types in the plural, such as `strings` and `plongs`.
    if (name.endsWith('s') && Object.hasOwn(DEFAULT_TYPE_CLASSES, name.slice(0, -1)))
      return getLogicalTypeByName(name.slice(0, -1), true);
    return getLogicalTypeByName(name, brackets !== undefined || proposed.kind === 'array');
  },
};
