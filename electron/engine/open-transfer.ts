import { getLocalDate } from '#shared/job/date-parameters.ts';
import type { Mapping } from '#shared/mapping/mapping.ts';
import { resolveTimezone } from '#shared/mapping/resolve/mapping-context.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { FilterCondition } from '#shared/model/filter.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { IncrementalSettings } from '#shared/model/incremental.ts';
import { type Job, type TargetSpec, toWriterSpec } from '#shared/model/job.ts';
import type { SourceSchema, TargetSchema } from '#shared/model/schema.ts';
import { findTimeZone } from '#shared/values/time-zone.ts';
import type { Client, ClientContext, Source, Target } from '../connectors/api/connector.ts';
import { awaitAllOrAbort, type ClientScope } from './client-scope.ts';
import { type AppliedFilter, applyFilter, type IncrementalOptions } from './filter/apply-filter.ts';
import { IncrementalRead, type WatermarkRequest } from './incremental/incremental-read.ts';
import { retryInitialConnect, type RetryContext, withRetry } from './retry.ts';
import type { Transfer } from './task.ts';

export interface OpenedSource {
  source: Source;
  sourceSchema: SourceSchema;
  /** The source's client. Undefined for a replay, which reads its rows from disk. */
  sourceClient?: Client;
  /** Returns the source's own findings about `mapping`. */
  checkMapping?: (mapping: Mapping) => Finding[];
  /** The conditions of the job's filter that the rows of `source` may fail. */
  pendingConditions?: FilterCondition[];
  /** The job's `from.incremental`, if `source` has its field. */
  pendingIncremental?: IncrementalSettings;
}

interface OpenedTarget {
  targetClient: Client;
  target: Target;
  targetSchema: TargetSchema;
}

/** The open source and target of a transfer, with their schemas. `source` returns only the rows that match `filter`. */
export type OpenTransfer = Omit<OpenedSource, 'pendingConditions' | 'pendingIncremental'> &
  OpenedTarget &
  AppliedFilter;

export type ConnectContext = ClientContext & RetryContext;

export async function openSource(
  clientScope: ClientScope,
  { job, from }: Transfer,
  context: ConnectContext,
): Promise<OpenedSource> {
  const sourceClient = await clientScope.openClient(from, context);
  const source = sourceClient.createSource(job.from, job.timezone);
  const sourceSchema = await retryInitialConnect(context, () => source.getSchema());
  return {
    source,
    sourceClient,
    sourceSchema,
    pendingConditions: job.from.filter,
    pendingIncremental: job.from.incremental,
  };
}

export async function openTarget(
  clientScope: ClientScope,
  { job, to }: Transfer,
  context: ConnectContext,
): Promise<OpenedTarget> {
  return loadTarget(await clientScope.openClient(to, context), job.to, context);
}

export async function loadTarget(client: Client, spec: TargetSpec, context: RetryContext): Promise<OpenedTarget> {
  const target = client.createTarget(toWriterSpec(spec));
  return { targetClient: client, target, targetSchema: await retryInitialConnect(context, () => target.getSchema()) };
}

interface JoinContext extends RetryContext {
  /** Cancels the other side if one side fails to open. */
  fail: (cause: unknown) => void;
  /** The ISO instant to which the filter's relative times refer. The default is now. */
  referenceTime?: string;
  /** The time zone of an earlier attempt. The default is the zone that the mapping will choose. */
  timezone?: string;
  /** Without it, an incremental source is read from the beginning, as `verify` and a replay require. */
  watermarkRequest?: WatermarkRequest;
}

/** Throws if relative date parameters were resolved in a zone whose current date differs from that in `timezone`. */
function assertSameRelativeDates(
  { relativeDateTimezone: assumedZone }: Job,
  { timezone, nowMs }: { timezone: string; nowMs: number },
): void {
  if (assumedZone === undefined) return;
  const zones = [assumedZone, timezone].flatMap((name) => findTimeZone(name) ?? []);
  if (new Set(zones.map((zone) => getLocalDate({ nowMs, zone }))).size > 1)
    throw new ForagerError('usage', 'job.parameterTimezone', { assumedZone, zone: timezone });
}

/** Waits for both sides, and then applies the job's filter, whose time zone can depend on the target. */
export async function joinTransfer(
  sides: [Promise<OpenedSource>, Promise<OpenedTarget>],
  job: Job,
  { fail, referenceTime, timezone, watermarkRequest, ...context }: JoinContext,
): Promise<OpenTransfer> {
  const [{ pendingConditions, pendingIncremental, ...opened }, target] = await awaitAllOrAbort(sides, fail);
  const filterContext = {
    schema: opened.sourceSchema,
    job,
    timezone: timezone ?? resolveTimezone(job.timezone, opened.sourceSchema, target.targetSchema),
    nowMs: referenceTime === undefined ? Date.now() : Date.parse(referenceTime),
  };
  assertSameRelativeDates(job, filterContext);
  const incremental: IncrementalOptions | undefined = pendingIncremental && {
    settings: pendingIncremental,
    resolveRead:
      watermarkRequest &&
      ((field, filter) =>
        IncrementalRead.resolveRange(watermarkRequest, {
          ...target,
          sourceSchema: opened.sourceSchema,
          field,
          filter,
        })),
  };
  const filtered = await withRetry(context, () =>
    applyFilter(opened.source, pendingConditions, filterContext, incremental),
  );
  return { ...opened, ...target, ...filtered };
}
