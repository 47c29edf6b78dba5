import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStagingUrls } from './open-transport.ts';

test('a list of NameNodes yields one URL for each, with the same user and directory', async () => {
  const host = fc
    .tuple(fc.oneof(fc.domain(), fc.constant('[::1]')), fc.constantFrom('', ':9870'))
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(
    fc.array(host, { minLength: 1 }),
    fc.constantFrom('', 'ana@'),
    async (hosts, user) => {
      expect(parseStagingUrls(`webhdfs://${user}${hosts.join()}/a,b/c@d`).map(String)).toEqual(
        hosts.map((name) => `webhdfs://${user}${name}/a,b/c@d`),
      );
    },
  );
  await fc.assert(property, { seed: 1 });
});

test.each([
  'sql',
  'webhdfs://nn1,/dir',
  'webhdfs://nn1,nn2:x/dir',
  'webhdfs://ana:secret@nn1,nn2/dir',
  'webhdfs://nn1,nn2/dir?op=DELETE',
  'https://knox1,knox2/dir',
])('%s is not a staging directory', (staging) => expect(parseStagingUrls(staging)).toBeUndefined());
