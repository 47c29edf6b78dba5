import { defineStoredObject, text } from '#shared/formats/stored-object.ts';

/** Row keys as the HBase shell prints them. A read position is the last key read, in the same format. */
interface SplitDefinition {
  start: string;
  stop: string;
}

export const splitDefinitionSchema = defineStoredObject<SplitDefinition>({
  start: ['start', text],
  stop: ['stop', text],
});
