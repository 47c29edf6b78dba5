import type { TargetSpec } from '#shared/model/job.ts';
import { NO_SIGNAL } from '#electron/connectors/api/call-options.ts';
import { toBytesId, CellTable } from '../client/cell-table.ts';
import type { KeyRange } from '../client/gateway.ts';
import { getNextKey, WHOLE_TABLE } from '../read/key-range.ts';
import { scanPages } from '../read/scan-pages.ts';
import { expandVersions } from '../read/versions.ts';
import type { Session } from '../session.ts';
import type { WriterState } from './prepare-table.ts';
import { awaitNextTick, TableAccess } from './table-access.ts';
import { getVersionedFamilies, hasWeakDurability } from './table-features.ts';

/**
 * Replaces the cells of `table` with those of `stagingTable`. HBase cannot rename a table, and recreating it would lose
 * its settings, regions and grants. The rows are therefore copied in key order, and the cells that they do not
 * overwrite are deleted. The deletes have timestamps below `stagingCreatedAt` and the puts have `copyTimestamp`, so
 * every concurrent mutation is newer and takes precedence. If `copyTimestamp` is undefined, the server assigns the
 * timestamps of the puts.
 *
 * Returns the number of rows with a cell from another writer. The function is idempotent.
 */
export async function publishStagingTable(
  session: Session,
  stagingTable: string,
  { table, versions = 1 }: TargetSpec<'hbase'>,
  { stagingCreatedAt, copyTimestamp }: WriterState,
): Promise<number> {
  const descriptor = await session.gateway.describeTable(table);
  const target = new TableAccess(session, table, hasWeakDurability(descriptor));
  const versionedFamilies = getVersionedFamilies(descriptor?.families);
  const maxOldTimestamp = stagingCreatedAt === undefined ? undefined : BigInt(stagingCreatedAt - 1);
  const putTimestamp = copyTimestamp === undefined ? undefined : BigInt(copyTimestamp);
  let concurrentRowCount = 0;

  async function deleteOldCells(range: KeyRange, stagedPage?: CellTable, versionCount = 0): Promise<void> {
    const stagedRows = stagedPage?.indexRowsByKey();
    const maxOverwrittenTimestamp =
      copyTimestamp === undefined ? undefined : BigInt(Math.min(stagingCreatedAt! - 1, copyTimestamp - versionCount));
    for await (const page of scanPages(session.gateway, table, range, { detail: 'columns' })) {
      const [obsoleteCells, overwrittenCells] = [new CellTable(page.data), new CellTable(page.data)];
      for (let row = 0; row < page.rowCount; row++) {
        const stagedColumns = stagedPage?.groupByColumn(stagedRows!.get(toBytesId(page.getKey(row))));
        let hasConcurrentCell = false;
        for (const cell of page.listCells(row)) {
          const isStaged = stagedColumns?.has(page.getColumnId(cell));
          const maxExpectedTimestamp = isStaged ? putTimestamp : maxOldTimestamp;
          hasConcurrentCell ||= maxExpectedTimestamp !== undefined && page.getTimestamp(cell)! > maxExpectedTimestamp;
          if (!isStaged) obsoleteCells.setTimestamp(obsoleteCells.copyCell(page, cell), maxOldTimestamp);
          else if (versionedFamilies.size > 0 && versionedFamilies.has(page.getFamily(cell))) {
            // The old cell would otherwise stay readable as an older version.
            overwrittenCells.setTimestamp(overwrittenCells.copyCell(page, cell), maxOverwrittenTimestamp);
          }
        }
        obsoleteCells.endRowWithKey(page, row);
        overwrittenCells.endRowWithKey(page, row);
        if (hasConcurrentCell) concurrentRowCount++;
      }
      await target.sendMutations('delete', obsoleteCells);
      await target.sendMutations('delete', overwrittenCells);
    }
  }

  let start = WHOLE_TABLE.start;
  for await (const page of scanPages(session.gateway, stagingTable, WHOLE_TABLE, { detail: 'values', versions })) {
    const stop = getNextKey(page.getKey(page.rowCount - 1));
    const requests = createPutRequests(page, versions, putTimestamp);
    await deleteOldCells({ start, stop }, page, requests.length);
    for (const request of requests) {
      if (putTimestamp === undefined) await awaitNextTick();
      await target.sendMutations('put', request);
    }
    start = stop;
  }
  await deleteOldCells({ start, stop: WHOLE_TABLE.stop });
  return concurrentRowCount;
}

/**
 * Drops the staging table. An incomplete copy is finished first, because the target would otherwise contain both old
 * and new rows.
 */
export async function dropStagingTable(
  cancellableSession: Session,
  spec: TargetSpec<'hbase'>,
  state: WriterState,
): Promise<void> {
  const { stagingTable, copyStatus } = state;
  const session = cancellableSession.withOptions(NO_SIGNAL);
  if (stagingTable === undefined || !(await session.gateway.describeTable(stagingTable))) return;
  if (copyStatus === 'begun') await publishStagingTable(session, stagingTable, spec, state);
  await session.gateway.dropTable(stagingTable);
}

/**
 * Returns one request for each version of `page`, oldest first. A row's newest version gets `timestamp`, and each older
 * version a timestamp that is 1 ms lower.
 */
function createPutRequests(page: CellTable, versions: number, timestamp: bigint | undefined): CellTable[] {
  const rows = versions === 1 ? page : expandVersions(page);
  const requests: CellTable[] = [];
  for (let row = rows.rowCount - 1, versionIndex = 0; row >= 0; row--) {
    versionIndex =
      row + 1 < rows.rowCount && rows.getKeyStart(row) === rows.getKeyStart(row + 1) ? versionIndex + 1 : 0;
    const request = (requests[versionIndex] ??= new CellTable(page.data));
    const versionTimestamp = timestamp === undefined ? undefined : timestamp - BigInt(versionIndex);
    for (const cell of rows.listCells(row)) request.setTimestamp(request.copyCell(rows, cell), versionTimestamp);
    request.endRowWithKey(rows, row);
  }
  return requests.reverse();
}
