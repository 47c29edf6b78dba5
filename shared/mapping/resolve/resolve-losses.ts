import { createLossFinding } from '#shared/model/accepted-losses.ts';
import { isRowLoss } from '#shared/values/row-losses.ts';
import {
  type FieldResolution,
  hasOnlyDates,
  type PendingLoss,
  escalateVerdict,
  reportFinding,
} from './field-resolution.ts';
import type { MappingContext } from './mapping-context.ts';

const isSubMinuteLoss = (code: string) => code === 'judge.fraction' || code === 'judge.no-seconds';
const isRepeatedHour = ({ message }: PendingLoss) => message.code === 'judge.repeated-hour';

/**
 * Whether another column in `copies` stores the data that `loss` drops, as a timestamp column does for a date column
 * derived from it.
 */
function isPreservedByCopy(loss: PendingLoss, copies: FieldResolution[]): boolean {
  return copies.some(
    ({ columnPlan, losses = [] }) =>
      !columnPlan!.shape &&
      !columnPlan!.memberTransforms &&
      columnPlan!.transforms.length === 0 &&
      losses.every((copyLoss) => isRepeatedHour(copyLoss) && !isRepeatedHour(loss)),
  );
}

function resolveLoss(
  resolution: FieldResolution,
  loss: PendingLoss,
  copies: FieldResolution[],
  { job }: MappingContext,
): void {
  const { row, columnPlan } = resolution;
  const { code, params } = loss.message;
  const isPreserved = isPreservedByCopy(loss, copies);
  if (isPreserved || loss.isRequested) {
    reportFinding(resolution, isPreserved ? 'note' : 'warning', code, params);
    if (isRowLoss(code)) columnPlan!.allowedLosses!.push(code);
  } else if (isRowLoss(code) && !job.accept?.includes(code)) {
    reportFinding(resolution, 'note', loss.rejection!.code, loss.rejection!.params);
    return escalateVerdict(row, 'converted');
  } else if (isSubMinuteLoss(code) && hasOnlyDates(resolution)) {
    // The accepted loss remains allowed, but no sampled value has a time to truncate.
    return escalateVerdict(row, 'converted');
  } else row.findings.push({ ...createLossFinding(code, params), field: row.from });
  escalateVerdict(row, 'lossy');
}

/**
 * Allows or rejects each column's `losses`. A loss is allowed if the job requests or accepts it, or another column
 * preserves the value. Otherwise the affected rows are rejected, or the plan is blocked if they cannot be identified.
 */
export function resolveLosses(columns: FieldResolution[], context: MappingContext): void {
  const lossyColumns = columns.filter(({ losses }) => losses?.length);
  if (lossyColumns.length === 0) return;
  const copiesByNode = Map.groupBy(columns, ({ node }) => node);
  for (const resolution of lossyColumns) {
    const copies = resolution.node ? copiesByNode.get(resolution.node)! : [];
    for (const loss of resolution.losses!) resolveLoss(resolution, loss, copies, context);
  }
}
