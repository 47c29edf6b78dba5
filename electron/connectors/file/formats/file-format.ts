import type { Column, RowProblem, SourceBatch, StoredBatch, TargetBatch } from '#shared/model/batch.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { SourceSpec, TargetSpec } from '#shared/model/job.ts';
import type { SourceSchema } from '#shared/model/schema.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { ByteWriter } from '#shared/values/bytes.ts';
import type { LineEnding } from './text-file.ts';

/**
 * One file format. The connector owns everything that is common to all formats: globs, splits, read positions, modes,
 * staging, the temporary file, the read-back and the rename. It also converts file system errors to messages.
 */
export interface FileFormat {
  /** Infers one schema from the whole content of `paths`, which is not empty. The result is cached across clients. */
  openReader(paths: string[], spec: SourceSpec<'file'>, signal: AbortSignal): Promise<FileReader>;
  createEncoder(target: WriteTarget): FileEncoder;
  /**
   * Reads every record of `path` as one column for each of `target.writeSchema.fields`, matched by name and with no type
   * inference. `path` may be a temporary file with another extension. A missing column is ABSENT.
   */
  readStoredBatches(path: string, target: WriteTarget, signal: AbortSignal): AsyncIterable<StoredBatch>;
  /** Parses the whole file at `path`, and counts the well-formed records after the first `target.existingRowCount` rows. */
  countNewRecords(path: string, target: WriteTarget, signal: AbortSignal): Promise<number>;
  /** Returns the format's own findings for the plan. */
  checkWriteSchema?(target: WriteTarget): Finding[];
  /** Returns the format's own findings for a replace of the existing file `spec.file`. */
  checkReplace?(spec: TargetSpec<'file'>, signal: AbortSignal): Promise<Finding[]>;
  /** Returns a function that finds the rows which the format cannot represent. They are rejected, and never encoded. */
  compileRowCheck?(target: WriteTarget): (batch: TargetBatch, rows: Uint32Array) => RowProblem[];
  /** A run that exceeds a limit fails, and leaves the target unchanged. `maxRows` excludes the header. */
  limits?: { maxRows?: number; maxColumns?: number };
}

/** It holds no open file and no signal. */
export interface FileReader {
  /** `inferredSettings` has only the settings that the job omits. `settingChoices.sheet` lists the sheet names. */
  schema: Pick<SourceSchema, 'fields' | 'findings' | 'inferredSettings' | 'settingChoices'> & {
    /** The name of each column of a table in file order, including the empty columns that `fields` omits. */
    headerNames?: string[];
    /** Whether the spaces after each delimiter of a delimited file are padding. */
    isPadded?: boolean;
  };
  /** The exact number of rows that `readBatches` returns for all paths, including those in `problems`. */
  rowCount: number;
  /** False if a text file has closing syntax, as a JSON array does. */
  isAppendable?: boolean;
  /**
   * Reads one of the reader's paths in a fixed order, in batches of at most a few megabytes. It may omit the columns
   * that are not in `fieldNames`, if that is defined.
   */
  readBatches(path: string, signal: AbortSignal, fieldNames?: ReadonlySet<string>): AsyncIterable<SourceBatch>;
}

export interface WriteTarget {
  spec: TargetSpec<'file'>;
  /** Each field's `path` has one segment, which is its column name. */
  writeSchema: WriteSchema;
  /** The schema of the file to which the run appends. Undefined if the run writes a whole file. */
  existingSchema?: FileReader['schema'];
  existingRowCount?: number;
  /** Defined for the writer of a run that appends. */
  lineEnding?: LineEnding;
}

/**
 * Writing has two steps, so that a split can be rolled back and a run can be resumed. `encodeRows` produces a chunk for
 * each request, which is staged on disk, and `writeFile` then assembles the chunks. A format that cannot encode rows
 * independently stages them with `serializeColumns`, and gets them back with `parseColumns`.
 */
export interface FileEncoder {
  /** Appends one chunk for `rows` to `out`. Returns the number of cells that were escaped as formulas. */
  encodeRows(batch: TargetBatch, rows: Uint32Array, out: ByteWriter): number;
  /**
   * Writes the complete file to `path`, which exists and has its final permissions. It is empty, or a copy of the
   * existing file if the run appends. `chunks` may be empty, and can be iterated more than once.
   */
  writeFile(path: string, chunks: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<void>;
  /** The number of header cells that `writeFile` escapes as formulas. */
  escapedHeaderCount?: number;
  /** Returns `rows` as they appear in the file. If undefined, the preview displays them as JSON Lines. */
  previewRows?(batch: TargetBatch, rows: Uint32Array): string;
}

export interface StagedColumns {
  rowCount: number;
  columns: Column[];
}
