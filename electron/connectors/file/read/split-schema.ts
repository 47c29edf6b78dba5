import { defineStoredObject, number, text } from '#shared/formats/stored-object.ts';

export interface FileSplit {
  path: string;
  /** The result of `getFileVersion` when the run began. */
  version: string | null;
}

export const splitSchema = defineStoredObject<FileSplit>({
  path: ['path', text],
  version: ['fileVersion', text.nullable()],
});

export const positionSchema = defineStoredObject<{ rowOffset: number }>({ rowOffset: ['rowOffset', number] });
