import { isDeepStrictEqual } from 'node:util';
import type { ResolvedCondition } from '#shared/filter/resolved-filter.ts';
import type { Connection } from '#shared/model/connection.ts';
import type { SourceSpec } from '#shared/model/job.ts';
import type { Sample } from '#shared/model/sample.ts';
import type { SourceSchema } from '#shared/model/schema.ts';

const CACHE_TTL_MS = 10 * 60_000;

/** The inputs that determine a sample, other than the source's rows. */
interface SampleKey {
  connection: Connection;
  from: SourceSpec;
  /** The resolved form of `from.filter`, which also depends on the time zone and the current time. */
  filter?: ResolvedCondition[];
  schema: SourceSchema;
  optionalFields: string[];
}

/** Returns a value for deep comparison, because the page and a job file list the source's keys in different orders. */
const normalizeKey = ({ connection, from, filter, schema, optionalFields }: SampleKey): unknown =>
  JSON.parse(JSON.stringify([connection, from, filter, schema.fields, optionalFields]));

/**
 * Caches the editor's last sample, so that the plan before a run need not repeat an expensive query. A run reads its
 * own sample.
 */
export class SampleCache {
  #entry: { key: unknown; cachedAt: number; sample: Promise<Sample | undefined> } | undefined;

  cacheSample(sampleKey: SampleKey, sample: Promise<Sample>): Promise<Sample> {
    this.#entry = { key: normalizeKey(sampleKey), cachedAt: Date.now(), sample: sample.catch(() => undefined) };
    return sample;
  }

  /** Returns the cached sample for `sampleKey` unless it has expired. Waits for a sample that is still pending. */
  async findSample(sampleKey: SampleKey): Promise<Sample | undefined> {
    const entry = this.#entry;
    return entry && isDeepStrictEqual(entry.key, normalizeKey(sampleKey)) && Date.now() - entry.cachedAt < CACHE_TTL_MS
      ? entry.sample
      : undefined;
  }
}
