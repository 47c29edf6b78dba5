import { statSync } from 'node:fs';
import { ForagerError } from '#shared/model/errors.ts';

/**
 * Returns a token that changes when the file at `path` is modified or replaced, and not when it is renamed. Returns null
 * if there is no file, and throws if it is not a regular file. It is synchronous, so that a rename can follow at once.
 */
export function getFileVersion(path: string): string | null {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) return null;
  if (!stats.isFile()) throw new ForagerError('usage', 'file.notRegular', { file: path });
  return `${stats.ino}:${stats.size}:${stats.mtimeNs}`;
}
