import { setTimeout as sleep } from 'node:timers/promises';
import { getCellText } from '#shared/model/batch.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { ClientContext } from '#electron/connectors/api/connector.ts';
import { redactSecrets } from '#electron/net/redact-secrets.ts';
import { withAbortSignal } from '#electron/net/timeout.ts';
import type { RowSet } from './decode-row-set.ts';
import { isServerError, createServerError } from './server-error.ts';
import type { OperationHandle, HiveService, PrimitiveEntry } from './service.ts';

export type TextRow = (string | null)[];

export interface ResultColumn {
  name: string;
  type: PrimitiveEntry | null;
}

export interface OperationContext {
  service: HiveService;
  signal?: AbortSignal;
  onActivity: ClientContext['onActivity'];
  /** Cancels the operation without waiting for in-flight calls. */
  interruptOperation(handle: OperationHandle): Promise<void>;
}

const [INITIALIZED, RUNNING, FINISHED, ERROR, PENDING] = [0, 1, 2, 5, 7];
const MAX_LOG_LINE_LENGTH = 500;
/** Hive long-polls a status call until the state changes. Other servers respond immediately. */
const MIN_POLL_INTERVAL_MS = 100;
/**
 * Hive responds to a cancel only after the job's tasks have stopped. Cancellation continues if the client stops
 * waiting.
 */
const CANCEL_TIMEOUT_MS = 5000;

/** A statement that runs on the server. The caller that starts the operation must close it. */
export class Operation {
  /** The modified row count, which Hive 4 reports for an INSERT. */
  modifiedRowCount?: number;
  readonly #context: OperationContext;
  readonly #handle: OperationHandle;
  #pendingCallCount = 0;
  #closePromise?: Promise<unknown>;

  constructor(context: OperationContext, handle: OperationHandle) {
    this.#context = context;
    this.#handle = handle;
  }

  async waitUntilFinished(): Promise<void> {
    const { service, signal } = this.#context;
    for (;;) {
      const pollStartTime = Date.now();
      const status = await this.#trackCall(
        service.callMethod('GetOperationStatus', { operationHandle: this.#handle, getProgressUpdate: false }),
      );
      const state = status.operationState;
      if (Number(status.numModifiedRows ?? -1) >= 0) this.modifiedRowCount = Number(status.numModifiedRows);
      if (state === FINISHED) return;
      if (state === ERROR) throw createServerError(status, service.endpoint);
      if (![INITIALIZED, RUNNING, PENDING].includes(state))
        throw new ForagerError('fatal', 'hive.session.stopped').withReason('execution-aborted');
      await this.#reportActivity(state === RUNNING ? 'hive.activity.running' : 'hive.activity.queued');
      await sleep(Math.max(0, pollStartTime + MIN_POLL_INTERVAL_MS - Date.now()), undefined, { signal });
    }
  }

  async getColumns(): Promise<ResultColumn[]> {
    const response = await this.#trackCall(
      this.#context.service.callMethod('GetResultSetMetadata', { operationHandle: this.#handle }),
    );
    return response.schema.columns.map(({ columnName, typeDesc }) => ({
      name: columnName,
      type: typeDesc.types[0]?.primitiveEntry ?? null,
    }));
  }

  /** Fetches up to `maxRows` rows and advances the server's cursor. Concurrent fetches complete in order. */
  fetchRows(maxRows: number): Promise<RowSet> {
    const response = this.#trackCall(this.#context.service.fetchResults(this.#handle, maxRows));
    // Prevents an unhandled rejection, because a prefetch may never be awaited.
    response.catch(() => {});
    return response;
  }

  /** Returns all rows of a small result. Fetches are sent in pairs, so detecting the end needs no extra round trip. */
  async fetchAllRows(): Promise<TextRow[]> {
    if (!this.#handle.hasResultSet) return [];
    const pages: TextRow[][] = [];
    for (;;) {
      for (const response of [this.fetchRows(10_000), this.fetchRows(10_000)]) {
        const page = await response;
        if (page.rowCount === 0 && !page.hasMoreRows) return pages.flat();
        pages.push(toTextRows(page));
      }
    }
  }

  /**
   * Stops the statement if it is still running. Never throws, because an unreachable server ends the operation with its
   * session.
   */
  close(): Promise<unknown> {
    return (this.#closePromise ??= this.#context.signal?.aborted
      ? this.#cancelOperation()
      : Promise.allSettled([this.#callMethod('CloseOperation')]));
  }

  async #cancelOperation(): Promise<void> {
    if (this.#pendingCallCount > 0) this.#context.interruptOperation(this.#handle).catch(() => {});
    const cancelCalls = Promise.allSettled([this.#callMethod('CancelOperation'), this.#callMethod('CloseOperation')]);
    await withAbortSignal(cancelCalls, AbortSignal.timeout(CANCEL_TIMEOUT_MS)).catch(() =>
      this.#context.service.channel.close(),
    );
  }

  #callMethod(method: 'CancelOperation' | 'CloseOperation'): Promise<unknown> {
    return this.#context.service.callMethod(method, { operationHandle: this.#handle });
  }

  #trackCall<T>(call: Promise<T>): Promise<T> {
    this.#pendingCallCount++;
    return withAbortSignal(
      call.finally(() => this.#pendingCallCount--),
      this.#context.signal,
    );
  }

  async #reportActivity(code: 'hive.activity.running' | 'hive.activity.queued'): Promise<void> {
    const { service, onActivity } = this.#context;
    if (!onActivity) return;
    const logRows = await this.#trackCall(service.fetchResults(this.#handle, 1000, 'log')).then(toTextRows, (error) => {
      // Operation logging may be disabled on the server.
      if (isServerError(error)) return [];
      throw error;
    });
    const lastLine = logRows.findLast(([text]) => text?.trim())?.[0];
    onActivity(
      { code },
      lastLine ? redactSecrets(lastLine, service.endpoint).slice(0, MAX_LOG_LINE_LENGTH) : undefined,
    );
  }
}

function toTextRows({ rowCount, columns }: RowSet): TextRow[] {
  return Array.from({ length: rowCount }, (_, row) => columns.map((column) => getCellText(column, row) ?? null));
}
