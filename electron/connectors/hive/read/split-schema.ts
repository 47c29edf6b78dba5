import * as z from 'zod';
import { defineStoredObject, text } from '#shared/formats/stored-object.ts';

interface PinnedSplit {
  condition: string;
  pinnedFilter: string;
}

const pinnedSplitSchema = defineStoredObject<PinnedSplit>({
  condition: ['condition', text],
  pinnedFilter: ['pinnedFilter', text],
});

/**
 * A split definition is null for the whole source, or a partition condition, with the source's filter if the filter was
 * pinned to a time.
 */
export const splitDefinitionSchema = z.union([z.null(), text, pinnedSplitSchema]);
