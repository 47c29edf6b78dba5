import { getInnermostElementType, isNumeric } from '../model/logical-type.ts';
import { formatPath, type Path, toPathKey } from '../model/path.ts';
import { findHashTransform, masksInput } from './hashing.ts';
import type { MappedField, Mapping, ColumnPlan, SourceValue } from './mapping.ts';

// A source's record id, routing value or row key often repeats a field, such as an email address.

/** The id limit of Elasticsearch. A skipped field with longer sampled values is content, and is not read. */
const MAX_IDENTIFIER_BYTES = 512;
const NON_IDENTIFIER_KINDS = new Set(['boolean', 'float', 'binary', 'point']);

/** A source field whose values are compared with the values of another field. */
export interface ComparedField {
  path: Path;
  /** The top-level field that is or contains `path`. */
  root: SourceValue;
}

/** An id that is written in cleartext, and the skipped and hashed fields that it must not expose. */
export interface IdComparison {
  id: ComparedField;
  /** True if `id` is the source's key, as opposed to a routing value or an index name. */
  isKey: boolean;
  hashedFields: ComparedField[];
  skippedFields: ComparedField[];
}

/** A key that is not `required` is computed but not sent to the target. */
const listOutputColumnPlans = ({ columnPlans }: Mapping): ColumnPlan[] => [
  ...columnPlans.fields,
  ...columnPlans.key.filter(({ required }) => required),
  ...columnPlans.inputs,
];

function listDistinctSources(columnPlans: ColumnPlan[]): SourceValue[] {
  return [...new Map(columnPlans.flatMap(({ source }) => (source ? [[toPathKey(source.path), source]] : []))).values()];
}

const listHashedMembers = ({ source, memberTransforms = [] }: ColumnPlan): SourceValue[] =>
  memberTransforms
    .filter(({ transforms }) => findHashTransform(transforms))
    .map(({ path, type }) => ({ path: [...source!.path, ...path], type }));

/** Returns the source's key and text metadata fields that are written without a hash. */
function listClearIds(mapping: Mapping): SourceValue[] {
  const { fields, key = [], document } = mapping.source;
  const metadataFields = fields.filter(({ name, type, metadata }) => metadata && name !== document && !isNumeric(type));
  const idNames = new Set([...key, ...metadataFields.map(({ name }) => name)]);
  return listDistinctSources(
    listOutputColumnPlans(mapping).filter(
      ({ source, transforms }) => source && idNames.has(source.path[0]!) && !masksInput(transforms),
    ),
  );
}

/** Returns the outermost fields that the job skips by name, and that are readable and can contain an identifier. */
function listSkippedFields({ fields, source }: Mapping): MappedField[] {
  const skippedFields = fields.filter(({ isSkippedByName }) => isSkippedByName);
  if (skippedFields.length === 0) return [];
  const skippedIds = new Set<string | undefined>(skippedFields.map(({ id }) => id));
  const excludedNames = new Set([
    ...fields.filter(({ included }) => included).map(({ from }) => from),
    ...source.findings.filter(({ severity }) => severity === 'blocked').map(({ field }) => field),
  ]);
  const optionalNames = new Set(source.fields.filter(({ optional }) => optional).map(({ name }) => name));
  return skippedFields.filter(
    ({ parentId, isMetadata, from, path, sourceType, profile }) =>
      sourceType &&
      !isMetadata &&
      !skippedIds.has(parentId) &&
      !excludedNames.has(from) &&
      !optionalNames.has(path[0]!) &&
      !NON_IDENTIFIER_KINDS.has(getInnermostElementType(sourceType).kind) &&
      (profile?.maxByteLength ?? 0) <= MAX_IDENTIFIER_BYTES,
  );
}

/** Listing an id under `fields` is an explicit request to write the id, which overrides a skip but not a hash. */
export function listIdComparisons(mapping: Mapping): IdComparison[] {
  const outputPlans = listOutputColumnPlans(mapping);
  const hashedValues = [
    ...listDistinctSources(outputPlans.filter(({ transforms }) => findHashTransform(transforms))),
    ...outputPlans.flatMap(listHashedMembers),
  ];
  const skippedRows = listSkippedFields(mapping);
  if (hashedValues.length + skippedRows.length === 0) return [];

  const roots = new Map(mapping.source.fields.map(({ name, type }) => [name, { path: [name], type }]));
  const createFieldFromPath = ({ path }: { path: Path }): ComparedField => ({ path, root: roots.get(path[0]!)! });
  // The source value of a column plan specifies the encoding of an untyped cell.
  const createFieldFromValue = (value: SourceValue): ComparedField =>
    value.encoding ? { path: value.path, root: value } : createFieldFromPath(value);
  const [hashedFields, skippedFields] = [hashedValues.map(createFieldFromValue), skippedRows.map(createFieldFromPath)];

  return listClearIds(mapping).flatMap((id) => {
    const isOtherField = ({ path }: ComparedField) => toPathKey(path) !== toPathKey(id.path);
    const isListed = mapping.fields.some(
      ({ from, entryIndex }) => from === formatPath(id.path) && entryIndex !== undefined,
    );
    const comparison = {
      id: createFieldFromValue(id),
      isKey: mapping.source.key?.includes(id.path[0]!) ?? false,
      hashedFields: hashedFields.filter(isOtherField),
      skippedFields: isListed ? [] : skippedFields.filter(isOtherField),
    };
    return comparison.hashedFields.length + comparison.skippedFields.length > 0 ? [comparison] : [];
  });
}
