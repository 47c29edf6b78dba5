import type { Encoding, NullPolicy } from './job.ts';
import type { Json } from './json.ts';
import type { LogicalType, Member } from './logical-type.ts';
import type { Origins } from './origins.ts';
import type { Path } from './path.ts';

export interface TargetField {
  path: Path;
  /** The field's type, including the target's `native` type at every nesting level. */
  type: LogicalType;
  /** The job's name for the source field, used in rejects and findings. */
  from: string;
  nulls: NullPolicy;
  /** True if the target or its template already declares the field. */
  exists: boolean;
  /** True if the name is one of the dialect's `metadata` names, so the field is not part of the record. */
  metadata?: boolean;
  analyzer?: string;
  encoding?: Encoding;
}

/** The serializable part of a mapping that a writer needs. */
export interface WriteSchema {
  fields: TargetField[];
  /** The record's fields as a tree, including the objects that dotted paths imply. It is used to create the target. */
  tree: Member[];
  /** The key fields. A key field that is also stored in the record has the same path as its entry in `fields`. */
  key: TargetField[];
  /** The dialect's `inputs`. */
  inputs: Member[];
  /**
   * The `definitions` of the source, or of its origin in a reverse mapping, if that store kind is the same as the
   * target's.
   */
  definitions?: Json;
  origins: Origins;
  timezone: string;
  /** The job's `accept` list, for a writer that otherwise rejects the affected rows. */
  acceptedLosses?: string[];
}
