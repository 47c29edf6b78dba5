import thrift, { type TProtocol } from 'thrift';
import { ForagerError } from '#shared/model/errors.ts';
import { formatAddress } from '../address.ts';
import { createThriftProtocolError } from '../network-error.ts';
import { withAbortSignal } from '../timeout.ts';
import type { ThriftProtocolName } from './message-scanner.ts';
import type { ThriftChannel } from './stream-channel.ts';

const { TBinaryProtocol, TBufferedTransport, TCompactProtocol, TFramedTransport, Thrift } = thrift;

export interface ThriftCall<Result> {
  method: string;
  protocol?: ThriftProtocolName;
  /** The arguments struct including its stop byte: a function that writes it to the protocol, or the encoded bytes. */
  arguments: ((output: TProtocol) => void) | Uint8Array;
  /** Reads the result struct, either from `input` or directly from `bytes`, which start at that struct. */
  readResult(input: TProtocol, bytes: Buffer): Result;
  /** The read timeout. The default is two minutes, and 0 disables it. */
  timeoutMs?: number;
  /** Aborts the wait for the reply. The call continues on the server, and the channel remains usable. */
  signal?: AbortSignal;
}

const DEFAULT_READ_TIMEOUT_MS = 120_000;

export async function callThriftMethod<Result>(channel: ThriftChannel, call: ThriftCall<Result>): Promise<Result> {
  call.signal?.throwIfAborted();
  const Protocol = call.protocol === 'compact' ? TCompactProtocol : TBinaryProtocol;
  let encodedBytes: Buffer = Buffer.alloc(0);
  const output = new Protocol(new TBufferedTransport(undefined, (bytes) => (encodedBytes = bytes ?? encodedBytes)));
  // Replies arrive in request order, so the sequence number is always 0.
  output.writeMessageBegin(call.method, Thrift.MessageType.CALL, 0);
  if (typeof call.arguments === 'function') call.arguments(output);
  output.flush();
  const message = typeof call.arguments === 'function' ? encodedBytes : Buffer.concat([encodedBytes, call.arguments]);

  const reply = await withAbortSignal(
    channel.exchange(message, call.timeoutMs ?? DEFAULT_READ_TIMEOUT_MS),
    call.signal,
  );
  const params = { address: formatAddress(channel.address), method: call.method };
  const transport = new TFramedTransport(reply) as thrift.TFramedTransport & { readPos: number };
  const input = new Protocol(transport);
  let messageType;
  try {
    messageType = input.readMessageBegin().mtype;
  } catch (error) {
    throw createThriftProtocolError(params, (error as Error).message);
  }
  if (messageType !== Thrift.MessageType.EXCEPTION) return call.readResult(input, reply.subarray(transport.readPos));
  const exception = new Thrift.TApplicationException();
  exception.read(input);
  throw new ForagerError('fatal', 'net.thrift.refused', params, exception.message).withReason('application-exception');
}
