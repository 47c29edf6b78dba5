let commitPendingDraft: (() => void) | undefined;

/** Registers `commitCallback` for a field with uncommitted text. Returns a function that unregisters it. */
export function registerDraft(commitCallback: () => void): () => void {
  commitPendingDraft = commitCallback;
  return () => {
    if (commitPendingDraft === commitCallback) commitPendingDraft = undefined;
  };
}

/**
 * Commits the registered draft, if any. Shortcuts call `commitDraft` first, because unlike a click they do not blur the
 * field.
 */
export const commitDraft = () => commitPendingDraft?.();
