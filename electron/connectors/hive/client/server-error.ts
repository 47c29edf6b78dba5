import type { MessageCode } from '#shared/i18n/message.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { type ErrorClass, ForagerError, hasReason, type ErrorReason } from '#shared/model/errors.ts';
import { redactSecrets } from '#electron/net/redact-secrets.ts';

export interface Status {
  statusCode: number;
  sqlState: string | null;
  errorMessage: string | null;
  infoMessages?: string[] | null;
}

const MAX_REASON_LENGTH = 400;
const MAX_DETAIL_LENGTH = 4000;

/** Errors 10104 and 10307 (table locks), 10308 (the compile lock), a full thread pool, and the connection and transaction limits. */
const BUSY_PATTERN =
  /Locks on the underlying objects cannot be acquired|Lock acquisition for .* timed out|acquire compile lock timed out|snapshot was outdated when locks were acquired|background threadpool cannot accept|Connection limit per \S+ reached|Maximum allowed number of open transactions/;
/** An outage of the metastore, of its database or of the NameNode, and a transaction that lost a write conflict. */
const OUTAGE_PATTERN =
  /TTransportException|Could not connect to meta ?store|Unable to instantiate \S*MetaStoreClient|Error communicating with the metastore|Communications link failure|Connection is not available, request timed out|StandbyException|RetriableException|SafeModeException|Transaction manager has aborted the transaction/;

/**
 * Classifies errors by message text, which is more stable across versions than error codes. The first match is used.
 */
const ERROR_PATTERNS: [RegExp, ErrorClass, MessageCode, ErrorReason?][] = [
  [/Invalid (Session|Operation)Handle|Session does not exist/i, 'connection', 'hive.session.lost', 'session-lost'],
  // A passive or stopping server. The class closes the session, so that the retry can select another server.
  [/inactive HS2|is decommissioned or inactive/, 'connection', 'hive.session.inactive'],
  [/AccessControlException|Permission denied|AuthorizationException/, 'fatal', 'hive.session.denied', 'access-denied'],
  // "Execution Error" is the failure of a task, so the statement may already have had an effect.
  [new RegExp(`^(?!.*Execution Error).*(${BUSY_PATTERN.source})`), 'overloaded', 'hive.session.busy', 'server-busy'],
  [BUSY_PATTERN, 'overloaded', 'hive.session.busy'],
  [OUTAGE_PATTERN, 'overloaded', 'hive.session.unavailable'],
  [/No partition predicate/, 'usage', 'hive.session.strictMode', 'partition-filter-required'],
  [
    /Table not found|TABLE_OR_VIEW_NOT_FOUND|Table or view not found|Database does not exist|SCHEMA_NOT_FOUND|Database \S+ (not found|does not exist)|Could not resolve (path|table)/i,
    'usage',
    'hive.session.notFound',
    'not-found',
  ],
  [
    /\b(Parse|(Calcite)?Semantic|(Extended)?Analysis)Exception/,
    'usage',
    'hive.session.badStatement',
    'invalid-statement',
  ],
  [/^/, 'fatal', 'hive.session.failed', 'execution-failed'],
];

export function createServerError(status: Omit<Status, 'statusCode'>, endpoint: Endpoint): ForagerError {
  const message = status.errorMessage ?? status.infoMessages?.[0] ?? '';
  const [firstLine = ''] = message.trim().split(/\n(?!\[)/, 1);
  const reason = redactSecrets(firstLine, endpoint)
    .replace(/(?:[a-z]+\.)+\w+Exception: |Error (?:while \w+ statement|running query): |FAILED: /g, '')
    .trim()
    .slice(0, MAX_REASON_LENGTH);
  const [, errorClass, code, errorReason] = ERROR_PATTERNS.find(([pattern]) => pattern.test(firstLine))!;
  const detail = redactSecrets(message, endpoint).slice(0, MAX_DETAIL_LENGTH);
  return new ForagerError(errorClass, code, { reason }, detail).withReason(errorReason);
}

/** Returns whether a statement failed because its table or database does not exist. */
export function isNotFoundError(error: unknown): boolean {
  return hasReason(error, 'not-found');
}

/**
 * Returns whether `error` is the server's final response to a statement, in which case the session is still usable. It
 * is false for a transient error, which must reach the engine's retry loop instead of selecting a fallback.
 */
export function isServerError(error: unknown): boolean {
  return hasReason(
    error,
    'not-found',
    'access-denied',
    'invalid-statement',
    'partition-filter-required',
    'execution-failed',
    'execution-aborted',
  );
}
