/** Escapes control characters, so that names and values from servers cannot inject terminal escape sequences. */
export const escapeControlCharacters = (text: string) =>
  text.replace(/[^\P{Cc}\n\t]/gu, (char) => JSON.stringify(char).slice(1, -1).replace(char, '?'));
