import type { Message } from '#shared/i18n/message.ts';
import type { BlockedAttempt } from '#shared/model/attempt.ts';
import type { Finding } from '#shared/model/finding.ts';
import type { RecordedProgress } from '../persistence/runs/run-record.ts';

type RunSummary = Pick<RecordedProgress, 'receipt' | 'rejectGroups'>;

/** Returns whether the parameter `name` of a reject's reason can quote row data. */
const isRowDataOfReason = (name: string) => !['type', 'limit', 'format', 'zone'].includes(name);
/** Returns whether the parameter `name` of any other message can quote row data. */
const isRowData = (name: string) => ['value', 'key', 'reason'].includes(name);

function redactMessage<Kind extends Message>(message: Kind, isRedacted = isRowData): Kind {
  const params = Object.entries(message.params ?? {}).map(
    ([name, value]) => [name, isRedacted(name) ? '…' : value] as const,
  );
  return { ...message, params: Object.fromEntries(params), detail: undefined };
}

const redactFinding = ({ severity, field, message, cause, loss }: Finding): Finding => ({
  severity,
  field,
  loss,
  message: redactMessage(message),
  cause: cause && redactMessage(cause, isRowDataOfReason),
});

export const redactBlockedAttempt = (attempt: BlockedAttempt): BlockedAttempt => ({
  ...attempt,
  error: redactMessage(attempt.error),
  blockers: attempt.blockers.map(redactFinding),
});

/** Returns a copy of the summary without values, keys and server error details. Counts and causes remain. */
export function redactRowData<Summary extends RunSummary>({
  receipt,
  rejectGroups,
}: Summary): Pick<Summary, keyof RunSummary> {
  return {
    receipt: {
      ...receipt,
      warnings: receipt.warnings.map(redactFinding),
      blockers: receipt.blockers?.map(redactFinding),
      error: receipt.error && redactMessage(receipt.error),
    },
    rejectGroups: rejectGroups.map((group) => ({
      ...group,
      reason: redactMessage(group.reason, isRowDataOfReason),
      examples: [],
    })),
  };
}
