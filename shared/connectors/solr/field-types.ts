import type { Json } from '#shared/model/json.ts';
import { getInnermostElementType, type LogicalType } from '#shared/model/logical-type.ts';

/** A field declaration in the format of the Schema API. It is the `definition` of every native Solr type. */
type FieldDeclaration = {
  type: string;
  multiValued: boolean;
  /** Set for a `DenseVectorField`, so that a target that lacks the type can declare it. */
  vectorType?: FieldTypeDefinition;
};

/** A field type in the format of the Schema API. */
export type FieldTypeDefinition = { name: string; class: string } & Record<string, Json>;

/** Lucene's size limit for one term, in bytes. A `string` value is indexed as a single term. */
export const MAX_TERM_BYTES = 32_766;

const TEXT_CLASS = 'TextField';

/** The logical type of each field class. Any other class is read and written as text. */
const TYPES_BY_CLASS: [RegExp, LogicalType][] = [
  [/(IntPoint|TrieInt)Field$/, { kind: 'integer', bits: 32 }],
  [/(LongPoint|TrieLong)Field$/, { kind: 'integer', bits: 64 }],
  [/(FloatPoint|TrieFloat|DenseVector)Field$/, { kind: 'float', bits: 32 }],
  [/(DoublePoint|TrieDouble)Field$/, { kind: 'float', bits: 64 }],
  [/(DatePoint|TrieDate)Field$/, { kind: 'instant', digits: 3 }],
  [/BoolField$/, { kind: 'boolean' }],
  [/BinaryField$/, { kind: 'binary' }],
  [/StrField$/, { kind: 'string', maxBytes: MAX_TERM_BYTES }],
];

/** Maps the name of each field type in Solr's default config set to its class. */
export const DEFAULT_TYPE_CLASSES: Record<string, string> = {
  string: 'StrField',
  text_general: TEXT_CLASS,
  boolean: 'BoolField',
  pint: 'IntPointField',
  plong: 'LongPointField',
  pfloat: 'FloatPointField',
  pdouble: 'DoublePointField',
  pdate: 'DatePointField',
  binary: 'BinaryField',
};

export function toLogicalType(
  declaration: FieldDeclaration,
  className: string,
  fieldType?: FieldTypeDefinition,
): LogicalType {
  const { type: name, multiValued } = declaration;
  const scalar = TYPES_BY_CLASS.find(([pattern]) => pattern.test(className))?.[1] ?? { kind: 'string' };
  const isVector = className.endsWith('DenseVectorField');
  const definition = isVector && fieldType ? { ...declaration, vectorType: fieldType } : declaration;
  const native = { store: 'solr', name, definition } as const;
  if (!multiValued && !isVector) return { ...scalar, native };
  return {
    kind: 'array',
    element: { ...scalar, native: { ...native, definition: { type: name, multiValued: false } } },
    rejectsNullElements: true,
    emptyIsNull: true,
    native: { ...native, name: multiValued ? `${name}[]` : name },
  };
}

/**
 * Returns the logical type for the field type name `type`. An unknown name is treated as text, and the plan checks that
 * the collection defines it.
 */
export const getLogicalTypeByName = (type: string, multiValued = false): LogicalType =>
  toLogicalType(
    { type, multiValued },
    Object.hasOwn(DEFAULT_TYPE_CLASSES, type) ? DEFAULT_TYPE_CLASSES[type]! : TEXT_CLASS,
  );

export function getFieldDeclaration(type: LogicalType): FieldDeclaration {
  const declared = type.native?.definition as FieldDeclaration | undefined;
  return (
    declared ?? { type: getInnermostElementType(type).native?.name ?? 'string', multiValued: type.kind === 'array' }
  );
}
