import pLimit from 'p-limit';
import { ForagerError } from '#shared/model/errors.ts';
import { readMarkerTime } from './probe-cell.ts';
import type { TableAccess } from './table-access.ts';

const SAMPLE_LIFETIME_MS = 60_000;
/** The lowest assumed rate of the server's clock, relative to the client's monotonic clock. */
const MIN_CLOCK_RATE = 0.999;

interface ClockSample {
  serverTime: bigint;
  /** `performance.now()` after `serverTime` was received. */
  monotonicTime: number;
  /** `Date.now()` at the time of the sample. Unlike the monotonic clock, it advances while the client is suspended. */
  wallTime: number;
}

/** Extrapolates the server's clock from one sample per minute, so that a batch needs no additional round trip. */
export class ServerClock {
  readonly #family: string;
  readonly #runExclusive = pLimit(1);
  #sample: ClockSample | undefined;

  /** `family` receives the probe's delete marker. */
  constructor(family: string) {
    this.#family = family;
  }

  /** Returns a timestamp that is in the past on every region server, regardless of the offset of the client's clock. */
  async getLowerBound(table: TableAccess): Promise<bigint> {
    const { serverTime, monotonicTime } = await this.#runExclusive(() => this.#getSample(table));
    return serverTime + BigInt(Math.floor((performance.now() - monotonicTime) * MIN_CLOCK_RATE));
  }

  async #getSample(table: TableAccess): Promise<ClockSample> {
    if (this.#sample && Math.abs(Date.now() - this.#sample.wallTime) < SAMPLE_LIFETIME_MS) return this.#sample;
    const createError = (detail?: string) =>
      new ForagerError('fatal', 'hbase.clockUnreadable', { table: table.name, family: this.#family }, detail);
    const serverTime = await readMarkerTime(table, this.#family).catch((error: unknown) => {
      // An account with column-level grants may write the job's columns, but not the probe's column.
      throw error instanceof ForagerError && error.record.class === 'fatal' ? createError(error.record.detail) : error;
    });
    if (serverTime === undefined) throw createError();
    return (this.#sample = { serverTime, monotonicTime: performance.now(), wallTime: Date.now() });
  }
}
