import { type Column, ColumnBuilder, VALUE } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import {
  CLOSE_OBJECT,
  forEachElement,
  forEachMember,
  skipToNextToken,
  OPEN_OBJECT,
  QUOTE,
  readString,
  skipWhitespace,
  skipString,
  skipValue,
  unescapeString,
} from '#shared/values/json-scan.ts';

export interface Page {
  documentCount: number;
  /** The JSON of each document, as a span of the response buffer. */
  documents: Column;
  numFound: number;
  nextCursorMark?: string;
  /** The request's parameters. Set if the request has `echoParams`. */
  echoedParameters?: Record<string, unknown>;
  /** The filter queries that Solr applied. Set if the request has `debug=query`. */
  filterQueries?: (string | null)[];
  /** The facet counts by field. Set if the request has `facet=true` and `json.nl=map`. */
  facetCounts?: { facet_fields: Record<string, Record<string, number>> };
  /** The results by facet name. Set if the request has `json.facet`. */
  jsonFacets?: unknown;
}

/** Locates the documents of a search response in one pass, and parses only the other members as JSON. */
export function parseSearchResponse(body: Buffer): Page {
  const [starts, ends]: [number[], number[]] = [[], []];
  const otherMembers: Record<string, unknown> = {};

  function readObject(offset: number): number {
    for (offset = skipToNextToken(body, offset + 1); body[offset] !== CLOSE_OBJECT;) {
      const keyEnd = skipString(body, offset);
      const [key, start] = [readString(body, offset, keyEnd), skipToNextToken(body, keyEnd)];
      let end: number;
      if (key === 'response') end = readObject(start);
      else if (key === 'docs')
        end = forEachElement(
          body,
          start,
          (documentStart, documentEnd) => starts.push(documentStart) + ends.push(documentEnd),
        );
      else otherMembers[key] = JSON.parse(body.toString('utf8', start, (end = skipValue(body, start))));
      offset = skipToNextToken(body, end);
    }
    return offset + 1;
  }

  const rootOffset = skipWhitespace(body, 0);
  if (body[rootOffset] !== OPEN_OBJECT) throw new ForagerError('fatal', 'solr.notSolr');
  try {
    readObject(rootOffset);
  } catch {
    // Solr sends the HTTP status before it writes documents, so a later failure only truncates the response.
    throw new ForagerError('connection', 'solr.partial');
  }
  const { responseHeader, numFound, nextCursorMark, debug, facet_counts } = otherMembers as Partial<Page> & {
    responseHeader?: { partialResults?: unknown; params?: Page['echoedParameters'] };
    debug?: { filter_queries?: Page['filterQueries'] };
    facet_counts?: Page['facetCounts'];
  };
  if (responseHeader?.partialResults) throw new ForagerError('connection', 'solr.partial');
  if (numFound === undefined) throw new ForagerError('fatal', 'solr.notSolr');
  const documentCount = starts.length;
  const states = new Uint8Array(documentCount).fill(VALUE);
  const spans = { starts: Uint32Array.from(starts), ends: Uint32Array.from(ends) };
  return {
    documentCount,
    documents: { form: 'json', data: body, ...spans, states },
    numFound,
    nextCursorMark,
    echoedParameters: responseHeader?.params,
    filterQueries: debug?.filter_queries,
    facetCounts: facet_counts,
    jsonFacets: otherMembers.facets,
  };
}

/** Returns a column with the text of each document's `key` field. */
export function extractIds({ documentCount, documents: { data, starts } }: Page, key: string): Column {
  const ids = new ColumnBuilder(documentCount);
  for (let row = 0; row < documentCount; row++) {
    forEachMember(data, starts[row]!, (keyStart, keyEnd, start, end) => {
      if (readString(data, keyStart, keyEnd) !== key) return;
      if (data[start] === QUOTE) unescapeString(data, start, end, ids.out);
      else ids.out.writeBytes(data, start, end);
      ids.finishCell(row);
    });
  }
  return ids.build();
}
