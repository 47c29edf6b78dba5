import { defineMessages } from '../define-messages.ts';

export const transformsMessages = defineMessages({
  'job.listLength': [
    '"{{key}}" on line {{line}} of the job file needs a list of exactly {{length}} values.',
    '任务文件第 {{line}} 行的“{{key}}”需要恰好包含 {{length}} 个值的列表。',
  ],
  'transform.regex-empty': ['The regular expression is empty.', '正则表达式为空。'],
  'transform.regex-invalid': [
    '{{pattern}} is not a valid regular expression: {{reason}}. The syntax is RE2, which has no backreferences or lookaround.',
    '{{pattern}} 不是有效的正则表达式：{{reason}}。语法为 RE2，不支持反向引用和环视。',
  ],
  'transform.regex-too-complex': [
    'The regular expression exceeds {{characters, number}} characters or {{instructions, number}} compiled instructions. Shorten it, or lower its repetition counts.',
    '正则表达式超过了 {{characters, number}} 个字符或 {{instructions, number}} 条编译指令。请缩短它，或减小重复次数。',
  ],
  'transform.week-year': [
    'In {{format}}, Y is the week-based year, which is wrong for some days around 1 January. Use y for the calendar year.',
    '{{format}} 中的 Y 是按周计的年份，在 1 月 1 日前后的几天会出错。日历年份请使用 y。',
  ],
  'transform.date-zone': ['The date is formatted using the time zone {{zone}}.', '日期按 {{zone}} 时区格式化。'],
  'value.lookup-miss': [
    '"{{value}}" is not in the lookup table. Add it, or set a result for all other values.',
    '“{{value}}”不在查找表中。请添加它，或为其他所有值设置一个结果。',
  ],
  'value.regex-input': [
    'The value has {{size, number}} characters, and the regular expression {{pattern}} can search at most {{limit, number}}.',
    '该值有 {{size, number}} 个字符，而正则表达式 {{pattern}} 最多只能搜索 {{limit, number}} 个。',
  ],
  'value.regex-timeout': [
    'Replacing {{pattern}} in a value of {{size, number}} characters timed out. Simplify the regular expression.',
    '在 {{size, number}} 个字符的值中替换 {{pattern}} 超时。请简化正则表达式。',
  ],
  'value.member-has-members': [
    '{{name}} has transforms, which cannot be applied because the record has dotted keys below it.',
    '{{name}} 设有转换，但记录中在它之下有带点的键，因此无法应用。',
  ],
  'mapping.partition-count': [
    'The {{sampled, number}} sampled rows fall into {{count, number}} partitions by {{names}}. Other rows may add more.',
    '{{sampled, number}} 行样本按 {{names}} 落入 {{count, number}} 个分区。其余的行可能增加更多分区。',
  ],
  'mapping.partition-count_one': [
    'The sampled rows fall into 1 partition by {{names}}. Other rows may add more.',
    '样本行按 {{names}} 落入 1 个分区。其余的行可能增加更多分区。',
  ],
  'mapping.many-partitions': [
    'The {{sampled, number}} sampled rows fall into {{count, number}} partitions by {{names}}, so the run would create a directory for every row or two. Partition by a coarser value, such as the day of a time.',
    '{{sampled, number}} 行样本按 {{names}} 落入 {{count, number}} 个分区，运行时每一两行就会创建一个目录。请改用更粗粒度的值分区，例如时间所在的日期。',
  ],
});
