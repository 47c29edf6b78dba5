import type { Duplex } from 'node:stream';
import type { Connection, Endpoint } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { type Address, formatAddress } from '#electron/net/address.ts';
import { findUserName } from '#electron/net/os-account.ts';
import { createKerberosMechanism } from '#electron/net/sasl/kerberos-mechanism.ts';
import { runSaslExchange, type SaslMechanism } from '#electron/net/sasl/sasl-handshake.ts';
import { SocketReader } from '#electron/net/socket-reader.ts';
import { createLengthPrefixedFraming, type FrameProtection } from '#electron/net/thrift/framing.ts';
import { DEFAULT_PRINCIPAL } from '../gateway.ts';
import { encodeMessage } from './protocol.ts';

export type ServiceName = 'ClientService' | 'MasterService';

const [SIMPLE_AUTH, KERBEROS_AUTH] = [0x50, 0x51];
/** The token length with which a server without Kerberos responds to a SASL token. */
const SWITCH_TO_SIMPLE_AUTH = -88;
const MAX_TOKEN_BYTES = 1 << 20;

/**
 * The HBase client version whose behavior this client implements. Without it, a server would not limit the size of a
 * response to gets.
 */
const VERSION_INFO = {
  version: '2.0.0-forager',
  major: 2,
  minor: 0,
  ...{ url: '', revision: '', user: '', date: '', sourceChecksum: '' },
};

const createPreamble = (authMethod: number) => Buffer.from([...Buffer.from('HBas'), 0, authMethod]);

function getEffectiveUser({ user }: Connection): string {
  const name = user || findUserName();
  if (name === undefined) throw new ForagerError('usage', 'hbase.noUserName');
  return name;
}

/** Returns the message that precedes the first call. With Kerberos, the server takes the user from the ticket. */
export const encodeConnectionHeader = ({ connection }: Endpoint, serviceName: ServiceName): Uint8Array =>
  encodeMessage('ConnectionHeader', {
    userInfo: connection.kerberos ? undefined : { effectiveUser: getEffectiveUser(connection) },
    serviceName,
    codecClass: 'org.apache.hadoop.hbase.codec.KeyValueCodec',
    versionInfo: VERSION_INFO,
  });

/** Sends the preamble and authenticates. Returns the frame protection if the server requires integrity or privacy. */
export async function authenticateSocket(
  socket: Duplex,
  endpoint: Endpoint,
  address: Address,
  principal = DEFAULT_PRINCIPAL,
  signal?: AbortSignal,
): Promise<FrameProtection | undefined> {
  socket.write(createPreamble(endpoint.connection.kerberos ? KERBEROS_AUTH : SIMPLE_AUTH));
  if (!endpoint.connection.kerberos) return undefined;
  const mechanism = createKerberosMechanism(endpoint, principal, address.host);
  return runSaslExchange(socket, address, mechanism, exchangeTokens, signal);
}

async function exchangeTokens(socket: Duplex, address: Address, mechanism: SaslMechanism) {
  const params = { address: formatAddress(address), mechanism: mechanism.name };
  const [reader, framing] = [new SocketReader(socket, address), createLengthPrefixedFraming()];
  const readInt32 = async () => (await reader.read(4)).readInt32BE();
  async function readToken(): Promise<Buffer> {
    const length = await readInt32();
    if (length === SWITCH_TO_SIMPLE_AUTH) throw new ForagerError('fatal', 'hbase.noKerberos', params);
    if (length < 0 || length > MAX_TOKEN_BYTES) throw new ForagerError('fatal', 'hbase.invalidResponse', params);
    return reader.read(length);
  }

  for (let challenge: Buffer | undefined; ;) {
    const { token, done, protection } = await mechanism.respond(challenge);
    socket.write(Buffer.concat(framing.encode(token)));
    // The server does not acknowledge the last token.
    if (done) {
      reader.release();
      return protection;
    }
    const isSuccess = (await readInt32()) === 0;
    challenge = await readToken();
    // A failure has two tokens: the exception's class name and its message.
    if (!isSuccess)
      throw new ForagerError('fatal', 'net.sasl.refused', params, `${String(challenge)}: ${String(await readToken())}`);
  }
}
