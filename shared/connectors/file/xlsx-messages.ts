import { defineMessages } from '#shared/i18n/define-messages.ts';

export const xlsxMessages = defineMessages({
  'xlsx.invalid': [
    'Cannot read {{file}} as an XLSX workbook ({{reason}}). If it is an .xls file or has a password, save it as .xlsx without a password.',
    '无法将 {{file}} 作为 XLSX 工作簿读取（{{reason}}）。如果它是 .xls 文件或设有密码，请另存为不带密码的 .xlsx 文件。',
  ],
  'xlsx.zipBomb': [
    '{{file}} is refused as a possible zip bomb: its part {{part}} expands to {{megabytes}} MB, which is over {{limit}} times its compressed size. If you trust the file, save it as CSV.',
    '{{file}} 疑似压缩炸弹，已拒绝读取：其中的 {{part}} 解压后为 {{megabytes}} MB，超过压缩后大小的 {{limit}} 倍。如果该文件可信，请将其另存为 CSV。',
  ],
  'xlsx.partTooLarge': [
    'The part {{part}} of {{file}} expands to {{megabytes}} MB, and the limit is {{limit}} MB. Save the sheet as CSV.',
    '{{file}} 中的 {{part}} 解压后为 {{megabytes}} MB，超过 {{limit}} MB 的上限。请将工作表另存为 CSV。',
  ],
  'xlsx.ambiguousSheet': [
    '{{file}} has several sheets. Set sheet to one of: {{sheets}}.',
    '{{file}} 含有多个工作表。请将 sheet 设为以下之一：{{sheets}}。',
  ],
  'xlsx.sheetNotFound': [
    '{{file}} has no sheet named "{{sheet}}". Set sheet to one of: {{sheets}}.',
    '{{file}} 中没有名为“{{sheet}}”的工作表。请将 sheet 设为以下之一：{{sheets}}。',
  ],
  'xlsx.mergedCells': [
    'Merged ranges in the sheet: {{count}}. The first cell of a range has its value, and its other cells are NULL.',
    '工作表中有 {{count}} 个合并区域。每个区域的值位于其第一个单元格，其余单元格为 NULL。',
  ],
  'xlsx.row.noCachedValue': [
    'The formula in cell {{cell}} has no stored result. Open the file in a spreadsheet program, and save it to store the results.',
    '单元格 {{cell}} 中的公式没有已保存的计算结果。请用电子表格程序打开该文件并保存，以写入计算结果。',
  ],
  'xlsx.row.unpairedSurrogate': [
    'The text in cell {{cell}} has an unpaired UTF-16 surrogate.',
    '单元格 {{cell}} 的文本含有不成对的 UTF-16 代理项。',
  ],
  'xlsx.row.cellTooLong': [
    'The value has {{size}} characters, and an Excel cell holds at most {{limit}}. Skip the field, or choose another format.',
    '该值有 {{size}} 个字符，而 Excel 单元格最多容纳 {{limit}} 个。请跳过该字段，或改用其他格式。',
  ],
  'xlsx.columnNameTooLong': [
    'A column name exceeds the {{limit}} characters of an Excel cell. Rename the field.',
    '有列名超过了 Excel 单元格 {{limit}} 个字符的上限。请重命名该字段。',
  ],
  'xlsx.invalidSheetName': [
    'sheet is "{{sheet}}", which Excel does not accept. A sheet name has at most 31 characters and none of [ ] : * ? / \\, does not start or end with an apostrophe, and is not History.',
    'sheet 的值“{{sheet}}”不是 Excel 允许的名称。工作表名称最多 31 个字符，不能含有 [ ] : * ? / \\，不能以单引号开头或结尾，也不能是 History。',
  ],
  'xlsx.otherSheets': [
    'A replace rewrites the whole of {{file}}, which would delete its other sheets: {{sheets}}. Choose another file, or remove sheet to replace the whole workbook.',
    '替换会重写整个 {{file}}，从而删除其中的其他工作表：{{sheets}}。请换一个文件，或去掉 sheet 以替换整个工作簿。',
  ],
  'xlsx.sheetTooLarge': [
    'The sheet of {{file}} would exceed {{limit}} MB of XML. Filter the source, or choose another format.',
    '{{file}} 的工作表 XML 将超过 {{limit}} MB。请筛选来源，或改用其他格式。',
  ],
  'xlsx.timeZone': [
    'An Excel date cell has no time zone, so instants are written as local times in {{zone}}.',
    'Excel 的日期单元格不含时区，因此时间点按 {{zone}} 的本地时间写入。',
  ],
});
