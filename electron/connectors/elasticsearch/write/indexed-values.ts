import { getFieldMapping, type FieldMapping } from '#shared/connectors/elasticsearch/field-types.ts';
import { NULL, type RowProblem, type TargetBatch, VALUE } from '#shared/model/batch.ts';
import { isNested } from '#shared/model/logical-type.ts';
import { formatPath } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { selectJsonEncoder } from '#shared/values/json-write.ts';
import { formatFloat32, normaliseNumber } from '#shared/values/numbers.ts';
import { getStoredPrecision } from '#shared/values/time-format.ts';
import { type IndexBody, hasSyntheticSource } from '../index-info.ts';
import { prunesSource } from './altered-fields.ts';
import { sendsNullInNewDocument } from './document-encoder.ts';
import { type JsonNode, parseJsonArray, parseJsonNode } from './json-document.ts';
import { findMapping, listWrittenFields } from './mapped-fields.ts';
import { getSyntheticSourceKeep, reordersArray } from './synthetic-source.ts';
import { isExcludedFromSource } from './unstored-fields.ts';

/** How an index returns the values of one field. */
interface FieldStorage {
  mapping?: FieldMapping;
  /** True if the original value is not stored, so the indexed form is the only copy. */
  isRebuilt: boolean;
  sortsArrays: boolean;
  retainsArrays: boolean;
}

/** The mapping that the server infers for the JSON scalar `json` in an unmapped field. */
function inferMapping(json: string): FieldMapping {
  if (/^"\d{4}-\d\d-\d\dT/.test(json)) return { type: 'date' };
  return { type: /^-?\d+[.eE]/.test(json) ? 'float' : 'keyword' };
}

/**
 * Returns whether the server truncates the time `text`. It indexes milliseconds or nanoseconds, and formats a date with
 * the first of the field's formats.
 */
function truncatesTime({ type, format = 'strict_date_optional_time' }: FieldMapping, text: string): boolean {
  const formats = format.split('||');
  const isEpochMillis = /^-?\d{9,}$/.test(text) && formats.includes('epoch_millis');
  const fraction = isEpochMillis ? text.slice(-3) : (/(?::\d\d|^-?\d{9,})[.,](\d+)/.exec(text)?.[1] ?? '');
  const precision = Math.min(
    getStoredPrecision({ kind: 'instant', formats: formats.slice(0, 1) }),
    type === 'date' ? 3 : 9,
  );
  if (precision >= 0) return /[1-9]/.test(fraction.slice(precision));
  return formats.length > 1 && (isEpochMillis || /[1-9]/.test(/[T ]\d\d:.*/.exec(text)?.[0] ?? ''));
}

/** Returns whether a field with `mapping` indexes another value than the JSON scalar `json`. */
export function changesIndexedScalar(mapping: FieldMapping, json: string): boolean {
  if (json === 'null') return mapping.null_value !== undefined;
  const text = json.startsWith('"') ? json.slice(1, -1) : json;
  const differsFrom = (indexed: string | number) => normaliseNumber(String(indexed)) !== normaliseNumber(text);
  switch (mapping.type) {
    case 'long':
    case 'integer':
    case 'short':
    case 'byte':
      return Number(text) % 1 !== 0;
    case 'double':
      return differsFrom(Number(text));
    case 'float':
    case 'dense_vector':
    case 'knn_vector':
      return differsFrom(formatFloat32(Number(text)));
    case 'half_float':
      return differsFrom(formatFloat32(Math.f16round(Number(text))));
    case 'scaled_float':
      return differsFrom(Math.round(Number(text) * Number(mapping.scaling_factor)) / Number(mapping.scaling_factor));
    case 'date':
    case 'date_nanos':
      return truncatesTime(mapping, text);
    case 'geo_point':
      // Coordinates are quantized to 32 bits.
      return true;
    case 'flattened':
      // Every leaf is indexed as a keyword.
      return text === json;
    default:
      if (mapping.normalizer === 'lowercase') return text !== text.toLowerCase();
      return mapping.normalizer !== undefined;
  }
}

/**
 * Compiles the row check for values that the index stores only in their indexed form, because its `_source` is
 * synthetic or excludes them. Returns undefined if the index stores whole documents or the job accepts the loss.
 */
export function compileIndexedValueCheck(writeSchema: WriteSchema, body: IndexBody & { name: string }) {
  const { mappings, settings, name: index } = body;
  const isSynthetic = hasSyntheticSource(mappings, settings);
  const loss = isSynthetic ? 'es.plan.syntheticSourceLoss' : 'es.plan.prunedSource';
  if ((!isSynthetic && !prunesSource(body)) || writeSchema.acceptedLosses?.includes(loss)) return undefined;

  // `body` lacks the fields that this run adds.
  const plannedMappings = new Map(
    listWrittenFields(writeSchema).map(({ name, type }) => [name, getFieldMapping(type)]),
  );
  const storageByName = new Map<string, FieldStorage>();
  function resolveStorage(name: string): FieldStorage {
    const mapping = findMapping(mappings.properties, name) ?? plannedMappings.get(name);
    const retention = getSyntheticSourceKeep(body, name);
    const isRebuilt = isSynthetic ? retention !== 'all' : isExcludedFromSource(mappings, name);
    const sortsArrays = isRebuilt && (isSynthetic ? reordersArray(body, name) : mapping?.store !== true);
    return { mapping, isRebuilt, sortsArrays, retainsArrays: isSynthetic && retention !== 'none' };
  }

  /**
   * Returns the name of the first value in `node` that changes. `leafMapping` is the mapping of an enclosing leaf
   * field.
   */
  function findChangedField(node: JsonNode, name: string, leafMapping?: FieldMapping): string | undefined {
    const storage = storageByName.getOrInsertComputed(name, resolveStorage);
    const mapping = leafMapping ?? storage.mapping;
    if (typeof node !== 'string') {
      const inherited = ['flattened', 'geo_point'].includes(mapping?.type ?? '') ? mapping : undefined;
      return node
        .entries()
        .map(([key, value]) => findChangedField(value, name ? `${name}.${key}` : key, inherited))
        .find(Boolean);
    }
    const elements = parseJsonArray(node);
    if (!elements)
      return storage.isRebuilt && changesIndexedScalar(mapping ?? inferMapping(node), node) ? name : undefined;
    if (storage.retainsArrays) return undefined;
    if (elements.length > 1 && storage.sortsArrays) return name;
    return elements.map((element) => findChangedField(element, name, leafMapping)).find(Boolean);
  }

  const checkedFields = writeSchema.fields.flatMap((field, column) => {
    const name = field.metadata ? '' : formatPath(field.path);
    const isChecked = field.metadata
      ? field.path[0] === '_source'
      : isNested(field.type) || resolveStorage(name).isRebuilt;
    const sendsNull = !field.metadata && sendsNullInNewDocument(field);
    return isChecked ? { name, column, from: field.from, encode: selectJsonEncoder(field.type), sendsNull } : [];
  });
  const out = new ByteWriter();
  return ({ columns }: TargetBatch, row: number): RowProblem | undefined => {
    for (const { name, column, from, encode, sendsNull } of checkedFields) {
      const { data, starts, ends, states } = columns[column]!;
      out.length = 0;
      if (states[row] === VALUE) encode(data, starts[row]!, ends[row]!, out);
      else if (states[row] === NULL && sendsNull) out.writeText('null');
      else continue;
      const field = findChangedField(parseJsonNode(out.getBytes(), 0, out.length), name);
      if (field)
        return { row, field: from, reason: { code: 'es.row.indexedValueDiffers', params: { index, field, loss } } };
    }
    return undefined;
  };
}
