import { isDeepStrictEqual } from 'node:util';
import {
  type FieldMapping,
  isObjectMapping,
  type Properties,
  toLogicalType,
} from '#shared/connectors/elasticsearch/field-types.ts';
import type { Finding } from '#shared/model/finding.ts';
import { isTime, type LogicalType } from '#shared/model/logical-type.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import { listDefinitionReferences } from '../analysis.ts';

/** The mapping of a field in one index. */
interface Declaration {
  index: string;
  mapping: FieldMapping;
}

export interface MergedMapping {
  properties: Properties;
  findings: Finding[];
  /** Fields that are 64-bit integers in some indices and floats in others. A double is exact only up to 2^53. */
  mixedNumberFields: string[];
}

const KEYWORD = { type: 'keyword' };
const ANY_JSON = { type: 'object', enabled: false };

const getTypeName = ({ type = 'object' }: FieldMapping) => type;
const isEnabledObject = (mapping: FieldMapping) => isObjectMapping(mapping) && mapping.enabled !== false;

/**
 * Returns the structure of a date format. Two formats with the same structure can parse one value as different times.
 */
function getFormatShape(format: string): string {
  if (/^epoch_|^basic_(ordinal_)?date$|^(strict_)?year$/.test(format)) return 'x';
  return /^[a-z_]+$/.test(format) && format.includes('_') ? format : format.replace(/[a-z]+/gi, 'x');
}

function mergeDates(mappings: FieldMapping[], formats: string[][]): FieldMapping {
  const allFormats = [...new Set(formats.flat())];
  const isAmbiguous = (indexFormats: string[]) =>
    allFormats.some(
      (other) =>
        !indexFormats.includes(other) &&
        indexFormats.some((format) => getFormatShape(format) === getFormatShape(other)),
    );
  if (formats.some(isAmbiguous) || new Set(mappings.map(({ locale }) => locale)).size > 1) return KEYWORD;
  const type = mappings.every((mapping) => mapping.type === 'date_nanos') ? 'date_nanos' : 'date';
  const { locale } = mappings[0]!;
  return { type, format: allFormats.join('||'), ...(locale !== undefined && { locale }) };
}

const isLong = (type: LogicalType) => type.kind === 'integer' && type.bits === 64;

/** Returns a mapping whose type can represent the values of all `mappings`. */
function widenMapping(mappings: FieldMapping[], types: LogicalType[], hasLargeNumbers: boolean): FieldMapping {
  const hasOnlyKinds = (...kinds: LogicalType['kind'][]) => types.every(({ kind }) => kinds.includes(kind));
  if (types.every(isTime))
    return mergeDates(
      mappings,
      types.map(({ formats = [] }) => formats),
    );
  if (types.every((type) => type.kind === 'integer' && !type.unsigned)) {
    return { type: ['long', 'integer', 'short'].find((name) => mappings.some(({ type }) => type === name)) };
  }
  if (hasOnlyKinds('integer', 'float') && !hasOnlyKinds('integer') && !hasLargeNumbers) return { type: 'double' };
  if (!hasOnlyKinds('string', 'integer', 'float', 'boolean', 'date', 'instant', 'binary')) return ANY_JSON;
  return mappings.findLast(({ type }) => type === 'text') ?? KEYWORD;
}

/**
 * The mapping parameters that determine how a value is parsed or which values are valid. A difference in any of these
 * parameters is a type conflict.
 */
const TYPE_PARAMETERS = [
  'format',
  'locale',
  'scaling_factor',
  'dims',
  'dimension',
  'element_type',
  'data_type',
  'metrics',
];

function formatType(mapping: FieldMapping): string {
  const values = TYPE_PARAMETERS.flatMap((parameter) => mapping[parameter] ?? []) as (string | number)[];
  return getTypeName(mapping) + (values.length > 0 ? `(${values.join(', ')})` : '');
}

/**
 * Merges mappings of one type, newest last, so that the result indexes every value that any of `mappings` indexes,
 * unchanged.
 */
function mergeParameters(mappings: FieldMapping[]): FieldMapping {
  const merged = { ...mappings.at(-1)! };
  const hasConflict = (parameter: string) =>
    mappings.some((other) => !isDeepStrictEqual(other[parameter], merged[parameter]));
  for (const parameter of ['null_value', 'coerce']) if (hasConflict(parameter)) delete merged[parameter];
  if (hasConflict('ignore_above')) {
    const limit = Math.max(...mappings.map(({ ignore_above = Infinity }) => Number(ignore_above)));
    if (limit === Infinity) delete merged.ignore_above;
    else merged.ignore_above = limit;
  }
  if (mappings.some(({ ignore_malformed }) => ignore_malformed === true)) merged.ignore_malformed = true;
  if (hasConflict('relations')) merged.relations = mergeRelations(mappings);
  return merged;
}

function mergeRelations(mappings: FieldMapping[]): Record<string, string[]> {
  const childrenByParent = new Map<string, string[]>();
  for (const { relations = {} } of mappings) {
    for (const [parent, children] of Object.entries(relations as Record<string, string | string[]>))
      childrenByParent.set(parent, [...new Set([childrenByParent.get(parent) ?? [], children].flat())]);
  }
  return Object.fromEntries(childrenByParent);
}

/**
 * Merges the mappings `roots`, which are ordered oldest first. `largeNumberFields` names the mixed numeric fields with
 * values above 2^53.
 */
export function mergeMappings(roots: Declaration[], largeNumberFields: ReadonlySet<string> = new Set()): MergedMapping {
  const findings: Finding[] = [];
  const mixedNumberFields: string[] = [];

  function mergeMembers(parents: Declaration[], path: Path): Properties {
    const byName = new Map<string, Declaration[]>();
    for (const { index, mapping: parent } of parents) {
      for (const [name, mapping] of Object.entries(parent.properties ?? {})) {
        if (mapping.type !== 'alias') byName.getOrInsertComputed(name, () => []).push({ index, mapping });
      }
    }
    return Object.fromEntries(
      [...byName].map(([name, declarations]) => [name, mergeField(declarations, [...path, name])]),
    );
  }

  function mergeField(declarations: Declaration[], path: Path): FieldMapping {
    const newest = declarations.at(-1)!.mapping;
    if (declarations.every(({ mapping }) => isEnabledObject(mapping))) {
      const nested = declarations.find(({ mapping }) => mapping.type === 'nested')?.mapping;
      return { ...(nested ?? newest), properties: mergeMembers(declarations, path) };
    }
    if (declarations.every(({ mapping }) => mapping.type === 'constant_keyword')) {
      // In a new index the constant would apply to the documents of every source index.
      const isConstant =
        declarations.length === roots.length && declarations.every(({ mapping }) => mapping.value === newest.value);
      return isConstant ? newest : KEYWORD;
    }
    const distinct = [
      ...new Map(declarations.map((declaration) => [formatType(declaration.mapping), declaration])).values(),
    ];
    if (
      distinct.length === 1 &&
      new Set(declarations.map(({ mapping }) => String(listDefinitionReferences(mapping)))).size > 1
    ) {
      const params = { field: formatPath(path), index: declarations.at(-1)!.index };
      findings.push({ severity: 'note', field: params.field, message: { code: 'es.read.analyzerDiffers', params } });
    }
    if (distinct.length === 1)
      return isObjectMapping(newest) ? ANY_JSON : mergeParameters(declarations.map(({ mapping }) => mapping));

    const field = formatPath(path);
    const mappings = distinct.map(({ mapping }) => mapping);
    const types = mappings.map(toLogicalType);
    const widened = widenMapping(mappings, types, largeNumberFields.has(field));
    if (widened.type === 'double' && types.some(isLong)) mixedNumberFields.push(field);
    const params = {
      field,
      types: distinct.map(({ index, mapping }) => `${formatType(mapping)} (${index})`).join(', '),
      type: widened === ANY_JSON ? 'JSON' : getTypeName(widened),
    };
    const severity = types.every(({ kind }) => kind === types[0]!.kind) && widened !== KEYWORD ? 'note' : 'warning';
    findings.push({ severity, field, message: { code: 'es.read.conflict', params } });
    return widened;
  }

  return { properties: mergeMembers(roots, []), findings, mixedNumberFields };
}
