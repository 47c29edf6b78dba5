import type { Message } from '../i18n/message.ts';
import type { Finding } from './finding.ts';

/** The losses that are detected at run time, after planning. Maps the code of each warning to its `accept` code. */
const RUN_TIME_LOSSES = new Map<Message['code'], Message['code']>([
  ['check.notFound', 'check.notFound'],
  ['es.replace.changesDiscarded', 'es.replace.targetChanged'],
  ['es.replace.policyDropped', 'es.replace.policyNotCopied'],
]);

/** Creates a blocker for a loss that the job can accept by listing `code` under `accept`. */
export function createLossFinding(code: Message['code'], params?: Message['params']): Finding {
  return { severity: 'blocked', message: { code, params }, loss: 'unaccepted' };
}

/** Returns the `accept` code for a finding: its own code, or the code of the loss that causes it to reject rows. */
export function getLossCode({ loss, message, cause }: Finding): string | undefined {
  const code = loss ? (RUN_TIME_LOSSES.get(message.code) ?? message.code) : cause?.params?.loss;
  return typeof code === 'string' ? code : undefined;
}

/** Returns `finding` as a warning if it is a loss whose code is in `acceptedCodes`, and unchanged otherwise. */
export function applyAcceptedLosses(finding: Finding, acceptedCodes: readonly string[] = []): Finding {
  if (finding.loss !== 'unaccepted' || !acceptedCodes.includes(finding.message.code)) return finding;
  return { ...finding, severity: 'warning', loss: 'accepted' };
}

/** Whether a job can prevent the error `message` by listing its code under `accept`. */
export const isRunTimeLoss = (message: Message): boolean => [...RUN_TIME_LOSSES.values()].includes(message.code);

/** Creates the warning for `message`, marked as an accepted loss if it reports one that was found at run time. */
export function createRunWarning(message: Message): Finding {
  return { severity: 'warning', message, ...(RUN_TIME_LOSSES.has(message.code) && { loss: 'accepted' }) };
}

/** Returns the distinct `accept` codes of the accepted losses among `findings`. */
export const listAcceptedCodes = (findings: Finding[]): string[] => [
  ...new Set(findings.filter(({ loss }) => loss === 'accepted').map((finding) => getLossCode(finding)!)),
];
