import { defineMessages } from '#shared/i18n/define-messages.ts';

export const fileMessages = defineMessages({
  'file.nameLabel': ['File', '文件'],
  'file.unknownFormat': [
    'The extension of {{file}} does not identify its format. Set format to one of: {{formats}}.',
    '无法从 {{file}} 的扩展名判断格式。请将 format 设为以下之一：{{formats}}。',
  ],
  'file.gzipUnsupported': [
    '{{file}} ends in .gz, but {{format}} files have their own compression. Use the file without gzip.',
    '{{file}} 以 .gz 结尾，但 {{format}} 文件自带压缩。请使用未经 gzip 压缩的文件。',
  ],
  'file.invalidDelimiter': [
    'delimiter is "{{delimiter}}". It must be tab, or one ASCII character other than a double quote or a line break.',
    'delimiter 的值为“{{delimiter}}”。它必须是 tab，或除双引号和换行符之外的单个 ASCII 字符。',
  ],
  'file.blankName': ['A column of a file needs a name that is not blank.', '文件的列名不能为空白。'],

  // Reading
  'file.notFound': [
    'No file matches {{file}}. A relative path starts at the directory of the job file.',
    '没有与 {{file}} 匹配的文件。相对路径以任务文件所在目录为起点。',
  ],
  'file.notRegular': [
    '{{file}} is a directory or a device. Name a file, or use a glob such as *.csv for a source.',
    '{{file}} 是目录或设备。请指定文件；作为来源时也可使用 *.csv 之类的通配符。',
  ],
  'file.tooManyFiles': [
    '{{file}} matches more than {{limit}} files. Use a narrower glob.',
    '{{file}} 匹配的文件超过 {{limit}} 个。请缩小通配符的范围。',
  ],
  'file.ioFailed': ['Cannot access {{file}}: {{reason}}', '无法访问 {{file}}：{{reason}}'],
  'file.unknownEncoding': [
    'encoding is "{{encoding}}", which is not a known label. Examples are utf-8, gbk, utf-16le and windows-1252.',
    'encoding 的值“{{encoding}}”不是已知的编码名称。可用的名称如 utf-8、gbk、utf-16le 和 windows-1252。',
  ],
  'file.undecodable': [
    '{{file}} is not valid {{encoding}} text. Save it as UTF-8, or set encoding to its encoding, such as gbk, utf-16le or windows-1252.',
    '{{file}} 不是有效的 {{encoding}} 文本。请将其另存为 UTF-8，或将 encoding 设为其实际编码，如 gbk、utf-16le 或 windows-1252。',
  ],
  'file.empty': ['{{file}} has no header and no records.', '{{file}} 中既没有表头也没有记录。'],
  'file.changed': [
    '{{file}} has changed since the run started to read it. Discard the run, and run the job again.',
    '{{file}} 在本次运行开始读取之后发生了变化。请丢弃本次运行并重新运行任务。',
  ],
  'file.ambiguousDelimiter': [
    'The columns of {{file}} can be separated by any of: {{candidates}}. Set delimiter.',
    '{{file}} 的列分隔符可能是以下任意一个：{{candidates}}。请设置 delimiter。',
  ],
  'file.ambiguousHeader': [
    'Line {{line}} of {{file}} may be the header or a record. Set headerRow to the line of the column names, or to 0 if there are none.',
    '{{file}} 的第 {{line}} 行可能是表头，也可能是记录。请将 headerRow 设为列名所在的行号；若没有列名，请设为 0。',
  ],
  'file.ambiguousDataRow': [
    'Line {{line}} of {{file}} has text above columns of numbers or dates, so it may be units or a second header. Set dataRow to the line of the first record.',
    '{{file}} 的第 {{line}} 行在数字列或日期列上方含有文本，可能是单位行或第二行表头。请将 dataRow 设为第一条记录所在的行号。',
  ],
  'file.ambiguousFooter': [
    'Line {{line}} of {{file}} may be a row of totals or a record. Set footerRows to the number of rows at the end that are not records, or to 0. Subtotals between the records must be removed from the file.',
    '{{file}} 的第 {{line}} 行可能是合计行，也可能是记录。请将 footerRows 设为末尾不属于记录的行数；若没有，请设为 0。记录之间的小计行需从文件中删除。',
  ],
  'file.skippedUnits': [
    'Line {{line}} of {{file}} has the units of the columns, and is not read. To read every row below the header, set dataRow to 1.',
    '{{file}} 的第 {{line}} 行是各列的单位，不予读取。如需读取表头之下的所有行，请将 dataRow 设为 1。',
  ],
  'file.skippedFooter': [
    'Rows of totals or notes that are not read: {{count}}, from line {{line}} of {{file}}. To read them as records, set footerRows to 0.',
    '不读取的合计行或注释行：{{count}} 行，自 {{file}} 第 {{line}} 行起。如需将其作为记录读取，请将 footerRows 设为 0。',
  ],
  'file.numberNotation': [
    'The column {{column}} stays text, because a value such as {{value}} has a unit or an accounting sign. To read numbers, add it to numberColumns. That removes the unit, and (5) and 5- are negative.',
    '列 {{column}} 保留为文本，因为 {{value}} 等值带有单位或会计格式的符号。如需按数字读取，请将该列加入 numberColumns：单位会被去除，(5) 和 5- 按负数读取。',
  ],
  'file.groupedDigits': [
    'The column {{column}} stays text, because its groups of three digits may be lists or identifiers. To read numbers with thousands separators, add it to numberColumns.',
    '列 {{column}} 保留为文本，因为其中三位一组的数字可能是列表或标识符。如需按带千位分隔符的数字读取，请将该列加入 numberColumns。',
  ],
  'file.otherDecimalSeparator': [
    'The column {{column}} stays text, because its values are numbers only if decimalSeparator is "{{separator}}".',
    '列 {{column}} 保留为文本，因为只有当 decimalSeparator 为“{{separator}}”时，其值才是数字。',
  ],
  'file.dateSerial': [
    "The column {{column}} is read as numbers, but they may be a spreadsheet's date serial numbers. To read dates, give the column a date format and save the file again.",
    '列 {{column}} 按数字读取，但这些值可能是电子表格的日期序列号。如需按日期读取，请为该列设置日期格式后重新保存文件。',
  ],
  'file.fix.numberColumns': ['Read as numbers: {{columns}}', '按数字读取：{{columns}}'],
  'file.numberColumnText': [
    'numberColumns lists {{column}}, but its value in line {{line}} of {{file}} is not a number, has a leading zero, or has a different unit from the values above it.',
    'numberColumns 列出了 {{column}}，但 {{file}} 第 {{line}} 行的值不是数字、带有前导零，或与其上各值的单位不同。',
  ],
  'file.numberColumnSyntax': [
    'numberColumns lists {{column}}, but its values are not numbers of up to 38 digits with the decimalSeparator "{{separator}}".',
    'numberColumns 列出了 {{column}}，但在 decimalSeparator 为“{{separator}}”时，其值不是 38 位以内的数字。',
  ],
  'file.unknownColumn': [
    '{{setting, control}} lists {{column}}, but {{file}} has no such column.',
    '{{setting, control}} 列出了 {{column}}，但 {{file}} 中没有该列。',
  ],
  'file.columnTypeUnsupported': [
    '{{setting, control}} lists {{column}}, but {{file}} declares the type of that column. Set type in the entry of the field.',
    '{{setting, control}} 列出了 {{column}}，但 {{file}} 已声明该列的类型。请在该字段的条目中设置 type。',
  ],
  'file.headerNotFound': [
    'headerRow is {{line}}, but no row of {{file}} starts on that line.',
    'headerRow 为 {{line}}，但 {{file}} 中没有从该行开始的记录。',
  ],
  'file.ambiguousDecimal': [
    'In line {{line}} of {{file}}, the separator in {{value}} (column {{column}}) may mark decimals or thousands. Set decimalSeparator.',
    '{{file}} 第 {{line}} 行中，{{value}}（列 {{column}}）的分隔符可能是小数点，也可能是千位分隔符。请设置 decimalSeparator。',
  ],
  'file.tooManyColumns': ['{{file}} has more than {{limit}} fields.', '{{file}} 的字段超过 {{limit}} 个。'],
  'file.recordTooLarge': [
    'The record that starts in line {{line}} of {{file}} exceeds {{megabytes}} MB. Check it for an unclosed quote or bracket.',
    '{{file}} 中从第 {{line}} 行开始的记录超过 {{megabytes}} MB。请检查是否有未闭合的引号或括号。',
  ],
  'file.invalidJsonArray': [
    'The JSON in {{file}} is incomplete or has unexpected text in line {{line}}.',
    '{{file}} 中的 JSON 不完整，或第 {{line}} 行有多余的文本。',
  ],
  'file.inferredSettings': ['Inferred from the file: {{settings}}.', '根据文件推断：{{settings}}。'],
  'file.skippedEmptyRows': ['Empty rows that are not read: {{count}}.', '不读取的空行：{{count}} 行。'],
  'file.nullMarker': [
    'An unquoted \\N is read as NULL, because the file has it in a column of numbers, dates or booleans.',
    '未加引号的 \\N 按 NULL 读取，因为文件的数字、日期或布尔列中出现了它。',
  ],
  'file.textCell': [
    'The column {{column}} stays text, because line {{line}} of {{file}} does not have the type of the adjacent values.',
    '列 {{column}} 保留为文本，因为 {{file}} 第 {{line}} 行的值与相邻各值的类型不同。',
  ],
  'file.mixedTypes': [
    'The field {{column}} mixes strings, numbers or booleans, so its values are read as text.',
    '字段 {{column}} 混有字符串、数字或布尔值，因此其值按文本读取。',
  ],
  'file.ambiguousDate': [
    'The column {{column}} stays text, because its values match both {{first}} and {{second}}. To read dates, add a parseDate transform.',
    '列 {{column}} 的值同时符合 {{first}} 和 {{second}}，因此保留为文本。如需按日期读取，请添加 parseDate 转换。',
  ],

  // Rejected rows
  'file.row.cellCount': [
    'Line {{line}} has {{actual}} cells, and the header has {{expected}}.',
    '第 {{line}} 行有 {{actual}} 个单元格，而表头有 {{expected}} 个。',
  ],
  'file.row.invalidQuote': [
    'Line {{line}} has a quoted cell that is not closed, or has text after its closing quote. A quote inside a quoted cell must be doubled.',
    '第 {{line}} 行中有单元格的引号未闭合，或结束引号之后还有文本。带引号的单元格内的引号必须写两次。',
  ],
  'file.row.invalidJson': ['Line {{line}} is not valid JSON.', '第 {{line}} 行不是有效的 JSON。'],
  'file.row.notAnObject': ['Line {{line}} is not a JSON object.', '第 {{line}} 行不是 JSON 对象。'],
  'file.row.duplicateKey': [
    'Line {{line}} has the key {{key}} twice in one object.',
    '第 {{line}} 行的同一个对象中，键 {{key}} 出现了两次。',
  ],
  'file.row.onlyEmptyStrings': [
    'Every value of the row is an empty string, and this format writes a row of NULLs in the same way. Add another column, or use JSON Lines or Parquet.',
    '该行的所有值都是空字符串，而此格式对全为 NULL 的行采用相同的写法。请增加一列，或改用 JSON Lines 或 Parquet。',
  ],

  // Writing
  'file.targetInGlob': [
    'The source {{glob}} also matches the target {{file}}, so its rows would be written again. Move the target to another directory, or use a narrower glob.',
    '来源 {{glob}} 也匹配目标 {{file}}，其中的行会被再次写入。请将目标移到其他目录，或缩小通配符的范围。',
  ],
  'file.exists': [
    '{{file}} already exists. Choose another name, or set mode to {{modes}}.',
    '{{file}} 已存在。请换一个名称，或将 mode 设为 {{modes}}。',
  ],
  'file.unsupportedMode': [
    'mode is {{mode}}, but a file supports only replace and append.',
    'mode 为 {{mode}}，但文件只支持 replace 和 append。',
  ],
  'file.fix.replace': ['Replace the file', '替换该文件'],
  'file.appendUnsupported': [
    'Rows cannot be appended to {{file}}. Only CSV, TSV and JSON Lines support append. Set mode to replace, or choose another name.',
    '无法向 {{file}} 追加行。只有 CSV、TSV 和 JSON Lines 支持追加。请将 mode 设为 replace，或换一个名称。',
  ],
  'file.globTarget': [
    'The target {{file}} contains * or ?. A target is one file.',
    '目标 {{file}} 含有 * 或 ?。目标只能是单个文件。',
  ],
  'file.tooManyRows': [
    '{{format}} holds at most {{limit}} rows, and the source has more. Filter the source, or choose another format.',
    '{{format}} 最多容纳 {{limit}} 行，而来源的行数更多。请筛选来源，或改用其他格式。',
  ],
  'file.tooManyTargetColumns': [
    '{{format}} holds at most {{limit}} columns, and the job writes {{count}}. Skip some fields, or choose another format.',
    '{{format}} 最多容纳 {{limit}} 列，而任务要写入 {{count}} 列。请跳过部分字段，或改用其他格式。',
  ],
  'file.targetChanged': [
    'Another program created or changed {{file}} during the run, so it was not overwritten.',
    '运行期间有其他程序创建或修改了 {{file}}，因此没有覆盖它。',
  ],
  'file.stagingLost': [
    'The staged rows of this run are missing or incomplete. Discard the run, and run the job again.',
    '本次运行暂存的行已丢失或不完整。请丢弃本次运行并重新运行任务。',
  ],
  'file.plan.create': ['Create the {{format}} file {{file}}.', '创建 {{format}} 文件 {{file}}。'],
  'file.plan.replace': [
    'Replace {{file}}, after the new file has been written and read back.',
    '在新文件写入并回读之后，替换 {{file}}。',
  ],
  'file.plan.append': ['Append the rows to {{file}}.', '将各行追加到 {{file}}。'],
  'file.plan.escapeFormulas': [
    "Text that a spreadsheet would run as a formula gets a leading '. Set escapeFormulas to false to write it unchanged.",
    "会被电子表格当作公式执行的文本将加上前导 '。如需原样写入，请将 escapeFormulas 设为 false。",
  ],
  'file.formulasEscaped': [
    "Cells that got a leading ' so that a spreadsheet does not run them (escapeFormulas): {{count}}.",
    "为避免被电子表格执行而加上前导 ' 的单元格（escapeFormulas）：{{count}} 个。",
  ],
});
