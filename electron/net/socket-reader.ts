import type { Duplex } from 'node:stream';
import { type Address, formatAddress } from './address.ts';
import { ByteQueue } from './byte-queue.ts';
import { toNetworkError, createConnectionResetError } from './network-error.ts';
import { countReceivedChunk } from './received-chunks.ts';

/** Reads exact byte counts from a socket during a handshake, regardless of chunk boundaries. */
export class SocketReader {
  readonly #queue = new ByteQueue();
  readonly #socket: Duplex;
  readonly #address: Address;
  #error?: Error;
  #notifyReader = () => {};

  constructor(socket: Duplex, address: Address) {
    this.#socket = socket;
    this.#address = address;
    socket.on('data', this.#onData).on('error', this.#onError).on('end', this.#onClose).on('close', this.#onClose);
    socket.resume();
    if (socket.destroyed) this.#onClose();
  }

  async read(byteCount: number): Promise<Buffer> {
    while (this.#queue.length < byteCount) {
      if (this.#error) throw this.#error;
      await new Promise<void>((resolve) => (this.#notifyReader = resolve));
    }
    return this.#queue.dequeue(byteCount);
  }

  /** Pauses the socket and stops reading from it, so that another reader can use it. */
  release(): void {
    this.#socket.pause();
    this.#socket.off('data', this.#onData).off('end', this.#onClose).off('close', this.#onClose);
  }

  readonly #onData = (chunk: Buffer) => {
    countReceivedChunk();
    this.#queue.push(chunk);
    this.#notifyReader();
  };

  readonly #onError = (error: Error) => {
    this.#error ??= toNetworkError(error, this.#address);
    this.#notifyReader();
  };

  readonly #onClose = () => this.#onError(createConnectionResetError({ address: formatAddress(this.#address) }));
}
