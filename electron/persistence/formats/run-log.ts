import { defineStoredKeys, serializeObject, type StoredObject } from '#shared/formats/stored-object.ts';
import type { ErrorRecord } from '#shared/model/errors.ts';
import type { RowCounts, RunStatus } from '#shared/model/run.ts';
import { errorSchema } from './finding.ts';
import { countsSchema } from './run-progress.ts';

// The properties of the lines in `log.jsonl`, beside the logger's own `level`, `time` and `msg`.

interface PlannedEvent {
  isResumed: boolean;
  splitCount: number;
}

interface EndedEvent {
  status: RunStatus;
  error?: ErrorRecord;
}

const plannedKeys = defineStoredKeys<PlannedEvent>({ isResumed: 'resumed', splitCount: 'splits' });
const endedKeys = defineStoredKeys<EndedEvent>({ status: 'status', error: 'error' });

export const serializeErrorEvent = (error: ErrorRecord): StoredObject => serializeObject(errorSchema, error);

export const serializePlannedEvent = (event: PlannedEvent): StoredObject => plannedKeys.serialize(event);

export const serializeTransferredEvent = (counts: RowCounts): StoredObject => serializeObject(countsSchema, counts);

export const serializeEndedEvent = ({ status, error }: EndedEvent): StoredObject =>
  endedKeys.serialize({ status, error: error && serializeErrorEvent(error) });
