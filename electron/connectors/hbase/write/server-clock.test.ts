import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ForagerError } from '#shared/model/errors.ts';
import { ServerClock } from './server-clock.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date', 'performance'] }));
afterEach(() => void vi.useRealTimers());

const createTable = (serverOffsetMs) => ({
  sendMutations: vi.fn(async () => {}),
  listRegionStartKeys: async () => [Buffer.of(), Buffer.from('m')],
  // The first region's server has the faster clock.
  get: async () => ({ rowCount: 2, getMaxTimestamp: (row) => BigInt(Date.now() + serverOffsetMs + (row ? 0 : 5000)) }),
});

test.each([-3_600_000, 3_600_000])(
  'follows the slowest server clock, with an offset of %i ms',
  async (serverOffsetMs) => {
    const [clock, table] = [new ServerClock('f'), createTable(serverOffsetMs)];
    const getLagMs = async () => Date.now() + serverOffsetMs - Number(await clock.getLowerBound(table));
    expect(await Promise.all([getLagMs(), getLagMs()])).toEqual([0, 0]);
    vi.advanceTimersByTime(50_000);
    expect([await getLagMs(), table.sendMutations.mock.calls.length]).toEqual([50, 1]);
    vi.advanceTimersByTime(10_000);
    expect([await getLagMs(), table.sendMutations.mock.calls.length]).toEqual([0, 2]);
  },
);

test('rethrows a connection error, and throws hbase.clockUnreadable if the probe is denied', async () => {
  const [clock, table] = [new ServerClock('f'), createTable(0)];
  table.sendMutations
    .mockRejectedValueOnce(new ForagerError('connection', 'hbase.unavailable'))
    .mockRejectedValueOnce(new ForagerError('fatal', 'hbase.denied'));
  await expect(clock.getLowerBound(table)).rejects.toThrow('hbase.unavailable');
  await expect(clock.getLowerBound(table)).rejects.toThrow('hbase.clockUnreadable');
});
