import { ForagerError } from '#shared/model/errors.ts';

/** A violation of the job's own rules. The run is not resumable, because a resume would fail in the same way. */
export class GuardError extends ForagerError {}
