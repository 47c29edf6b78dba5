import type { Connection, SecretName } from '#shared/model/connection.ts';
import type { SendEvent } from './window.ts';

interface SecretPrompt {
  id: number;
  connection: Connection;
  name: SecretName;
  secret: Promise<string | undefined>;
  resolveSecret: (secret: string | undefined) => void;
  respondedAt?: number;
}

/** Prompts for each secret once, even if several calls wait for that secret, and caches the response in memory. */
export class SecretPrompts {
  readonly #sendEvent: SendEvent;
  #prompts: SecretPrompt[] = [];
  #lastId = 0;

  constructor(sendEvent: SendEvent) {
    this.#sendEvent = sendEvent;
  }

  async getSecret(connection: Connection, name: SecretName, allowPrompt: boolean): Promise<string | undefined> {
    const existingPrompt = this.#prompts.find(
      (candidate) =>
        candidate.name === name &&
        candidate.connection.name === connection.name &&
        candidate.connection.url === connection.url,
    );
    if (existingPrompt && (allowPrompt || existingPrompt.respondedAt !== undefined)) return existingPrompt.secret;
    if (!allowPrompt) return undefined;

    const id = ++this.#lastId;
    let resolveSecret!: SecretPrompt['resolveSecret'];
    const secret = new Promise<string | undefined>((resolve) => (resolveSecret = resolve));
    this.#prompts.push({ id, connection, name, secret, resolveSecret });
    this.#sendEvent('secretNeeded', { promptId: id, connection: connection.name, url: connection.url, name });
    return secret;
  }

  /** Resolves the prompt `id`. An undefined `secret` means that the user cancelled. */
  submitResponse(id: number, secret: string | undefined): void {
    const prompt = this.#prompts.find((candidate) => candidate.id === id);
    if (!prompt || secret === undefined) return this.#removePrompts((candidate) => candidate === prompt);
    prompt.respondedAt = Date.now();
    prompt.resolveSecret(secret);
  }

  clearResponsesSince(time: number): void {
    this.#removePrompts(({ respondedAt }) => respondedAt !== undefined && respondedAt >= time);
  }

  clearConnectionResponses(connectionName: string): void {
    this.#removePrompts((prompt) => prompt.connection.name === connectionName);
  }

  /** Cancels all open prompts, because a newly loaded page does not display the earlier prompts. */
  dismissAll(): void {
    this.#removePrompts(({ respondedAt }) => respondedAt === undefined);
  }

  #removePrompts(predicate: (prompt: SecretPrompt) => boolean): void {
    for (const prompt of this.#prompts.filter(predicate)) prompt.resolveSecret(undefined);
    this.#prompts = this.#prompts.filter((prompt) => !predicate(prompt));
  }
}
