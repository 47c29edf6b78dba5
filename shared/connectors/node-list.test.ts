import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectUrlStore, extractSecrets, isConnectionUrl } from './connection-url.ts';
import { findUrlProblem, listNodeUrls } from './node-list.ts';

test.each([
  ['https://a:9200,[::1]:9201/x', ['https://a:9200/x', 'https://[::1]:9201/x']],
  ['http://a/x, http://b/y', ['http://a/x', 'http://b/y']],
  ['http://a/x,y', ['http://a/x,y']],
  ['jdbc:hive2://a,b/db', ['jdbc:hive2://a,b/db']],
])('lists the nodes of %s', (url, expected) => expect(listNodeUrls(url)).toEqual(expected));

test('both forms of a list yield its nodes and its password', async () => {
  const host = fc.tuple(fc.domain(), fc.integer({ min: 1, max: 65_535 })).map((parts) => parts.join(':'));
  const hosts = fc.array(host, { minLength: 2, maxLength: 5 });
  const property = fc.property(
    hosts,
    fc.string({ minLength: 1 }),
    fc.constantFrom(',', ', '),
    (hosts, password, comma) => {
      const prefix = `https://ana:${encodeURIComponent(password)}@`;
      for (const input of [
        `${prefix}${hosts.join(comma)}/solr`,
        hosts.map((host) => `${prefix}${host}/solr`).join(comma),
      ]) {
        const { url, ...credentials } = extractSecrets(input);
        expect(credentials).toEqual({ user: 'ana', secrets: { password } });
        expect(listNodeUrls(url)).toEqual(hosts.map((host) => `https://${host}/solr`));
        expect([isConnectionUrl(input), detectUrlStore(input)]).toEqual([true, 'solr']);
      }
    },
  );
  await fc.assert(property, { seed: 1 });
});

test.each([
  'http://a:1,',
  'http://a:1,,b:2/x',
  'http://a:1,b:port',
  'http://a:1, S3cret',
  'http://ana:S3cret,http://x@a',
])('%j is not a connection URL', (url) => expect(isConnectionUrl(url)).toBe(false));

test.each([
  ['net.mixedSchemes', 'https://a,http://b'],
  ['net.tooManyNodes', `http://a${',b'.repeat(100)}`],
  ['net.urlTooLong', `jdbc:hive2://a/${'x'.repeat(20_000)}`],
  [undefined, `http://a${',b'.repeat(99)}`],
])('reports the URL problem %s', (code, url) => expect(findUrlProblem(url)?.code).toBe(code));
