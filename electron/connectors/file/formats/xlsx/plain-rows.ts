import { decodeEntities, normalizeLineEnds } from './archive.ts';
import { unescapeText } from './text-escapes.ts';

// A fast path for rows in the form that Excel, most libraries and Forager write. Any other row goes to the XML parser.

export const ROW_END_TAG = '</row>';

const ROW_START = /\s*<row r="(\d+)"(?: [\w:]+="[^"<>]*")*>/y;
const FORMULA = /<f(?: \w+="[^"<>]*")*(?:\/>|>[^<]*<\/f>)/.source;
const VALUE = /<v>([^<]*)<\/v>|<is><t(?: xml:space="preserve")?>([^<]*)<\/t><\/is>/.source;
const CELL = new RegExp(
  `<c r="([A-Z]+)\\d+"(?: s="(\\d+)")?(?: t="(\\w+)")?(?:/>|>(${FORMULA})?(?:${VALUE})</c>)`,
  'y',
);

/** A `c` element. */
export interface CellElement {
  /** It may omit the row number. */
  reference?: string;
  style?: string;
  type?: string;
  hasFormula: boolean;
  value?: string;
}

/** Returns undefined unless `xml` from `offset` to the end tag at `end` is one row in the plain form. */
export function parsePlainRow(
  xml: string,
  offset: number,
  end: number,
): { rowNumber: string; cells: CellElement[] } | undefined {
  ROW_START.lastIndex = offset;
  const rowNumber = ROW_START.exec(xml)?.[1];
  if (rowNumber === undefined) return undefined;
  const cells: CellElement[] = [];
  for (CELL.lastIndex = ROW_START.lastIndex; CELL.lastIndex < end;) {
    const match = CELL.exec(xml);
    if (!match) return undefined;
    const content = match[5] ?? match[6];
    const text = content && decodeEntities(normalizeLineEnds(content));
    const value = match[6] ? unescapeText(text!) : text;
    cells.push({ reference: match[1], style: match[2], type: match[3], hasFormula: match[4] !== undefined, value });
  }
  return { rowNumber, cells };
}
