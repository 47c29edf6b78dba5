import { expect, test } from 'vitest';
import { ResponseError } from '../client/response-error.ts';
import { copyIsmPolicy } from './ism-policy.ts';

/** A mock of the ISM API under one namespace. `policies` maps index names to policy ids. */
const createServer = (namespace, policies, mayAttach = true) => ({
  settings: {},
  async requestJson({ path, body }) {
    if (path.endsWith('/_settings')) return (this.settings[path] = JSON.parse(body));
    const [, prefix, , action, index] = path.split('/');
    const rejectWithStatus = (status) =>
      Promise.reject(new ResponseError({ class: 'fatal', code: 'es.refused' }, status));
    if (prefix !== `_${namespace}`) return rejectWithStatus(400);
    if (action === 'explain')
      return { [index]: { [`index.${namespace}.index_state_management.policy_id`]: policies[index] ?? null } };
    if (!mayAttach) return rejectWithStatus(403);
    if (policies[index]) return { updated_indices: 0, failures: true };
    policies[index] = JSON.parse(body).policy_id;
    return { updated_indices: 1, failures: false };
  },
});

test.each(['plugins', 'opendistro'])('a policy is copied under _%s, and a retry succeeds', async (namespace) => {
  const policies = { old: 'expire' };
  const server = createServer(namespace, policies);
  for (let attempt = 0; attempt < 2; attempt++) expect(await copyIsmPolicy(server, 'old', 'new')).toBeUndefined();
  expect(policies).toEqual({ old: 'expire', new: 'expire' });
});

test('a failed policy attachment is reported, and the replacement of an unmanaged index stays unmanaged', async () => {
  const server = createServer('plugins', { old: 'expire' }, false);
  expect(await copyIsmPolicy(server, 'old', 'new')).toMatchObject({ code: 'es.replace.policyNotCopied' });
  expect(await copyIsmPolicy(server, 'unmanaged', 'new')).toBeUndefined();
  expect(server.settings).toEqual({ '/new/_settings': { 'index.plugins.index_state_management.auto_manage': false } });
});
