import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { parseJobInput } from '#shared/job/job-input.ts';
import type { Endpoint } from '#shared/model/connection.ts';
import { ForagerError, hasReason } from '#shared/model/errors.ts';
import { createFinding } from '#shared/model/finding.ts';
import type { JobInput } from '#shared/model/run.ts';
import { toWriterSpec } from '#shared/model/job.ts';
import type { Client } from '../connectors/api/connector.ts';
import { buildReceipt } from '../engine/run/build-receipt.ts';
import { cleanUpStoppedRun, closeRun } from '../engine/run/stopped-run.ts';
import { formatAddress, hasCommonAddress } from '../engine/transfer-identity.ts';
import { withAbortSignal } from '../net/timeout.ts';
import { parseWriterState } from '../persistence/formats/writer-state.ts';
import type { LockedRun } from '../persistence/runs/run-history.ts';
import { isOwnerAlive } from '../persistence/runs/run-lock.ts';
import type { RunRecord } from '../persistence/runs/run-record.ts';
import { dropHandlerTables } from '../engine/executors/cluster/handler-session.ts';
import { findHandlerDirection } from '../storage-handlers/plan/handler-direction.ts';
import type { ResolveOptions } from './endpoint-resolver.ts';
import { DAY_MS } from './retention-service.ts';
import { type ServiceDependencies, withClientScope } from './service-dependencies.ts';
import type { CallContext, Service } from './service.ts';

const RECOVERY_TIMEOUT_MS = 5000;
/** Recovery of an older run is not retried at each startup if its server is unreachable. `discardRun` still works. */
const MAX_RECOVERY_AGE_DAYS = 7;

type RunConnections = Pick<RunRecord, 'job' | 'connections'>;

interface RecoveryContext {
  /** The job that the current command will run next. */
  upcomingJob?: JobInput;
  signal: AbortSignal;
}

/**
 * Throws `run.connectionMoved` if a connection's address has changed, so that a resume or cleanup cannot reach another
 * server.
 */
export function assertSameServers(record: RunConnections, endpoints: { from?: Endpoint; to: Endpoint }): void {
  for (const side of ['from', 'to'] as const) {
    const previous = record.connections[side];
    const url = formatAddress(previous);
    if (!hasCommonAddress(previous, endpoints[side]?.connection ?? previous))
      throw new ForagerError('usage', 'run.connectionMoved', { name: previous.name, url });
  }
}

export function createCleanupService(dependencies: ServiceDependencies): Pick<Service, 'discardRun' | 'recoverRuns'> {
  const { history, endpointResolver } = dependencies;

  async function resolveTarget(record: RunConnections, options: ResolveOptions): Promise<Endpoint> {
    const to = await endpointResolver.resolveEndpoint(record.job.to, options);
    assertSameServers(record, { to });
    if (to.connection.readOnly) throw new ForagerError('usage', 'connection.notATarget', { name: to.connection.name });
    return to;
  }

  async function dropHandlerTable({ job }: RunRecord, run: string, call: CallContext): Promise<void> {
    const side = job.engine === 'cluster' && findHandlerDirection(job)?.hiveSide;
    if (!side) return;
    const hiveEndpoint = await endpointResolver.resolveEndpoint(job[side], { side, allowPrompt: true });
    await withClientScope(dependencies, [hiveEndpoint], call, async (clientScope, context) =>
      dropHandlerTables(await clientScope.openClient(hiveEndpoint, context), job, [run]),
    );
  }

  /** Calls `restore` with a function that opens the run's target, and aborts it on `signal`. */
  async function withTarget(
    record: RunConnections,
    { upcomingJob, signal }: RecoveryContext,
    restore: (openClient: () => Promise<Client>) => Promise<void>,
  ): Promise<void> {
    const isUpcomingTarget = upcomingJob && parseJobInput(upcomingJob).to.connection === record.job.to.connection;
    const to = await resolveTarget(record, { side: isUpcomingTarget ? 'to' : undefined });
    await withClientScope(dependencies, [to], { signal }, (clientScope, context) =>
      withAbortSignal(
        restore(() => clientScope.openClient(to, context)),
        signal,
      ),
    );
  }

  async function restoreFromRecord(lockedRun: LockedRun, recoveryContext: RecoveryContext): Promise<void> {
    const { record } = lockedRun;
    const { run, startedAt, to, warnings } = record.progress.receipt;
    try {
      await withTarget(record, recoveryContext, (openClient) =>
        cleanUpStoppedRun(history, lockedRun, openClient, 'settings'),
      );
    } catch (error) {
      if (Date.now() - Date.parse(startedAt) <= MAX_RECOVERY_AGE_DAYS * DAY_MS) throw error;
      if (record.writerState !== undefined && connectorDefinitions[to.store].target.changesSettingsDuringLoad)
        warnings.push(createFinding('warning', 'run.settingsNotRestored', { run, name: to.name }));
      await lockedRun.save();
      await history.setPendingRestore(run, false);
    } finally {
      lockedRun.release();
    }
  }

  /**
   * Restores the settings of a run whose record is missing or unreadable. An unreadable run with no backup stays
   * marked, so that the plan reports it.
   */
  async function restoreFromBackup(run: string, isMissing: boolean, recoveryContext: RecoveryContext): Promise<void> {
    const backup = await history.readBackup(run);
    if (backup?.owner ? await isOwnerAlive(backup.owner, () => Promise.resolve(0)) : !isMissing) return;
    if (backup?.writerState !== undefined) {
      const { job, writerState } = backup;
      await withTarget(backup, recoveryContext, async (openClient) => {
        const target = (await openClient()).createTarget(toWriterSpec(job.to));
        await target.cleanUpRun(
          parseWriterState(target, writerState, history.getFilePath(run, 'backup.json')),
          'settings',
        );
      });
    }
    await history.setPendingRestore(run, false);
  }

  async function restoreSettings(run: string, recoveryContext: RecoveryContext): Promise<void> {
    const lockedRun = await history.lockRun(run).catch(async (error: unknown) => {
      if (!(error instanceof ForagerError)) throw error;
      await restoreFromBackup(run, hasReason(error, 'not-found'), recoveryContext);
    });
    if (lockedRun) await restoreFromRecord(lockedRun, recoveryContext);
  }

  return {
    async discardRun(run, call) {
      const lockedRun = await history.lockRun(run);
      if (!lockedRun) throw new ForagerError('usage', 'run.busy', { run });
      try {
        const { record } = lockedRun;
        if (record.state.status === 'done') throw new ForagerError('usage', 'run.alreadyDone', { run });
        const to =
          record.writerState === undefined ? undefined : await resolveTarget(record, { side: 'to', allowPrompt: true });
        if (record.state.checkpoint) await dropHandlerTable(record, run, call);
        await withClientScope(dependencies, to ? [to] : [], call, (clientScope, context) =>
          closeRun(history, lockedRun, () => clientScope.openClient(to!, context)),
        );
        return buildReceipt(record);
      } finally {
        lockedRun.release();
      }
    },

    async recoverRuns(upcomingJob) {
      const signal = AbortSignal.timeout(RECOVERY_TIMEOUT_MS);
      const runs = await history.listPendingRestores().catch(() => []);
      // A run whose recovery fails stays marked, and is retried at the next startup.
      await Promise.allSettled(runs.map((run) => restoreSettings(run, { upcomingJob, signal })));
    },
  };
}
