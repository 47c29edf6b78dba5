import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { readCredentialFile } from '../credential-file.ts';
import { expandHomeDirectory } from '../os-account.ts';

/** A Kerberos security context for one service, implemented by the operating system's GSSAPI or SSPI library. */
export interface SecurityContext {
  /** Returns the next token to send. The first call has no `input`, and may contact the KDC. */
  step(input?: Buffer): Promise<{ token: Buffer; established: boolean }>;
  wrap(bytes: Buffer, encrypt: boolean): Buffer;
  unwrap(bytes: Buffer): Buffer;
  release(): void;
}

export interface ContextRequest {
  /** `name/host`, followed by the realm if the user specified the full principal. */
  service: string;
  mechanism: 'kerberos' | 'spnego';
  principal?: string;
  keytab?: string;
}

/**
 * Opens a context for `service`, in which `_HOST` is replaced with `host`. The system then resolves the realm of
 * `host`, as it does for Hadoop clients.
 */
export async function openSecurityContext(
  { connection }: Endpoint,
  service: string,
  host: string,
  mechanism: ContextRequest['mechanism'],
): Promise<SecurityContext> {
  const { principal, keytab } = connection.kerberos ?? {};
  if (keytab) await readCredentialFile(keytab);
  const library = await (process.platform === 'win32' ? import('./sspi.ts') : import('./gssapi.ts')).catch(
    (error: Error) => {
      throw new ForagerError('fatal', 'net.kerberos.unavailable', {}, error.message);
    },
  );
  return library.createSecurityContext({
    service: service.replace(/\/_HOST(@.*)?$/, () => `/${host.toLowerCase()}`),
    mechanism,
    principal,
    keytab: keytab && expandHomeDirectory(keytab),
  });
}
