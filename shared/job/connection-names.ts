import type { Connection } from '../model/connection.ts';
import type { JobEdit } from './edit-job.ts';
import type { RawJob } from './job-document.ts';
import { escapeParameters } from './parameters.ts';

export const isSameName = (firstName: string, secondName: string): boolean =>
  firstName.toLowerCase() === secondName.toLowerCase();

/**
 * Returns the connection with `name`, or else the connection that has `name` in `formerNames`. The comparison ignores
 * case.
 */
export const findConnectionByName = (connections: readonly Connection[], name: string): Connection | undefined =>
  connections.find((connection) => isSameName(connection.name, name)) ??
  connections.find(({ formerNames }) => formerNames?.some((formerName) => isSameName(formerName, name)));

/** Returns the edits that replace each reference to `connection` in `rawJob` with `newName`. */
export function buildConnectionRenameEdits(
  rawJob: RawJob | undefined,
  connection: Connection,
  newName: string,
): JobEdit[] {
  return (['from', 'to'] as const).flatMap((side) => {
    const connectionName = rawJob?.[side]?.[connection.store];
    const hasOldName =
      typeof connectionName === 'string' && isSameName(connectionName, escapeParameters(connection.name));
    return hasOldName ? [{ path: [side, connection.store], value: escapeParameters(newName) }] : [];
  });
}
