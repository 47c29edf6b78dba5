import { existsSync, statSync } from 'node:fs';
import { glob } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { ForagerError } from '#shared/model/errors.ts';

const MAX_FILES = 10_000;

/** Excel's lock files, which exist while a workbook is open. */
const isLockFile = (path: string) => basename(path).startsWith('~$');

/**
 * Returns the files that `pattern` matches, in natural order. The longest prefix that exists is literal, so a name such
 * as `[2024] reports` needs no escaping.
 */
export async function listFiles(pattern: string): Promise<string[]> {
  if (existsSync(pattern)) return [pattern];
  let directory = dirname(pattern);
  while (!existsSync(directory) && directory !== dirname(directory)) directory = dirname(directory);
  const paths: string[] = [];
  for await (const match of glob(relative(directory, pattern).replaceAll(sep, '/'), { cwd: directory })) {
    const path = join(directory, match);
    if (isLockFile(path) || !statSync(path).isFile()) continue;
    if (paths.push(path) > MAX_FILES)
      throw new ForagerError('usage', 'file.tooManyFiles', { file: pattern, limit: MAX_FILES });
  }
  if (paths.length === 0) throw new ForagerError('usage', 'file.notFound', { file: pattern }).withReason('not-found');
  return paths.sort(new Intl.Collator('en', { numeric: true }).compare);
}
