import { ForagerError } from '#shared/model/errors.ts';
import { ByteWriter } from '#shared/values/bytes.ts';
import { getNextKey, isAscendingWithin } from '../read/key-range.ts';
import {
  toBytesId,
  CELL_STRIDE,
  CellTable,
  FAMILY,
  QUALIFIER,
  TIMESTAMP_HIGH,
  TIMESTAMP_LOW,
  VALUE,
} from './cell-table.ts';
import type { ConnectionPool } from './connection-pool.ts';
import { addAttributesFromText } from './descriptor-text.ts';
import { ADMIN_TIMEOUT_MS, FILTERS, RAW_SCAN_ATTRIBUTES, toTtlSeconds, TTL_FOREVER } from './gateway.ts';
import type {
  CellsWithMarkers,
  Family,
  Gateway,
  KeyRange,
  MarkerKeySelector,
  ReadOptions,
  TableDescriptor,
} from './gateway.ts';
import { readRows } from './read-rows.ts';
import type { WireReader, WireStruct } from './wire-reader.ts';
import { BYTES, STRUCT, type WireWriter } from './wire-writer.ts';

// Field ids are those of `Hbase.thrift` in HBase's thrift package.

const COLON = 0x3a;
/** A family name that cannot exist, because HBase rejects names that start with a dot. */
const MISSING_FAMILY = '.forager';

/** Decodes a list of TRowResult, whose cells are a map keyed by `family:qualifier`. */
const readResults = (reply: WireReader) => readRows(reply, 'map', readCell);

function readCell(reply: WireReader, table: CellTable): void {
  const cell = table.addCell();
  const start = reply.readSpan();
  let colonOffset = start;
  while (colonOffset < reply.offset && reply.bytes[colonOffset] !== COLON) colonOffset++;
  table.setSpan(cell + FAMILY, start, colonOffset);
  table.setSpan(cell + QUALIFIER, Math.min(colonOffset + 1, reply.offset), reply.offset);
  for (let fieldId = reply.readFieldId(0); fieldId >= 0; fieldId = reply.readFieldId(fieldId)) {
    if (fieldId === 1) table.setSpan(cell + VALUE, reply.readSpan(), reply.offset);
    else if (fieldId !== 2) reply.readValue();
    else {
      table.cells[cell + TIMESTAMP_LOW] = reply.readI64();
      table.cells[cell + TIMESTAMP_HIGH] = reply.highBits;
    }
  }
}

function writeColumn(request: WireWriter, fieldId: number, { data, cells }: CellTable, cell: number): WireWriter {
  const [familyStart, familyEnd] = [cells[cell + FAMILY]!, cells[cell + FAMILY + 1]!];
  const [qualifierStart, qualifierEnd] = [cells[cell + QUALIFIER]!, cells[cell + QUALIFIER + 1]!];
  const { out } = request.beginBytes(fieldId, familyEnd - familyStart + 1 + qualifierEnd - qualifierStart);
  out.writeBytes(data, familyStart, familyEnd);
  out.writeByte(COLON);
  out.writeBytes(data, qualifierStart, qualifierEnd);
  return request;
}

export class Thrift1Gateway implements Gateway {
  readonly name = 'Thrift1';
  readonly #pool: ConnectionPool;

  constructor(pool: ConnectionPool) {
    this.#pool = pool;
  }

  async listTables(): Promise<string[]> {
    return (await this.#pool.executeCall<Buffer[]>({ method: 'getTableNames' })).map(String);
  }

  async describeTable(table: string): Promise<TableDescriptor | undefined> {
    try {
      const columns = await this.#callTableMethod<[Buffer, WireStruct][]>('getColumnDescriptors', table);
      const families = columns.map(([name, column]) => ({
        name: String(name).slice(0, -1),
        versions: column[2] as number,
        ttlSeconds: toTtlSeconds(column[9] as number),
      }));
      return { families, attributes: {} };
    } catch (error) {
      // In some versions, the exception for a missing table contains only the table name.
      if ((await this.listTables()).includes(table.replace(/^default:/, ''))) throw error;
      return undefined;
    }
  }

  /**
   * Thrift1 has no method that returns attributes, so this parses the descriptor from the exception for a get of a
   * missing family.
   */
  async fetchAttributes(table: string, descriptor: TableDescriptor): Promise<TableDescriptor> {
    const text = await this.#pool.executeCall({
      method: 'get',
      table,
      write: (request) => request.writeText(1, table).writeText(2, MISSING_FAMILY).writeText(3, `${MISSING_FAMILY}:`),
      read: () => '',
      readException: (text) => (text.includes(MISSING_FAMILY) ? text : undefined),
    });
    return addAttributesFromText(descriptor, text);
  }

  async listRegionStartKeys(table: string): Promise<Uint8Array[]> {
    const regions = await this.#callTableMethod<Record<number, Buffer>[]>('getTableRegions', table);
    return regions.map((region) => region[1] ?? Buffer.alloc(0));
  }

  async getClusterId(): Promise<string | undefined> {
    return (await this.#pool.executeCall<Buffer | undefined>({ method: 'getClusterId' }))?.toString();
  }

  async createTable(table: string, families: Family[]): Promise<void> {
    const writeRequest = (request: WireWriter) => {
      request.writeText(1, table).beginList(2, STRUCT, families.length);
      // The Thrift1 defaults disable the Bloom filter and the block cache, unlike the HBase defaults.
      for (const { name, versions } of families) {
        request
          .writeText(1, `${name}:`)
          .writeI32(2, versions)
          .writeText(3, 'NONE')
          .writeText(5, 'ROW')
          .writeBool(8, true)
          .writeI32(9, TTL_FOREVER)
          .endStruct();
      }
    };
    await this.#pool.executeCall({ method: 'createTable', table, write: writeRequest, timeoutMs: ADMIN_TIMEOUT_MS });
  }

  async dropTable(table: string): Promise<void> {
    if (await this.#callTableMethod('isTableEnabled', table)) await this.#callTableMethod('disableTable', table);
    await this.#callTableMethod('deleteTable', table);
  }

  async scan(table: string, range: KeyRange, rowLimit: number, readOptions: ReadOptions): Promise<CellTable> {
    return this.#fetchOlderVersions(table, await this.#scanRanges(table, [range], rowLimit, readOptions), readOptions);
  }

  /**
   * Returns the first `rowLimit` rows of each of `ranges`. The scans are pipelined on one connection. Each gateway
   * numbers its own scanners, so a load balancer without affinity can return a page of another scan. That error is not
   * retried, because such a page is not always detectable.
   */
  async #scanRanges(table: string, ranges: KeyRange[], rowLimit: number, readOptions: ReadOptions): Promise<CellTable> {
    const createMismatchError = () => new ForagerError('fatal', 'hbase.scannerMismatch', { table });
    const readException = (text: string) => {
      if (/scanner ID is invalid/i.test(text)) throw createMismatchError();
      return undefined;
    };
    const pages = await this.#pool.pipelineCalls((send) => {
      const scanRange = async ({ start, stop }: KeyRange) => {
        const writeScan = (request: WireWriter) => {
          request.writeText(1, table).beginStruct(2).writeBytes(1, start).writeBytes(2, stop).writeI32(5, rowLimit);
          if (readOptions.detail !== 'values') request.writeText(6, FILTERS[readOptions.detail]);
          request.writeBool(10, false).endStruct();
          if (readOptions.includesMarkers) request.writeTextMap(3, RAW_SCAN_ATTRIBUTES);
        };
        const scannerId = await send<number>({ method: 'scannerOpenWithScan', table, write: writeScan });
        const writeRequest = (request: WireWriter) => request.writeI32(1, scannerId).writeI32(2, rowLimit);
        const [page] = await Promise.all([
          send({ method: 'scannerGetList', table, write: writeRequest, read: readResults, readException }),
          send({ method: 'scannerClose', table, write: (request) => request.writeI32(1, scannerId), readException }),
        ]);
        if (!isAscendingWithin(page, { start, stop })) throw createMismatchError();
        return page;
      };
      return Promise.all(ranges.map(scanRange));
    });
    return CellTable.joinTables(pages);
  }

  async get(table: string, keys: Uint8Array[], readOptions: ReadOptions): Promise<CellTable> {
    const writeRequest = (request: WireWriter) => {
      request.writeText(1, table).beginList(2, BYTES, keys.length);
      for (const key of keys) request.writeElement(key);
      if (readOptions.includesMarkers) request.writeTextMap(3, RAW_SCAN_ATTRIBUTES);
    };
    const latestCells = await this.#pool.executeCall({
      method: 'getRows',
      table,
      write: writeRequest,
      read: readResults,
    });
    return this.#fetchOlderVersions(table, latestCells, readOptions);
  }

  /**
   * A raw get in Thrift1 returns only the oldest entry of each column, without its type. This method uses a raw get to
   * find the rows with a deleted column, then reads the newest entries of each such row with a raw scan.
   */
  async getWithMarkers(table: string, keys: Uint8Array[], selectKeys: MarkerKeySelector): Promise<CellsWithMarkers> {
    const stored = await this.get(table, keys, { detail: 'columns' });
    const selectedIds = selectKeys(stored);
    const selectedKeys = keys.filter((key) => selectedIds.has(toBytesId(key)));
    if (selectedKeys.length === 0) return { stored, markers: new CellTable(stored.data) };
    const readOptions = { detail: 'columns', includesMarkers: true } as const;
    const rawCells = await this.get(table, selectedKeys, readOptions);
    const storedRows = stored.indexRowsByKey();
    const ranges = [...rawCells.indexRowsByKey()]
      .filter(([key, row]) => rawCells.listCells(row).length !== stored.groupByColumn(storedRows.get(key)).size)
      .map(([, row]) => ({ start: rawCells.getKey(row), stop: getNextKey(rawCells.getKey(row)) }));
    const markers = await this.#scanRanges(table, ranges, 1, readOptions);
    if (markers.rowCount === 0) return { stored, markers };
    // Reads the scanned rows again. A put by another writer since the first get would otherwise be misread as a delete
    // marker, and a row that was deleted since then would appear to exist.
    const scannedRows = markers.indexRowsByKey();
    const scannedKeys = [...scannedRows.values()].map((row) => markers.getKey(row));
    const currentCells = await this.get(table, scannedKeys, { detail: 'columns' });
    const otherCells = stored.filterCells((_, row) => !scannedRows.has(toBytesId(stored.getKey(row))));
    return { stored: CellTable.joinTables([otherCells, currentCells]), markers };
  }

  put(table: string, cells: CellTable, fromRow: number, toRow: number): Promise<void> {
    return this.#mutateRows(table, cells, fromRow, toRow, 'put');
  }

  delete(table: string, cells: CellTable, fromRow: number, toRow: number): Promise<void> {
    return this.#mutateRows(table, cells, fromRow, toRow, 'delete');
  }

  /** Sends one call for each distinct row timestamp, because a Thrift1 call takes only one timestamp. */
  async #mutateRows(
    tableName: string,
    table: CellTable,
    fromRow: number,
    toRow: number,
    kind: 'put' | 'delete',
  ): Promise<void> {
    const rowsByTimestamp = new Map<bigint | undefined, number[]>();
    for (let row = fromRow; row < toRow; row++) {
      const timestamp = table.getTimestamp(table.getFirstCell(row));
      if (!rowsByTimestamp.get(timestamp)?.push(row)) rowsByTimestamp.set(timestamp, [row]);
    }
    const calls = [...rowsByTimestamp].map(([timestamp, rows]) => ({
      method: timestamp === undefined ? 'mutateRows' : 'mutateRowsTs',
      table: tableName,
      expectedBytes: table.estimateWireBytes(rows[0]!, rows[0]! + 1) * rows.length,
      write(request: WireWriter) {
        request.writeText(1, tableName).beginList(2, STRUCT, rows.length);
        for (const row of rows) writeMutations(request, table, row, kind);
        if (timestamp !== undefined) request.writeI64(3, timestamp);
      },
    }));
    await this.#pool.pipelineCalls((send) => Promise.all(calls.map(send)));
  }

  /**
   * Returns `latestCells` with up to `versions` versions of each cell. Thrift1 scans only the newest version, so older
   * versions require one call per cell.
   */
  async #fetchOlderVersions(
    tableName: string,
    latestCells: CellTable,
    { versions = 1 }: ReadOptions,
  ): Promise<CellTable> {
    if (versions === 1) return latestCells;
    const versionsByRow = await this.#pool.pipelineCalls((send) => {
      const fetchCellVersions = (row: number, cell: number) =>
        send<WireStruct[]>({
          method: 'getVer',
          table: tableName,
          write: (request) =>
            writeColumn(
              request.writeText(1, tableName).writeBytes(2, latestCells.getKey(row)),
              3,
              latestCells,
              cell,
            ).writeI32(4, versions),
        });
      const fetchRowVersions = (row: number) =>
        Promise.all(latestCells.listCells(row).map((cell) => fetchCellVersions(row, cell)));
      return Promise.all(Array.from({ length: latestCells.rowCount }, (_, row) => fetchRowVersions(row)));
    });
    const out = new ByteWriter(latestCells.data.length * 2);
    out.writeBytes(latestCells.data);
    const allVersions = new CellTable(latestCells.data);
    versionsByRow.forEach((columns, row) => {
      latestCells.listCells(row).forEach((sourceCell, index) => {
        for (const version of columns[index]!) {
          const [cell, start] = [allVersions.copyCell(latestCells, sourceCell), out.length];
          out.writeBytes(version[1] as Buffer);
          allVersions.setSpan(cell + VALUE, start, out.length);
          allVersions.setTimestamp(cell, version[2] as bigint);
        }
      });
      // A row deleted since the scan is retained without cells, because a short page would signal the end of the range.
      allVersions.endRow(latestCells.getKeyStart(row), latestCells.getKeyEnd(row));
    });
    allVersions.data = out.getBytes();
    return allVersions;
  }

  #callTableMethod<Result>(method: string, table: string): Promise<Result> {
    return this.#pool.executeCall({
      method,
      table,
      write: (request) => request.writeText(1, table),
      timeoutMs: ADMIN_TIMEOUT_MS,
    });
  }
}

/** Encodes `row` as a BatchMutation. `writeToWAL` has its default value, true. */
function writeMutations(request: WireWriter, table: CellTable, row: number, kind: 'put' | 'delete'): void {
  const { data, cells } = table;
  const [firstCell, endCell] = [table.getFirstCell(row), table.getEndCell(row)];
  request
    .writeBytes(1, data, table.getKeyStart(row), table.getKeyEnd(row))
    .beginList(2, STRUCT, (endCell - firstCell) / CELL_STRIDE);
  for (let cell = firstCell; cell < endCell; cell += CELL_STRIDE) {
    if (kind === 'delete') request.writeBool(1, true);
    writeColumn(request, 2, table, cell);
    if (kind === 'put') request.writeBytes(3, data, cells[cell + VALUE], cells[cell + VALUE + 1]);
    request.endStruct();
  }
  request.endStruct();
}
