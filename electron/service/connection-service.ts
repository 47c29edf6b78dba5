import { extractSecrets, isConnectionUrl } from '#shared/connectors/connection-url.ts';
import { assertSupportedUrl, listNodeUrls } from '#shared/connectors/node-list.ts';
import { type Connection, SECRET_NAMES, type Secrets } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { sanitizeError } from '../engine/sanitize-error.ts';
import { isServerAddress } from './endpoint-resolver.ts';
import { computeFormerNames, renameConnectionInJobs, releaseFormerName } from './rename-connection.ts';
import type { ServiceDependencies } from './service-dependencies.ts';
import type { Service } from './service.ts';

const MAX_NAME_LENGTH = 60;

type ConnectionService = Pick<
  Service,
  'listConnections' | 'saveConnection' | 'removeConnection' | 'setConnectionAlias' | 'testConnection'
>;

export function createConnectionService(dependencies: ServiceDependencies): ConnectionService {
  const { connections, endpointResolver, secretStore, loadConnector } = dependencies;

  /**
   * Returns the stored secrets of `oldConnection` that `connection` still uses. Returns no secrets if any server has
   * changed.
   */
  async function readRetainedSecrets(connection: Connection, oldConnection: Connection | undefined): Promise<Secrets> {
    const retainedSecrets: Secrets = {};
    if (!oldConnection || getServerKey(oldConnection) !== getServerKey(connection)) return retainedSecrets;
    for (const name of SECRET_NAMES) {
      if (typeof connection.secrets?.[name] === 'string')
        retainedSecrets[name] = await secretStore.findSecret(oldConnection, name, false);
    }
    return retainedSecrets;
  }

  return {
    listConnections: () => connections.list(),

    async saveConnection(draft, enteredSecrets, replacedName) {
      assertSupportedUrl(draft.url);
      if (!isConnectionUrl(draft.url)) throw new ForagerError('usage', 'connection.badUrl');
      const { connection, secrets } = separateSecrets(draft, enteredSecrets);
      const { name } = connection;
      if (!name || name.length > MAX_NAME_LENGTH || isServerAddress(name)) {
        throw new ForagerError('usage', 'connection.badName', { limit: MAX_NAME_LENGTH });
      }
      const oldConnection =
        replacedName === undefined ? undefined : await endpointResolver.getSavedConnection(replacedName);
      const existingConnection = await connections.find(name);
      if (existingConnection && existingConnection.name !== oldConnection?.name)
        throw new ForagerError('usage', 'connection.exists', { name: existingConnection.name });

      const allSecrets = { ...(await readRetainedSecrets(connection, oldConnection)), ...secrets };
      await secretStore.deleteSecrets(oldConnection?.name ?? name);
      const sources = { ...connection.secrets };
      for (const secret of SECRET_NAMES) {
        const source = sources[secret];
        if (allSecrets[secret] !== undefined && typeof source !== 'object')
          sources[secret] = await secretStore.saveSecret(name, secret, allSecrets[secret]);
        else if (source === 'keychain') sources[secret] = 'ask';
      }
      const savedConnection = {
        ...connection,
        formerNames: computeFormerNames(oldConnection, name),
        secrets: Object.keys(sources).length > 0 ? sources : undefined,
      };
      await connections.save(savedConnection);
      if (oldConnection && !existingConnection) await connections.remove(oldConnection.name);
      await releaseFormerName(dependencies, name);
      if (oldConnection && oldConnection.name !== name) await renameConnectionInJobs(dependencies, oldConnection, name);
      return savedConnection;
    },

    async removeConnection(name) {
      const connection = await endpointResolver.getSavedConnection(name);
      await connections.remove(name);
      await secretStore.deleteSecrets(connection.name);
    },

    async setConnectionAlias(alias, name) {
      if (name !== undefined) await endpointResolver.getSavedConnection(name);
      await releaseFormerName(dependencies, alias);
      if (name === undefined) return;
      const connection = await endpointResolver.getSavedConnection(name);
      await connections.save({ ...connection, formerNames: [...(connection.formerNames ?? []), alias] });
    },

    async testConnection(nameOrConnection, enteredSecrets, { signal }) {
      const { connection, secrets } = separateSecrets(
        typeof nameOrConnection === 'string'
          ? await endpointResolver.getSavedConnection(nameOrConnection)
          : nameOrConnection,
        enteredSecrets,
      );
      const oldConnection = await connections.find(connection.name);
      if (!oldConnection || getServerKey(oldConnection) !== getServerKey(connection)) {
        const externalSources = Object.entries(connection.secrets ?? {}).filter(
          ([, source]) => typeof source === 'object',
        );
        connection.secrets = Object.fromEntries(externalSources);
      }
      const endpoint = await endpointResolver.resolveSecrets(connection, {
        side: 'from',
        providedSecrets: secrets,
        allowPrompt: true,
      });
      const report = await (await loadConnector(connection.store)).testConnection(endpoint, signal);
      const steps = report.steps.map((step) => ({
        ...step,
        error: step.error && sanitizeError(ForagerError.from(step.error), [endpoint]),
      }));
      return { ...report, steps };
    },
  };
}

/** Returns a key that identifies every server that receives a secret of the connection. */
const getServerKey = ({ url, proxy, ssh }: Connection) =>
  JSON.stringify([listNodeUrls(url).sort(), proxy, ssh?.host, ssh?.port]);

function separateSecrets(draft: Connection, enteredSecrets: Secrets): { connection: Connection; secrets: Secrets } {
  assertSupportedUrl(draft.url);
  const extracted = extractSecrets(draft.url);
  const connection = { ...draft, name: draft.name.trim(), url: extracted.url, user: draft.user ?? extracted.user };
  const secrets = { ...extracted.secrets };
  if (draft.proxy) {
    const proxy = extractSecrets(draft.proxy);
    connection.proxy = proxy.user ? proxy.url.replace('//', `//${encodeURIComponent(proxy.user)}@`) : proxy.url;
    if (proxy.secrets.password !== undefined) secrets.proxyPassword = proxy.secrets.password;
  }
  const staging = extractSecrets(draft.staging ?? '');
  if (staging.secrets.password !== undefined)
    throw new ForagerError('usage', 'connection.secretInUrl', { url: staging.url });
  return {
    connection,
    secrets: { ...secrets, ...Object.fromEntries(Object.entries(enteredSecrets).filter(([, secret]) => secret)) },
  };
}
