import type { Message } from '../i18n/message.ts';
import type { Fix } from './finding.ts';

/** A leaf field of a source, and the target field to which a run wrote it. */
export interface SnapshotField {
  field: string;
  type: string;
  targetName?: string;
  targetType?: string;
}

/** A source field that was added (no `oldType`), was removed (no `newType`) or changed its type. */
export interface FieldChange {
  field: string;
  oldType?: string;
  newType?: string;
  /** The target field to which the earlier run wrote the field. */
  oldTargetName?: string;
  oldTargetType?: string;
}

/** The differences between the source's fields now and in the run `sinceRun`. */
export interface SchemaDrift<Change = FieldChange> {
  sinceRun: string;
  changes: Change[];
}

/** A fix with the edits that apply it to the job file. An edit with no `value` removes its key. */
export interface DriftFix extends Fix {
  edits: { path: readonly (string | number)[]; value?: unknown }[];
}

export interface ReviewedChange extends FieldChange {
  /** Describes what the job, as it stands, does with the field. */
  effect: Message;
  fixes: DriftFix[];
}

export interface ReviewedDrift extends SchemaDrift<ReviewedChange> {
  /** Lists the job's fields explicitly. Undefined if it already does, or if the entries would disable a leak check. */
  lockFix?: DriftFix;
}

/** The source's fields in a job's last completed run. */
export interface SchemaBaseline {
  run: string;
  fields: SnapshotField[];
  /** The drift that this run reported. */
  drift?: SchemaDrift;
}

export function getChangeKind({ oldType, newType }: FieldChange): 'added' | 'removed' | 'retyped' {
  if (newType === undefined) return 'removed';
  return oldType === undefined ? 'added' : 'retyped';
}

export const formatChangedTypes = ({ oldType, newType }: FieldChange): string =>
  [oldType, newType].filter(Boolean).join(' → ');
