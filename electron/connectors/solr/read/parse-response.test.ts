import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getCellText } from '#shared/model/batch.ts';
import { extractIds, parseSearchResponse } from './parse-response.ts';

const createResponse = (docs, responseHeader = {}, indent = 0) =>
  Buffer.from(JSON.stringify({ responseHeader, response: { numFound: 9, docs }, nextCursorMark: 'AoE' }, null, indent));

test('finds every document and its id, for any document content', async () => {
  const documents = fc.array(fc.record({ docs: fc.jsonValue(), id: fc.string({ unit: 'binary' }) }));
  const assertParsed = (docs, indent) => {
    const page = parseSearchResponse(createResponse(docs, { params: { docs: '[', response: '{' } }, indent));
    expect(page).toMatchObject({ documentCount: docs.length, numFound: 9, nextCursorMark: 'AoE' });
    docs.forEach((document, row) => {
      expect(JSON.stringify(JSON.parse(getCellText(page.documents, row)))).toBe(JSON.stringify(document));
      expect(getCellText(extractIds(page, 'id'), row)).toBe(document.id);
    });
  };
  await fc.assert(fc.property(documents, fc.constantFrom(0, 2), assertParsed), { seed: 7, numRuns: 100 });
});

test('throws on a partial result and on a response truncated at any offset', () => {
  expect(() => parseSearchResponse(createResponse([{ id: '1' }], { partialResults: true }))).toThrow('solr.partial');
  const response = createResponse([{ id: '1', n: 12 }]);
  for (let length = 1; length < response.length; length++) {
    expect(() => parseSearchResponse(response.subarray(0, length))).toThrow('solr.partial');
  }
  expect(() => parseSearchResponse(Buffer.from('<html>'))).toThrow('solr.notSolr');
});
