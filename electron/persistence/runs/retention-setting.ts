import { join } from 'node:path';
import { ForagerError } from '#shared/model/errors.ts';
import { DEFAULT_RETENTION_DAYS, MAX_RETENTION_DAYS, retentionDaysSchema } from '#shared/model/retention.ts';
import { retentionFormat } from '../formats/settings.ts';
import { createPrivateDirectory, readVersionedFile, writeVersionedFile } from '../versioned-file.ts';

const getPath = (dataDirectory: string) => join(dataDirectory, 'retention.json');

/**
 * Throws if the file is unreadable, so that no data is deleted under a retention period that the user did not choose.
 */
export async function readRetentionDays(dataDirectory: string): Promise<number> {
  return (await readVersionedFile(getPath(dataDirectory), retentionFormat))?.days ?? DEFAULT_RETENTION_DAYS;
}

export async function writeRetentionDays(dataDirectory: string, days: number): Promise<void> {
  if (!retentionDaysSchema.safeParse(days).success)
    throw new ForagerError('usage', 'retention.badDays', { limit: MAX_RETENTION_DAYS });
  await readRetentionDays(dataDirectory);
  await createPrivateDirectory(dataDirectory);
  await writeVersionedFile(getPath(dataDirectory), retentionFormat, { days });
}
