import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { getConnectionOutcome } from './connection-test.fixture.ts';

const { url, ca, user, password } = await getServer('es8-secure');

const apiKey = await new Promise((resolve, reject) => {
  const options = {
    method: 'POST',
    ca: readFileSync(ca),
    auth: `${user}:${password}`,
    headers: { 'content-type': 'application/json' },
  };
  request(`${url}/_security/api_key`, options, (response) => resolve(json(response)))
    .on('error', reject)
    .end(JSON.stringify({ name: 'matrix', expiration: '1h' }));
});

test.each([
  ['a password', { ca, user }, { password }, 'ok'],
  ['an encoded API key', { ca }, { apiKey: `${apiKey.encoded}\n` }, 'ok'],
  ['an API key as id:key', { ca }, { apiKey: `${apiKey.id}:${apiKey.api_key}` }, 'ok'],
  ['a wrong password', { ca, user }, { password: 'wrong' }, 'login: net.http.unauthorized'],
  ['no credentials', { ca }, {}, 'login: net.http.unauthorized'],
  ['an unknown certificate authority', { user }, { password }, 'tls: net.tls.unknownAuthority'],
])('%s', async (_, connection, secrets, expected) =>
  expect(await getConnectionOutcome(url, connection, secrets)).toBe(expected),
);
