import { parseOrigins, serializeOrigins } from '#shared/formats/origins.ts';
import type { Origins } from '#shared/model/origins.ts';
import { buildHandlerPath, type SolrApi } from './client/solr-api.ts';

// A collection that Forager creates has a dedicated config set, whose user properties store the origins of the fields.

const ORIGINS_PROPERTY = 'forager.origins';

export async function readOrigins(api: SolrApi, collection: string): Promise<Origins | undefined> {
  type OverlayResponse = { overlay?: { userProps?: Record<string, string> } };
  const text = (await api.getOptional<OverlayResponse>(buildHandlerPath(collection, 'config/overlay')))?.overlay
    ?.userProps?.[ORIGINS_PROPERTY];
  return text === undefined ? undefined : parseOrigins(Buffer.from(text, 'base64').toString(), collection);
}

/** Stores `origins` as base64, because Solr expands `${...}` in a property value. */
export function writeOrigins(api: SolrApi, collection: string, origins: Origins): Promise<void> {
  const text = Buffer.from(serializeOrigins(origins)).toString('base64');
  return api.post(buildHandlerPath(collection, 'config'), { 'set-user-property': { [ORIGINS_PROPERTY]: text } });
}
