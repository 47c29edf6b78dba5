import { ForagerError } from '#shared/model/errors.ts';

/**
 * Throws unless `principal` is the Windows logon user. Without a password, SSPI uses the logon session's tickets,
 * whichever principal is requested. Windows compares names without regard to case, and a realm may be omitted.
 */
export function assertLogonPrincipal(principal: string, { USERNAME, USERDNSDOMAIN }: NodeJS.ProcessEnv): void {
  const user = [USERNAME, USERDNSDOMAIN].filter(Boolean).join('@');
  if ([user, USERNAME].some((name) => name?.toLowerCase() === principal.toLowerCase())) return;
  throw new ForagerError('usage', 'net.kerberos.otherPrincipal', { principal, user });
}
