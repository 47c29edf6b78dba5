import type { TableDescriptor } from './gateway.ts';

/** Matches `KEY => 'value'`, or `'key' => 'value'` inside `METADATA`. HBase does not escape quotes in a value. */
const ATTRIBUTE_PATTERN = /[{ ]'?([^\s'{},]+)'? => '(.*?)'(?=[,}]|$)/gs;

function parseAttributes(text: string): Record<string, string> {
  const [attributesText = ''] = text.split('CONFIGURATION => {');
  return Object.fromEntries(attributesText.matchAll(ATTRIBUTE_PATTERN).map(([, key, value]) => [key!, value!]));
}

/**
 * Returns `descriptor` with the attributes that `text` lists. `text` contains the descriptor as the HBase shell's
 * `describe` prints it. A family that `text` does not list has undefined `attributes`.
 */
export function addAttributesFromText({ families }: TableDescriptor, text: string): TableDescriptor {
  const [tableText = '', ...familyTexts] = text.split("{NAME => '");
  return {
    attributes: parseAttributes(tableText),
    families: families.map((family) => {
      const familyText = familyTexts.find((candidate) => candidate.startsWith(`${family.name}', `));
      return { ...family, attributes: familyText === undefined ? undefined : parseAttributes(familyText) };
    }),
  };
}
