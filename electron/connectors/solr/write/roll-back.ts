import { existsSync } from 'node:fs';
import type { SolrApi } from '../client/solr-api.ts';
import { inspectTarget } from './inspect-target.ts';
import type { WriterState } from './prepare-collection.ts';
import { abortCollectionSwap } from './replacement.ts';
import { UndoLog } from './undo-log.ts';

/** Rolls back an uncommitted `replace` of the collection `name`. In other modes, the written documents remain. */
export async function rollBackRun(api: SolrApi, name: string, { swap, inPlace }: WriterState): Promise<void> {
  if (swap) return abortCollectionSwap(api, swap);
  if (inPlace?.undoLogPath === undefined || !existsSync(inPlace.undoLogPath)) return;
  const { existing } = await inspectTarget(api, name);
  if (existing) await new UndoLog(api, inPlace.undoLogPath, existing).rollBack();
}
