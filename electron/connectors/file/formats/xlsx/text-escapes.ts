// A string in a workbook (ST_Xstring in ECMA-376) represents a UTF-16 code unit that XML forbids as `_xHHHH_`.

const FORBIDDEN = String.raw`\0-\x08\v\f\x0e-\x1f\ufffe\uffff`;
/** An underscore is escaped where it would start an escape, whose last character may come from the next escape. */
const ESCAPED_PATTERN = new RegExp(String.raw`[&<>"\r${FORBIDDEN}]|_(?=[xX][\da-fA-F]{4}[_${FORBIDDEN}])`, 'g');
const XML_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\r': '&#13;' };

/** Returns `text` as the content of an XML element or attribute. */
export const escapeText = (text: string): string =>
  text.replace(
    ESCAPED_PATTERN,
    (character) =>
      XML_ESCAPES[character] ?? `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );

/** Decodes the `_xHHHH_` escapes of `text`, whose XML entities are already decoded. */
export const unescapeText = (text: string): string =>
  text.includes('_x')
    ? text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    : text;
