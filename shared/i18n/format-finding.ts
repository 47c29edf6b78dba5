import type { Finding } from '../model/finding.ts';
import type { Translate } from './translate.ts';

/**
 * Formats a finding's `message` and `cause`. The text is prefixed with `field`, unless the message already names the
 * field.
 */
export function formatFinding({ message, field, cause }: Omit<Finding, 'severity'>, t: Translate): string {
  const text = [message, ...(cause ? [cause] : [])].map(({ code, params }) => t(code, params)).join(' ');
  return field === undefined || message.params?.field === field ? text : `${field}: ${text}`;
}
