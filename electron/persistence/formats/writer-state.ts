import { readStoredVersion, serializeObject, VERSION_KEY } from '#shared/formats/stored-object.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Json } from '#shared/model/json.ts';
import type { WriterStateFormat } from '#electron/connectors/api/connector.ts';

/** A journal of version 1 may have no `version` key. */
const FIRST_VERSION = 1;

/** Returns a snapshot of `state` for `run.json`, which later changes of `state` do not affect. */
export function serializeWriterState<State>(
  { stateSchema, stateVersion }: WriterStateFormat<State>,
  state: State,
): Json {
  const stored = structuredClone(serializeObject(stateSchema, state));
  return stateVersion === FIRST_VERSION ? stored : { ...stored, [VERSION_KEY]: stateVersion };
}

/** Validates a journal and returns a copy of its state. `file` is the path that an error reports. */
export function parseWriterState<State>(format: WriterStateFormat<State>, stored: Json, file: string): State {
  if ((readStoredVersion(stored) ?? FIRST_VERSION) > format.stateVersion)
    throw new ForagerError('usage', format.newerStateCode ?? 'store.newer', { file });
  const parsed = format.stateSchema.safeParse(structuredClone(stored));
  if (!parsed.success) throw new ForagerError('usage', 'store.damaged', { file });
  return parsed.data;
}
