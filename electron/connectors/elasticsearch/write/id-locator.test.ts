import { expect, test } from 'vitest';
import { ResponseError } from '../client/response-error.ts';
import { IdLocator } from './id-locator.ts';

test('a lookup fails if the account may not refresh an index that has no scheduled refresh', async () => {
  const server = {
    api: { indices: { refresh: () => Promise.reject(new ResponseError({ class: 'fatal', code: 'es.refused' }, 403)) } },
    requestJson: async () => ({ docs: { settings: { index: { refresh_interval: '-1' } } } }),
  };
  const locator = new IdLocator(server, undefined, { index: 'docs' });
  await expect(locator.findLocations(['1'])).rejects.toMatchObject({ record: { code: 'es.write.lookupNeedsRefresh' } });
});
