import { useShallow } from 'zustand/react/shallow';
import { applyJobEdits, useJob } from './job-store.ts';

const listAcceptedLosses = (accept: unknown): string[] =>
  [accept ?? []].flat().filter((code) => code !== '') as string[];

/** Adds `code` to the open job's `accept` list, or removes it, as one undo step. */
export function setLossAccepted(code: string, isAccepted: boolean): void {
  const otherCodes = listAcceptedLosses(useJob.getState().rawJob?.accept).filter((otherCode) => otherCode !== code);
  const codes = isAccepted ? [...otherCodes, code] : otherCodes;
  applyJobEdits([{ path: ['accept'], value: codes.length > 0 ? codes : undefined }]);
}

/** Returns the codes in the open job's `accept` list. */
export const useAcceptedLosses = (): string[] => useJob(useShallow(({ rawJob }) => listAcceptedLosses(rawJob?.accept)));
