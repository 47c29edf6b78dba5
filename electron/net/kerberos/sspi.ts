import koffi from 'koffi';
import { ForagerError } from '#shared/model/errors.ts';
import { createKerberosError } from './kerberos-error.ts';
import { copyNativeBytes, bindNativeFunction, type Pointer } from './native.ts';
import type { ContextRequest, SecurityContext } from './security-context.ts';
import { assertLogonPrincipal } from './windows-principal.ts';

// Kerberos through SSPI on 64-bit Windows. Structs are passed as plain buffers, because the calls modify them in place.

const library = koffi.load('secur32.dll');
const bindSspiFunction = (name: string, parameters: string) =>
  bindNativeFunction(library, `uint32_t __stdcall ${name}(${parameters})`);
const acquireCredential = bindSspiFunction(
  'AcquireCredentialsHandleW',
  'str16, str16, uint32_t, void *, void *, void *, void *, void *, void *',
);
const initContext = bindSspiFunction(
  'InitializeSecurityContextW',
  'void *, void *, str16, uint32_t, uint32_t, uint32_t, void *, uint32_t, void *, void *, void *, void *',
);
const queryContext = bindSspiFunction('QueryContextAttributesW', 'void *, uint32_t, void *');
const encryptMessage = bindSspiFunction('EncryptMessage', 'void *, uint32_t, void *, uint32_t');
const decryptMessage = bindSspiFunction('DecryptMessage', 'void *, void *, uint32_t, void *');
const deleteContext = bindSspiFunction('DeleteSecurityContext', 'void *');
const freeCredential = bindSspiFunction('FreeCredentialsHandle', 'void *');

const [OK, CONTINUE] = [0, 0x90312];
const [DATA, TOKEN, PADDING, STREAM] = [1, 2, 9, 10];
const OUTBOUND = 2;
const NATIVE_BYTE_ORDER = 0x10;
const SIZES_ATTRIBUTE = 0;
const SIGN_ONLY = 0x80000001;
/** Requests mutual authentication, sequence numbers, confidentiality and integrity. The ticket is never delegated. */
const FLAGS = 0x2 | 0x8 | 0x10 | 0x10000;
const MAX_TOKEN_BYTES = 65_535;
const ERROR_NAMES: Record<number, string> = {
  0x80090303: 'SEC_E_TARGET_UNKNOWN',
  0x8009030e: 'SEC_E_NO_CREDENTIALS',
  0x80090311: 'SEC_E_NO_AUTHENTICATING_AUTHORITY',
  0x80090317: 'SEC_E_CONTEXT_EXPIRED',
  0x80090324: 'SEC_E_TIME_SKEW',
};

/** Builds a SecBufferDesc that points to one SecBuffer for each of `parts`. */
function createBufferDescriptor(...parts: [type: number, bytes: Buffer][]) {
  const entries = Buffer.alloc(parts.length * 16);
  parts.forEach(([type, bytes], index) => {
    entries.writeUInt32LE(bytes.length, index * 16);
    entries.writeUInt32LE(type, index * 16 + 4);
    if (bytes.length > 0) entries.writeBigUInt64LE(koffi.address(bytes), index * 16 + 8);
  });
  const descriptor = Buffer.alloc(16);
  descriptor.writeUInt32LE(parts.length, 4);
  descriptor.writeBigUInt64LE(koffi.address(entries), 8);
  const readPointer = (index: number): Pointer => entries.readBigUInt64LE(index * 16 + 8);
  // The `read` closure references `parts`, which prevents their garbage collection during the native call.
  return {
    descriptor,
    read: () => parts.map((_, index) => copyNativeBytes(readPointer(index), entries.readUInt32LE(index * 16))),
  };
}

export function createSecurityContext(request: ContextRequest): SecurityContext {
  if (request.keytab) throw new ForagerError('usage', 'net.kerberos.keytabUnsupported');
  if (request.principal) assertLogonPrincipal(request.principal, process.env);
  const [credential, context, expiry, contextAttributes] = [
    Buffer.alloc(16),
    Buffer.alloc(16),
    Buffer.alloc(8),
    Buffer.alloc(4),
  ];
  let pendingStep: Promise<unknown> = Promise.resolve();

  function checkStatus(status: number): number {
    if (status === OK || status === CONTINUE) return status;
    throw createKerberosError(ERROR_NAMES[status] ?? `0x${status.toString(16)}`, request);
  }

  async function runStep(challenge?: Buffer) {
    // Uses the Kerberos package, because Negotiate could fall back to NTLM. Servers that request Negotiate also accept
    // a raw Kerberos token.
    if (!challenge)
      checkStatus(acquireCredential(null, 'Kerberos', OUTBOUND, null, null, null, null, credential, expiry));
    const inputBuffers = challenge && createBufferDescriptor([TOKEN, challenge]);
    const outputBuffers = createBufferDescriptor([TOKEN, Buffer.alloc(MAX_TOKEN_BYTES)]);
    const contextArguments = [request.service, FLAGS, 0, NATIVE_BYTE_ORDER, inputBuffers?.descriptor ?? null, 0];
    const outputArguments = [context, outputBuffers.descriptor, contextAttributes, expiry];
    const status = checkStatus(
      await initContext.callAsync(credential, inputBuffers ? context : null, ...contextArguments, ...outputArguments),
    );
    return { token: Buffer.concat(outputBuffers.read()), established: status === OK };
  }

  function releaseHandles() {
    deleteContext(context);
    freeCredential(credential);
  }

  return {
    step: (challenge) => (pendingStep = runStep(challenge)),
    wrap(bytes, encrypt) {
      const sizes = Buffer.alloc(16);
      checkStatus(queryContext(context, SIZES_ATTRIBUTE, sizes));
      const [padding, trailer] = [Buffer.alloc(sizes.readUInt32LE(8)), Buffer.alloc(sizes.readUInt32LE(12))];
      const message = createBufferDescriptor([TOKEN, trailer], [DATA, Buffer.from(bytes)], [PADDING, padding]);
      checkStatus(encryptMessage(context, encrypt ? 0 : SIGN_ONLY, message.descriptor, 0));
      return Buffer.concat(message.read());
    },
    unwrap(bytes) {
      const message = createBufferDescriptor([STREAM, bytes], [DATA, Buffer.alloc(0)]);
      checkStatus(decryptMessage(context, message.descriptor, 0, contextAttributes));
      return message.read()[1]!;
    },
    release: () => void pendingStep.then(releaseHandles, releaseHandles),
  };
}
