import { isPair, isScalar, visit } from 'yaml';
import { containsSecret, isConnectionUrl } from '../connectors/connection-url.ts';
import { findUrlProblem } from '../connectors/node-list.ts';
import { SERVER_STORE_KINDS } from '../connectors/registry.ts';
import { LIMITS } from '../model/limits.ts';
import type { JobDocument, JobProblem } from './job-document.ts';
import { maskParameters } from './parameters.ts';

const isConnectionKey = (key: string) => (SERVER_STORE_KINDS as readonly string[]).includes(key);

/** Whether `text`, as the value of the job key `key`, contains a secret or is a URL with text that could be one. */
export function mayContainSecret(key: string, fullText: string): boolean {
  // The URL patterns take more than linear time.
  const text = fullText.slice(0, LIMITS.urlCharacters);
  if (isConnectionKey(key) && /:\/\//.test(text) && /[\s@?;]/.test(text.trim()) && !isConnectionUrl(text)) return true;
  const isUrl = isConnectionKey(key) || /^(from|to|staging|url)$/.test(key) || /^\s*(jdbc:)?\w+:\/\//i.test(text);
  return isUrl && containsSecret(text);
}

/**
 * Finds secrets and unsupported URLs in the top-level keys and in those of `from` and `to`. The job need not be valid, because the GUI saves
 * incomplete jobs unless they contain a secret.
 */
export function findSecretProblems(file: JobDocument): JobProblem[] {
  const problems: JobProblem[] = [];
  visit(file.document, {
    Pair(_, { key, value }, ancestors) {
      if (ancestors.some(isPair) && !isScalar(value)) return visit.SKIP;
      if (!isScalar(key)) return visit.SKIP;
      const name = String(key.value);
      if (!isScalar(value)) return name === 'from' || name === 'to' ? undefined : visit.SKIP;
      const text = maskParameters(String(value.value));
      const urlProblem = isConnectionKey(name) ? findUrlProblem(text) : undefined;
      if (mayContainSecret(name, text)) problems.push(file.createProblem(key, 'job.secret', { key: name }));
      if (urlProblem) problems.push(file.createProblem(key, urlProblem.code, urlProblem.params));
      return undefined;
    },
  });
  return problems;
}
