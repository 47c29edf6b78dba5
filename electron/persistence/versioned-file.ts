import { mkdir, readdir, readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod';
import { readStoredVersion, serializeObject, VERSION_KEY } from '#shared/formats/stored-object.ts';
import { ForagerError } from '#shared/model/errors.ts';

/** Files are readable only by their owner, because they contain rejected rows and server names. */
export const PRIVATE_FILE_MODE = 0o600;

export const createPrivateDirectory = (directory: string) => mkdir(directory, { recursive: true, mode: 0o700 });

/** Returns the result of `promise`, or `fallback` if it fails with ENOENT. */
export async function ignoreNotFound<T, Fallback>(promise: Promise<T>, fallback: Fallback): Promise<T | Fallback> {
  try {
    return await promise;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return fallback;
    throw error;
  }
}

export const listDirectory = (directory: string): Promise<string[]> => ignoreNotFound(readdir(directory), []);

/** A JSON file format with a `version` key. */
export interface VersionedFormat<T> {
  version: number;
  schema: z.ZodType<T>;
  /** The number of spaces per nesting level. By default, the file has one line. */
  indent?: number;
}

/**
 * Returns undefined for a missing file. Throws for a newer or damaged file, so that the caller does not overwrite it.
 */
export async function readVersionedFile<T>(file: string, format: VersionedFormat<T>): Promise<T | undefined> {
  const text = await ignoreNotFound(readFile(file, 'utf8'), undefined);
  return text === undefined ? undefined : parseVersionedFile(file, format, text);
}

/** Parses `text`, the content of `file`. Throws `store.newer` or `store.damaged`. */
export function parseVersionedFile<T>(file: string, format: VersionedFormat<T>, text: string): T {
  const content = parseObject(text);
  const version = readStoredVersion(content);
  delete content[VERSION_KEY];
  if (version !== undefined && version > format.version)
    throw new ForagerError('usage', 'store.newer', { file }).withReason('newer-format');
  const parsed = format.schema.safeParse(content);
  if (version !== format.version || !parsed.success) throw new ForagerError('usage', 'store.damaged', { file });
  return parsed.data;
}

export function serializeVersionedFile<T extends object>(format: VersionedFormat<T>, content: T): string {
  const stored = { [VERSION_KEY]: format.version, ...serializeObject(format.schema, content) };
  return `${JSON.stringify(stored, null, format.indent)}\n`;
}

/** Replaces `file` atomically. Calls for the same file take effect in call order. */
export async function writeVersionedFile<T extends object>(
  file: string,
  format: VersionedFormat<T>,
  content: T,
): Promise<void> {
  await writeFileAtomic(file, serializeVersionedFile(format, content), { mode: PRIVATE_FILE_MODE });
}

/** Percent-encodes `name` as a file name that is valid on every operating system. */
export const encodeFileName = (name: string): string =>
  name.replace(/^\.|[\p{Cc}%<>:"/\\|?*]/gu, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, '0')}`);

export const decodeFileName = (fileName: string): string =>
  fileName.replace(/%([0-9a-f]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text.replace(/^\ufeff/, '')) as object) };
  } catch {
    return {};
  }
}
