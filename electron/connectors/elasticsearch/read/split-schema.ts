import * as z from 'zod';
import {
  defineStoredObject,
  flag,
  number,
  optionalNumber,
  optionalText,
  text,
  texts,
} from '#shared/formats/stored-object.ts';
import type { SlicePosition, CursorPosition } from './cursor.ts';
import type { SplitDefinition } from './splits.ts';

export const splitDefinitionSchema = defineStoredObject<SplitDefinition>({
  indices: ['indices', texts],
  isDirect: ['direct', flag],
  expression: ['expression', optionalText],
  shardCount: ['shards', number],
  maxPageSize: ['maxRows', number],
  shard: ['shard', optionalNumber],
});

const slicePositionSchema = defineStoredObject<SlicePosition>({
  remainingCount: ['left', optionalNumber],
  searchAfter: ['after', optionalText],
});

export const positionSchema = defineStoredObject<CursorPosition>({
  pitId: ['pit', text],
  slicePositions: ['places', z.array(slicePositionSchema)],
});
