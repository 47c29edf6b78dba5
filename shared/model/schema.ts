import type { Finding } from './finding.ts';
import type { Encoding } from './job.ts';
import type { Json } from './json.ts';
import type { LogicalType, Member } from './logical-type.ts';
import type { Origins } from './origins.ts';
import type { StoreKind } from './store-kind.ts';

export interface SourceField extends Member {
  /** True for record metadata (`_id`, `:key`), which has a separate column and is not part of `document`. */
  metadata?: boolean;
  /**
   * The type that the job declares. Values are converted to it, and a new target field gets its default target type.
   */
  declaredAs?: LogicalType;
  /** If true, the field is excluded unless the job lists it (`_score`, `family:`). */
  optional?: boolean;
  /** The name to use in other stores, if `name` is not valid there (`doc_id`, `row_key`). */
  portableName?: string;
  /**
   * Set if the cells have the `bytes` form, so that the job or the target determines their type. The reader then infers
   * `type`.
   */
  untyped?: {
    encoding: Encoding;
    /** True if Forager wrote the cells, so that `type` comes from the recorded origins and is not inferred. */
    isRecorded?: boolean;
    /** Set if every sampled cell has this many bytes, as binary numbers do. */
    cellWidth?: number;
    /** True if some sampled cells are numbers as text, and others are not text. */
    isMixed?: boolean;
  };
}

/** A rule by which the server copies the values of `source` to `dest`. A `*` in `dest` is the text that `*` matched in `source`. */
export interface CopyRule {
  source: string;
  dest: string;
  /** True if the whole `document` includes `dest`, even if the job does not read that field. */
  isInDocument: boolean;
}

export interface SourceSchema {
  store: StoreKind;
  /**
   * The source's top-level fields. Objects have struct types. In a document source any field may contain an array,
   * which profiling detects.
   */
  fields: SourceField[];
  /**
   * Set if records are JSON documents: the name of the `json` column that contains each whole document. The converter
   * extracts every non-metadata field from it. Also list it in `fields` (json, metadata, optional), so that a job can
   * select it.
   */
  document?: string;
  /** See `TargetSchema.hasLiteralDots`. */
  hasLiteralDots?: boolean;
  /** Name patterns for fields that may exist outside the sample. `*` is a wildcard, and the first match applies. */
  patterns?: SourceField[];
  /** Top-level document members that are internal to the store. They are neither mapped nor reported as unknown. */
  ignoredMembers?: string[];
  /** The server's copy rules whose destinations can be read. */
  copyRules?: CopyRule[];
  /** The fields that identify a record in this store. */
  key?: string[];
  /** The time zone of the store's local date-times, if the store reports a time zone. */
  timezone?: string;
  origins?: Origins;
  /**
   * Source-specific definitions that the native types reference, such as analyzers. Only this store's dialect and
   * connector interpret them.
   */
  definitions?: Json;
  /** The partition columns and their values, oldest first, for the GUI's partition picker. */
  partitions?: { columns: string[]; values: string[][] };
  /** The values that the reader inferred for settings that the job omits, by their key under `from`. */
  inferredSettings?: Record<string, string | number>;
  /** The values that a setting can have for this dataset, such as a workbook's sheet names, by its key under `from`. */
  settingChoices?: Record<string, string[]>;
  /** Identifies the dataset under any host name or alias. See `TargetSchema.datasetId`. */
  datasetId?: string;
  /**
   * One id for each table, index or collection that is read, which changes if that dataset is dropped and created again.
   * Undefined if the store has no such id.
   */
  creationIds?: string[];
  /** Schema problems, such as type conflicts between indices and unreadable fields. */
  findings: Finding[];
}

export interface TargetSchema {
  store: StoreKind;
  exists: boolean;
  /** Fields whose types are already defined by the target, or by a template that the target will match. */
  fields: Member[];
  /** Whether the run may add a field that is not in `fields`. */
  addsFields: boolean;
  /** True if the dataset has no objects although its store supports them, so a dot is part of a field's name. */
  hasLiteralDots?: boolean;
  /**
   * Types that the target assigns to new fields by dotted path, such as a dynamic suffix. If `kinds` is set, the
   * pattern applies only to those kinds. `*` is a wildcard, and the first match applies.
   */
  patterns?: (Member & { kinds?: LogicalType['kind'][] })[];
  /**
   * The recorded origins. Set if Forager created the target. Later runs then write the same fields with the same
   * encodings.
   */
  origins?: Origins;
  /**
   * The field that contains the record id, if the id is an ordinary field. The source field that is mapped to it is the
   * key.
   */
  keyField?: string;
  /** The names of the fields that partition an existing dataset. */
  partitionColumns?: string[];
  /** The names of the fields that will partition a dataset that does not exist yet. */
  newPartitionColumns?: string[];
  /**
   * Identifies an existing dataset by what the server reports (a UUID, or a location and creation time), so that it is
   * equal under every host name and alias. The duplicate-run guard compares it. Undefined if the server reports none.
   */
  datasetId?: string;
  /** True if a numeric field accepts only JSON numbers of its own kind, unless its definition says otherwise. */
  disablesCoercion?: boolean;
  timezone?: string;
  findings: Finding[];
}
