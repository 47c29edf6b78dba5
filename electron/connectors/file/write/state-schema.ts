import { defineStoredObject, number, text, texts } from '#shared/formats/stored-object.ts';

/** A temporary file that is complete, and has been read back. */
export interface PreparedFile {
  version: string;
  /** The version of the target on which the temporary file is based, or null if there was no target. */
  targetVersion: string | null;
  escapedCellCount: number;
}

export interface FileWriterState {
  /** The target, with symbolic links resolved. */
  path: string;
  temporaryPath: string;
  /** The splits in the order of their first rows. An index names the split's staging file. */
  splitIds: string[];
  preparedFile?: PreparedFile;
}

const preparedFileSchema = defineStoredObject<PreparedFile>({
  version: ['fileVersion', text],
  targetVersion: ['targetVersion', text.nullable()],
  escapedCellCount: ['escapedCellCount', number],
});

export const stateSchema = defineStoredObject<FileWriterState>({
  path: ['path', text],
  temporaryPath: ['temporaryPath', text],
  splitIds: ['splitIds', texts],
  preparedFile: ['preparedFile', preparedFileSchema.optional()],
});
