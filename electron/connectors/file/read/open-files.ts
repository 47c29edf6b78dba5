import type { SourceSpec } from '#shared/model/job.ts';
import { getFileVersion } from '../file-version.ts';
import type { FileReader } from '../formats/file-format.ts';
import { loadFormat } from '../formats/registry.ts';
import { listFiles } from './list-files.ts';

export interface OpenedFiles {
  reader: FileReader;
  /** The version of each file from which the schema was inferred, by path, in read order. */
  versions: Map<string, string | null>;
}

const MAX_CACHED_READERS = 8;

/** Inference reads every byte, and the GUI opens the same files for the schema, the sample, the count and the plan. */
const readerCache = new Map<string, FileReader>();

export async function openFiles(spec: SourceSpec<'file'>, signal: AbortSignal): Promise<OpenedFiles> {
  const format = await loadFormat(spec);
  const paths = await listFiles(spec.file);
  const versions = new Map(paths.map((path) => [path, getFileVersion(path)]));
  const cacheKey = JSON.stringify([spec, [...versions]]);
  const reader = readerCache.get(cacheKey) ?? (await format.openReader(paths, spec, signal));
  readerCache.delete(cacheKey);
  readerCache.set(cacheKey, reader);
  if (readerCache.size > MAX_CACHED_READERS) readerCache.delete(readerCache.keys().next().value!);
  return { reader, versions };
}
