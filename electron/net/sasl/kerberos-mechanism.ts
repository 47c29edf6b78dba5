import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { openSecurityContext, type SecurityContext } from '../kerberos/security-context.ts';
import type { SaslMechanism, SaslResponse } from './sasl-handshake.ts';

/** The SASL quality-of-protection levels and their bit masks, strongest first. */
const PROTECTION_LEVELS = [
  ['auth-conf', 4],
  ['auth-int', 2],
  ['auth', 1],
] as const;

/**
 * Creates the SASL GSSAPI mechanism (RFC 4752). `service` is the server's principal, in which `_HOST` is replaced with
 * `host`. Selects the strongest protection level that the server offers, restricted to `acceptedLevels` if that is
 * defined.
 */
export function createKerberosMechanism(
  endpoint: Endpoint,
  service: string,
  host: string,
  acceptedLevels?: string[],
): SaslMechanism {
  let context: SecurityContext | undefined;
  let established = false;

  function negotiateProtection(context: SecurityContext, challenge: Buffer): SaslResponse {
    const offeredBits = context.unwrap(challenge).readUInt8(0);
    const offeredLevels = PROTECTION_LEVELS.filter(([, bit]) => offeredBits & bit);
    const [level, bit] = offeredLevels.find(([name]) => acceptedLevels?.includes(name) ?? true) ?? [];
    if (!bit) {
      const params = {
        host,
        offered: offeredLevels.map(([name]) => name).join(', '),
        wanted: acceptedLevels?.join(', ') ?? '',
      };
      throw new ForagerError('fatal', 'net.kerberos.protection', params);
    }
    // The token contains the level and the client's maximum frame size. It has no authorization identity, so the
    // ticket's principal is used.
    const maxSizeByte = level === 'auth' ? 0 : 0xff;
    const token = context.wrap(Buffer.of(bit, maxSizeByte, maxSizeByte, maxSizeByte), false);
    if (level === 'auth') return { token, done: true };
    const wrapFrame = (bytes: Buffer) => context.wrap(bytes, level === 'auth-conf');
    return { token, done: true, protection: { wrap: wrapFrame, unwrap: (bytes) => context.unwrap(bytes) } };
  }

  return {
    name: 'GSSAPI',
    release: () => context?.release(),
    async respond(challenge) {
      context ??= await openSecurityContext(endpoint, service, host, 'kerberos');
      if (established && challenge) return negotiateProtection(context, challenge);
      const step = await context.step(challenge);
      established = step.established;
      return { token: step.token, done: false };
    },
  };
}
