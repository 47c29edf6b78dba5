import { parseCellName } from '#shared/connectors/hbase/field-names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { Family, TableDescriptor } from '../client/gateway.ts';
import type { Session } from '../session.ts';
import { createOriginsConfiguration } from '../stored-origins.ts';
import type { PartialMatch } from './resent-versions.ts';
import { getEncryptionAttributes, getStagingAttributes, supportsAttributes } from './table-features.ts';

/** The writer state that a run stores in its journal. */
export type WriterState = {
  /** Whether this run created the target table. */
  isNewTable: boolean;
  /** The table that receives the rows of a `replace` until they are copied to the target. */
  stagingTable?: string;
  /** The progress of the copy from `stagingTable` to the target. */
  copyStatus?: 'begun' | 'done';
  /** The client's clock when the run first opened the table, in milliseconds. */
  startedAt?: number;
  /**
   * The server time just after `stagingTable` was created. A target cell with a timestamp at or above
   * `stagingCreatedAt` was written during the run.
   */
  stagingCreatedAt?: number;
  /** The server's clock just before the last check that the target is unchanged. The copied cells get this timestamp. */
  copyTimestamp?: number;
  /** The family of the probe cell that a cluster run put into a table that it created. */
  probeFamily?: string;
  /** The target's row count when a `replace` began to load. */
  initialRowCount?: number;
  /** The open partial matches of resent rows. See `ResentVersions`. */
  partialMatches?: PartialMatch[];
};

/** Returns the families of the fields in `writeSchema`, or an empty list in `delete` mode. */
export function listWrittenFamilies(writeSchema: WriteSchema, { versions = 1, mode }: TargetSpec<'hbase'>): Family[] {
  const names =
    mode === 'delete' ? [] : writeSchema.fields.flatMap((field) => parseCellName(field.path[0]!)?.family ?? []);
  return [...new Set(names)].map((name) => ({ name, versions }));
}

export const listMissingFamilies = (existingFamilies: Family[], requiredFamilies: Family[]): Family[] =>
  requiredFamilies.filter(({ name }) => !existingFamilies.some((family) => family.name === name));

export function createWriterState(
  spec: TargetSpec<'hbase'>,
  runId: string,
  descriptor: TableDescriptor | undefined,
): WriterState {
  const stagingTable = descriptor && spec.mode === 'replace' ? `${spec.table}_forager_${runId}` : undefined;
  return { isNewTable: !descriptor, stagingTable, startedAt: Date.now() };
}

/**
 * Creates the table, its families and the staging table, each only if it is missing. `descriptor` describes the target
 * table.
 */
export async function prepareTable(
  session: Session,
  spec: TargetSpec<'hbase'>,
  writeSchema: WriteSchema,
  state: WriterState,
  descriptor: TableDescriptor | undefined,
): Promise<void> {
  const { gateway } = session;
  const { table } = spec;
  const requiredFamilies = listWrittenFamilies(writeSchema, spec);
  if (!descriptor) {
    if (!state.isNewTable) throw new ForagerError('usage', 'hbase.noTable', { table });
    const [firstFamily, ...otherFamilies] = requiredFamilies;
    return gateway.createTable(table, [
      { ...firstFamily!, configuration: createOriginsConfiguration(writeSchema.origins) },
      ...otherFamilies,
    ]);
  }
  const encryptionAttributes = getEncryptionAttributes(descriptor);
  for (const family of listMissingFamilies(descriptor.families, requiredFamilies)) {
    if (!gateway.addFamily) throw new ForagerError('usage', 'hbase.cannotAddFamily', { family: family.name, table });
    await gateway.addFamily(table, { ...family, attributes: encryptionAttributes });
  }
  if (state.stagingTable === undefined || state.copyStatus || (await gateway.describeTable(state.stagingTable))) return;
  const stagingFamilies = requiredFamilies.map((family) => {
    const targetFamily = descriptor.families.find(({ name }) => name === family.name);
    const attributes = targetFamily ? getStagingAttributes(targetFamily) : encryptionAttributes;
    return {
      ...family,
      configuration: targetFamily?.configuration,
      attributes: supportsAttributes(session) ? attributes : undefined,
    };
  });
  await gateway.createTable(state.stagingTable, stagingFamilies);
}
