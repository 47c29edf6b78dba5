import type { Message } from '../i18n/message.ts';
import type { FieldEntry } from './job.ts';

/** A job edit that resolves a finding, which the user can apply with one click. */
export interface Fix {
  label: Message;
  /** The keys that are merged into the job entry of the finding's field. A key whose value is undefined is removed. */
  field?: Partial<FieldEntry>;
  /** Changes to other entries of the job's `fields`: the indices to remove, and the entries to add. */
  entries?: { remove: number[]; add: FieldEntry[] };
  /** Sets the job key at `path`, such as `['to', 'addColumns']`, to `value`. */
  setting?: { path: string[]; value: string | number | boolean | string[] };
}

/** A diagnostic from planning. A `warning` is also recorded in the receipt, and `blocked` prevents the run. */
export interface Finding {
  severity: 'note' | 'warning' | 'blocked';
  message: Message;
  /** The cause, displayed as a separate sentence after `message`. */
  cause?: Message;
  /** The job's name for the affected source field. */
  field?: string;
  /** A sampled value that demonstrates the problem, and the key of its record. */
  example?: { value: string; key?: string };
  fix?: Fix;
  /**
   * Set for a loss of data that the job can accept by its code. The finding is `blocked` until accepted, and then a
   * `warning`.
   */
  loss?: 'unaccepted' | 'accepted';
}

export function createFinding(
  severity: Finding['severity'],
  code: Message['code'],
  params?: Message['params'],
): Finding {
  return { severity, message: { code, params } };
}
