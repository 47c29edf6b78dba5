import { defineMessages } from '#shared/i18n/define-messages.ts';

export const parquetMessages = defineMessages({
  'parquet.invalid': [
    'Cannot read {{file}} as Parquet: {{reason}}.',
    '无法将 {{file}} 作为 Parquet 文件读取：{{reason}}。',
  ],
  'parquet.typeConflict': [
    'The column {{column}} has the type {{firstType}} in {{firstFile}}, and a different type, {{secondType}}, in {{secondFile}}. Read these files in separate jobs.',
    '列 {{column}} 在 {{firstFile}} 中的类型为 {{firstType}}，在 {{secondFile}} 中则是另一种类型 {{secondType}}。请用不同的任务分别读取这些文件。',
  ],
  'parquet.row.notUtf8': ['The string is not valid UTF-8.', '该字符串不是有效的 UTF-8。'],
  'parquet.row.yearOutOfRange': ['The date is outside the years 0 to 9999.', '该日期不在 0 至 9999 年的范围内。'],
  'parquet.row.nullKey': ['The map has a NULL key.', '该映射含有 NULL 键。'],
  'parquet.row.tooLarge': ['The nested value exceeds {{megabytes}} MB.', '该嵌套值超过 {{megabytes}} MB。'],
});
