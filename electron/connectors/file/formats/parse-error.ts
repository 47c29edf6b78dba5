import type { MessageCode } from '#shared/i18n/message.ts';
import { type ErrorClass, ForagerError } from '#shared/model/errors.ts';

/**
 * Converts a parsing library's `error` to the message `code`, whose parameters are `file` and `reason`. File system
 * errors and cancellation are returned unchanged, because the connector handles them.
 */
export function toParseError(error: unknown, errorClass: ErrorClass, code: MessageCode, file: string): unknown {
  if (!(error instanceof Error) || error instanceof ForagerError || error.name === 'AbortError' || 'syscall' in error)
    return error;
  return new ForagerError(errorClass, code, { file, reason: error.message });
}
