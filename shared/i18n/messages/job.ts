import { defineMessages } from '../define-messages.ts';

export const jobMessages = defineMessages({
  'error.unexpected': ['Unexpected error: {{reason}}', '发生了意外错误：{{reason}}'],
  'error.cancelled': ['Cancelled.', '已取消。'],

  'job.tooLarge': [
    'The job file is larger than the limit of {{megabytes}} MB. Check that it is the right file, or use rules in place of long field lists.',
    '任务文件超过了 {{megabytes}} MB 的上限。请确认文件是否正确，或用规则代替冗长的字段列表。',
  ],
  'job.tooManyLines': [
    'The job file has more than the limit of {{limit, number}} lines. Check that it is the right file.',
    '任务文件超过了 {{limit, number}} 行的上限。请确认文件是否正确。',
  ],
  'job.tooManyValues': [
    'The job file has more than the limit of {{limit, number}} values. Use rules in place of long field lists, or split a long query into several jobs.',
    '任务文件超过了 {{limit, number}} 个值的上限。请用规则代替冗长的字段列表，或把过长的查询拆分为多个任务。',
  ],
  'job.tooManyEntries': [
    '"{{key}}" exceeds the limit of {{limit, number}} entries at line {{line}}. One rule with a wildcard can replace many entries.',
    '“{{key}}”在第 {{line}} 行超过了 {{limit, number}} 个条目的上限。一条带通配符的规则可以代替多个条目。',
  ],
  'job.notUtf8': [
    'The job file is not UTF-8 text. Save it again with the UTF-8 encoding.',
    '任务文件不是 UTF-8 文本。请以 UTF-8 编码重新保存。',
  ],
  'job.tooComplex': [
    'The job file nests too deeply at line {{line}}, or its aliases expand too far. Replace the aliases with their values.',
    '任务文件第 {{line}} 行嵌套过深，或别名展开后过大。请直接写出这些值。',
  ],
  'job.syntax': [
    'The job file is not valid YAML at line {{line}}: {{reason}}. Check the indentation, and put quotes around a value that contains ": " or starts with a symbol.',
    '任务文件第 {{line}} 行不是有效的 YAML：{{reason}}。请检查缩进；含有“: ”或以符号开头的值需要加引号。',
  ],
  'job.lookAlike': [
    'Line {{line}} of the job file has a non-breaking space or a full-width space or colon. Replace it with the ASCII character.',
    '任务文件第 {{line}} 行含有不间断空格、全角空格或全角冒号。请改用半角字符。',
  ],
  'job.lookAlikeInFilter': [
    '"{{key}}" at line {{line}} has a non-breaking space or a curly quote, as text copied from a web page does. Replace it with the ASCII character.',
    '第 {{line}} 行的“{{key}}”含有不间断空格或弯引号，从网页复制的文本常会如此。请改用普通空格和直引号。',
  ],
  'job.fence': [
    'Line {{line}} of the job file is a Markdown code fence. Remove the lines that start with ```.',
    '任务文件第 {{line}} 行是 Markdown 代码块标记。请删除以 ``` 开头的行。',
  ],
  'job.tab': [
    'The job file is indented with a tab at line {{line}}. YAML needs spaces.',
    '任务文件第 {{line}} 行用制表符缩进。YAML 只能用空格缩进。',
  ],
  'job.severalDocuments': [
    'A second YAML document starts at line {{line}}. Keep each job in a file of its own.',
    '第 {{line}} 行开始了第二个 YAML 文档。请把每个任务放在单独的文件中。',
  ],
  'job.alias': [
    'YAML reads {{value}} at line {{line}} as an alias. Put quotes around it.',
    '第 {{line}} 行的 {{value}} 被 YAML 当成了别名。请给它加上引号。',
  ],
  'job.notAJob': [
    'This is not a job file. A job has the keys version, from and to.',
    '这不是任务文件。任务应包含 version、from 和 to 三个键。',
  ],
  'job.newerVersion': [
    'This job has version {{version}} (line {{line}}), so it needs a newer Forager. Update Forager to run it.',
    '此任务的 version 为 {{version}}（第 {{line}} 行），需要更新版本的 Forager。请先升级。',
  ],
  'job.badVersion': [
    '"version" at line {{line}} must be {{version}}.',
    '第 {{line}} 行的“version”必须是 {{version}}。',
  ],
  'job.keyNotText': [
    'A key at line {{line}} is not plain text. Put quotes around a value that starts with { or [.',
    '第 {{line}} 行有一个键不是普通文本。以 { 或 [ 开头的值需要加引号。',
  ],
  'job.repeatedKey': [
    'The key "{{key}}" at line {{line}} is given twice. Keep one.',
    '第 {{line}} 行的键“{{key}}”重复出现。请只保留一个。',
  ],
  'job.misspeltKey': [
    'Unknown key "{{key}}" at line {{line}}. Did you mean "{{suggestion}}"?',
    '第 {{line}} 行有未知的键“{{key}}”。是否应为“{{suggestion}}”？',
  ],
  'job.unknownKey': [
    'Unknown key "{{key}}" at line {{line}}. The keys here are: {{known}}.',
    '第 {{line}} 行有未知的键“{{key}}”。此处可用的键：{{known}}。',
  ],
  'job.misplacedKey': [
    'The key "{{key}}" at line {{line}} belongs under "{{home}}". Indent it there.',
    '第 {{line}} 行的键“{{key}}”应位于“{{home}}”之下。请把它缩进到那里。',
  ],
  'job.keyBelongsAtTop': [
    'The key "{{key}}" at line {{line}} belongs at the top of the file, with no indentation.',
    '第 {{line}} 行的键“{{key}}”应位于文件顶层，不要缩进。',
  ],
  'job.loginKey': [
    '"{{key}}" at line {{line}} does not belong in a job file. Save the login with "forager connections add", and name that connection in the job.',
    '第 {{line}} 行的“{{key}}”不应写在任务文件中。请用“forager connections add”保存登录信息，并在任务中引用该连接的名称。',
  ],
  'job.secret': [
    'The URL of "{{key}}" at line {{line}} contains a password or another secret, or text that is not part of a URL. A job file must not contain a secret. Save it with "forager connections add NAME URL --password-env VAR", and write that name in the job.',
    '第 {{line}} 行“{{key}}”的 URL 含有密码、其他机密或不属于 URL 的文本，而任务文件不得包含机密。请用“forager connections add NAME URL --password-env VAR”保存连接，并在任务中填写该名称。',
  ],
  'job.missingSide': [
    'The job has no "{{key}}". Add it, with a store and its table, index or collection.',
    '任务缺少“{{key}}”。请添加，并写明存储及其表、索引或集合。',
  ],
  'job.missingKey': ['"{{key}}" needs a value, near line {{line}}.', '第 {{line}} 行附近的“{{key}}”需要一个值。'],
  'job.noStore': [
    '"{{key}}" at line {{line}} names no store. Add one of {{stores}}, with a saved connection or a URL.',
    '第 {{line}} 行的“{{key}}”没有指定存储。请添加 {{stores}} 之一，并填写已保存的连接或 URL。',
  ],
  'job.twoStores': [
    '"{{key}}" at line {{line}} names both {{first}} and {{second}}. Keep one.',
    '第 {{line}} 行的“{{key}}”同时指定了 {{first}} 和 {{second}}。请只保留一个。',
  ],
  'job.expectedKeys': [
    '"{{key}}" at line {{line}} must be a mapping of keys to values, written as "name: value".',
    '第 {{line}} 行的“{{key}}”必须是键值对，写作“名称: 值”。',
  ],
  'job.expectedOneValue': [
    '"{{key}}" at line {{line}} must be a single value. Put quotes around text that starts with { or [.',
    '第 {{line}} 行的“{{key}}”必须是单个值。以 { 或 [ 开头的文本需要加引号。',
  ],
  'job.expectedBoolean': [
    '"{{key}}" at line {{line}} must be true or false, not "{{value}}".',
    '第 {{line}} 行的“{{key}}”必须是 true 或 false，不能是“{{value}}”。',
  ],
  'job.expectedNumber': [
    '"{{key}}" at line {{line}} must be a number, not "{{value}}".',
    '第 {{line}} 行的“{{key}}”必须是数字，不能是“{{value}}”。',
  ],
  'job.outOfRange': [
    '"{{key}}" at line {{line}} cannot be {{value}}. Give a positive integer.',
    '第 {{line}} 行的“{{key}}”不能是 {{value}}。请填写正整数。',
  ],
  'job.emptyValue': [
    '"{{key}}" at line {{line}} is empty or incomplete. Give it a value, or remove it.',
    '第 {{line}} 行的“{{key}}”为空或不完整。请填写或删除。',
  ],
  'job.misspeltValue': [
    '"{{key}}" at line {{line}} cannot be "{{value}}". Did you mean "{{suggestion}}"? The choices are: {{choices}}.',
    '第 {{line}} 行的“{{key}}”不能是“{{value}}”。是否应为“{{suggestion}}”？可选值：{{choices}}。',
  ],
  'job.unknownValue': [
    '"{{key}}" at line {{line}} cannot be "{{value}}". The choices are: {{choices}}.',
    '第 {{line}} 行的“{{key}}”不能是“{{value}}”。可选值：{{choices}}。',
  ],
  'job.parameterMissing': [
    'The parameter "{{name}}" at line {{line}} has no value. Give it with --param {{name}}=VALUE.',
    '第 {{line}} 行的参数“{{name}}”没有值。请用 --param {{name}}=VALUE 提供。',
  ],
  'job.parameterNotBare': [
    'The parameter "{{name}}" at line {{line}} is outside quotes, so its value must be a number or an identifier. To use it as text, put quotes around it in the query.',
    '第 {{line}} 行的参数“{{name}}”位于引号之外，因此其值必须是数字或标识符。若要作为文本使用，请在查询中给它加上引号。',
  ],
  'job.parameterEmpty': [
    'The parameter "{{name}}" at line {{line}} is empty, which would change what the job selects. Give it a value.',
    '第 {{line}} 行的参数“{{name}}”为空，这会改变任务选取的范围。请为它提供一个值。',
  ],
  'job.parameterSyntax': [
    'The value of the parameter "{{name}}" at line {{line}} contains "{{syntax}}", which would be read as syntax there. A parameter is only data: write a wildcard, list, pattern or date math in the job file itself.',
    '第 {{line}} 行参数“{{name}}”的值含有“{{syntax}}”，在该位置会被当作语法。参数只能是数据：通配符、列表、模式或日期运算请直接写在任务文件中。',
  ],
  'job.querySyntax': [
    'The server would read the query differently from how it is written. Use: {{corrected}} (To search for an operator as text, put it in double quotes.)',
    '服务器对此查询的解析与其字面含义不同。请改用：{{corrected}}（若要把运算符当作文本搜索，请给它加上双引号。）',
  ],
  'job.badJson': [
    'The query at line {{line}} is not valid JSON. Check its quotes and backslashes.',
    '第 {{line}} 行的查询不是有效的 JSON。请检查引号和反斜杠。',
  ],
});
