import { posix } from 'node:path';
import { type Archive, decodeEntities, getLocalName } from './archive.ts';
import { classifyNumberFormat, type NumberFormat } from './number-formats.ts';
import { unescapeText } from './text-escapes.ts';

export interface Sheet {
  name: string;
  part: string;
  isHidden: boolean;
}

export interface Workbook {
  /** Only the worksheets, without chart sheets. */
  sheets: Sheet[];
  uses1904Dates: boolean;
  /** By a cell's style index. */
  numberFormats: NumberFormat[];
  sharedStringsPart: string | undefined;
}

interface Relationship {
  id: string | undefined;
  /** The last segment of the type, which is the same in strict and transitional files. */
  type: string;
  part: string;
}

const isTrue = (attribute: string | undefined) => attribute === '1' || attribute === 'true';

async function readRelationships(archive: Archive, sourcePart: string): Promise<Relationship[]> {
  const directory = posix.dirname(sourcePart);
  const relationships: Relationship[] = [];
  await archive.parsePart(posix.join(directory, '_rels', `${posix.basename(sourcePart)}.rels`), {
    onOpen(name, getAttributes) {
      if (name !== 'Relationship') return;
      const { Id: id, Type: type = '', Target: encodedTarget = '' } = getAttributes();
      const target = decodeEntities(encodedTarget);
      const part = posix.join('/', target.startsWith('/') ? '' : directory, target).slice(1);
      relationships.push({ id, type: posix.basename(type), part });
    },
  });
  return relationships;
}

async function readNumberFormats(archive: Archive, part: string): Promise<NumberFormat[]> {
  const codesById = new Map<number, string>();
  const styles: Record<string, string | undefined>[] = [];
  // `numFmt` also occurs in conditional formats, and `xf` in named styles.
  let section: string | undefined;
  await archive.parsePart(part, {
    onOpen(name, getAttributes) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      else if (name === 'xf' && section === 'cellXfs') styles.push(getAttributes());
      else if (name === 'numFmt' && section === 'numFmts') {
        const { numFmtId, formatCode = '' } = getAttributes();
        codesById.set(Number(numFmtId), decodeEntities(formatCode));
      }
    },
    onClose(name) {
      if (name === section) section = undefined;
    },
  });
  const formatsById = new Map<number, NumberFormat>();
  return styles.map(({ numFmtId, quotePrefix }) => {
    const id = Number(numFmtId ?? 0);
    const format = formatsById.getOrInsertComputed(id, () => classifyNumberFormat(id, codesById.get(id)));
    // Excel sets `quotePrefix` for text that was typed with a leading apostrophe.
    return format.kind === 'number' && isTrue(quotePrefix) ? { kind: 'text' } : format;
  });
}

export async function readWorkbook(archive: Archive): Promise<Workbook> {
  const workbookPart = (await readRelationships(archive, '')).find(({ type }) => type === 'officeDocument')?.part;
  if (!workbookPart) throw new Error('the archive has no workbook');
  const relationships = await readRelationships(archive, workbookPart);
  const worksheetParts = new Map(
    relationships.filter(({ type }) => type === 'worksheet').map(({ id, part }) => [id, part]),
  );
  const sheets: Sheet[] = [];
  let uses1904Dates = false;
  await archive.parsePart(workbookPart, {
    onOpen(name, getAttributes) {
      if (name === 'workbookPr') uses1904Dates ||= isTrue(getAttributes().date1904);
      if (name !== 'sheet') return;
      const attributes = getAttributes();
      const part = worksheetParts.get(Object.entries(attributes).find(([key]) => getLocalName(key) === 'id')?.[1]);
      const isHidden = (attributes.state ?? 'visible') !== 'visible';
      if (part) sheets.push({ name: unescapeText(decodeEntities(attributes.name ?? '')), part, isHidden });
    },
  });
  if (sheets.length === 0) throw new Error('the workbook has no worksheet');
  const findPart = (type: string) => relationships.find((relationship) => relationship.type === type)?.part;
  const stylesPart = findPart('styles');
  const numberFormats = stylesPart ? await readNumberFormats(archive, stylesPart) : [];
  return { sheets, uses1904Dates, numberFormats, sharedStringsPart: findPart('sharedStrings') };
}
