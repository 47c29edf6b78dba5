import { expect, test, vi } from 'vitest';
import { SettingProbe } from './setting-probe.ts';

function createSessions(rejectedNames) {
  const close = vi.fn();
  const applySettings = async (settings) => Object.keys(settings).filter((name) => rejectedNames.includes(name));
  return { getServer: async () => ({ sqlEngine: 'hive' }), open: vi.fn(async () => ({ applySettings, close })), close };
}

test('concurrent probes share one session, and a setting is probed once', async () => {
  const sessions = createSessions(['b']);
  const probe = new SettingProbe(sessions);
  await Promise.all([probe.probeSettings({ a: '1' }), probe.probeSettings({ b: '1' })]);
  await probe.probeSettings({ a: '1', b: '1' });
  expect([probe.isRejected('a'), probe.isRejected('b')]).toEqual([false, true]);
  expect(sessions.open).toHaveBeenCalledOnce();
  expect(sessions.close).toHaveBeenCalledOnce();
});

test('a probe after a connection failure opens a new session', async () => {
  const sessions = createSessions(['a']);
  sessions.open.mockRejectedValueOnce(new Error('connection reset'));
  const probe = new SettingProbe(sessions);
  await expect(probe.probeSettings({ a: '1' })).rejects.toThrow('connection reset');
  await probe.probeSettings({ a: '1' });
  expect(probe.isRejected('a')).toBe(true);
});
