import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { beforeEach, expect, test, vi } from 'vitest';
import { encodeConnectionHeader } from '../connectors/hbase/client/rpc/handshake.ts';
import { readCredentialFile, readOptionalFile } from './credential-file.ts';
import { expandHomeDirectory, findUserName } from './os-account.ts';

// Simulates a uid without a passwd entry, and no `HOME`.
beforeEach(() => {
  const spies = ['userInfo', 'homedir'].map((name) =>
    vi.spyOn(os, name).mockImplementation(() => {
      throw new Error('uv_os_get_passwd returned ENOENT');
    }),
  );
  syncBuiltinESMExports();
  return () => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  };
});

test('only a path with ~ needs a home directory', async () => {
  expect(expandHomeDirectory('/etc/key')).toBe('/etc/key');
  await expect(readCredentialFile('~/key')).rejects.toMatchObject({ record: { code: 'net.noHomeDirectory' } });
  expect(await readOptionalFile('~/.ssh/known_hosts')).toBe('');
});

test("HBase needs the connection's user if the operating system has no user name", () => {
  const encodeHeader = (user) => Buffer.from(encodeConnectionHeader({ connection: { user } }, 'ClientService'));
  expect(findUserName()).toBeUndefined();
  expect(encodeHeader('analyst').includes('analyst')).toBe(true);
  expect(() => encodeHeader()).toThrow(
    expect.objectContaining({ record: expect.objectContaining({ code: 'hbase.noUserName' }) }),
  );
});
