export type Translations = readonly [english: string, simplifiedChinese: string];

/**
 * Defines messages with both translations, so that a missing translation is a type error. The parameter syntax is
 * `{{name}}`.
 */
export function defineMessages<Code extends string>(messages: Record<Code, Translations>): Record<Code, Translations> {
  return messages;
}
