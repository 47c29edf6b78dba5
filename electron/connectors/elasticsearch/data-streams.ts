import { UNAVAILABLE_STATUSES, ignoreStatus } from './client/response-error.ts';
import type { SearchServer } from './client/search-server.ts';

/** Matches the prefixes that a lifecycle policy adds to a backing index, such as `partial-` and `restored-`. */
const LIFECYCLE_PREFIX = /^.+?-(?=\.ds-)/;
const BACKING_INDEX = /^\.ds-(.+?)(?:-\d{4}\.\d\d\.\d\d)?-\d{6}$/;

const removeLifecyclePrefix = (index: string) => index.replace(LIFECYCLE_PREFIX, '');

/** Orders index names alphabetically, and the backing indices of a data stream from oldest to newest. */
export function compareIndexNames(first: string, second: string): number {
  const [firstKey, secondKey] = [removeLifecyclePrefix(first), removeLifecyclePrefix(second)];
  return Number(firstKey > secondKey) - Number(firstKey < secondKey);
}

/** Returns the data stream that the name `index` was generated for, or undefined if it is not such a name. */
export const parseDataStreamName = (index: string): string | undefined =>
  BACKING_INDEX.exec(removeLifecyclePrefix(index))?.[1];

/**
 * Returns the write index of each data stream that `expression` matches, by stream name. The map is empty if the API is
 * unavailable, and the caller then uses the last index in the order of `compareIndexNames`.
 */
export async function fetchWriteIndices(server: SearchServer, expression: string): Promise<Map<string, string>> {
  const reply = await ignoreStatus(UNAVAILABLE_STATUSES, server.api.indices.getDataStream({ name: expression }));
  return new Map(reply?.data_streams.map(({ name, indices }) => [name, indices.at(-1)!.index_name]));
}
