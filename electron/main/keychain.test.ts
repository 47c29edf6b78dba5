import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Keychain } from './keychain.ts';
import { SecretPrompts } from './secret-prompts.ts';

const warehouse = { name: 'warehouse', store: 'hive', url: 'jdbc:hive2://warehouse:10000' };

const encryptingStorage = {
  isAsyncEncryptionAvailable: async () => true,
  getSelectedStorageBackend: () => 'gnome_libsecret',
  encryptStringAsync: async (text) => Buffer.from(text).reverse(),
  decryptStringAsync: async (bytes) => ({ result: bytes.reverse().toString(), shouldReEncrypt: false }),
};

function createFixture() {
  const directory = mkdtempSync(join(tmpdir(), 'keychain-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const file = join(directory, 'secrets.json');
  const promptEvents = [];
  const prompts = new SecretPrompts((_, event) => promptEvents.push(event));
  return { file, promptEvents, prompts, openKeychain: (storage) => new Keychain(file, storage, prompts) };
}

test('encrypted secrets persist across instances until they are deleted, also when saved concurrently', async () => {
  const { file, openKeychain } = createFixture();
  const firstKeychain = openKeychain(encryptingStorage);
  const sources = await Promise.all([
    firstKeychain.saveSecret('warehouse', 'password', 'hunter2'),
    firstKeychain.saveSecret('warehouse', 'apiKey', 'k'),
  ]);
  expect(sources).toEqual(['keychain', 'keychain']);
  expect(readFileSync(file, 'utf8')).not.toContain('hunter2');

  const secondKeychain = openKeychain(encryptingStorage);
  expect(await secondKeychain.findSecret(warehouse, 'password', false)).toBe('hunter2');
  expect(await secondKeychain.findSecret(warehouse, 'apiKey', false)).toBe('k');
  await secondKeychain.deleteSecrets('warehouse');
  expect(await openKeychain(encryptingStorage).findSecret(warehouse, 'password', false)).toBeUndefined();
});

test('without encryption a secret stays in memory', async () => {
  const { file, openKeychain } = createFixture();
  const keychain = openKeychain({ isAsyncEncryptionAvailable: async () => false });
  expect(await keychain.saveSecret('warehouse', 'password', 'hunter2')).toBe('ask');
  expect(await keychain.findSecret(warehouse, 'password', false)).toBe('hunter2');
  expect(existsSync(file)).toBe(false);
});

test('a file with a newer version causes an error, and is not modified', async () => {
  const { file, openKeychain } = createFixture();
  writeFileSync(file, '{"version":2}');
  await expect(openKeychain(encryptingStorage).saveSecret('warehouse', 'password', 'x')).rejects.toThrow(
    'secret.fileUnreadable',
  );
  expect(readFileSync(file, 'utf8')).toBe('{"version":2}');
});

test('concurrent calls share one prompt, and its response applies only to that URL until it is invalidated', async () => {
  const { promptEvents, prompts } = createFixture();
  const pendingSecrets = [
    prompts.getSecret(warehouse, 'password', true),
    prompts.getSecret(warehouse, 'password', true),
  ];
  expect(promptEvents).toHaveLength(1);
  prompts.submitResponse(promptEvents[0].promptId, 'hunter2');
  expect(await Promise.all(pendingSecrets)).toEqual(['hunter2', 'hunter2']);

  expect(await prompts.getSecret(warehouse, 'password', false)).toBe('hunter2');
  expect(await prompts.getSecret({ ...warehouse, url: 'jdbc:hive2://other' }, 'password', false)).toBeUndefined();
  prompts.clearResponsesSince(0);
  expect(await prompts.getSecret(warehouse, 'password', false)).toBeUndefined();
});
