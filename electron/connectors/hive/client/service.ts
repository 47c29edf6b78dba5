import { thrift as hive } from 'hive-driver';
import thrift, { type TProtocol } from 'thrift';
import type { Endpoint } from '#shared/model/connection.ts';
import { callThriftMethod } from '#electron/net/thrift/call.ts';
import type { ThriftChannel } from '#electron/net/thrift/stream-channel.ts';
import { decodeRowSet, type RowSet } from './decode-row-set.ts';
import { createServerError, type Status } from './server-error.ts';

export interface SessionHandle {
  sessionId: { guid: Buffer; secret: Buffer };
}

/** An operation handle. Its other fields are opaque and are only sent back to the server. */
export interface OperationHandle {
  hasResultSet?: boolean;
}

interface OperationStatus extends Omit<Status, 'statusCode'> {
  operationState: number;
  numModifiedRows: { valueOf(): number } | null;
}

interface ColumnDescription {
  columnName: string;
  typeDesc: { types: { primitiveEntry: PrimitiveEntry | null }[] };
}

export interface PrimitiveEntry {
  type: number;
  typeQualifiers: { qualifiers: Record<string, { i32Value: number | null }> } | null;
}

type SessionRef = { sessionHandle: SessionHandle };
type OperationRef = { operationHandle: OperationHandle };

/** The request and response types of each TCLIService method that Forager calls. */
interface ServiceMethods {
  OpenSession: [
    { client_protocol: number; username?: string; configuration: Record<string, string> },
    SessionRef & { serverProtocolVersion: number },
  ];
  CloseSession: [SessionRef, object];
  GetInfo: [SessionRef & { infoType: number }, { infoValue: { stringValue: string } }];
  GetTables: [SessionRef & { schemaName: string }, OperationRef];
  ExecuteStatement: [
    SessionRef & { statement: string | Buffer; runAsync: boolean; confOverlay?: Record<string, string> },
    OperationRef,
  ];
  GetOperationStatus: [OperationRef & { getProgressUpdate: false }, OperationStatus];
  GetResultSetMetadata: [OperationRef, { schema: { columns: ColumnDescription[] } }];
  CancelOperation: [OperationRef, object];
  CloseOperation: [OperationRef, object];
}

interface ThriftStruct {
  read(input: TProtocol): void;
  write(output: TProtocol): void;
}

const structConstructors = hive.TCLIService_types as Record<string, new (fields?: object) => ThriftStruct>;
const STILL_EXECUTING = 2;
const FETCH_NEXT = 0;
/** Compiling a statement or finding the next matching row can take far longer than the default timeout. */
const SLOW_METHODS = new Set(['ExecuteStatement', 'FetchResults', 'GetTables']);
const SLOW_METHOD_TIMEOUT_MS = 3_600_000;

/** A TCLIService client over one channel. A response with an error status is thrown as a `ForagerError`. */
export class HiveService {
  readonly channel: ThriftChannel;
  readonly endpoint: Endpoint;

  constructor(channel: ThriftChannel, endpoint: Endpoint) {
    this.channel = channel;
    this.endpoint = endpoint;
  }

  async callMethod<Method extends keyof ServiceMethods>(
    method: Method,
    request: ServiceMethods[Method][0],
  ): Promise<ServiceMethods[Method][1]> {
    const response = await this.#sendRequest(method, request, (input) => {
      input.readStructBegin();
      input.readFieldBegin();
      return readStruct<ServiceMethods[Method][1] & { status: Status }>(`T${method}Resp`, input);
    });
    this.#assertSuccess(response.status);
    return response;
  }

  /**
   * Fetches up to `maxRows` rows and decodes them directly from the frame, because the driver's decoder rounds numbers
   * and allocates a string per cell.
   */
  async fetchResults(
    operationHandle: OperationHandle,
    maxRows: number,
    resultKind: 'rows' | 'log' = 'rows',
  ): Promise<RowSet> {
    const request = { operationHandle, orientation: FETCH_NEXT, maxRows, fetchType: resultKind === 'log' ? 1 : 0 };
    return this.#sendRequest('FetchResults', request, (input, bytes) => {
      // The result struct's first field is the response, whose first field is the status.
      input.readFieldBegin();
      input.readFieldBegin();
      this.#assertSuccess(readStruct<Status>('TStatus', input));
      return decodeRowSet(bytes);
    });
  }

  #sendRequest<Result>(method: string, request: object, readResult: (input: TProtocol, bytes: Buffer) => Result) {
    const writeArguments = (output: TProtocol) => {
      output.writeFieldBegin('req', thrift.Thrift.Type.STRUCT, 1);
      new structConstructors[`T${method}Req`]!(request).write(output);
      output.writeFieldStop();
    };
    const timeoutMs = SLOW_METHODS.has(method) ? SLOW_METHOD_TIMEOUT_MS : undefined;
    return callThriftMethod(this.channel, { method, arguments: writeArguments, readResult, timeoutMs });
  }

  #assertSuccess(status: Status): void {
    if (status.statusCode <= STILL_EXECUTING) return;
    const error = createServerError(status, this.endpoint);
    if (error.record.class === 'connection') this.channel.close();
    throw error;
  }
}

function readStruct<Fields>(name: string, input: TProtocol): Fields {
  const struct = new structConstructors[name]!();
  struct.read(input);
  return struct as Fields;
}
