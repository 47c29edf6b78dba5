import { dialects } from '#shared/connectors/dialects.ts';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { findConnectionByName } from '#shared/job/connection-names.ts';
import { parseJobInput } from '#shared/job/job-input.ts';
import { toSnakeCase } from '#shared/mapping/names.ts';
import { extractSecrets, detectUrlStore } from '#shared/connectors/connection-url.ts';
import {
  type Connection,
  type Endpoint,
  SECRET_NAMES,
  type SecretName,
  type Secrets,
} from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Job } from '#shared/model/job.ts';
import type { JobInput } from '#shared/model/run.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import type { Transfer } from '../engine/task.ts';
import { readSecretFile } from '../net/credential-file.ts';
import type { SavedConnections } from '../persistence/connections/saved-connections.ts';
import { resolveJobPaths } from './resolve-paths.ts';
import type { SecretStore } from './service.ts';

export interface ResolveOptions {
  /** Selects the environment variables that apply, such as `FORAGER_FROM_PASSWORD` or `FORAGER_TO_PASSWORD`. */
  side?: 'from' | 'to';
  allowPrompt?: boolean;
  /** The secrets that the caller supplies. They take precedence over every other source. */
  providedSecrets?: Secrets;
}

/** Returns whether `text` is a server address, which is never a valid name for a saved connection. */
export const isServerAddress = (text: string): boolean => text.includes('://') || detectUrlStore(text) !== undefined;

const getVariableName = (side: string, name: string) => `FORAGER_${side}_${toSnakeCase(name)}`.toUpperCase();

const readEnvironmentValue = ({ side }: ResolveOptions, name: string) =>
  (side && process.env[getVariableName(side, name)]) || undefined;

/** Resolves the connections that a job names to endpoints with their secrets. */
export class EndpointResolver {
  readonly #connections: SavedConnections;
  readonly #secretStore: SecretStore;

  constructor(connections: SavedConnections, secretStore: SecretStore) {
    this.#connections = connections;
    this.#secretStore = secretStore;
  }

  async getSavedConnection(name: string): Promise<Connection> {
    const connection = await this.#connections.find(name);
    if (!connection) throw new ForagerError('usage', 'connection.unknown', { name });
    return connection;
  }

  /**
   * Resolves a connection name or URL. A URL is never matched with a saved connection, so an untrusted job cannot send
   * a saved secret to another server.
   */
  async resolveConnection(
    spec: { store: StoreKind; connection: string },
    options: ResolveOptions,
  ): Promise<Connection> {
    const { store } = spec;
    if (!connectorDefinitions[store].connection) return { name: '', store, url: '' };
    if (isServerAddress(spec.connection)) {
      const { url, user, secrets } = extractSecrets(spec.connection);
      if (Object.keys(secrets).length > 0) throw new ForagerError('usage', 'connection.secretInUrl', { url });
      return {
        name: url,
        store,
        url,
        user: readEnvironmentValue(options, 'user') ?? user,
        ca: readEnvironmentValue(options, 'ca'),
      };
    }
    const name = spec.connection;
    const connection =
      (await this.#connections.find(name)) ?? findConnectionByName((await this.#connections.list()).connections, name);
    if (!connection) throw new ForagerError('usage', 'connection.unknown', { name });
    if (connection.store === store) return connection;
    const params = { name: connection.name, is: dialects[connection.store].label, wanted: dialects[store].label };
    throw new ForagerError('usage', 'connection.otherStore', params);
  }

  async resolveEndpoint(spec: { store: StoreKind; connection: string }, options: ResolveOptions): Promise<Endpoint> {
    return this.resolveSecrets(await this.resolveConnection(spec, options), options);
  }

  async resolveSecrets(connection: Connection, options: ResolveOptions): Promise<Endpoint> {
    const secrets: Secrets = {};
    for (const name of SECRET_NAMES) {
      const secret = options.providedSecrets?.[name] ?? (await this.#resolveSecret(connection, name, options));
      if (secret !== undefined) secrets[name] = secret;
    }
    return { connection, secrets };
  }

  /**
   * With `writes`, throws if the target is read-only. With `replay`, the source is never opened, so its secrets are not
   * resolved.
   */
  async resolveTransfer(job: Job | JobInput, { writes = true, replay = false } = {}): Promise<Transfer> {
    const parsedJob = 'text' in job ? resolveJobPaths(parseJobInput(job), job.file) : job;
    const source = await this.resolveConnection(parsedJob.from, { side: 'from' });
    const target = await this.resolveConnection(parsedJob.to, { side: 'to' });
    if (writes && target.readOnly) throw new ForagerError('usage', 'connection.notATarget', { name: target.name });
    const from = replay
      ? { connection: source, secrets: {} }
      : await this.resolveSecrets(source, { side: 'from', allowPrompt: true });
    return { job: parsedJob, from, to: await this.resolveSecrets(target, { side: 'to', allowPrompt: true }) };
  }

  async #resolveSecret(connection: Connection, name: SecretName, options: ResolveOptions): Promise<string | undefined> {
    const source = connection.secrets?.[name];
    if (source === undefined) return isServerAddress(connection.name) ? readEnvironmentValue(options, name) : undefined;
    if (typeof source === 'object' && 'file' in source) return readSecretFile(source.file);
    if (typeof source === 'object') {
      const secret = process.env[source.env];
      if (secret !== undefined) return secret;
      throw new ForagerError('usage', 'connection.noVariable', { name: connection.name, variable: source.env });
    }
    const secret =
      readEnvironmentValue(options, name) ??
      (await this.#secretStore.findSecret(connection, name, options.allowPrompt ?? false));
    if (secret !== undefined) return secret;
    const variable = getVariableName(options.side ?? 'from', name);
    throw new ForagerError('usage', 'connection.noSecret', { name: connection.name, secret: name, variable });
  }
}
