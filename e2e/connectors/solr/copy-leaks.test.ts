import { expect, test } from 'vitest';
import { callJson, stringifyExactJson } from '#e2e/support/http.ts';
import { fetchDocuments, putDocuments } from '#e2e/support/search.ts';
import { addDocuments } from '#e2e/support/solr.ts';
import { createCore, listBlockerCodes, names, runJob, search, standalone } from './fixtures.ts';

const EMAIL = 'ann@example.com';

test('a stored copyField target of a skipped field blocks the plan, as a column and inside _document_', async () => {
  const collection = await createCore('copy_leak');
  await callJson(standalone, 'POST', `/${collection}/schema`, {
    'add-copy-field': { source: 'email_s', dest: ['_text_', 'all_ss', 'email_str'] },
  });
  await addDocuments(standalone, collection, [{ id: '1', name_s: 'ann', email_s: EMAIL, all_ss: ['direct'] }]);
  const index = names.getName('copy_leak_target');
  const job = { from: { solr: standalone.url, collection }, to: { elasticsearch: search.url, index } };
  const skipEmail = { from: 'email_s', skip: true };
  expect(await listBlockerCodes({ ...job, fields: [skipEmail] })).toEqual(['mapping.server-copy']);

  const fields = [skipEmail, { from: '_document_', to: 'body' }];
  expect(await listBlockerCodes({ ...job, fields, otherFields: 'skip' })).toEqual(['mapping.server-copy']);
  await runJob({ ...job, fields: [...fields, { from: 'all_ss', skip: true }], otherFields: 'skip' });
  const writtenJson = stringifyExactJson(await fetchDocuments(search, index));
  expect(writtenJson).toContain('name_s');
  expect(writtenJson).not.toContain(EMAIL);
});

test('a stored copy_to target of a skipped field is not exported from Elasticsearch', async () => {
  const [source, index] = [names.getName('copy_to_source'), names.getName('copy_to_target')];
  const storedKeyword = { type: 'keyword', store: true };
  await callJson(search, 'PUT', `/${source}`, {
    mappings: {
      _source: { excludes: ['excluded'] },
      properties: {
        email: { type: 'keyword', copy_to: ['all', 'excluded'] },
        all: storedKeyword,
        excluded: storedKeyword,
      },
    },
  });
  await putDocuments(search, source, { 1: { name: 'ann', email: EMAIL, all: 'direct' } });
  await runJob({
    from: { elasticsearch: search.url, index: source },
    to: { elasticsearch: search.url, index },
    fields: [
      { from: 'email', skip: true },
      { from: '_source', to: 'body' },
    ],
  });
  const writtenJson = stringifyExactJson(await fetchDocuments(search, index));
  expect(writtenJson).toContain('direct');
  expect(writtenJson).not.toContain(EMAIL);
});
