import { create } from 'zustand';
import type { ImportedJob } from '#shared/model/script-import.ts';
import { callRpc } from './rpc.ts';
import { loadSavedJobs, openJobFile } from './saved-jobs/saved-jobs-store.ts';

/** A storage-handler table in the catalog, whose DDL is imported as the script. */
export interface CatalogTable {
  connection: string;
  table: string;
}

export const useImport = create<{ importDialog?: { from?: CatalogTable } }>(() => ({}));

export const openImportDialog = (from?: CatalogTable) => useImport.setState({ importDialog: { from } });
export const closeImportDialog = () => useImport.setState({ importDialog: undefined });

/** Saves `jobs` in the data directory, and opens the first job. */
export async function saveImportedJobs(jobs: ImportedJob[]): Promise<void> {
  const files: string[] = [];
  // Saves in reverse order, because the job list is sorted newest first.
  for (const { name, text } of [...jobs].reverse())
    files.unshift((await callRpc('saveJob', { destination: { name }, text })).file);
  closeImportDialog();
  await loadSavedJobs();
  await openJobFile(files[0]!);
}
