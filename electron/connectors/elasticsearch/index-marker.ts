import { defineStoredKeys } from '#shared/formats/stored-object.ts';
import type { Mappings } from './index-info.ts';

/** The metadata that Forager stores in the `_meta` of an index that it creates. */
interface IndexMarker {
  /** The id of the run that created the index. */
  runId: string;
  /** A result of `serializeOrigins`. It is text, so that the server stores it unchanged. */
  origins: string;
  /** True if a run other than `runId` has written to the index. */
  isShared?: boolean;
}

const META_KEY = 'forager';

const markerKeys = defineStoredKeys<IndexMarker>({ runId: 'run', origins: 'origins', isShared: 'shared' });

export function readIndexMarker({ _meta }: Mappings): IndexMarker | undefined {
  const stored = _meta?.[META_KEY];
  return stored && typeof stored === 'object' ? markerKeys.parse(stored) : undefined;
}

/** Returns a copy of the `_meta` of `mappings` that contains `marker`. */
export const withIndexMarker = ({ _meta }: Mappings, marker: IndexMarker): Mappings['_meta'] => ({
  ..._meta,
  [META_KEY]: markerKeys.serialize(marker),
});
