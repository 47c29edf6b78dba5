import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';

const RELATIONSHIPS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/**
 * Builds a workbook from XML fragments. `sheets` maps a name to the content of `sheetData`. The style with index `n` has
 * the number format `formats[n - 1]`, which is a built-in id or a format code.
 */
export function buildWorkbook(sheets, { strings = [], formats = [], properties = '', suffix = '', hidden = [] } = {}) {
  const names = Object.keys(sheets);
  const formatRelationship = (id, type, target) =>
    `<Relationship Id="${id}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`;
  const formatIds = formats.map((format, index) => (typeof format === 'number' ? format : 164 + index));
  const parts = {
    '_rels/.rels': `<Relationships>${formatRelationship('w', 'officeDocument', '/xl/workbook.xml')}</Relationships>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>
      ${names.map((_, index) => formatRelationship(index, 'worksheet', `sheet${index}.xml`)).join('')}
      ${formatRelationship('t', 'sharedStrings', 'strings.xml')}${formatRelationship('s', 'styles', 'styles.xml')}
    </Relationships>`,
    'xl/workbook.xml': `<x:workbook><x:workbookPr ${properties}/><x:sheets>
      ${names.map((name, index) => `<x:sheet name="${name}" state="${hidden.includes(name) ? 'hidden' : 'visible'}" r:id="${index}"/>`).join('')}
    </x:sheets></x:workbook>`,
    'xl/strings.xml': `<sst>${strings.map((content) => `<si>${content}</si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet>
      <numFmts>${formats.map((code, index) => `<numFmt numFmtId="${164 + index}" formatCode="${code}"/>`).join('')}</numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs>${[0, ...formatIds].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs>
    </styleSheet>`,
    ...Object.fromEntries(
      names.map((name, index) => [
        `xl/sheet${index}.xml`,
        `<worksheet><sheetData>${sheets[name]}</sheetData>${suffix}</worksheet>`,
      ]),
    ),
  };
  const zipFile = new yazl.ZipFile();
  for (const [part, xml] of Object.entries(parts)) zipFile.addBuffer(Buffer.from(xml), part);
  zipFile.end();
  return buffer(zipFile.outputStream);
}

export const formatTextCell = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
export const formatNumberCell = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
export const formatRows = (...rows) => rows.map((cells) => `<row>${cells.join('')}</row>`).join('');
