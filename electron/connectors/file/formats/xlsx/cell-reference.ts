/** Returns the letters of a 0-based column index, such as `AB` for 27. */
export const formatColumnName = (index: number): string =>
  (index >= 26 ? formatColumnName(Math.floor(index / 26) - 1) : '') + String.fromCharCode(0x41 + (index % 26));

/** Returns the 0-based column index of a reference such as `AB7`, or -1 if it does not start with a letter. */
export function parseColumnIndex(reference: string): number {
  let column = 0;
  for (let offset = 0, code; (code = reference.charCodeAt(offset)) >= 0x41; offset++)
    column = column * 26 + (code & 0x1f);
  return column - 1;
}
