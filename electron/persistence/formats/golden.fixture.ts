import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const GOLDEN_DIRECTORY = join(import.meta.dirname, 'golden/version-1');

export const readGoldenText = (name) => readFileSync(join(GOLDEN_DIRECTORY, name), 'utf8');

export const readGoldenJson = (name) => JSON.parse(readGoldenText(name));

/** Throws if `pattern` matches no file, so that a parameterized test cannot become empty. */
export function listGoldenFiles(pattern) {
  const names = globSync(pattern, { cwd: GOLDEN_DIRECTORY }).sort();
  if (names.length === 0) throw new Error(`No golden file matches ${pattern}`);
  return names;
}

export const readGoldenRuns = (pattern) => listGoldenFiles(`${pattern}/runs/*/run.json`).map(readGoldenJson);
