import { expect, test, vi } from 'vitest';
import { createSerialQueue } from './serial-queue.ts';

test('an operation starts after the previous one has completed', async () => {
  const enqueue = createSerialQueue();
  const events = [];
  const runOperation = async (name) => {
    events.push(`start ${name}`);
    await new Promise(setImmediate);
    events.push(`end ${name}`);
  };
  await Promise.all(['a', 'b'].map((name) => enqueue(() => runOperation(name))));
  expect(events).toEqual(['start a', 'end a', 'start b', 'end b']);
});

test('after a failure, later operations reject with the same error and do not run', async () => {
  const enqueue = createSerialQueue();
  const error = new Error('ENOSPC');
  const laterOperation = vi.fn();
  await expect(enqueue(() => Promise.reject(error))).rejects.toBe(error);
  await expect(enqueue(laterOperation)).rejects.toBe(error);
  expect(laterOperation).not.toHaveBeenCalled();
});
