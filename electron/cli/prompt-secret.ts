import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { SecretStore } from '../service/service.ts';
import type { Terminal } from './terminal.ts';

/**
 * Creates the secret store of the CLI, which has no keychain. It prompts if stdin is a TTY, and retains each secret in
 * memory, so that a batch prompts once.
 */
export function createPromptSecretStore(terminal: Terminal, cancel: () => void, signal: AbortSignal): SecretStore {
  const enteredSecrets = new Map<string, string>();
  return {
    async findSecret(connection, secret, allowPrompt) {
      if (!allowPrompt || !process.stdin.isTTY) return undefined;
      const key = JSON.stringify([connection, secret]);
      if (enteredSecrets.has(key)) return enteredSecrets.get(key);
      const mutedOutput = new Writable({ write: (_chunk, _encoding, done) => done() });
      const prompt = createInterface({ input: process.stdin, output: mutedOutput, terminal: true }).on(
        'SIGINT',
        cancel,
      );
      process.stderr.write(terminal.t('cli.askSecret', { secret, name: connection.name }));
      try {
        const value = await prompt.question('', { signal });
        enteredSecrets.set(key, value);
        return value;
      } finally {
        prompt.close();
        process.stderr.write('\n');
      }
    },
    saveSecret: () => Promise.resolve('ask'),
    deleteSecrets: () => Promise.resolve(),
  };
}
