import { pino, destination, type Logger } from 'pino';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, isTransientError } from '#shared/model/errors.ts';
import type { RunControl } from '#shared/model/run.ts';
import type { Writer } from '#electron/connectors/api/connector.ts';
import { createResponseTimeoutError } from '#electron/net/network-error.ts';
import { serializeErrorEvent } from '#electron/persistence/formats/run-log.ts';
import type { LockedRun, RunHistory } from '#electron/persistence/runs/run-history.ts';
import { hasStartedCommit } from '#electron/persistence/runs/run-state.ts';
import { PRIVATE_FILE_MODE } from '#electron/persistence/versioned-file.ts';
import { SHUTDOWN_TIMEOUT_MS, ClientScope } from '../client-scope.ts';
import type { ConnectContext, OpenTransfer } from '../open-transfer.ts';
import { Throttle } from '../pipeline/throttle.ts';
import { sanitizeError, redactEndpointSecrets, redactMessageSecrets } from '../sanitize-error.ts';
import type { LoadConnector, RunTask } from '../task.ts';
import type { WriteRules } from '../write-rules.ts';
import { RunTracker } from './run-tracker.ts';
import { waitUntilUnresponsive } from './watch-target.ts';

/** The cancel, pause and rate controls of a run. The controls can be used before the run's record is opened. */
export class RunControls {
  readonly abortController = new AbortController();
  /** Resolved by Cancel, also if `abortController` was already aborted by a failure. */
  readonly cancellation = Promise.withResolvers<void>();
  readonly throttle: Throttle;
  #hasRateControl = false;

  constructor(task: RunTask) {
    this.throttle = new Throttle(task.job.maxRowsPerSecond ?? null);
  }

  applyControl(control: RunControl): void {
    if (control.type === 'cancel') {
      this.abortController.abort();
      this.cancellation.resolve();
    } else if (control.type === 'pause') this.throttle.paused = control.paused;
    else {
      this.#hasRateControl = true;
      this.throttle.maxRowsPerSecond = (control.maxRowsPerSecond ?? 0) > 0 ? control.maxRowsPerSecond : null;
    }
  }

  /** Applies the rate limit from the run's record, unless the user has set a rate limit since this attempt began. */
  restoreRateLimit(maxRowsPerSecond: number | null): void {
    if (!this.#hasRateControl) this.throttle.maxRowsPerSecond = maxRowsPerSecond;
  }
}

/** The state that the steps of one run attempt share, and the resources that `close` releases. */
export class RunSession {
  readonly task: RunTask;
  readonly history: RunHistory;
  readonly lockedRun: LockedRun;
  readonly controls: RunControls;
  readonly endpoints: Endpoint[];
  readonly clientScope: ClientScope;
  readonly tracker: RunTracker;
  readonly log: Logger;
  readonly context: ConnectContext;
  /**
   * Like `context`, but requests in flight get a grace period to complete, so that no request is applied after the
   * cleanup.
   */
  readonly targetContext: ConnectContext;
  openTransfer?: OpenTransfer;
  /** The run's write rules. Set once the plan has passed. */
  rules?: WriteRules;
  writer?: Writer;
  readonly #unresponsiveController = new AbortController();
  /** Aborted if the run is cancelled or interrupted and its servers do not respond, so that the cleanup is left to `discard`. */
  readonly unresponsiveSignal = this.#unresponsiveController.signal;
  readonly #closeController = new AbortController();
  readonly #logFile: ReturnType<typeof destination>;

  constructor(
    task: RunTask,
    history: RunHistory,
    lockedRun: LockedRun,
    controls: RunControls,
    loadConnector: LoadConnector,
  ) {
    this.task = task;
    this.history = history;
    this.lockedRun = lockedRun;
    this.controls = controls;
    this.endpoints = [task.from, task.to];
    this.clientScope = new ClientScope(loadConnector);
    controls.restoreRateLimit(lockedRun.record.progress.maxRowsPerSecond);
    this.tracker = new RunTracker(lockedRun.record.progress, controls.throttle);
    this.#logFile = destination({
      dest: history.getFilePath(task.run, 'log.jsonl'),
      sync: true,
      mode: PRIVATE_FILE_MODE,
    });
    this.#logFile.on('error', this.fail);
    this.log = pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, this.#logFile);

    const { signal } = controls.abortController;
    this.context = {
      signal,
      onActivity: (activity, log) =>
        this.tracker.onActivity(
          redactMessageSecrets(activity, this.endpoints),
          log && redactEndpointSecrets(log, this.endpoints),
        ),
      onRetry: (error, options) => {
        const sanitizedError = sanitizeError(ForagerError.from(error), this.endpoints);
        this.tracker.onRetry(sanitizedError, options);
        this.log.warn(serializeErrorEvent(sanitizedError), 'retry');
      },
    };
    const targetController = new AbortController();
    const outage = Promise.withResolvers<void>();
    const abortTarget = () => {
      if (isTransientError(signal.reason)) outage.resolve();
      const gracePeriodMs = this.tracker.progress.phase === 'transfer' ? SHUTDOWN_TIMEOUT_MS : 0;
      setTimeout(() => targetController.abort(), gracePeriodMs).unref();
    };
    if (signal.aborted) targetController.abort();
    signal.addEventListener('abort', abortTarget);
    this.targetContext = { ...this.context, signal: targetController.signal };
    Promise.race([controls.cancellation.promise, outage.promise])
      .then(() => this.#abandonIfUnresponsive(loadConnector))
      .catch(() => undefined);
  }

  readonly fail = (cause: unknown): void => this.controls.abortController.abort(cause);

  /** Closing the clients fails the requests that ignore cancellation. Rejects if the run ends first. */
  async #abandonIfUnresponsive(loadConnector: LoadConnector): Promise<void> {
    const { to } = this.task;
    const { signal } = this.#closeController;
    const connector = await loadConnector(to.connection.store);
    const isTargetHealthy = () =>
      connector.testConnection(to, signal).then(
        ({ ok }) => ok,
        () => false,
      );
    // An abandoned commit can leave the target unusable, so a slow one is awaited while its server is healthy.
    await waitUntilUnresponsive(signal, hasStartedCommit(this.lockedRun.record.state) ? isTargetHealthy : undefined);
    this.#unresponsiveController.abort(createResponseTimeoutError({ address: to.connection.name }));
    await this.clientScope.close();
  }

  async close(): Promise<void> {
    this.#closeController.abort();
    await this.clientScope.close();
    this.#logFile.destroy();
    this.lockedRun.release();
  }
}
