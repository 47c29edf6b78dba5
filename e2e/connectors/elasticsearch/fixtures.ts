import type { Endpoint } from '#shared/model/connection.ts';
import { callJson } from '#e2e/support/http.ts';
import { putDocuments } from '#e2e/support/search.ts';
import type { Client } from '#electron/connectors/api/connector.ts';
import { elasticsearchConnector } from '#electron/connectors/elasticsearch/connector.ts';

interface Search {
  url: string;
}

export const toEndpoint = ({ url }: Search): Endpoint => ({
  connection: { name: 'search', store: 'elasticsearch', url },
  secrets: {},
});

/**
 * Runs `action` with a connector client, bypassing the engine, to test behavior that a job's result does not expose.
 */
export async function withClient<Result>(
  search: Search,
  action: (client: Client<'elasticsearch'>) => Promise<Result>,
): Promise<Result> {
  const client = await elasticsearchConnector.openClient(toEndpoint(search), { signal: new AbortController().signal });
  try {
    return await action(client);
  } finally {
    await client.close();
  }
}

/** Creates `index` and indexes `documents`. Each value of `fields` is a type name or a complete field mapping. */
export async function createIndex(
  search: Search,
  index: string,
  fields: Record<string, string | object>,
  documents: Record<string, unknown> = {},
  indexOptions: object = {},
): Promise<void> {
  const properties = Object.entries(fields).map(
    ([name, type]) => [name, typeof type === 'string' ? { type } : type] as const,
  );
  await callJson(search, 'PUT', `/${index}`, {
    mappings: { properties: Object.fromEntries(properties) },
    ...indexOptions,
  });
  if (Object.keys(documents).length > 0) await putDocuments(search, index, documents);
}

/** Returns documents with the ids 0 to `documentCount` - 1. */
export const generateDocuments = (
  documentCount: number,
  createDocument: (n: number) => unknown,
): Record<string, unknown> =>
  Object.fromEntries(Array.from({ length: documentCount }, (_, n) => [n, createDocument(n)]));

/** Returns a job that copies one index to another on the same server. */
export const createCopyJob = ({ url }: Search, from: object, to: object, jobOptions: object = {}): object => ({
  from: { elasticsearch: url, ...from },
  to: { elasticsearch: url, ...to },
  ...jobOptions,
});
