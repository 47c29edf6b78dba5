import { isSameName, buildConnectionRenameEdits } from '#shared/job/connection-names.ts';
import { editJob } from '#shared/job/edit-job.ts';
import { parseJobDocument, getRawJob } from '#shared/job/job-document.ts';
import type { Connection } from '#shared/model/connection.ts';
import { readJobFile } from '../persistence/jobs/saved-jobs.ts';
import type { ServiceDependencies } from './service-dependencies.ts';

function omitName(names: string[] = [], name: string): string[] | undefined {
  const otherNames = names.filter((otherName) => !isSameName(otherName, name));
  return otherNames.length > 0 ? otherNames : undefined;
}

export const computeFormerNames = (oldConnection: Connection | undefined, name: string): string[] | undefined =>
  oldConnection && omitName([...(oldConnection.formerNames ?? []), oldConnection.name], name);

/**
 * Removes `name` from every connection's former names, so that it cannot resolve to an earlier owner after the new
 * owner is removed.
 */
export async function releaseFormerName({ connections }: ServiceDependencies, name: string): Promise<void> {
  for (const connection of (await connections.list()).connections) {
    const formerNames = omitName(connection.formerNames, name);
    if (formerNames?.length !== connection.formerNames?.length) await connections.save({ ...connection, formerNames });
  }
}

/** Renames the connection in saved jobs, oldest first, which preserves their order by modification time. */
export async function renameConnectionInJobs(
  { jobs }: ServiceDependencies,
  oldConnection: Connection,
  name: string,
): Promise<void> {
  async function renameInFile(file: string) {
    const text = await readJobFile(file);
    const edits = buildConnectionRenameEdits(getRawJob(parseJobDocument(text)), oldConnection, name);
    if (edits.length > 0) await jobs.save({ file }, editJob(text, edits));
  }
  // A file that cannot be rewritten still resolves through the connection's former name.
  for (const { file } of (await jobs.list()).reverse()) await renameInFile(file).catch(() => undefined);
}
