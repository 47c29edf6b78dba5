import { isDeepStrictEqual } from 'node:util';
import { connectorDefinitions } from '#shared/connectors/registry.ts';
import { isSameName } from '#shared/job/connection-names.ts';
import { CONFIRMATION_FLAGS, type Confirmations, getRequiredConfirmation } from '#shared/model/confirmations.ts';
import type { Connection } from '#shared/model/connection.ts';
import { createFinding, type Finding } from '#shared/model/finding.ts';
import type { TargetSpec, WriteMode } from '#shared/model/job.ts';
import type { JobInput } from '#shared/model/run.ts';
import {
  getRunId,
  getStartTime,
  isReadable,
  type RunHistory,
  type UnreadableRun,
} from '#electron/persistence/runs/run-history.ts';
import { getJobKeys } from '#electron/persistence/runs/run-index.ts';
import type { RunRecord } from '#electron/persistence/runs/run-record.ts';
import type { Transfer } from '../task.ts';
import {
  computeAliasDigests,
  type DatasetIds,
  formatAddress,
  getStaticPartition,
  computeRunDigests,
  isSameServer,
  toDatasetRef,
} from '../transfer-identity.ts';
import { duplicatesOnRerun } from '../write-rules.ts';
import {
  conflictsWithNewerRun,
  findNewerRuns,
  findRejectsDelivery,
  listOverlappingTargets,
  readReplayChain,
} from './newer-runs.ts';
import type { PlanContext } from './plan-transfer.ts';

/** A run, resume or replay that is being planned. */
export interface RunRequest {
  transfer: Transfer;
  input: JobInput;
  datasetIds: DatasetIds;
  replayOf?: string;
  /** The id of this run. Undefined for a plan that has no run yet. */
  currentRunId?: string;
  /** The record of the run that is resumed. */
  resumedRecord?: RunRecord;
  /**
   * The user's confirmations. Undefined for a plan or a dry run, which reports the same findings and is never blocked
   * by them.
   */
  confirmations?: Confirmations;
}

type HistoryCheck = NonNullable<PlanContext['checkHistory']>;
type Side = 'from' | 'to';
type EarlierRun = Pick<RunRecord, 'job' | 'connections' | 'datasetIds'>;

/**
 * Returns the mode of a replay. `replace` becomes `append`, because it would delete the rows that the original run
 * loaded.
 */
export const getReplayMode = (mode: WriteMode): WriteMode => (mode === 'replace' ? 'append' : mode);

/** A receipt gets its `timezone` when the plan has passed. */
const hasPassedPlan = ({ progress }: RunRecord) => progress.receipt.timezone !== undefined;

/**
 * Reads the runs that may conflict with `request`, and returns a function that builds the findings once the mapping is
 * known. `unreadableRun` is an earlier run of the same transfer.
 */
export async function compileHistoryCheck(
  history: RunHistory,
  request: RunRequest,
  unreadableRun?: UnreadableRun,
): Promise<HistoryCheck> {
  const { transfer, replayOf, resumedRecord, confirmations } = request;
  const replayedRecord = replayOf === undefined ? undefined : await history.readRecord(replayOf);
  const isConfirmedJob = resumedRecord !== undefined && hasPassedPlan(resumedRecord);
  const findChanges = async () =>
    replayedRecord ? findReplayChanges(replayedRecord, request) : findChangedServers(history, request);
  const changes = isConfirmedJob ? [] : await findChanges();
  const checkNewerRuns = await compileNewerRunCheck(history, request, replayedRecord);
  const hasLoadSettings =
    unreadableRun &&
    connectorDefinitions[transfer.job.to.store].target.changesSettingsDuringLoad &&
    (await history.listPendingRestores()).includes(unreadableRun.run);

  return (rules, target) => {
    const findings = [...changes, ...checkNewerRuns(rules, target)];
    // The target's row count is not checked, because an index with refresh disabled reports 0 rows.
    if (unreadableRun && target.exists) {
      const { run } = unreadableRun;
      const { name } = toDatasetRef(transfer.job.to);
      const file = history.getFilePath(run, 'run.json');
      if (duplicatesOnRerun(rules)) findings.push(createFinding('warning', 'plan.recordUnreadable', { run, file }));
      if (hasLoadSettings) findings.push(createFinding('warning', 'run.settingsNotRestored', { run, name }));
    }
    return findings.map((warning) => applyConfirmations(warning, confirmations));
  };
}

function applyConfirmations(warning: Finding, confirmations: Confirmations | undefined): Finding {
  const requiredConfirmation = getRequiredConfirmation(warning);
  if (!requiredConfirmation || confirmations?.[requiredConfirmation]) return warning;
  const cause = { code: 'plan.confirmWith' as const, params: { flag: CONFIRMATION_FLAGS[requiredConfirmation] } };
  return { ...warning, severity: confirmations ? 'blocked' : 'warning', cause };
}

/** Compares each saved connection of the job with the last run of the job that used the same connection name. */
async function findChangedServers(history: RunHistory, request: RunRequest): Promise<Finding[]> {
  const { transfer, input, currentRunId } = request;
  const pendingSides = new Set(
    (['from', 'to'] as const).filter((side) => isSavedConnection(transfer[side].connection)),
  );
  const findings: Finding[] = [];
  if (pendingSides.size === 0) return findings;
  for await (const entry of history.findRuns(getJobKeys(transfer.job, input), (run) => run !== currentRunId)) {
    if (isReadable(entry) && !hasPassedPlan(entry)) continue;
    const earlierRun = isReadable(entry) ? entry : entry.backup;
    for (const side of pendingSides) {
      if (!earlierRun || !isSameName(earlierRun.job[side].connection, transfer.job[side].connection)) continue;
      pendingSides.delete(side);
      findings.push(...compareServers(getRunId(entry), earlierRun, side, request));
    }
    if (pendingSides.size === 0) break;
  }
  // The source and the target can use the same connection, so identical findings are reported once.
  return findings.length === 2 && isDeepStrictEqual(findings[0], findings[1]) ? findings.slice(1) : findings;
}

const isSavedConnection = ({ name, url }: Connection) => name !== url;

function isSameDataset({ datasetIds: earlierIds }: EarlierRun, side: Side, { datasetIds }: RunRequest): boolean {
  const key = side === 'from' ? 'source' : 'target';
  return datasetIds[key] !== undefined && datasetIds[key] === earlierIds?.[key];
}

function compareServers(run: string, earlierRun: EarlierRun, side: Side, request: RunRequest): Finding[] {
  const spec = request.transfer.job[side];
  const [previous, current] = [earlierRun.connections[side], request.transfer[side].connection];
  if (isSameServer(spec, previous, current) || isSameDataset(earlierRun, side, request)) return [];
  const addresses = { address: formatAddress(current), previousAddress: formatAddress(previous) };
  return [createFinding('warning', 'plan.serverChanged', { name: spec.connection, run, ...addresses })];
}

/** Compares the mode, the key and the target of a replay with the settings of the run whose rejects it sends. */
function findReplayChanges(replayedRecord: RunRecord, request: RunRequest): Finding[] {
  const { job, to } = request.transfer;
  const run = getRunId(replayedRecord);
  const previous = replayedRecord.job.to;
  const findings: Finding[] = [];
  if (job.to.mode !== getReplayMode(previous.mode))
    findings.push(
      createFinding('warning', 'plan.replayModeChanged', { run, mode: job.to.mode, previousMode: previous.mode }),
    );

  if (!isDeepStrictEqual(job.key, replayedRecord.job.key))
    findings.push(createFinding('warning', 'plan.replayKeyChanged', { run }));

  // Under the same connection name, a new address is a change of the connection, not of the job.
  const hasSameConnection = isSameName(previous.connection, job.to.connection);
  if (hasSameConnection) findings.push(...compareServers(run, replayedRecord, 'to', request));
  const connection = hasSameConnection ? replayedRecord.connections.to : to.connection;
  const hasSameName =
    previous.store === job.to.store &&
    isSameServer(job.to, replayedRecord.connections.to, connection) &&
    computeRunDigests({ ...request.transfer, to: { ...to, connection } }).targetDigest === replayedRecord.targetDigest;
  const hasSamePartition = isDeepStrictEqual(getStaticPartition(previous), getStaticPartition(job.to));
  if (!hasSamePartition || !(hasSameName || isSameDataset(replayedRecord, 'to', request))) {
    const target = formatTarget(job.to, to.connection);
    const previousTarget = formatTarget(previous, replayedRecord.connections.to);
    findings.push(createFinding('warning', 'plan.replayTargetChanged', { run, target, previousTarget }));
  }
  return findings;
}

function formatTarget(spec: TargetSpec, connection: Connection): string {
  const partition = getStaticPartition(spec).map((entry) => entry.join('='));
  return `${[toDatasetRef(spec).name, ...partition].join('/')} (${formatAddress(connection)})`;
}

/** A resume or a replay writes older rows, so this returns a check against the runs that wrote to the target since. */
async function compileNewerRunCheck(
  history: RunHistory,
  request: RunRequest,
  replayedRecord?: RunRecord,
): Promise<HistoryCheck> {
  const { transfer, datasetIds, resumedRecord, currentRunId } = request;
  const chain = replayedRecord ? await readReplayChain(history, replayedRecord) : [];
  const baseline = chain.at(-1) ?? resumedRecord;
  // After its commit, a resume only verifies.
  if (!baseline || resumedRecord?.state.stage === 'committed') return () => [];
  const spec = transfer.job.to;
  const keys = [
    computeRunDigests(transfer).targetDigest,
    ...computeAliasDigests(transfer, datasetIds).targetDigests,
    ...(await listOverlappingTargets(history, baseline, transfer)),
  ];
  const excludedIds = [currentRunId, ...chain.map(getRunId)];
  const newerRuns = (await findNewerRuns(history, baseline, spec, keys)).filter(
    ({ run }) => !excludedIds.includes(run),
  );
  const deliveredBy = replayedRecord && findRejectsDelivery(chain, newerRuns);
  const run = getRunId(replayedRecord ?? baseline);

  return (rules, { exists, duplicatedRunId }) => {
    if (!exists) return [];
    if (deliveredBy)
      return duplicatedRunId ? [] : [createFinding('warning', 'plan.rejectsDelivered', { run, deliveredBy })];
    const conflictingRun = newerRuns.find(
      (newerRun) =>
        (spec.mode === 'replace' || newerRun.readTime > getStartTime(baseline)) &&
        conflictsWithNewerRun(newerRun, spec.mode, rules),
    );
    const { name } = toDatasetRef(spec);
    return conflictingRun
      ? [createFinding('warning', 'plan.overwritesNewer', { run, newerRun: conflictingRun.run, name })]
      : [];
  };
}
