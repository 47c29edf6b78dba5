import { ForagerError } from '#shared/model/errors.ts';
import { LIMITS } from '#shared/model/limits.ts';

const ERROR_CODES = {
  scriptCharacters: 'script.too-large',
  scriptStatements: 'script.too-many-statements',
  scriptTokens: 'script.too-many-tokens',
  fields: 'script.list-too-long',
  depth: 'script.too-deep',
} as const;

/** Throws a usage error, which refuses the whole script, if `value` exceeds `LIMITS[limitName]`. */
export function assertWithinLimit(limitName: keyof typeof ERROR_CODES, value: number): void {
  if (value > LIMITS[limitName]) throw new ForagerError('usage', ERROR_CODES[limitName], { limit: LIMITS[limitName] });
}

/** Counts tokens against `LIMITS.scriptTokens`. */
export class TokenCounter {
  #tokenCount = 0;

  addTokens(tokenCount: number): void {
    assertWithinLimit('scriptTokens', (this.#tokenCount += tokenCount));
  }
}
