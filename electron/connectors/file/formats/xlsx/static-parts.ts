import { escapeText } from './text-escapes.ts';

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const MAIN_NAMESPACE = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
export const WORKSHEET_PART = 'xl/worksheets/sheet1.xml';
const RELATIONSHIP_TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const PACKAGE_NAMESPACE = 'http://schemas.openxmlformats.org/package/2006';

/** The indices of the cell styles. The style of a number with `n` decimal places is `fixedPoint + n`. */
export const STYLES = { general: 0, header: 1, quotedText: 2, date: 3, seconds: 4, millis: 5, fixedPoint: 6 } as const;
export const MAX_SCALE = 15;

const FIRST_CUSTOM_FORMAT_ID = 164;
/** The number formats of the styles from `STYLES.date`. */
const FORMAT_CODES = [
  'yyyy\\-mm\\-dd',
  'yyyy\\-mm\\-dd\\ hh:mm:ss',
  'yyyy\\-mm\\-dd\\ hh:mm:ss.000',
  ...Array.from({ length: MAX_SCALE + 1 }, (_, scale) => (0).toFixed(scale)),
];

const formatList = (name: string, items: string[]) => `<${name} count="${items.length}">${items.join('')}</${name}>`;

function formatStyles(): string {
  const formatFont = (weight: string) => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
  const formatStyle = (formatId: number, fontId = 0, attributes = '') =>
    `<xf numFmtId="${formatId}" fontId="${fontId}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"${attributes}/>`;
  // `quotePrefix` keeps a cell text after it is edited. It is not part of the value.
  const styles = [
    formatStyle(0),
    formatStyle(0, 1, ' applyFont="1" quotePrefix="1"'),
    formatStyle(0, 0, ' quotePrefix="1"'),
  ];
  return [
    `<styleSheet xmlns="${MAIN_NAMESPACE}">`,
    formatList(
      'numFmts',
      FORMAT_CODES.map((code, index) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT_ID + index}" formatCode="${code}"/>`),
    ),
    formatList('fonts', ['', '<b/>'].map(formatFont)),
    formatList(
      'fills',
      ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
    ),
    formatList('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    formatList('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    formatList('cellXfs', [...styles, ...FORMAT_CODES.map((_, index) => formatStyle(FIRST_CUSTOM_FORMAT_ID + index))]),
    formatList('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join('');
}

function formatRelationships(targetsByType: Record<string, string>): string {
  const items = Object.entries(targetsByType).map(
    ([type, target], index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIP_TYPES}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE_NAMESPACE}/relationships">${items.join('')}</Relationships>`;
}

function formatContentTypes(): string {
  const overrides = Object.entries({
    'xl/workbook.xml': 'sheet.main',
    'xl/styles.xml': 'styles',
    [WORKSHEET_PART]: 'worksheet',
  }).map(
    ([part, type]) =>
      `<Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
  );
  return [
    `<Types xmlns="${PACKAGE_NAMESPACE}/content-types">`,
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    ...overrides,
    '</Types>',
  ].join('');
}

/** Returns the XML of every part except the worksheet, by part name. */
export const formatStaticParts = (sheetName: string): Record<string, string> => ({
  '[Content_Types].xml': formatContentTypes(),
  '_rels/.rels': formatRelationships({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': formatRelationships({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
  'xl/workbook.xml': [
    `<workbook xmlns="${MAIN_NAMESPACE}" xmlns:r="${RELATIONSHIP_TYPES}"><bookViews><workbookView/></bookViews>`,
    `<sheets><sheet name="${escapeText(sheetName)}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  ].join(''),
  'xl/styles.xml': formatStyles(),
});
