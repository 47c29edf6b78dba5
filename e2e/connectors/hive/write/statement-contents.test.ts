import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { runForager } from '#e2e/support/forager.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { createWriteFixture } from './write.fixture.ts';

const { hive, search, names } = await createWriteFixture();

test('with sql staging, no statement contains a skipped or hashed value, even of a key or a rejected row', async () => {
  const index = names.getName('people');
  await putDocuments(search, index, {
    a: { n: '1', email: 'secret-email-1', ssn: 'secret-ssn-1', card: { pin: 'secret-pin-1', kind: 'debit' } },
    b: { n: 'not a number', email: 'secret-email-2', ssn: 'secret-ssn-2' },
  });
  const requests = [];
  const proxy = await startTcpProxy(hive, {
    inspect: ({ bytes, direction }) => void (direction === 'request' && requests.push(bytes.toString('latin1'))),
  });
  onTestFinished(proxy.close);
  const job = {
    from: { elasticsearch: search.url, index },
    to: { hive: proxy.url, table: names.getName('people'), staging: 'sql' },
    key: ['email', 'ssn'],
    rules: [{ match: ['ssn', 'card.pin'], skip: true }],
    fields: [
      { from: 'n', type: 'INT' },
      { from: 'email', transforms: [{ hash: 'sha256' }] },
      { from: 'card', shape: 'json' },
    ],
  };
  const { json, stderr } = await runForager(['run'], { job });
  expect(json, stderr).toMatchObject({ status: 'done', written: 1, rejected: 1 });
  const statements = requests
    .join('')
    .replace(/deserialize\('([^']+)'/g, (_, text) => gunzipSync(Buffer.from(text, 'base64')).toString());
  expect(statements).toContain(createHash('sha256').update('secret-email-1').digest('hex'));
  expect(statements).toContain('debit');
  expect(statements).not.toContain('secret-');
});
