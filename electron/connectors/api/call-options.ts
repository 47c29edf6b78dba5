/**
 * The cancellation of one call. A client whose calls take no options has `withOptions(options)`, which returns a client
 * that applies them to each of its calls.
 */
export interface CallOptions {
  /** Replaces `ClientContext.signal`. As in `fetch`, null means that no signal cancels the call. */
  signal?: AbortSignal | null;
}

/** The options of a call that must complete after cancellation, such as a rollback. */
export const NO_SIGNAL: CallOptions = { signal: null };

export const resolveSignal = (
  { signal }: CallOptions,
  clientSignal: AbortSignal | undefined,
): AbortSignal | undefined => (signal === undefined ? clientSignal : (signal ?? undefined));
