import type { MessageCode } from '../i18n/message.ts';
import type { Finding } from './finding.ts';

/** The command-line flag for each confirmation. The GUI displays a checkbox instead. */
export const CONFIRMATION_FLAGS = {
  again: '--again',
  allowNewServer: '--allow-new-server',
  allowChangedJob: '--allow-changed-job',
  overwriteNewer: '--overwrite-newer',
} as const;

export type Confirmation = keyof typeof CONFIRMATION_FLAGS;

/** The confirmations that the user gave for one run, resume or replay. */
export type Confirmations = Partial<Record<Confirmation, boolean>> & {
  /**
   * True if the user reviewed a plan that replaces or deletes no stored row. A run that would replace or delete rows is
   * then blocked.
   */
  forbidDestructive?: boolean;
};

const CONFIRMATION_BY_CODE: Partial<Record<MessageCode, Confirmation>> = {
  'plan.repeats': 'again',
  'plan.recordUnreadable': 'again',
  'plan.rejectsDelivered': 'again',
  'plan.serverChanged': 'allowNewServer',
  'plan.replayModeChanged': 'allowChangedJob',
  'plan.replayKeyChanged': 'allowChangedJob',
  'plan.replayTargetChanged': 'allowChangedJob',
  'plan.overwritesNewer': 'overwriteNewer',
};

/** Returns the confirmation that lets a run proceed past `finding`, or undefined if there is none. */
export const getRequiredConfirmation = ({ message }: Finding): Confirmation | undefined =>
  CONFIRMATION_BY_CODE[message.code];
