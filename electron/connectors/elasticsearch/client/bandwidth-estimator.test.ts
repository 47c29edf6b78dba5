import { expect, test } from 'vitest';
import { BandwidthEstimator } from './bandwidth-estimator.ts';

test('enables compression only when network time dominates consecutive requests', () => {
  const shouldCompressAfter = (...timings) => {
    const estimator = new BandwidthEstimator();
    for (const [totalMs, serverMs, idleMs = totalMs] of timings)
      estimator.recordTransfer(2_000_000, { totalMs, idleMs, serverMs });
    return estimator.shouldCompress;
  };
  const [slowNetwork, slowServer, fast] = [
    [900, 150],
    [2000, 1700],
    [200, 150],
  ];
  expect(shouldCompressAfter(slowNetwork, slowNetwork, slowNetwork, fast)).toBe(true);
  expect(shouldCompressAfter(slowServer, slowServer, slowServer)).toBe(false);
  expect(shouldCompressAfter(fast, slowNetwork, slowNetwork, slowNetwork)).toBe(false);
  const slowNetworkWhileBusy = [400, 150, 160];
  expect(shouldCompressAfter(slowNetworkWhileBusy, slowNetwork, slowNetwork, slowNetwork)).toBe(true);
});
