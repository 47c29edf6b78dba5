import { parseTableName } from '#shared/connectors/hive/sql.ts';
import type { TargetBatch } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { describePartition, describeTable } from '../describe-table.ts';
import { assertPartitionsAbsent } from './absent-partitions.ts';
import { isDynamicOverwrite } from './destination.ts';
import { getFileStatus, getSparkModificationTime } from './file-status.ts';
import { formatPartitionSpec, listMatchingPartitions, type PartitionValues } from './partition-list.ts';
import { withProbeTable } from './probe-table.ts';
import { getPartitionKey } from './read-back.ts';
import { countPartitionRows, parsePartitionKey } from './row-counts.ts';
import { buildProbeStatement } from './table-directory.ts';
import type { WriteContext } from './write-context.ts';
import type { ReplaceBaseline } from './writer-state.ts';

/**
 * Each signature costs one statement. Above `MAX_CANDIDATE_COUNT` candidate partitions, only the partitions that
 * receive rows get a signature.
 */
const MAX_CANDIDATE_COUNT = 16;
/** A sentinel that differs from every computed signature. */
const MODIFIED_SIGNATURE = 'modified';

export type SignatureRecorder = (batch: TargetBatch, rows: Uint32Array) => Promise<void>;

/** Records the state of the partitions that a `replace` may overwrite. Requires the run's staging table. */
export async function createReplaceBaseline(context: WriteContext): Promise<ReplaceBaseline> {
  const { jobSessions, spec, destination, staticValues, state } = context;
  // A transactional table reads only the files of transactions that the metastore has recorded.
  const usesFileTimes = destination.transactionMode === 'none' && destination.partitionColumns.length > 0;
  const sparkStartTime =
    usesFileTimes && context.server.sqlEngine === 'spark' ? await getServerTime(context) : undefined;
  // Hive rejects the listing if it exceeds `hive.metastore.limit.partition.request`.
  const partitions = await jobSessions.withSession((session) =>
    ignoreServerError(listMatchingPartitions(session, destination, staticValues), undefined),
  );
  if (partitions && (partitions.length <= MAX_CANDIDATE_COUNT || !isDynamicOverwrite(spec))) {
    const signatures = await readSignatures(context, partitions);
    const fileStartTime =
      sparkStartTime ??
      signatures.reduce((time, partition) => Math.max(time, partition.modificationTime || 0), Date.now());
    return { signatures: toSignatureRecord(signatures), ...(usesFileTimes && { fileStartTime }) };
  }
  const stagingTable = await jobSessions.withSession((session) =>
    describeTable(session, parseTableName(state.stagingTables[0]!.quotedName)!),
  );
  const startTime = stagingTable?.lastDdlTime ?? Math.floor((await getServerTime(context)) / 1000);
  if (!usesFileTimes || sparkStartTime !== undefined) return { startTime, fileStartTime: sparkStartTime };
  // The EXPLAIN in `checkPrivileges` has just modified the table's directory, so its modification time is the file
  // system's current time.
  const partitionSpec = partitions && formatPartitionSpec(destination.partitionColumns, partitions[0]!);
  const status = partitionSpec
    ? await jobSessions.withSession((session) => getFileStatus(session, destination.name, partitionSpec))
    : undefined;
  return { startTime, fileStartTime: Math.max((startTime + 1) * 1000, status?.modificationTime || Date.now()) };
}

/** Returns the server's current time in milliseconds since 1970. */
async function getServerTime({ jobSessions, server }: WriteContext): Promise<number> {
  const secondsExpression = server.sqlEngine === 'spark' ? 'CAST(current_timestamp() AS DOUBLE)' : 'unix_timestamp()';
  return Math.floor(Number((await jobSessions.queryRows(`SELECT ${secondsExpression}`))[0]?.[0]) * 1000);
}

/** Returns whether a partition's files changed after `fileStartTime`, or true if the server cannot exclude a change. */
export async function isPartitionModifiedSince(
  context: WriteContext,
  { location = '', modificationTime }: Partial<PartitionSignature>,
  fileStartTime: number | undefined,
): Promise<boolean> {
  if (fileStartTime === undefined) return false;
  if (context.server.sqlEngine === 'spark') {
    const latestTime = await context.jobSessions.withSession((session) => getSparkModificationTime(session, location));
    if (latestTime === undefined) throw new ForagerError('fatal', 'hive.write.no-file-times', { location });
    return latestTime > fileStartTime;
  }
  if (!modificationTime || modificationTime <= fileStartTime) return false;
  // `modificationTime` may be the modification time of the table's directory, which a write to any other partition
  // modifies.
  const status = await withProbeTable(
    context,
    (probeTable) => buildProbeStatement(probeTable, location),
    (probeTable) => context.jobSessions.withSession((session) => getFileStatus(session, probeTable)),
  );
  return !status || status.modificationTime > fileStartTime;
}

/** Returns a function that adds each partition to the baseline at its first row, or undefined if the baseline is complete. */
export function createSignatureRecorder(context: WriteContext): SignatureRecorder | undefined {
  const { destination, state } = context;
  const { baseline } = state;
  if (baseline?.startTime === undefined) return undefined;
  const recordedKeys = new Set<string>();
  return async ({ columns }, rows) => {
    const keys = new Set(Array.from(rows, (row) => getPartitionKey(destination, columns, row))).difference(
      recordedKeys,
    );
    if (keys.size === 0) return;
    // A row with a NULL or empty partition value is rejected.
    const partitions = [...keys].map(parsePartitionKey).filter((values) => values.every(Boolean));
    const signatures = (baseline.signatures ??= {});
    for (const partition of await readSignatures(context, partitions)) {
      signatures[partition.location] ??= (await isPartitionModifiedSince(context, partition, baseline.fileStartTime))
        ? MODIFIED_SIGNATURE
        : partition.signature;
    }
    for (const key of keys) recordedKeys.add(key);
  };
}

/** Returns the elements of `partitions` that were created or modified after `baseline` was recorded. */
export async function findChangedPartitions(
  context: WriteContext,
  { signatures = {}, startTime }: ReplaceBaseline,
  partitions: PartitionValues[],
): Promise<PartitionValues[]> {
  const changedPartitions: PartitionValues[] = [];
  const currentSignatures = await readSignatures(context, partitions);
  const existingPartitions = new Set(currentSignatures.map(({ values }) => values));
  const absentPartitions = partitions.filter((values) => !existingPartitions.has(values));
  await context.jobSessions.withSession((session) =>
    assertPartitionsAbsent(session, context.destination, absentPartitions),
  );
  for (const { values, location, signature } of currentSignatures) {
    const recordedSignature = signatures[location];
    if (recordedSignature === undefined ? startTime === undefined : recordedSignature !== signature)
      changedPartitions.push(values);
    else if (startTime !== undefined) {
      const storage = await context.jobSessions.withSession((session) => describeStorage(context, session, values));
      if ((storage?.lastDdlTime ?? 0) > startTime) changedPartitions.push(values);
    }
  }
  return changedPartitions;
}

function describeStorage({ destination }: WriteContext, session: HiveSession, values: PartitionValues) {
  const partitionSpec = formatPartitionSpec(destination.partitionColumns, values);
  return partitionSpec
    ? describePartition(session, destination.name, partitionSpec)
    : describeTable(session, destination.name);
}

type PartitionSignature = { values: PartitionValues; location: string; signature: string; modificationTime?: number };

const toSignatureRecord = (signatures: PartitionSignature[]): Record<string, string> =>
  Object.fromEntries(signatures.map(({ location, signature }) => [location, signature]));

/**
 * Returns a signature for each existing partition: its file count and size, or its row count if the server lists no
 * files.
 */
async function readSignatures(context: WriteContext, partitions: PartitionValues[]): Promise<PartitionSignature[]> {
  const { jobSessions, destination } = context;
  const signatures: PartitionSignature[] = [];
  const unlistedPartitions: Omit<PartitionSignature, 'signature'>[] = [];
  await jobSessions.withSession(async (session) => {
    for (const values of partitions) {
      const status = await getFileStatus(
        session,
        destination.name,
        formatPartitionSpec(destination.partitionColumns, values),
      );
      if (status) {
        const { location, fileCount, byteCount, modificationTime } = status;
        signatures.push({ values, location, signature: `${fileCount} files, ${byteCount} bytes`, modificationTime });
        continue;
      }
      const storage = await describeStorage(context, session, values);
      if (storage) unlistedPartitions.push({ values, location: storage.location ?? '' });
    }
  });
  const rowCounts = await countPartitionRows(
    context,
    unlistedPartitions.map(({ values }) => values),
  );
  for (const partition of unlistedPartitions)
    signatures.push({ ...partition, signature: `${rowCounts.get(JSON.stringify(partition.values)) ?? 0} rows` });
  return signatures;
}
