import { gunzipSync, gzipSync } from 'node:zlib';
import { parseOrigins, serializeOrigins } from '#shared/formats/origins.ts';
import type { Origins } from '#shared/model/origins.ts';

// Metastores limit a property to 4,000 characters and may store it as Latin-1, so origins are encoded as ASCII chunks.

const PREFIX = 'forager.origins.';
const CHUNK_LENGTH = 3_900;
const MAX_DECOMPRESSED_BYTES = 64 * 1024 * 1024;

export function encodeOriginProperties(origins: Origins): Record<string, string> {
  const text = gzipSync(serializeOrigins(origins)).toString('base64url');
  const properties: Record<string, string> = { [`${PREFIX}parts`]: String(Math.ceil(text.length / CHUNK_LENGTH)) };
  for (let offset = 0; offset < text.length; offset += CHUNK_LENGTH)
    properties[PREFIX + offset / CHUNK_LENGTH] = text.slice(offset, offset + CHUNK_LENGTH);
  return properties;
}

/**
 * Decodes the origins in `properties`, or returns undefined if there are none. `tableName` is used in error messages.
 */
export function decodeOriginProperties(properties: Record<string, string>, tableName: string): Origins | undefined {
  const chunkCount = properties[`${PREFIX}parts`];
  if (chunkCount === undefined) return undefined;
  let text = '';
  for (let chunkIndex = 0; chunkIndex < Number(chunkCount) && PREFIX + chunkIndex in properties; chunkIndex++)
    text += properties[PREFIX + chunkIndex];
  return parseOrigins(decompressText(text), tableName);
}

/**
 * Decompresses `text`. Returns an empty string if `text` is corrupted, which `parseOrigins` then reports as an error.
 */
function decompressText(text: string): string {
  try {
    return gunzipSync(Buffer.from(text, 'base64url'), { maxOutputLength: MAX_DECOMPRESSED_BYTES }).toString();
  } catch {
    return '';
  }
}
