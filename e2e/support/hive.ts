import { auth, connections, HiveClient, HiveDriver, thrift } from 'hive-driver';

/** A row with every value in Hive's text format, so nothing is rounded. BINARY is lower-case hex. */
export type HiveRow = (string | null)[];

export interface HiveSession {
  query(statement: string): Promise<HiveRow[]>;
  close(): Promise<void>;
}

type SessionHandle = Parameters<HiveDriver['closeSession']>[0]['sessionHandle'];
type OperationHandle = Parameters<HiveDriver['closeOperation']>[0]['operationHandle'];
type Cell = string | number | boolean | Buffer | { buffer: Buffer; offset: number };
type Column = Record<string, { values: Cell[]; nulls: Buffer } | null>;
type CheckReply = <Reply extends { status: { statusCode: number; errorMessage?: string } }>(
  call: Promise<Reply>,
) => Promise<Reply>;

// The first protocol version with columnar results. Every server supports it.
const PROTOCOL_V6 = 5;
const FETCH_NEXT = 0;
const LAST_SUCCESS_CODE = 1;

/** Runs `statements` in one new session, and returns the rows of the last statement. */
export async function queryHive(hive: { url: string }, ...statements: string[]): Promise<HiveRow[]> {
  const session = await openHiveSession(hive);
  try {
    let rows: HiveRow[] = [];
    for (const statement of statements) rows = await session.query(statement);
    return rows;
  } finally {
    await session.close();
  }
}

/**
 * Opens a session with the third-party driver, which shares no code with Forager's reader. Kerberos is not supported.
 */
export async function openHiveSession(hive: { url: string }): Promise<HiveSession> {
  const client = await connectClient(hive.url);
  // The driver never resolves or rejects a pending call when its connection closes.
  const connectionLost = new Promise<never>((_, reject) => {
    client.on('error', reject).on('close', () => reject(new Error('Hive closed the connection')));
  });
  connectionLost.catch(() => undefined);
  const checkReply: CheckReply = async (call) => {
    const reply = await Promise.race([call, connectionLost]);
    if (reply.status.statusCode > LAST_SUCCESS_CODE) throw new Error(reply.status.errorMessage);
    return reply;
  };
  const driver = new HiveDriver(
    thrift.TCLIService_types as ConstructorParameters<typeof HiveDriver>[0],
    client.getClient(),
  );
  const openSessionCall = checkReply(driver.openSession({ client_protocol: PROTOCOL_V6, username: 'tester' }));
  openSessionCall.catch(() => client.close());
  const { sessionHandle } = await openSessionCall;
  return {
    query: (statement) =>
      executeStatement(driver, checkReply, sessionHandle, statement).catch((error: unknown) => {
        throw new Error(`${String(error)}\nin: ${statement.slice(0, 500)}`, { cause: error });
      }),
    close: async () => {
      await checkReply(driver.closeSession({ sessionHandle })).finally(() => client.close());
    },
  };
}

function connectClient(url: string): Promise<HiveClient> {
  const { hostname: host, port } = new URL(url.replace(/^jdbc:|;.*/g, ''));
  const client = new HiveClient(
    thrift.TCLIService as object,
    thrift.TCLIService_types as ConstructorParameters<typeof HiveClient>[1],
  );
  const credentials = { username: 'tester' };
  const address = { host, port: Number(port) };
  return url.includes('transportMode=http')
    ? client.connect(
        { ...address, options: { path: '/cliservice' } },
        new connections.HttpConnection(),
        new auth.PlainHttpAuthentication(credentials),
      )
    : client.connect(address, new connections.TcpConnection(), new auth.PlainTcpAuthentication(credentials));
}

async function executeStatement(
  driver: HiveDriver,
  checkReply: CheckReply,
  sessionHandle: SessionHandle,
  statement: string,
) {
  const { operationHandle } = await checkReply(driver.executeStatement({ sessionHandle, statement, runAsync: false }));
  try {
    return operationHandle.hasResultSet ? await fetchAllRows(driver, checkReply, operationHandle) : [];
  } finally {
    await checkReply(driver.closeOperation({ operationHandle }));
  }
}

async function fetchAllRows(
  driver: HiveDriver,
  checkReply: CheckReply,
  operationHandle: OperationHandle,
): Promise<HiveRow[]> {
  const rows: HiveRow[] = [];
  for (;;) {
    const { results } = await checkReply(
      driver.fetchResults({ operationHandle, orientation: FETCH_NEXT, maxRows: 2000 }),
    );
    const columns = ((results?.columns ?? []) as unknown as Column[]).map(formatColumn);
    if (!columns[0]?.length) return rows;
    rows.push(...columns[0].map((_, rowIndex) => columns.map((column) => column[rowIndex] ?? null)));
  }
}

function formatColumn(column: Column): (string | null)[] {
  const { values = [], nulls } = Object.values(column).find((variant) => variant !== null) ?? {};
  return values.map((value, rowIndex) =>
    ((nulls?.[rowIndex >> 3] ?? 0) >> (rowIndex & 7)) & 1 ? null : formatCell(value),
  );
}

function formatCell(value: Cell): string {
  if (Buffer.isBuffer(value)) return value.toString('hex');
  return String(typeof value === 'object' ? value.buffer.readBigInt64BE(value.offset) : value);
}
