import { defineMessages } from '../define-messages.ts';

export const mappingMessages = defineMessages({
  'origins.newer': [
    '{{where}} was made by a newer Forager. Upgrade to read it.',
    '{{where}} 由更新版本的 Forager 创建，请升级后再读取。',
  ],
  'origins.damaged': [
    "Forager's record of field origins in {{where}} is damaged. Remove that record to read it with automatic names.",
    '{{where}} 中 Forager 记录的字段来源已损坏。删除该记录后即可按自动名称读取。',
  ],
  'mapping.unknown-timezone': [
    '"{{zone}}" is an unknown or ambiguous time zone. Set timezone to a name such as Asia/Shanghai, or an offset such as +08:00.',
    '“{{zone}}”不是明确的时区。请把 timezone 设为 Asia/Shanghai 这样的名称，或 +08:00 这样的偏移量。',
  ],
  'mapping.too-many-fields': [
    'The source has {{size}} fields, and Forager maps up to {{limit}}. Narrow the source.',
    '源有 {{size}} 个字段，而 Forager 最多映射 {{limit}} 个。请缩小源的范围。',
  ],
  'mapping.unsupported': [
    'The imported script used {{setting}}, which Forager does not support, so the result would differ. To run without it, remove it from unsupported in the job file.',
    '导入的脚本使用了 {{setting}}，Forager 无法实现它，因此结果会不同。若要忽略它继续运行，请把它从任务文件的 unsupported 中删除。',
  ],
  'judge.member-left-out': [
    '{{to}} has no member for {{name}}, so that member is omitted.',
    '{{to}} 中没有与 {{name}} 对应的成员，因此它被省略。',
  ],
  'mapping.no-fields': [
    'No field is left to write. Include at least one besides the key.',
    '没有可写入的字段。除键之外请至少包含一个字段。',
  ],
  'mapping.no-such-field': ['The source has no such field.', '源中没有此字段。'],
  'mapping.no-such-field-near': [
    'The source has no such field. Did you mean {{near}}?',
    '源中没有此字段。是否想写 {{near}}？',
  ],
  'mapping.skip-misses': [
    'The source has no such field to skip, and {{near}} would be written. Correct the name, or list {{near}} under fields to write it.',
    '源中没有这个要跳过的字段，而 {{near}} 会被写入。请更正名称；若确实要写入 {{near}}，请在 fields 中列出它。',
  ],
  'mapping.rule-misses': [
    'The rule for {{pattern}} takes effect on no field, and {{near}} would be written as it is. Correct the rule, or list {{near}} under fields to write it.',
    '针对 {{pattern}} 的规则没有作用于任何字段，而 {{near}} 会被原样写入。请更正规则；若确实要写入 {{near}}，请在 fields 中列出它。',
  ],
  'mapping.no-such-named': [
    '{{use}} names the field {{name}}, which the source does not have.',
    '{{use}} 引用了字段 {{name}}，但源中没有该字段。',
  ],
  'mapping.no-such-named-near': [
    '{{use}} names the field {{name}}, which the source does not have. Did you mean {{near}}?',
    '{{use}} 引用了字段 {{name}}，但源中没有该字段。是否想写 {{near}}？',
  ],
  'mapping.no-such-operand': [
    'concat names the field {{name}}, which the source does not have.',
    'concat 引用了字段 {{name}}，但源中没有该字段。',
  ],
  'mapping.unseen-field': [
    'Neither the mapping nor the sample has this field, so it may be NULL in every row.',
    '映射和样本中都没有此字段，因此它可能在每一行中都是 NULL。',
  ],
  'mapping.entry-without-from': [
    'An entry without "from" needs "to" and a constant transform.',
    '没有 from 的条目需要 to 和 constant 转换。',
  ],
  'mapping.derived': [
    'Omitted: Forager added this field in an earlier transfer, and the original data did not have it.',
    '已省略：此字段是 Forager 在先前的传输中添加的，原始数据中没有。',
  ],
  'mapping.wrong-shape': [
    'The shape {{shape}} does not apply to this {{type}} field.',
    '形状 {{shape}} 不适用于此 {{type}} 字段。',
  ],
  'mapping.second-explode': [
    'Only one array can be exploded, and {{other}} already is.',
    '只能展开一个数组，而 {{other}} 已被展开。',
  ],
  'mapping.transform-in-struct': [
    'Inside an unflattened object, only a member without members can be transformed, and not by default, constant or concat. Flatten the object, explode its array, or remove the transform.',
    '在未展平的对象中，只有不含下级成员的成员可以转换，且不能使用 default、constant 或 concat。请展平该对象、把其数组展开为多行，或删除此转换。',
  ],
  'mapping.nulls-in-struct': [
    '{{name}} has its own nulls setting, but this field is written as one value. Flatten the field, or remove that setting.',
    '{{name}} 有单独的 nulls 设置，但此字段是作为一个整体写入的。请展开此字段，或去掉该设置。',
  ],
  'mapping.same-target': [
    '{{other}} is already mapped to {{name}}. Rename or skip one of them.',
    '{{other}} 已映射到 {{name}}。请重命名或跳过其中一个。',
  ],
  'mapping.inside-other': [
    '{{name}} would be nested in the target field of {{other}}. Rename one of them.',
    '{{name}} 会位于 {{other}} 所填充的字段内部。请重命名其中一个。',
  ],
  'mapping.no-column': [
    'The target has no column {{name}}. Map the field to a column, skip it, or set addColumns: true.',
    '目标中没有列 {{name}}。请把该字段映射到某一列、跳过它，或设置 addColumns: true。',
  ],
  'mapping.unknown-type': ['"{{type}}" is not a type that {{store}} has.', '“{{type}}”不是 {{store}} 的类型。'],
  'mapping.type-is-decided': [
    '{{name}} already has the type {{type}} in the target, so the type {{asked}} is not used.',
    '{{name}} 在目标中已是 {{type}}，因此不会使用类型 {{asked}}。',
  ],
  'mapping.needs-key': [
    'Writing to {{store}} in the mode {{mode}} needs a key. Set key to the fields that identify a row.',
    '以 {{mode}} 模式写入 {{store}} 需要键。请把 key 设为能唯一标识一行的字段。',
  ],
  'mapping.two-keys': [
    "This field is mapped to the record's id, but key names other fields. Keep one of the two.",
    '此字段被映射为记录的 ID，但 key 指定了其他字段。请只保留其一。',
  ],
  'mapping.recorded-timezone': [
    'The job names no time zone, so {{zone}} is used: Forager wrote this data in that zone. Set timezone to use another.',
    '任务未指定时区，因此使用 {{zone}}：Forager 当初是按此时区写入这些数据的。如需其他时区，请设置 timezone。',
  ],
  'mapping.key-needs-column': [
    'A key field must be written to a column, or rows cannot be matched. List it under fields, and do not skip it.',
    '键字段必须写入某一列，否则无法匹配行。请在 fields 中列出它，且不要跳过。',
  ],
  'mapping.key-under-explode': [
    'The rows of one exploded record would share its key and overwrite each other. Add an exploded field to the key.',
    '同一条记录展开出的各行会共用一个键并互相覆盖。请在键中加入被展开的字段。',
  ],
  'mapping.sample-rejects': [
    '{{count, number}} of {{sampled, number}} sampled rows would be rejected.',
    '抽样的 {{sampled, number}} 行中有 {{count, number}} 行会被拒绝。',
  ],
  'mapping.cannot-leave-out': [
    'This field contains {{names}}, which the job skips or hashes, under binary qualifiers that cannot be filtered out. Skip it, and list the cells that you want.',
    '其中以二进制列限定符保存着任务要跳过或哈希的 {{names}}，无法剔除。请跳过它，并逐个列出需要的单元格。',
  ],
  'mapping.written-without': [
    'This field is written without the members that the job skips or hashes: {{names}}.',
    '写入时不含任务跳过或哈希的内容：{{names}}。',
  ],
  'mapping.clear-copy': [
    'The job skips or hashes {{name}}, but this field writes its clear value to the target.',
    '任务跳过或哈希了 {{name}}，但此字段会把它的明文写入目标。',
  ],
  'mapping.server-copy': [
    'The job skips or hashes {{name}}, but the source server copies it to {{destination}}, which this field writes in plain text. Skip or hash {{destination}} too.',
    '任务跳过或哈希了 {{name}}，但源服务器会将其复制到 {{destination}}，而此字段会写入后者的明文。请同时跳过或哈希 {{destination}}。',
  ],
  'mapping.source-id-omitted': [
    'Omitted: the job updates documents by another key, and the target has no field for the source id. List it under fields to add one.',
    '已省略：任务按其他键更新文档，且目标中没有对应源 id 的字段。如需添加，请在 fields 中列出它。',
  ],
  'mapping.clear-id': [
    'The job skips or hashes {{name}}, but in the sample this field contains its clear value, and is written to the target. If {{name}} is skipped only because it is a duplicate, list this field under fields.',
    '任务跳过或哈希了 {{name}}，但样本中此字段含有它的明文，且会被写入目标。如果跳过 {{name}} 只是因为它重复，请把此字段列入 fields。',
  ],
  'mapping.skipped-key': [
    "The job skips this field, but it is the source's key and would still be written as the record id. Choose another key, or set key: [{{key}}] to write it.",
    '任务跳过了此字段，但它是源的键，仍会被写为记录 ID。请选择其他键；若确实要写入，请设置 key: [{{key}}]。',
  ],
  'mapping.concealed-coordinate': [
    'The job skips or hashes {{name}}, but this point is written whole. Skip or hash the point, or flatten it.',
    '任务跳过或哈希了 {{name}}，但此坐标点会被整体写入。请跳过或哈希整个坐标点，或将其展平。',
  ],
  'mapping.hash-appended': [
    "A rule or the enclosing object requires a hash, so {{algorithm}} is applied after the field's other transforms.",
    '规则或所在对象要求哈希，因此在此字段的其他转换之后应用 {{algorithm}}。',
  ],
  'mapping.document-emptied': [
    'A skipped field is also removed from the whole document, and the job skips every field. To copy only the document, remove those skips and set otherFields: skip.',
    '被跳过的字段也不会出现在完整文档中，而任务跳过了所有字段。若只想取完整文档，请去掉这些 skip 并设置 otherFields: skip。',
  ],
  'mapping.shared-key': [
    'Several rows have the {{key}} {{value}}, so all but one would be lost. To keep them all, set a unique key. To keep only one row per key, set key: [{{key}}].',
    '有多行的 {{key}} 都是 {{value}}，除一行外都会丢失。要全部保留，请设置唯一的键；要每个键只保留一行，请设置 key: [{{key}}]。',
  ],
  'mapping.shared-key-wider': [
    'Several rows have the {{key}} {{value}}, so all but one would be lost. To keep them all under new ids, set key: [{{wider}}]. To keep only one row per key, set key: [{{key}}].',
    '有多行的 {{key}} 都是 {{value}}，除一行外都会丢失。要用新的 ID 全部保留，请设置 key: [{{wider}}]；要每个键只保留一行，请设置 key: [{{key}}]。',
  ],
  'mapping.repeated-keys': [
    '{{count, number}} of {{sampled, number}} sampled rows repeat a key. Each key identifies one record, which gets its last row, or its first row in mode create. A sync chooses the row by its values.',
    '抽样的 {{sampled, number}} 行中有 {{count, number}} 行的键重复。每个键对应一条记录，以最后一行为准；create 模式下以第一行为准。同步按值选择其中一行。',
  ],
  'mapping.fix.skip': ['Skip the field', '跳过此字段'],
  'mapping.fix.skip-copies': ['Skip {{names}}', '跳过 {{names}}'],
  'mapping.fix.flatten': ['Flatten the field', '展开此字段'],
  'mapping.fix.hash': ['Hash this field too', '同时哈希此字段'],
  'mapping.fix.utc': ['Store times in UTC', '按 UTC 存储时间'],
  'mapping.fix.generate-ids': ['Generate new ids', '生成新的 ID'],
  'mapping.fix.json': ['Keep it as JSON text', '保留为 JSON 文本'],
  'mapping.fix.text': ['Keep it as text', '保留为文本'],
  'mapping.fix.fractions': ['Allow fractions', '允许小数'],
  'mapping.fix.parse': ['Read it as {{format}}', '按 {{format}} 解析'],
  'mapping.fix.join': ['Join the values', '合并各个值'],
  'mapping.fix.own-type': ['Use the automatic type', '使用自动类型'],
  'mapping.fix.other-fields': ['Take only the listed fields', '只取列出的字段'],
  'mapping.fix.whole-document': ['Remove the skips and take the document whole', '去掉这些跳过，只取完整文档'],
  'mapping.fix.use': ['Use {{name}}', '改用 {{name}}'],
  'mapping.fix.key': ['Make {{name}} the key', '把 {{name}} 设为键'],
  'judge.zone': ['Timestamps without a time zone are in {{zone}}.', '不带时区的时间戳按 {{zone}} 时区换算。'],
  'judge.repeated-hour': [
    'When daylight saving time ends in {{zone}}, both occurrences of the repeated hour are stored as the same local time. A new table with "timezone: UTC" distinguishes them.',
    '{{zone}} 的夏令时结束时，重复那一小时内的时间会与之前一小时的相同。使用“timezone: UTC”的新表可以区分它们。',
  ],
  'judge.repeated-hour-rejected': [
    'When daylight saving time ends in {{zone}}, a row in the second occurrence of the repeated hour is rejected. The time zone UTC has no such hour.',
    '{{zone}} 的夏令时结束时，位于重复那一小时第二遍的行会被拒绝。UTC 时区没有这种情况。',
  ],
  'judge.ambiguous-join': [
    'The values are joined by "{{separator}}". NULL elements are dropped, and an element that contains the separator cannot be distinguished from two elements.',
    '各个值用“{{separator}}”连接。NULL 元素会被丢弃，含有分隔符的元素将无法与两个元素区分。',
  ],
  'judge.empty-text': ['An empty or blank string is written as NULL.', '空字符串或空白字符串会写为 NULL。'],
  'judge.decoded': ['Decoded to the value of the original field.', '解码为原始字段的值。'],
  'judge.unordered': [
    'The target sorts the values, and removes duplicate strings.',
    '目标会对各个值排序，重复的文本只保留一个。',
  ],
  'judge.fraction': [
    'The target keeps {{digits}} fractional-second digits; further digits are truncated.',
    '目标只保留秒后 {{digits}} 位，更高的精度会被截断。',
  ],
  'judge.no-seconds': [
    "The target's format has no seconds, so times are truncated.",
    '目标的格式不含秒，时间会被截断。',
  ],
  'judge.day-only': ['Only the date is retained; the time of day is dropped.', '只保留日期，时分秒会被丢弃。'],
  'judge.float32': [
    'Values are rounded to the precision of {{to}}, about 7 significant digits.',
    '值会被舍入到 {{to}} 能保留的约 7 位有效数字。',
  ],
  'judge.checked': [
    'Converted from {{from}} to {{to}}. A value that does not fit exactly is rejected.',
    '从 {{from}} 转换为 {{to}}。无法精确容纳的值会被拒绝。',
  ],
  'judge.reformatted': [
    'A time that the format {{format}} does not read as the same instant is rewritten in that format.',
    '若格式 {{format}} 不能把某个时间读作同一时刻，则按该格式重写该时间。',
  ],
  'judge.as-text': ['Written as text, with every digit.', '写为文本，保留全部位数。'],
  'judge.base64': ['Written as base64 text.', '写为 base64 文本。'],
  'judge.utf8': ["Written as the text's UTF-8 bytes.", '写为该文本的 UTF-8 字节。'],
  'judge.parsed-time': [
    'Read as a date. A time with no zone is taken to be in {{zone}}.',
    '按日期解析。不带时区的时间视为 {{zone}} 时区。',
  ],
  'judge.epoch': ['The number is read as a Unix timestamp ({{format}}).', '该数字按 Unix 时间戳（{{format}}）解析。'],
  'judge.json-text': ['Written as JSON text.', '写为 JSON 文本。'],
  'judge.parsed-json': ['Read as JSON. Other text is rejected.', '按 JSON 解析，其他文本会被拒绝。'],
  'judge.one-value': [
    '{{to}} is single-valued, so a row with several values is rejected.',
    '{{to}} 只能存一个值，含多个值的行会被拒绝。',
  ],
  'judge.first': ['Only the first value is retained.', '只保留第一个值。'],
  'judge.join': ['The values are joined by "{{separator}}".', '各个值用“{{separator}}”连接。'],
  'judge.explode': [
    'Each element becomes a row. A record with no elements still produces one row.',
    '每个元素成为一行。没有元素的记录仍会生成一行。',
  ],
  'judge.hashed': ['Written as its {{algorithm}} hash.', '写为其 {{algorithm}} 哈希值。'],
  'judge.transformed': ["Changed by the job's transforms.", '经任务中的转换处理。'],
  'judge.impossible': ['{{from}} cannot be converted to {{to}}.', '{{from}} 无法转换为 {{to}}。'],
  'judge.no-member': [
    '{{to}} has no member for {{name}}. Skip that member, or choose another type.',
    '{{to}} 中没有与 {{name}} 对应的成员。请跳过该成员，或选择其他类型。',
  ],
});
