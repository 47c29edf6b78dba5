import type { Message } from '../i18n/message.ts';
import type { Job } from './job.ts';

/** The import result for one property, column or statement of a storage-handler script. */
export interface ScriptFinding {
  subject: string;
  status: 'used' | 'unneeded' | 'unsupported' | 'misspelt' | 'ignored' | 'duplicate';
  line: number;
  /** The storage-handler table that `subject` belongs to. */
  table?: string;
  message: Message;
}

export interface ImportedJob {
  /** The file name without an extension. It is the target's name, with a suffix such as `-2` for a duplicate. */
  name: string;
  /** The job, with its parameters unsubstituted as `${name}`. */
  job: Job;
  text: string;
  line: number;
}

export interface ScriptImport {
  /** The jobs in execution order. */
  jobs: ImportedJob[];
  findings: ScriptFinding[];
  /** Statements that could not be parsed. The other statements are still imported. */
  invalidStatements: { line: number; reason: Message }[];
  /** Ignored text between statements, with the number of its first line. */
  skippedText: { line: number; text: string }[];
}
