import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { setLargeAllocationListener } from '#shared/values/bytes.ts';

/** The total size of the large buffers that are allocated between two forced collections. */
const COLLECTION_INTERVAL_BYTES = 48 * 2 ** 20;
const MAX_HEAP_GROWTH_PERCENT = 200;
/** A schema with this many fields doubles the heap of a run. */
const HEAP_DOUBLING_FIELD_COUNT = 900;

function loadGarbageCollector(): () => void {
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  setFlagsFromString('--expose-gc');
  return runInNewContext('gc') as () => void;
}

/**
 * Frees the unreachable copies of a large value before the next copy is allocated. V8 would wait until the buffers had
 * doubled in size. Rows of ordinary size never cause a collection.
 */
export function enableLargeBufferCollection(loadCollector = loadGarbageCollector): void {
  let collectGarbage: (() => void) | undefined;
  let allocatedBytes = 0;
  setLargeAllocationListener((byteCount) => {
    if ((allocatedBytes += byteCount) < COLLECTION_INTERVAL_BYTES) return;
    allocatedBytes = 0;
    (collectGarbage ??= loadCollector())();
  });
}

/**
 * Tunes V8's garbage collector for a run, which allocates few objects and many buffers. Call it after the connectors
 * have loaded, because a changed flag invalidates V8's compile cache.
 */
export function tuneGarbageCollector(fieldCount = 0): void {
  // The young generation would otherwise grow to 128 MB, which a run's short-lived objects do not need.
  setFlagsFromString('--semi-space-growth-factor=1');
  // Only garbage collection frees socket buffers, and a minor collection is cheap.
  setFlagsFromString('--minor-gc-task-trigger=10');
  // Buffers count towards heap growth, so a small heap would trigger a major collection for every second page of rows.
  // The percentage falls as the fields enlarge the heap, so that the growth stays at about 40 MB.
  const growthPercent = Math.ceil(MAX_HEAP_GROWTH_PERCENT / (1 + fieldCount / HEAP_DOUBLING_FIELD_COUNT));
  setFlagsFromString(`--heap-growing-percent=${growthPercent}`);
}
