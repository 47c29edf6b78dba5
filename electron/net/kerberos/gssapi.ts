import { createHash } from 'node:crypto';
import koffi from 'koffi';
import { ForagerError } from '#shared/model/errors.ts';
import { createKerberosError } from './kerberos-error.ts';
import { copyNativeBytes, bindNativeFunction, type Pointer } from './native.ts';
import type { ContextRequest, SecurityContext } from './security-context.ts';

const isMac = process.platform === 'darwin';
const library = koffi.load(isMac ? '/System/Library/Frameworks/GSS.framework/GSS' : 'libgssapi_krb5.so.2');

koffi.struct('gss_buffer', { length: 'size_t', value: 'void *' });
// Apple's headers pack the OID struct on Intel processors.
(isMac && process.arch === 'x64' ? koffi.pack : koffi.struct)('gss_oid', { length: 'uint32_t', elements: 'void *' });
koffi.struct('gss_pair', { key: 'const char *', value: 'const char *' });
koffi.struct('gss_store', { count: 'uint32_t', elements: 'gss_pair *' });

const bindGssFunction = (name: string, parameters: string) =>
  bindNativeFunction(library, `uint32_t gss_${name}(_Out_ uint32_t *, ${parameters})`);
const importName = bindGssFunction('import_name', 'gss_buffer *, gss_oid *, _Out_ void **');
const CREDENTIAL_PARAMETERS = '_Out_ void **, void *, void *';
const acquireCredential = bindGssFunction('acquire_cred', `void *, uint32_t, void *, int, ${CREDENTIAL_PARAMETERS}`);
const acquireFromKeytab = isMac
  ? undefined
  : bindGssFunction('acquire_cred_from', `void *, uint32_t, void *, int, gss_store *, ${CREDENTIAL_PARAMETERS}`);
const initContext = bindGssFunction(
  'init_sec_context',
  'void *, _Inout_ void **, void *, gss_oid *, uint32_t, uint32_t, void *, gss_buffer *, void *, _Out_ gss_buffer *, void *, void *',
);
const wrapMessage = bindGssFunction('wrap', 'void *, int, uint32_t, gss_buffer *, void *, _Out_ gss_buffer *');
const unwrapMessage = bindGssFunction('unwrap', 'void *, gss_buffer *, _Out_ gss_buffer *, void *, void *');
const displayStatus = bindGssFunction(
  'display_status',
  'uint32_t, int, void *, _Inout_ uint32_t *, _Out_ gss_buffer *',
);
const releaseBuffer = bindGssFunction('release_buffer', 'gss_buffer *');
const releaseName = bindGssFunction('release_name', '_Inout_ void **');
const releaseCredential = bindGssFunction('release_cred', '_Inout_ void **');
const deleteContext = bindGssFunction('delete_sec_context', '_Inout_ void **, void *');

const createOid = (hex: string) => ({ length: hex.length / 2, elements: Buffer.from(hex, 'hex') });
const MECHANISMS = { kerberos: createOid('2a864886f712010202'), spnego: createOid('2b0601050502') };
const PRINCIPAL_NAME = createOid('2a864886f71201020201');
const SERVICE_NAME = createOid('2a864886f71201020104');
const [COMPLETE, CONTINUE] = [0, 1];
const INITIATE = 1;
/** Requests mutual authentication, sequence numbers, confidentiality and integrity. The ticket is never delegated. */
const FLAGS = 2 | 8 | 16 | 32;

const createInputBuffer = (value: Buffer) => ({ length: value.length, value });
const createOutputBuffer = () => ({ length: 0, value: null as Pointer });

function copyAndReleaseBuffer(buffer: ReturnType<typeof createOutputBuffer>): Buffer {
  const bytes = copyNativeBytes(buffer.value, buffer.length);
  releaseBuffer([0], buffer);
  return bytes;
}

function formatStatus(status: number, statusType: 1 | 2): string {
  const text = createOutputBuffer();
  displayStatus([0], status, statusType, null, [0], text);
  return copyAndReleaseBuffer(text).toString();
}

export function createSecurityContext(request: ContextRequest): SecurityContext {
  const { service, principal, keytab } = request;
  const minor: [number] = [0];
  const [context, credential, targetName, userName] = [[null], [null], [null], [null]] as [
    [Pointer],
    [Pointer],
    [Pointer],
    [Pointer],
  ];
  let pendingStep: Promise<unknown> = Promise.resolve();

  function checkStatus(major: number): number {
    if (major === COMPLETE || major === CONTINUE) return major;
    throw createKerberosError(
      [minor[0] && formatStatus(minor[0], 2), formatStatus(major, 1)].filter(Boolean).join('. '),
      request,
    );
  }

  async function initializeCredentials(): Promise<void> {
    const [name, type] = service.includes('@') ? [service, PRINCIPAL_NAME] : [service.replace('/', '@'), SERVICE_NAME];
    checkStatus(importName(minor, createInputBuffer(Buffer.from(name)), type, targetName));
    if (principal) checkStatus(importName(minor, createInputBuffer(Buffer.from(principal)), PRINCIPAL_NAME, userName));
    const acquireArguments = [minor, userName[0], 0, null, INITIATE];
    if (!keytab)
      return void checkStatus(await acquireCredential.callAsync(...acquireArguments, credential, null, null));
    if (!acquireFromKeytab) throw new ForagerError('usage', 'net.kerberos.keytabUnsupported');
    // An in-memory cache stores keytab tickets in this process, so the user's credential cache is not modified.
    const cache = `MEMORY:${createHash('sha256').update(`${principal} ${keytab}`).digest('hex')}`;
    const elements = [
      { key: 'client_keytab', value: `FILE:${keytab}` },
      { key: 'ccache', value: cache },
    ];
    checkStatus(await acquireFromKeytab.callAsync(...acquireArguments, { count: 2, elements }, credential, null, null));
  }

  async function runStep(challenge?: Buffer) {
    if (!challenge) await initializeCredentials();
    const token = createOutputBuffer();
    const contextArguments = [targetName[0], MECHANISMS[request.mechanism], FLAGS, 0, null];
    const tokenArguments = [challenge ? createInputBuffer(challenge) : null, null, token, null, null];
    const major = await initContext.callAsync(minor, credential[0], context, ...contextArguments, ...tokenArguments);
    return { token: copyAndReleaseBuffer(token), established: checkStatus(major) === COMPLETE };
  }

  function releaseHandles() {
    if (context[0]) deleteContext(minor, context, null);
    if (credential[0]) releaseCredential(minor, credential);
    for (const name of [targetName, userName]) if (name[0]) releaseName(minor, name);
  }

  return {
    step: (challenge) => (pendingStep = runStep(challenge)),
    wrap(bytes, encrypt) {
      const wrapped = createOutputBuffer();
      checkStatus(wrapMessage(minor, context[0], Number(encrypt), 0, createInputBuffer(bytes), null, wrapped));
      return copyAndReleaseBuffer(wrapped);
    },
    unwrap(bytes) {
      const unwrapped = createOutputBuffer();
      checkStatus(unwrapMessage(minor, context[0], createInputBuffer(bytes), unwrapped, null, null));
      return copyAndReleaseBuffer(unwrapped);
    },
    // An aborted step still uses the handles on another thread, so they are released after it completes.
    release: () => void pendingStep.then(releaseHandles, releaseHandles),
  };
}
