import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '#shared/values/bytes.ts';
import {
  discardSplitStreams,
  buildManifestCondition,
  getStagedRowCount,
  getOrCreateStreamIndex,
} from './upload-manifest.ts';
import { UploadQueue } from './upload-queue.ts';

/** Returns the values of the `lines` that match the condition of `manifest`. */
function selectValidValues(lines, manifest) {
  const condition = buildManifestCondition(manifest);
  const ranges = [...condition.matchAll(/BETWEEN '(\w+)' AND '(\w+)'/g)];
  const discardedStreams = /NOT IN \((.*)\)/.exec(condition)?.[1].split(',') ?? [];
  return lines
    .map((line) => line.split('\t'))
    .filter(
      ([tag, stream]) =>
        ranges.some(([, first, last]) => tag >= first && tag <= last) && !discardedStreams.includes(stream),
    )
    .map(([, , value]) => Number(value));
}

const retryUntilSuccess = (call) => call().catch(() => retryUntilSuccess(call));

test('each row is selected exactly once despite failed uploads, lost responses and restarted splits', async () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('a', 'b'), fc.constantFrom('row', 'row', 'row', 'forget', 'flush')), {
    size: 'medium',
  });
  const outcomes = fc.array(fc.constantFrom('lands', 'fails', 'lands unseen'));
  const property = fc.property(steps, outcomes, async (script, uploadOutcomes) => {
    const manifest = { attempt: 1, uploadedRanges: [], streams: [] };
    const lines = [];
    let uploadCount = 0;
    const uploadQueue = new UploadQueue(manifest, { chunkSizeBytes: 30, concurrency: 2 }, async ({ out }) => {
      const outcome = uploadOutcomes[uploadCount++] ?? 'lands';
      await Promise.resolve();
      if (outcome !== 'fails') lines.push(...decodeText(out.getBytes()).split('\n').slice(0, -1));
      if (outcome !== 'lands') throw new Error(outcome);
    });
    const expectedValues = { a: [], b: [] };
    for (const [value, [split, step]] of script.entries()) {
      await retryUntilSuccess(() => (step === 'flush' ? uploadQueue.flush() : uploadQueue.waitForCapacity()));
      if (step === 'forget') {
        discardSplitStreams(manifest, split);
        expectedValues[split] = [];
      } else if (step === 'row') {
        const chunk = uploadQueue.getOpenChunk('text');
        chunk.startLine(getOrCreateStreamIndex(manifest, split), value);
        chunk.endLine();
        expectedValues[split].push(value);
      }
    }
    await retryUntilSuccess(() => uploadQueue.flush());
    expect(selectValidValues(lines, manifest).sort()).toEqual([...expectedValues.a, ...expectedValues.b].sort());
    expect(getStagedRowCount(manifest)).toBe(expectedValues.a.length + expectedValues.b.length);
  });
  await fc.assert(property, { seed: 1 });
});
