import { planOpenJob } from '#renderer/state/data-files.ts';
import { getParameterText, useJob } from '#renderer/state/job/job-store.ts';
import { getRawDataset, lacksConnection } from '#renderer/state/job/raw-job.ts';

/** Returns the first empty control that a run requires: the target connection, the target name or a parameter. */
function findEmptyRequiredInput(): HTMLElement | undefined {
  const { rawJob, draft, params } = useJob.getState();
  if (lacksConnection(getRawDataset(rawJob, 'to')))
    return document.querySelector<HTMLElement>('.route-side[data-side=to] .route-connection button')!;
  if (getRawDataset(rawJob, 'to')?.name === '')
    return document.querySelector<HTMLElement>('.route-side[data-side=to] :is(.draft-field input, .route-file)')!;
  const parameterInputs = document.querySelectorAll<HTMLElement>('.parameter-bar .draft-field input');
  return parameterInputs[draft.parameters.findIndex((name) => getParameterText({ draft, params }, name) === undefined)];
}

/** Handles the Run button and its shortcut: focuses an empty required input, or else opens the preflight dialog. */
export function requestRun(): void {
  const emptyInput = findEmptyRequiredInput();
  if (emptyInput) return emptyInput.focus();
  planOpenJob();
}
