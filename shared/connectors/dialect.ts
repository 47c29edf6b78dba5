import type { Message } from '../i18n/message.ts';
import type { TargetBatch } from '../model/batch.ts';
import type { Finding } from '../model/finding.ts';
import type { Encoding, SourceSpec, TargetSpec, WriteMode } from '../model/job.ts';
import type { LogicalType } from '../model/logical-type.ts';
import type { Path } from '../model/path.ts';
import type { SourceField, TargetSchema } from '../model/schema.ts';
import type { StoreKind } from '../model/store-kind.ts';
import type { WriteSchema } from '../model/write-schema.ts';
import type { ByteWriter } from '../values/bytes.ts';
import type { Cast } from '../values/cast.ts';

/** The features that a store supports. The engine and the GUI branch on these values, never on the store's name. */
export interface Capabilities {
  /**
   * The write modes that the store supports. A connector's plan blocks the modes that a specific target does not
   * support.
   */
  modes: readonly WriteMode[];
  /**
   * How the store identifies records.
   * - `optional`: a write with an existing id overwrites that record. Rows without a key get generated ids.
   * - `required`: a write with an existing id overwrites that record, and the job must have a key.
   * - `none`: records have no id, and only the keyed modes use the key.
   */
  idStrategy: 'optional' | 'required' | 'none';
  /** Whether key fields are also written as ordinary fields. */
  storesKeyAsField: boolean;
  /** Whether a write preserves the stored values that the row omits, in every mode. */
  mergesOnAppend?: boolean;
  /** Whether a read sees concurrent writes, instead of a snapshot. */
  hasLiveScans?: boolean;
  /** Whether a dotted target name denotes a nested object. */
  supportsNestedPaths: boolean;
  /** Whether any field can contain an array, regardless of its declared type. */
  hasImplicitArrays?: boolean;
  /** The per-field options that apply to this store. */
  fieldOptions: readonly ('nulls' | 'analyzer' | 'encoding')[];
  /** The language of a source's filter, which determines how parameters are quoted. */
  queryLanguage: 'sql' | 'lucene' | 'none';
}

/** The information about a field that the mapping passes to a dialect to resolve its type. */
export interface TypeContext<Store extends StoreKind = StoreKind> {
  spec: TargetSpec<Store>;
  /** The field's path in the target. */
  path: Path;
  /**
   * Whether the sampled values are natural language rather than identifiers, or the job sets an analyzer. Always false
   * for a key.
   */
  isFullText: boolean;
  /** The byte length of the longest sampled value. */
  maxValueBytes: number;
  /** Whether every sampled value is a date without a time. */
  isDateOnly?: boolean;
  encoding?: Encoding;
}

/** A per-row value that a writer needs in addition to the record, such as a part of an index pattern. */
export interface WriterInput {
  name: string;
  /** The name of the source field, as written in a job. */
  from: string;
  /** A time type with `formats` is formatted in the job's time zone, even if the format loses precision. */
  type: LogicalType;
  /** Whether a row without this value is rejected. */
  required: boolean;
}

/** The requirements that a target's settings impose on the mapping. */
export interface MappingRequirements {
  inputs?: WriterInput[];
  /** Target fields that get a constant value if no source field maps to them. */
  constants?: { name: string; value: string }[];
  /** Whether the job's columns map by position to the remaining fields of an existing target. */
  byPosition?: boolean;
  findings?: Finding[];
}

/**
 * The naming rules, types and capabilities of one store. It is pure, so the GUI and a run map fields with the same
 * code.
 */
export interface Dialect<Store extends StoreKind = StoreKind> {
  store: Store;
  label: string;
  capabilities: Capabilities;
  /**
   * The target names of record metadata. The value `key` makes the field the key, and a type makes it a metadata field
   * of that type.
   */
  metadata: Record<string, 'key' | LogicalType>;
  /** The type names that the GUI's type picker lists. */
  typeNames: readonly string[];
  /** The values of `type` that the GUI offers instead of a new field's automatic type. */
  alternativeTypes?: {
    /** The type that keeps the objects of an array separate in queries. */
    nested?: string;
    /** `type` creates a full-text field of `nativeName`, in place of the exact-match type `replacedName`. */
    searchableText?: { type: string; nativeName: string; replacedName: string };
  };

  /** Whether an object of `type` is flattened to one field per member by default. */
  shouldFlatten(type: LogicalType, spec: TargetSpec<Store>): boolean;
  /** Returns a valid target path for `sourcePath`. With `preservesName`, the name is changed only if it is invalid. */
  proposePath(sourcePath: Path, spec: TargetSpec<Store>, preservesName: boolean): Path;
  /** Returns a valid struct member name for `name`. */
  proposeMemberName(name: string): string;
  /** Parses the `to` value of a field entry as a target path. */
  parsePath(text: string, spec: TargetSpec<Store>): Path;
  /** Returns the reason that the store would reject `path`, or undefined if it is valid. */
  checkPath(path: Path): Message | undefined;
  /** Returns the canonical form of `name`. The store treats names with the same canonical form as one field. */
  foldName(name: string): string;

  /**
   * Returns the type of a new field that can store every value of `type`, with `native` set. The mapping resolves the
   * leaves of a nested type first, so its elements, values and members already have this store's types. If the store
   * does not support the nesting, `proposeType` returns a string type, which receives JSON text. If the field
   * originates from this store, directly or by its recorded origin, `type.native` belongs to this store and should be
   * preserved.
   */
  proposeType(type: LogicalType, context: TypeContext<Store>): LogicalType;
  /**
   * Parses `text`, the `type` of a field entry, for a field whose default type is `proposedType`. Returns undefined if
   * `text` is invalid.
   */
  parseType(text: string, proposedType: LogicalType, context: TypeContext<Store>): LogicalType | undefined;
  /**
   * Returns the effective type of an existing field of `declaredType` that receives values of `sourceType`. A store
   * with implicit arrays or open objects returns the array or the wider struct. If this method is undefined,
   * `declaredType` applies.
   */
  fitType?(declaredType: LogicalType, sourceType: LogicalType, context: TypeContext<Store>): LogicalType;

  /**
   * Returns whether a field of `targetType` keeps, as they were sent, the non-canonical values that a field of
   * `sourceType` in this store may hold. See `TypeAttributes.preservesCoercedValues`.
   */
  coercesEqually?(sourceType: LogicalType, targetType: LogicalType, target: TargetSchema): boolean;

  /**
   * Returns whether a field of `targetType` stores, as they were sent, the alternative JSON forms of a value of
   * `sourceType` in this store. See `TypeAttributes.preservesSourceJson`.
   */
  storesSourceJson?(sourceType: LogicalType, targetType: LogicalType, target: TargetSchema): boolean;

  /** Returns the additional names under which the store indexes a field of `type`. They store no separate value. */
  listSubFields?(type: LogicalType): string[];
  /** Splits `name` into its column family and qualifier. Returns undefined if `name` has no family. */
  splitFamily?(name: string): { family: string; qualifier: string } | undefined;

  getMappingRequirements?(spec: TargetSpec<Store>): MappingRequirements;
  /**
   * Returns an error for source settings that pass schema validation but are invalid, or undefined if the settings are
   * valid.
   */
  checkSource?(spec: SourceSpec<Store>): Message | undefined;
  /**
   * Returns a function that encodes a row's id for display in the GUI. Defined if record ids are bytes rather than
   * text.
   */
  createKeyEncoder?(writeSchema: WriteSchema): (batch: TargetBatch, row: number, out: ByteWriter) => unknown;
  /**
   * Returns a function that decodes a cell's bytes to the canonical text of `type`. Defined for stores with untyped
   * fields.
   */
  createDecoder?(
    field: SourceField,
    type: LogicalType,
    encoding: Encoding,
    timezone: string,
    options?: { isEncodingGuessed?: boolean; rejectsBlankText?: boolean },
  ): Cast;
  /** Returns a blocker if the job must name the `encoding` with which an untyped field is read as `type`. */
  checkGuessedEncoding?(field: SourceField, type: LogicalType): Finding | undefined;
}
