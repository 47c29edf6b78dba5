import { defineMessages } from '../define-messages.ts';

export const valuesMessages = defineMessages({
  'value.json-cut-short': ['Unexpected end of JSON input.', 'JSON 意外结束。'],
  'value.half-character': [
    'The text contains a lone UTF-16 surrogate, which UTF-8 cannot encode.',
    '文本含有孤立的 UTF-16 代理项，UTF-8 无法表示。',
  ],
  'value.too-deep': ['The value is nested more than {{limit}} levels deep.', '值的嵌套超过 {{limit}} 层。'],
  'value.not-json': ['"{{value}}" is not JSON.', '“{{value}}”不是 JSON。'],
  'value.not-base64': [
    '"{{value}}" is not base64. To copy the field as text, give it the transform { cast: string } and a text target.',
    '“{{value}}”不是 base64。如需按文本复制该字段，请为其添加转换 { cast: string }，并写入文本类型的目标字段。',
  ],
  'value.not-number': ['"{{value}}" is not a number.', '“{{value}}”不是数字。'],
  'value.not-whole': [
    '{{value}} is not an integer, which {{type}} requires.',
    '{{value}} 不是整数，而 {{type}} 需要整数。',
  ],
  'value.out-of-range': ['{{value}} is out of range for {{type}}.', '{{value}} 超出了 {{type}} 的范围。'],
  'value.too-precise': [
    '{{value}} has more digits than {{type}} can store.',
    '{{value}} 的精度超出了 {{type}} 能保留的位数。',
  ],
  'value.not-boolean': ['"{{value}}" is neither true nor false.', '“{{value}}”既不是 true 也不是 false。'],
  'value.not-time': [
    '"{{value}}" is not a date in a known format. Add its pattern to a parseDate transform, or turn it into NULL with a nullIf transform.',
    '“{{value}}”不是已知格式的日期。可用 parseDate 转换指定其格式，或用 nullIf 转换将其变为 NULL。',
  ],
  'value.doubtful-millis': [
    '{{value}} would be read as milliseconds since 1970, but looks like {{format}}. Specify the unit with parseDate: {{format}} or parseDate: epoch_millis.',
    '{{value}} 会被当作自 1970 年起的毫秒数，但它看起来像 {{format}}。请用 parseDate: {{format}} 或 parseDate: epoch_millis 指明。',
  ],
  'value.skipped-time': [
    "{{value}} does not exist in time zone {{zone}} (daylight-saving gap). Check the job's timezone.",
    '{{zone}} 时区因夏令时不存在 {{value}} 这一时刻。请检查任务的 timezone。',
  ],
  'value.repeated-hour': [
    '{{value}} is in the second occurrence of a repeated hour in {{zone}}, so a timestamp without time zone would be read back too early. Use the time zone UTC, or accept the loss {{loss}}.',
    '{{value}} 位于 {{zone}} 时区重复的一小时的第二遍，存为不带时区的时间戳后读回会偏早。请使用 UTC 时区，或接受损失 {{loss}}。',
  ],
  'value.loses-precision': [
    '{{value}} has more precision than {{type}} stores. Use a more precise type, or accept the loss {{loss}}.',
    '{{value}} 的精度超出了 {{type}} 能存储的范围。请使用精度更高的类型，或接受损失 {{loss}}。',
  ],
  'value.ambiguous-join': [
    '{{value}} has an element that is NULL or contains the separator "{{separator}}", so the joined text could not be split again. Use another separator or JSON text, or accept the loss {{loss}}.',
    '{{value}} 中有元素为 NULL 或含有分隔符“{{separator}}”，连接后的文本将无法再拆分。请改用其他分隔符或 JSON 文本，或接受损失 {{loss}}。',
  ],
  'value.empty-text': [
    'An empty or blank string is not a value of {{type}}. To write it as NULL, accept the loss {{loss}}.',
    '空字符串或空白字符串不是 {{type}} 的值。如需写为 NULL，请接受损失 {{loss}}。',
  ],
  'value.clear-id': [
    'It contains the clear value of {{name}}, which the job skips or hashes. Hash this field too, or accept the loss {{loss}}.',
    '其中含有任务要跳过或哈希的 {{name}} 的明文。请同时哈希此字段，或接受损失 {{loss}}。',
  ],
  'value.not-utf8': [
    'The original field was text, but this binary value is not valid UTF-8.',
    '原始字段是文本，但此二进制值不是有效的 UTF-8。',
  ],
  'value.no-spelling': [
    "None of the field's date formats can represent {{value}}.",
    '该字段的日期格式都无法表示 {{value}}。',
  ],
  'value.unknown-format': [
    '"{{format}}" is not a date format that Forager knows.',
    '“{{format}}”不是 Forager 支持的日期格式。',
  ],
  'value.too-many-bytes': [
    'The value has {{size}} bytes, and the limit of {{type}} is {{limit}}.',
    '该值有 {{size}} 字节，而 {{type}} 最多容纳 {{limit}} 字节。',
  ],
  'value.too-many-characters': [
    'The value has {{size}} characters, and the limit of {{type}} is {{limit}}.',
    '该值有 {{size}} 个字符，而 {{type}} 最多容纳 {{limit}} 个。',
  ],
  'value.trailing-space': [
    'The value ends in a space, which {{type}} would drop.',
    '该值以空格结尾，而 {{type}} 会丢弃末尾空格。',
  ],
  'value.means-null': [
    'The target would read the text "{{value}}" back as NULL.',
    '目标会把文本“{{value}}”读成 NULL。',
  ],
  'value.forbidden-character': [
    "The value contains {{character}}, which the target's format uses as a delimiter.",
    '该值含有 {{character}}，而目标的格式把它用作分隔符。',
  ],
  'value.not-point': [
    '{{value}} is not a plain latitude and longitude. With shape: json the field is transferred unchanged.',
    '{{value}} 不是普通的经纬度。使用 shape: json 可原样保留该字段。',
  ],
  'value.wrong-shape': ['{{value}} does not have the shape of {{type}}.', '{{value}} 的结构与 {{type}} 不符。'],
  'value.several-values': [
    '{{value}} contains several values, and the plan expects one {{type}}. Give the field shape: array, or join, first or explode.',
    '{{value}} 含有多个值，而计划只预期一个 {{type}}。请把该字段的 shape 设为 array，或 join、first、explode。',
  ],
  'value.not-object': [
    '{{value}} is not an object. With shape: json the field is transferred unchanged.',
    '{{value}} 不是对象。使用 shape: json 可原样保留该字段。',
  ],
  'value.several-objects': [
    '{{value}} contains several objects, which cannot be flattened into one row. Choose the shape json or explode.',
    '{{value}} 含有多个对象，无法展开到一行中。请选择 json 或 explode 形状。',
  ],
  'value.null-element': [
    'The array contains a NULL, which the target cannot store.',
    '数组中含有 NULL，目标无法保留。',
  ],
  'value.unknown-field': [
    'This field is not in the plan. List it under fields, with a type or with skip: true.',
    '计划中没有此字段。请在 fields 中列出它，并指定类型或 skip: true。',
  ],
  'value.given-twice': ['The record contains this field twice.', '该记录中此字段出现了两次。'],
  'value.missing-key': ['The key has no value: it is NULL or absent.', '键没有值：为 NULL 或不存在。'],
  'value.empty-key': ['The key is an empty string.', '键是空字符串。'],
  'value.empty-input': [
    "The target's settings need this field, and it is an empty string.",
    '目标设置需要此字段，但它是空字符串。',
  ],
  'value.missing-input': [
    "The target's settings need this field, and it has no value.",
    '目标设置需要此字段，但它没有值。',
  ],
  'value.row-too-large': [
    'The value has {{size}} bytes, and the limit for a row is {{limit}}.',
    '该值有 {{size}} 字节，而一行最多 {{limit}} 字节。',
  ],
});
