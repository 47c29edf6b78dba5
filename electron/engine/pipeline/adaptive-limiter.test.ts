import { expect, test } from 'vitest';
import { AdaptiveLimiter } from './adaptive-limiter.ts';

const limits = { maxRows: 10_000, maxBytes: 5e6, maxConcurrency: 8, initialRows: 5000, initialConcurrency: 3 };

/** Completes `roundCount` rounds of requests on a simulated clock, and returns the concurrency of each round. */
function simulateRounds(limiter, roundCount, getLatencyMs, clock = { now: 0 }) {
  return Array.from({ length: roundCount }, () => {
    const { maxRows, concurrency } = limiter;
    const startedAt = clock.now;
    clock.now += getLatencyMs(maxRows, concurrency);
    for (let requestIndex = 0; requestIndex < concurrency; requestIndex++)
      limiter.recordSuccess(maxRows, startedAt, clock.now);
    return concurrency;
  });
}

const getSaturatedLatencyMs = (rowCount, concurrency) => (rowCount * concurrency) / 30;

test('batch size and concurrency increase for a remote server with spare capacity', () => {
  const limiter = new AdaptiveLimiter(limits);
  simulateRounds(limiter, 40, () => 200);
  expect(limiter).toMatchObject({ maxRows: 10_000, concurrency: 8 });
});

test('concurrency stops increasing for a saturated server', () => {
  expect(Math.max(...simulateRounds(new AdaptiveLimiter(limits), 100, getSaturatedLatencyMs))).toBe(4);
});

test('throttling of overlapping requests halves the limits once, and the limits recover', () => {
  const limiter = new AdaptiveLimiter(limits);
  limiter.recordThrottling(0, 10);
  limiter.recordThrottling(5, 11);
  expect(limiter).toMatchObject({ maxRows: 2500, concurrency: 2 });
  simulateRounds(limiter, 4, getSaturatedLatencyMs, { now: 20 });
  expect(limiter).toMatchObject({ maxRows: 5000, concurrency: 3 });
});

test('rising latency reduces the limits, unless requests have a high fixed cost', () => {
  const [limiter, fixedCostLimiter] = [
    new AdaptiveLimiter(limits),
    new AdaptiveLimiter({ ...limits, hasHighFixedCost: true }),
  ];
  const clock = { now: 0 };
  simulateRounds(limiter, 10, getSaturatedLatencyMs, clock);
  simulateRounds(limiter, 6, (...load) => getSaturatedLatencyMs(...load) * 30, clock);
  expect([limiter.maxRows < 5000, limiter.concurrency < 3]).toEqual([true, true]);
  simulateRounds(fixedCostLimiter, 10, () => 60_000);
  expect(fixedCostLimiter.maxRows).toBe(10_000);
});
