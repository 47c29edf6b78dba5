import { promisify } from 'node:util';
import koffi, { type LibraryHandle } from 'koffi';

// The default stack size of an asynchronous call is too small for the DNS resolver and the ciphers that Kerberos uses.
koffi.config({ async_stack_size: 1 << 20, resident_async_pools: 1 });

export type Pointer = bigint | null;

/**
 * Binds a C function that returns a status code. Use `callAsync` on the result for a call that may block on the
 * network.
 */
export function bindNativeFunction(library: LibraryHandle, prototype: string) {
  const nativeFunction = library.func(prototype);
  const callSync = (...args: unknown[]) => nativeFunction(...args) as number;
  const callAsync = promisify(nativeFunction.async) as (...args: unknown[]) => Promise<number>;
  return Object.assign(callSync, { callAsync });
}

/** Copies `length` bytes from `pointer`, because Electron does not allow a buffer that is backed by external memory. */
export function copyNativeBytes(pointer: Pointer, length: number): Buffer {
  const bytes = length > 0 ? (koffi.decode(pointer, 'uint8_t', length) as Uint8Array) : new Uint8Array(0);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
