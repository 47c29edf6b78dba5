import { isLocalStore } from '#shared/connectors/local-paths.ts';
import type { DatasetRef } from '#shared/model/run.ts';
import { createJobFromSource } from '../job/job-store.ts';
import { useEditorView } from '../mapping/view-store.ts';
import { leaveJob } from '../saved-jobs/saved-jobs-store.ts';

/** Opens a run's target as the source of a new job, in the Data view. An index name pattern becomes a wildcard. */
export const openTargetRows = ({ store, connection, name }: DatasetRef): Promise<void> =>
  leaveJob(() => {
    createJobFromSource({ store, connection, name: isLocalStore(store) ? name : name.replace(/\{[^{}]*\}/g, '*') });
    useEditorView.setState({ mainView: 'data' });
  });
