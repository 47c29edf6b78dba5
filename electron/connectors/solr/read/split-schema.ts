import * as z from 'zod';
import { defineStoredObject, number, optionalText, text } from '#shared/formats/stored-object.ts';

interface SplitDefinition {
  collection: string;
  shard?: string;
}

interface CountedPosition {
  mark: string;
  rowCount: number;
  minMatchCount: number;
  maxMatchCount: number;
}

export const splitDefinitionSchema = defineStoredObject<SplitDefinition>({
  collection: ['collection', text],
  shard: ['shard', optionalText],
});

const countedPositionSchema = defineStoredObject<CountedPosition>({
  mark: ['mark', text],
  rowCount: ['rowCount', number],
  minMatchCount: ['minMatchCount', number],
  maxMatchCount: ['maxMatchCount', number],
});

/** Version 0.1.0 stored only the cursor mark. */
export const positionSchema = z.union([text, countedPositionSchema]);
