import { type Column, VALUE } from '#shared/model/batch.ts';
import { LIMITS } from '#shared/model/limits.ts';
import { getInnermostElementType, isNested, type LogicalType, type Member, TEXT } from '#shared/model/logical-type.ts';
import { type Path, toPathKey } from '#shared/model/path.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { SourceField, SourceSchema } from '#shared/model/schema.ts';
import { formatExcerpt } from '#shared/values/cast.ts';
import { forEachElement, forEachMember, isEmptyJsonValue, NULL_START, OPEN_OBJECT } from '#shared/values/json-scan.ts';
import { KeyTable } from '#shared/values/key-table.ts';
import { isJsonList, readPoint } from '#shared/values/point.ts';
import { FieldStatistics } from './field-statistics.ts';
import type { FieldProfile, Profile } from './profile.ts';

/** A field during profiling: its declared type, if any, and the statistics of its sampled values. */
class ObservedField {
  readonly statistics = new FieldStatistics();
  readonly members = new Map<string, ObservedField>();
  readonly keys = new KeyTable((key) => this.#resolveKey(key));
  readonly declaredType: LogicalType | undefined;
  /** The declared type of one value. */
  readonly elementType: LogicalType | undefined;
  /** The maximum array nesting depth of any value. */
  arrayDepth = 0;
  arrayExample: string | undefined;
  hasObjects = false;
  /** Whether a point has a value that latitude and longitude cannot fully represent. */
  hasIrregularPoints = false;

  constructor(declaredType?: LogicalType) {
    this.declaredType = declaredType;
    this.elementType = declaredType && getInnermostElementType(declaredType);
    if (this.elementType?.kind === 'struct')
      for (const { name, type } of this.elementType.members) this.members.set(name, new ObservedField(type));
  }

  /** Resolves a dotted key as a path if its prefix is a declared object, and otherwise as a literal member name. */
  #resolveKey(key: string): ObservedField | undefined {
    const member = this.members.get(key);
    if (member) return member;
    for (let dotIndex = key.indexOf('.'); dotIndex > 0; dotIndex = key.indexOf('.', dotIndex + 1)) {
      const prefixField = this.members.get(key.slice(0, dotIndex));
      if (prefixField?.elementType && isNested(prefixField.elementType))
        return prefixField.elementType.kind === 'struct' ? prefixField.#resolveKey(key.slice(dotIndex + 1)) : undefined;
    }
    return this.members.size > LIMITS.fields
      ? undefined
      : this.members.getOrInsertComputed(key, () => new ObservedField());
  }

  observeValue(bytes: Uint8Array, start: number, end: number, row: number, arrayDepth = 0, depth = 0): void {
    if (
      bytes[start] === NULL_START ||
      depth > LIMITS.depth ||
      (!this.declaredType && isEmptyJsonValue(bytes, start, end))
    )
      return;
    const kind = this.elementType?.kind;
    if (isJsonList(bytes, start, end, this.elementType) && (kind !== 'json' || this.declaredType?.kind === 'array')) {
      this.arrayDepth = Math.max(this.arrayDepth, arrayDepth + 1);
      if (this.arrayExample === undefined && !isEmptyJsonValue(bytes, start, end))
        this.arrayExample = formatExcerpt(bytes, start, end);
      forEachElement(bytes, start, (valueStart, valueEnd) =>
        this.observeValue(bytes, valueStart, valueEnd, row, arrayDepth + 1, depth + 1),
      );
    } else if (bytes[start] === OPEN_OBJECT && (kind === undefined || kind === 'struct')) {
      this.hasObjects = true;
      this.statistics.countValue(row);
      this.keys.startObject();
      forEachMember(bytes, start, (keyStart, keyEnd, valueStart, valueEnd) =>
        this.keys.find(bytes, keyStart, keyEnd)?.observeValue(bytes, valueStart, valueEnd, row, 0, depth + 1),
      );
    } else {
      if (kind === 'point' && !readPoint(bytes, start, end)) this.hasIrregularPoints = true;
      this.statistics.addJson(bytes, start, end, row);
    }
  }
}

function inferType(field: ObservedField, members: Member[]): LogicalType {
  const { kinds } = field.statistics;
  if (field.hasObjects && kinds.size === 0 && members.length > 0) return { kind: 'struct', members };
  if (field.hasObjects) return { kind: 'json' };
  if (kinds.size === 1 && kinds.has('boolean')) return { kind: 'boolean' };
  if (kinds.size === 1 && kinds.has('integer')) return { kind: 'integer', bits: 64 };
  const isNumericField = [...kinds].every((kind) => kind === 'integer' || kind === 'fraction');
  return isNumericField ? { kind: 'float', bits: 64, finite: true, preservesDigits: true } : TEXT;
}

const listArrayLevels = (type: LogicalType | undefined): LogicalType[] =>
  type?.kind === 'array' ? [type, ...listArrayLevels(type.element)] : [];

function observeColumn(field: ObservedField, { form, data, starts, ends, states }: Column, firstRow: number): void {
  const isJson =
    form === 'json' || (form === 'text' && field.declaredType !== undefined && isNested(field.declaredType));
  states.forEach((state, row) => {
    if (state !== VALUE) return;
    if (isJson) field.observeValue(data, starts[row]!, ends[row]!, firstRow + row);
    else field.statistics.add(data, starts[row]!, ends[row]!, firstRow + row);
  });
}

/**
 * Detects what `schema` does not declare: arrays, unmapped fields, the fill rate of each field, and which text fields
 * are prose.
 */
export function profileSample(schema: SourceSchema, sample: Sample): Profile {
  const root = new ObservedField({ kind: 'struct', members: schema.fields });
  let rowCount = 0;
  for (const batch of sample.batches) {
    for (const [name, column] of batch.columns) {
      const field = name === schema.document ? root : root.members.get(name);
      if (field) observeColumn(field, column, rowCount);
    }
    rowCount += batch.rowCount;
  }

  const knownArrayKeys = new Set(sample.arrayPaths?.map(toPathKey));
  const fields = new Map<string, FieldProfile>();
  const arrayExamples = new Map<string, string>();

  function refineMembers(object: ObservedField, parentPath: Path, isInsideArray: boolean): Member[] {
    const ignored = parentPath.length === 0 ? schema.ignoredMembers : undefined;
    const members = [...object.members].filter(
      ([name, field]) => field.declaredType ?? (field.statistics.filledRowCount > 0 && !ignored?.includes(name)),
    );
    return members.map(([name, field]) => ({ name, type: refineType(field, [...parentPath, name], isInsideArray) }));
  }

  function refineType(field: ObservedField, path: Path, isInsideArray: boolean): LogicalType {
    const { elementType, declaredType } = field;
    const declaredArrays = listArrayLevels(declaredType);
    // Inside an array of objects, a store's value count does not indicate whether the member itself is an array.
    const isKnownArray = knownArrayKeys.has(toPathKey(path)) && !isInsideArray && elementType?.kind !== 'json';
    const arrayDepth = Math.max(field.arrayDepth, declaredArrays.length, isKnownArray ? 1 : 0);
    const members = refineMembers(field, path, isInsideArray || arrayDepth > 0);
    fields.set(toPathKey(path), field.statistics.toProfile(path.at(-1)!, !declaredType));
    if (field.arrayExample) arrayExamples.set(toPathKey(path), field.arrayExample);
    if (field.hasIrregularPoints) return { kind: 'json', native: elementType!.native };
    let type =
      elementType?.kind === 'struct' ? { ...elementType, members } : (elementType ?? inferType(field, members));
    if (!declaredType && type.kind === 'json') return type;
    for (let level = arrayDepth - 1; level >= 0; level--)
      type = { ...declaredArrays[level], kind: 'array', element: type };
    return type;
  }

  const schemaFields = new Map(schema.fields.map((field) => [field.name, field]));
  const refinedFields = refineMembers(root, [], false).map((member): SourceField => ({
    ...schemaFields.get(member.name),
    ...member,
  }));
  // The document's values were counted under its fields, so its own statistics would report it as empty.
  if (schema.document !== undefined) fields.delete(toPathKey([schema.document]));
  return { rowCount, schema: { ...schema, fields: refinedFields }, fields, arrayExamples };
}
