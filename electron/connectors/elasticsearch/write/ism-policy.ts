import type { Message } from '#shared/i18n/message.ts';
import { createLossFinding } from '#shared/model/accepted-losses.ts';
import type { Finding } from '#shared/model/finding.ts';
import { isResponseError, UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import { buildIndexPath, type SearchServer } from '../client/search-server.ts';
import { flattenSettings, isJsonObject, chunkIndexNames, type Settings } from '../index-info.ts';
import { formatNameList } from './mapped-fields.ts';

/** OpenSearch serves Index State Management under `_plugins`, and Open Distro under `_opendistro`. */
const NAMESPACES = ['plugins', 'opendistro'];

interface Policy {
  /** The policy id. Undefined if the index is unmanaged. */
  id?: string;
  namespace: string;
}

type Explanations = Record<string, Record<string, unknown> | undefined>;

const explainIndices = (server: SearchServer, namespace: string, indices: string) =>
  server.requestJson<Explanations>({ path: `/_${namespace}/_ism/explain${buildIndexPath(indices)}` });

/** The plug-in registers index settings, whose defaults an account can read without any ISM permission. */
async function mayHaveIsm(server: SearchServer, index: string): Promise<boolean> {
  const request = { path: buildIndexPath(index), query: { include_defaults: true } };
  const reply = await ignoreStatus(
    UNAVAILABLE_STATUSES,
    server.requestJson<Record<string, { defaults?: Settings }>>(request),
  );
  const names = Object.keys(flattenSettings(Object.values(reply ?? {})[0]?.defaults));
  return names.length === 0 || names.some((name) => name.includes('.index_state_management.'));
}

/** Returns whether the server has ISM and does not report to this account the policy of every index in `names`. */
async function hasUnreadablePolicy(server: SearchServer, names: string[]): Promise<boolean> {
  let isForbidden = false;
  const requests = NAMESPACES.map((namespace) =>
    explainIndices(server, namespace, names.join()).catch((error: unknown) => {
      if (!isResponseError(error, ...UNAVAILABLE_STATUSES)) throw error;
      isForbidden ||= error.status === 401 || error.status === 403;
    }),
  );
  const reply = (await Promise.all(requests)).find(Boolean);
  // The reply has status 200, and omits each index on which the account lacks the ISM permission.
  if (reply) return Object.values(reply).filter(isJsonObject).length < names.length;
  return isForbidden && mayHaveIsm(server, names[0]!);
}

/** Blocks a replace of the indices `names` if their ISM policies cannot be read, and therefore cannot be copied. */
export async function checkPolicyAccess(server: SearchServer, names: string[]): Promise<Finding[]> {
  for (const chunk of chunkIndexNames(names)) {
    if (await hasUnreadablePolicy(server, chunk))
      return [createLossFinding('es.replace.policyUnreadable', { index: formatNameList(chunk) })];
  }
  return [];
}

/** Returns the ISM policy of `index`, or undefined if the server lacks the ISM API or the account may not call it. */
async function findPolicy(server: SearchServer, index: string): Promise<Policy | undefined> {
  const policies = NAMESPACES.map(async (namespace) => {
    const explanation = (await ignoreStatus(UNAVAILABLE_STATUSES, explainIndices(server, namespace, index)))?.[index];
    const id = explanation?.[`index.${namespace}.index_state_management.policy_id`];
    return explanation && { id: typeof id === 'string' ? id : undefined, namespace };
  });
  const replies = await Promise.all(policies);
  return replies.find((policy) => policy?.id) ?? replies.find(Boolean);
}

/**
 * Attaches the ISM policy of `oldIndex` to `newIndex`, and returns `es.replace.policyNotCopied` if that fails. The
 * server stores a policy by index UUID and not in the settings, and applies no `ism_template` to a hidden index.
 */
export async function copyIsmPolicy(
  server: SearchServer,
  oldIndex: string,
  newIndex: string,
): Promise<Message | undefined> {
  const policy = await findPolicy(server, oldIndex);
  if (!policy) return undefined;
  if (policy.id === undefined) {
    // Once `newIndex` is not hidden, the periodic sweep would apply an `ism_template` that is newer than `oldIndex`.
    const body = JSON.stringify({ [`index.${policy.namespace}.index_state_management.auto_manage`]: false });
    await ignoreStatus(
      UNAVAILABLE_STATUSES,
      server.requestJson({ method: 'PUT', path: buildIndexPath(newIndex, '/_settings'), body }),
    );
    return undefined;
  }
  const path = `/_${policy.namespace}/_ism/add${buildIndexPath(newIndex)}`;
  const request = { method: 'POST', path, body: JSON.stringify({ policy_id: policy.id }) };
  const reply = await ignoreStatus(UNAVAILABLE_STATUSES, server.requestJson<{ updated_indices?: number }>(request));
  // A retried request updates no index, because the policy is attached already.
  if (reply?.updated_indices || (await findPolicy(server, newIndex))?.id === policy.id) return undefined;
  return { code: 'es.replace.policyNotCopied', params: { index: oldIndex, policy: policy.id } };
}
