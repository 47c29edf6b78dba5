// Accesses HBase through its Thrift2 gateway with the Apache Thrift library, independently of Forager's code.
import { connect } from 'node:net';
import thrift, { type TProtocol } from 'thrift';

const { TBinaryProtocol, TBufferedTransport, TFramedTransport, Thrift } = thrift;
const { Type } = Thrift;

interface HBase {
  port: number;
}

type Bytes = string | Buffer;
/** A number is encoded as an i32, a bigint as an i64, and an object as a struct keyed by field id. */
type ThriftValue =
  Bytes | number | bigint | boolean | ThriftValue[] | Map<string, string> | { [id: number]: ThriftValue | undefined };

type ThriftRowResult = { 1: Buffer; 2: (Record<1 | 2 | 3, Buffer> & { 4: bigint })[] };

interface StoredCell {
  key: Buffer;
  column: string;
  value: Buffer;
  timestamp: bigint;
}

export async function createTable(
  hbase: HBase,
  table: string,
  families: string[],
  { versions = 1, splits = [] as Bytes[], attributes = {}, familyAttributes = {} } = {},
): Promise<void> {
  const descriptor = {
    1: toThriftTableName(table),
    2: families.map((name) => ({
      1: name,
      2: new Map<string, string>(Object.entries(familyAttributes)),
      10: versions,
    })),
    3: new Map<string, string>(Object.entries(attributes)),
  };
  await callGateway(hbase, 'createTable', { 1: descriptor, 2: splits.length > 0 ? splits : undefined });
}

/** Returns the attributes of the first column family of `table`, such as `TTL`. */
export async function getFamilyAttributes(hbase: HBase, table: string): Promise<Record<string, string>> {
  const descriptor = (await callGateway(hbase, 'getTableDescriptor', { 1: toThriftTableName(table) })) as {
    2: { 2: Record<string, string> }[];
  };
  return descriptor[2][0]![2];
}

/**
 * Writes `rows`. Each has a key, cells by `family:qualifier`, and an optional timestamp that defaults to the server's
 * time.
 */
export async function putRows(
  hbase: HBase,
  table: string,
  rows: [key: Bytes, cells: Record<string, Bytes>, timestamp?: bigint][],
): Promise<void> {
  const puts = rows.map(([key, cells, timestamp]) => ({
    1: key,
    2: Object.entries(cells).map(([column, value]) => {
      const colonIndex = column.indexOf(':');
      return { 1: column.slice(0, colonIndex), 2: column.slice(colonIndex + 1), 3: value, 4: timestamp };
    }),
  }));
  await callGateway(hbase, 'putMultiple', { 1: table, 2: puts });
}

/** Deletes a row with a delete marker dated `timestamp`. */
export async function deleteRow(hbase: HBase, table: string, key: Bytes, timestamp: bigint): Promise<void> {
  await callGateway(hbase, 'deleteSingle', { 1: table, 2: { 1: key, 3: timestamp } });
}

/** Returns every cell in key and column order, newest version first. */
export async function scanCells(hbase: HBase, table: string, maxVersions = 1): Promise<StoredCell[]> {
  const scan = { 4: 10_000, 5: maxVersions };
  const rows = (await callGateway(hbase, 'getScannerResults', {
    1: table,
    2: scan,
    3: 1_000_000,
  })) as ThriftRowResult[];
  return rows.flatMap((row) =>
    row[2].map((cell) => ({
      key: row[1],
      column: [cell[1], cell[2]].join(':'),
      value: cell[3],
      timestamp: cell[4],
    })),
  );
}

/** Returns the newest cells, as `{ key: { 'family:qualifier': value } }`. */
export async function scanRows(
  hbase: HBase,
  table: string,
  encoding: 'utf8' | 'latin1' | 'hex' = 'utf8',
): Promise<Record<string, Record<string, string>>> {
  const rows: Record<string, Record<string, string>> = {};
  for (const { key, column, value } of await scanCells(hbase, table)) {
    (rows[key.toString(encoding)] ??= {})[column] = value.toString(encoding);
  }
  return rows;
}

/** Returns the descriptor of `table`, keyed by Thrift field id, and its region count. */
export async function describeTable(
  hbase: HBase,
  table: string,
): Promise<{ descriptor: unknown; regionCount: number }> {
  const regions = (await callGateway(hbase, 'getAllRegionLocations', { 1: table })) as unknown[];
  return {
    descriptor: await callGateway(hbase, 'getTableDescriptor', { 1: toThriftTableName(table) }),
    regionCount: regions.length,
  };
}

export async function listMatchingTables(hbase: HBase, substring: string): Promise<string[]> {
  const names = (await callGateway(hbase, 'getTableNamesByPattern', { 1: `.*${substring}.*`, 2: false })) as Record<
    1 | 2,
    Buffer
  >[];
  return names.map((name) => [name[1], name[2]].join(':').replace(/^default:/, ''));
}

/** Drops every table whose name contains `substring`. */
export async function dropHBaseTables(hbase: HBase, substring: string): Promise<void> {
  const dropTable = async (table: string) => {
    await callGateway(hbase, 'disableTable', { 1: toThriftTableName(table) });
    await callGateway(hbase, 'deleteTable', { 1: toThriftTableName(table) });
  };
  await Promise.all((await listMatchingTables(hbase, substring)).map(dropTable));
}

function toThriftTableName(table: string): ThriftValue {
  const [qualifier, namespace = 'default'] = table.split(':').reverse();
  return { 1: namespace, 2: qualifier };
}

async function callGateway({ port }: HBase, method: string, parameters: ThriftValue): Promise<unknown> {
  const socket = connect(port, '127.0.0.1');
  const output = new TBinaryProtocol(new TBufferedTransport(undefined, (bytes) => socket.end(bytes!)));
  output.writeMessageBegin(method, Thrift.MessageType.CALL, 0);
  writeValue(output, parameters);
  output.flush();
  // The socket is half-closed after the call, so the gateway responds and then closes the connection.
  const input = new TBinaryProtocol(new TFramedTransport(Buffer.concat(await socket.toArray())));
  input.readMessageBegin();
  const { 0: result, ...failures } = readValue(input, Type.STRUCT) as Record<number, Buffer | Record<number, Buffer>>;
  for (const failure of Object.values(failures)) {
    throw new Error(`${method} failed: ${String(Buffer.isBuffer(failure) ? failure : failure[1])}`);
  }
  return result;
}

function getThriftType(value: ThriftValue): thrift.Thrift.Type {
  if (typeof value === 'string' || Buffer.isBuffer(value)) return Type.STRING;
  if (value instanceof Map) return Type.MAP;
  if (typeof value === 'object') return Array.isArray(value) ? Type.LIST : Type.STRUCT;
  return typeof value === 'number' ? Type.I32 : typeof value === 'bigint' ? Type.I64 : Type.BOOL;
}

function writeValue(output: TProtocol, value: ThriftValue): void {
  if (typeof value === 'string' || Buffer.isBuffer(value)) return output.writeBinary(Buffer.from(value));
  if (typeof value === 'number') return output.writeI32(value);
  if (typeof value === 'boolean') return output.writeBool(value);
  if (typeof value === 'bigint') {
    for (const word of [value >> 32n, value]) output.writeI32(Number(BigInt.asIntN(32, word)));
  } else if (value instanceof Map) {
    output.writeMapBegin(Type.STRING, Type.STRING, value.size);
    for (const text of [...value].flat()) writeValue(output, text);
  } else if (Array.isArray(value)) {
    output.writeListBegin(getThriftType(value[0]!), value.length);
    for (const element of value) writeValue(output, element);
  } else {
    for (const [id, field] of Object.entries(value)) {
      if (field === undefined) continue;
      output.writeFieldBegin(id, getThriftType(field), Number(id));
      writeValue(output, field);
    }
    output.writeFieldStop();
  }
}

function readValue(input: TProtocol, type: thrift.Thrift.Type): unknown {
  if (type === Type.STRING) return input.readBinary();
  if (type === Type.I64) return (BigInt(input.readI32()) << 32n) | BigInt(input.readI32() >>> 0);
  if (type === Type.I32) return input.readI32();
  if (type === Type.LIST) {
    const { etype, size } = input.readListBegin();
    return Array.from({ length: size }, () => readValue(input, etype));
  }
  if (type === Type.MAP) {
    const readEntry = () => [String(input.readBinary()), String(input.readBinary())];
    return Object.fromEntries(Array.from({ length: input.readMapBegin().size }, readEntry));
  }
  if (type !== Type.STRUCT) return input.skip(type);
  const struct: Record<number, unknown> = {};
  for (let field; (field = input.readFieldBegin()).ftype !== Type.STOP;)
    struct[field.fid] = readValue(input, field.ftype);
  return struct;
}
