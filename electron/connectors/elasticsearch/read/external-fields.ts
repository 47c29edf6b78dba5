import { type FieldMapping, isObjectMapping, type Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import { listUnstoredFields } from '../write/unstored-fields.ts';
import type { MappingGroup } from './matched-indices.ts';

/** A field whose values some indices store outside `_source`. */
export interface ExternalField {
  path: Path;
  /** The indices to which this `ExternalField` applies. */
  indices: string[];
  origin: 'mapping' | 'storedField' | 'docValues';
  /** For the origin `mapping`: the value of a `constant_keyword`, as JSON text. */
  constant?: string;
  /** The `format` in which doc values are requested. */
  format?: string;
}

interface Declaration {
  path: Path;
  mapping: FieldMapping;
  isInNested: boolean;
  indices: string[];
}

/** Types that are indexed with no rounding beyond the precision of the type. */
const EXACT_TYPES = /^(keyword|long|integer|short|byte|double|boolean|ip|date)$/;
/** The mapping parameters with which the indexed value can differ from the sent value. */
const ALTERING_PARAMETERS = ['normalizer', 'ignore_above', 'null_value', 'format', 'script'];
/** The default of `index.max_docvalue_fields_search`. */
const MAX_DOC_VALUE_FIELDS = 100;

type FieldDefinition = Pick<Declaration, 'mapping' | 'isInNested'>;

const isUnaltered = ({ mapping, isInNested }: FieldDefinition) =>
  !isInNested && ALTERING_PARAMETERS.every((parameter) => mapping[parameter] === undefined);

const hasExactStoredField = (declaration: FieldDefinition) =>
  isUnaltered(declaration) &&
  declaration.mapping.store === true &&
  (EXACT_TYPES.test(declaration.mapping.type!) || declaration.mapping.type === 'text');

const hasDocValues = ({ mapping }: FieldDefinition) => EXACT_TYPES.test(mapping.type!) && mapping.doc_values !== false;

/** Returns whether a stored field or doc values can return the values of `field` if `_source` excludes it. */
export const hasExactCopy = (field: FieldDefinition): boolean =>
  hasExactStoredField(field) || (hasDocValues(field) && isUnaltered(field));

function listLeaves(
  indices: string[],
  properties: Properties = {},
  parent: Path = [],
  isInNested = false,
): Declaration[] {
  return Object.entries(properties).flatMap(([name, mapping]) => {
    const path = [...parent, name];
    return isObjectMapping(mapping)
      ? listLeaves(indices, mapping.properties, path, isInNested || mapping.type === 'nested')
      : { path, mapping, isInNested, indices };
  });
}

/**
 * Returns the origin that is valid for every index, because one search covers all indices. `allDeclarations` includes
 * the indices that store the field in `_source`.
 */
function chooseOrigin(
  excluded: Declaration[],
  allDeclarations: Declaration[],
): 'storedField' | 'docValues' | undefined {
  if (excluded.every(hasExactStoredField)) return 'storedField';
  const { type } = excluded[0]!.mapping;
  const isUniform = allDeclarations.every(
    (declaration) => hasDocValues(declaration) && declaration.mapping.type === type,
  );
  return isUniform && excluded.every(isUnaltered) ? 'docValues' : undefined;
}

/** Decides how each field outside `_source` is read. A field that cannot be read exactly gets a blocker. */
export function planExternalFields(mappingGroups: MappingGroup[]): { fields: ExternalField[]; findings: Finding[] } {
  const fields: ExternalField[] = [];
  const findings: Finding[] = [];
  const declarations: Declaration[] = [];
  const excluded: Declaration[] = [];
  for (const { indices, mappings } of mappingGroups) {
    const excludedNames = new Set(listUnstoredFields(mappings));
    for (const declaration of listLeaves(indices, mappings.properties)) {
      const { path, mapping } = declaration;
      declarations.push(declaration);
      if (mapping.type !== 'constant_keyword') {
        if (excludedNames.has(formatPath(path))) excluded.push(declaration);
      } else if (mapping.value !== undefined) {
        fields.push({ path, indices, origin: 'mapping', constant: JSON.stringify(mapping.value) });
      }
    }
  }
  if (excluded.length === 0) return { fields, findings };

  const getName = ({ path }: Declaration) => formatPath(path);
  const declarationsByName = Map.groupBy(declarations, getName);
  let docValueFieldCount = 0;
  for (const [field, group] of Map.groupBy(excluded, getName)) {
    const { path, mapping } = group[0]!;
    const indices = group.flatMap((declaration) => declaration.indices);
    const origin = chooseOrigin(group, declarationsByName.get(field)!);
    if (origin === 'storedField' || (origin === 'docValues' && ++docValueFieldCount <= MAX_DOC_VALUE_FIELDS)) {
      fields.push({ path, indices, origin, format: mapping.type === 'date' ? 'strict_date_optional_time' : undefined });
    } else {
      const fix = { label: { code: 'es.read.skipField' as const }, field: { skip: true } };
      findings.push({ ...createLossFinding('es.read.unkeptField', { index: indices[0]! }), field, fix });
    }
  }
  return { fields, findings };
}
