import { defineMessages } from '../define-messages.ts';

export const handlersMessages = defineMessages({
  'script.not-utf8': [
    'The script is not UTF-8 text. Save it again with the UTF-8 encoding.',
    '脚本不是 UTF-8 文本。请以 UTF-8 编码重新保存。',
  ],
  'script.too-large': [
    'The script is longer than {{limit}} characters. Import it in parts.',
    '脚本超过 {{limit}} 个字符，请分批导入。',
  ],
  'script.too-many-statements': [
    'The script has more than {{limit}} statements. Import it in parts.',
    '脚本超过 {{limit}} 条语句，请分批导入。',
  ],
  'script.too-many-tokens': [
    'The script, or the jobs that it expands to, has more than {{limit}} SQL tokens. Import it in parts.',
    '脚本或由其展开的任务超过 {{limit}} 个 SQL 词法单元，请分批导入。',
  ],
  'script.list-too-long': [
    'The script has a list of more than {{limit}} columns or properties.',
    '脚本中有列表包含超过 {{limit}} 个列或属性。',
  ],
  'script.too-deep': [
    'The script has a type or an expression that is nested more than {{limit}} levels deep.',
    '脚本中有类型或表达式的嵌套超过 {{limit}} 层。',
  ],
  'script.expected': ['Expected {{expected}}, but found {{found}}.', '此处应为 {{expected}}，却遇到了 {{found}}。'],
  'script.ends-early': [
    'The script ends where {{expected}} should follow.',
    '脚本在应出现 {{expected}} 的位置结束了。',
  ],
  'script.open-string': ['A quote is opened and never closed.', '引号没有闭合。'],
  'script.open-comment': [
    'A comment is opened with /* and not closed, so the text after it was not imported.',
    '注释以 /* 开始但没有闭合，因此其后的内容未导入。',
  ],
  'script.after-exit': [
    'The client exits here, so the statements after this line were not imported.',
    '客户端在此处退出，因此该行之后的语句未导入。',
  ],
  'script.not-run': [
    'Hive would not run the statement after this keyword, so no job was created.',
    'Hive 不会执行此关键字之后的语句，因此没有生成任务。',
  ],
  'script.already-created': [
    'The script has already created this table, so CREATE TABLE IF NOT EXISTS does nothing.',
    '脚本已创建此表，因此 CREATE TABLE IF NOT EXISTS 不起作用。',
  ],
  'script.bad-type': [
    'The column {{column}} has the type "{{type}}", which Hive does not know. Is a comma missing?',
    '列 {{column}} 的类型“{{type}}”不是 Hive 类型。是否漏了逗号？',
  ],
  'script.used': ["Became the job's {{key}}.", '已转换为任务的 {{key}}。'],
  'script.set-twice': ['It is set twice. The last value is used.', '出现了两次，以最后一次为准。'],
  'script.blocks': [
    'It changes the result in a way that Forager cannot reproduce, so the job is blocked until you remove it from unsupported.',
    'Forager 无法实现它对结果的影响，因此在把它从 unsupported 中删除之前，任务不会运行。',
  ],
  'script.blocks-later': [
    'No job reproduces this statement, so the later jobs that it can affect are blocked. Run it in Hive at this point, then remove it from their unsupported lists.',
    '没有任务能重现此语句，因此可能受其影响的后续任务均被阻止。请在此处于 Hive 中执行它，再把它从这些任务的 unsupported 中删除。',
  ],
  'script.unknown-setting': [
    'Forager does not know the effect of this property, so the job is blocked until you remove it from unsupported.',
    'Forager 不了解此属性的作用，因此在把它从 unsupported 中删除之前，任务不会运行。',
  ],
  'script.unknown-session-setting': [
    "This session setting may change the result, so later jobs are blocked. Add it to the Hive connection's URL if a query needs it, then remove it from unsupported.",
    '此会话设置可能改变结果，因此后续任务均被阻止。如果查询需要它，请写入 Hive 连接的 URL，再把它从 unsupported 中删除。',
  ],
  'script.not-created': [
    'No job writes this table, so none creates it. If it does not exist, create it in Hive.',
    '没有任务写入此表，因此也不会创建它。如果它不存在，请在 Hive 中创建。',
  ],
  'script.temporary-inlined': [
    'No table is created. Each job that reads this temporary table runs its query as a subquery.',
    '不会创建表。读取此临时表的任务会把其查询作为子查询执行。',
  ],
  'script.view-inlined': [
    'No job creates this view. Each job that reads it runs its query as a subquery.',
    '没有任务会创建此视图。读取它的任务会把其查询作为子查询执行。',
  ],
  'script.checked-conversions': [
    'The job rejects a value that Hive would truncate or store as NULL, unless its query has a CAST. Import adds one where a known fraction fills a declared integer or DECIMAL column.',
    '除非查询中有 CAST，否则任务会拒绝 Hive 会截断或存为 NULL 的值。若已知带小数的值写入已声明的整数或 DECIMAL 列，导入时会添加 CAST。',
  ],
  'script.type-omitted': [
    'The job omits the mapping type, because an index has one type since Elasticsearch 6. If another script uses another type of this index, import both together.',
    '自 Elasticsearch 6 起每个索引只有一个映射类型，因此任务省略了它。如果其他脚本使用此索引的另一类型，请把它们一起导入。',
  ],
  'script.type-index': [
    'The script uses several mapping types of one index, whose ids may collide, so the job writes this type to the index {{index}}.',
    '脚本使用了同一索引的多个映射类型，其 id 可能冲突，因此任务把此类型写入索引 {{index}}。',
  ],
  'script.misspelt': [
    'The handler has no such setting, and ignored it. Did you mean {{near}}?',
    '该处理器没有此设置，因此忽略了它。是否想写 {{near}}？',
  ],
  'script.no-such-setting': ['The handler has no such setting, and ignored it.', '该处理器没有此设置，因此忽略了它。'],
  'script.mapping-name': [
    'The handler ignored it, because the setting is es.mapping.names. A job that reads the index uses these names; one that writes it keeps the names that the script wrote.',
    '正确的设置名是 es.mapping.names，处理器忽略了它。读取索引的任务会使用这些名称；写入索引的任务仍保留脚本实际写入的名称。',
  ],
  'script.index-setting': [
    'The handler has no such setting, and ignored it. For a new index, put {{setting}} under settings in the job.',
    '该处理器没有此设置，因此忽略了它。对于新索引，请把 {{setting}} 写在任务的 settings 下。',
  ],
  'script.hive-own': ["Hive's internal table metadata.", 'Hive 内部的表元数据。'],
  'script.not-the-handlers': [
    "It is not one of the handler's settings, so the handler ignored it.",
    '不是该处理器的设置，因此处理器忽略了它。',
  ],
  'script.other-direction': [
    'It has no effect in the direction that the script moves data.',
    '在该脚本的数据传输方向上不起作用。',
  ],
  'script.address-given': ['Overridden by another address.', '已使用其他地址。'],
  'script.only-given-address': ['Forager uses only the address that it is given.', 'Forager 只使用给定的地址。'],
  'script.self-tuning': [
    'Forager manages batch sizes, retries and commits automatically.',
    'Forager 会自行决定请求大小、重试与提交。',
  ],
  'script.exact-anyway': [
    'Forager plans from the real schema and keeps values exact without it.',
    'Forager 根据实际结构制定计划，无需此设置即可保持值不变。',
  ],
  'script.rejects-instead': [
    "Rows that fail are written to the run's rejects file.",
    '失败的行会写入本次运行的拒绝文件。',
  ],
  'script.login': [
    'Credentials and certificates are not stored in job files. Save a connection with them, and use its name in the job.',
    '登录信息和证书不会写入任务文件。请把它们保存为连接，并在任务中使用该连接的名称。',
  ],
  'script.guessed-address': [
    'The script does not give the address that Forager needs, so the job guesses {{address}}. Correct it, or pass {{option}}.',
    '脚本中没有 Forager 所需的地址，任务暂用 {{address}}。请修改它，或传入 {{option}}。',
  ],
  'script.alias-without-column': [
    'The name mapping lists it, but the table has no such column.',
    '名称映射中列出了它，但表中没有这一列。',
  ],
  'script.null-capitals': [
    'The handler looked for "{{name}}" in lower case, so a field with upper-case letters returned NULL. The job reads the field in the column\'s letter case.',
    '处理器按小写的“{{name}}”查找，含大写字母的字段会得到 NULL。任务会按列名的原样拼写读取。',
  ],
  'script.null-metadata': [
    'The handler returned NULL for {{field}}, since metadata needs es.read.metadata and an alias under _metadata. The job reads the real value.',
    '元数据需要 es.read.metadata 和 _metadata 下的别名，因此处理器对 {{field}} 只会给出 NULL。任务会读取真实的值。',
  ],
  'script.not-in-mapping': [
    'It is missing from the name mapping, so it was NULL unless a field has exactly this name. If the plan reports no such field, correct "from" in its entry.',
    '名称映射中没有它，除非存在同名字段，否则它一直是 NULL。若没有同名字段，计划会指出，届时请修改该条目的 from。',
  ],
  'script.mapping-length': [
    'The mapping has {{entries}} entries for {{columns}} columns. Correct the fields in the job, then remove the mapping from unsupported.',
    '映射有 {{entries}} 项，而表有 {{columns}} 列。请修正任务中的字段，再把该映射从 unsupported 中删除。',
  ],
  'script.mapped-twice': [
    'Both {{first}} and {{second}} are mapped to it, so a write lost one and a read repeated one. Rename one of them in the job.',
    '{{first}} 和 {{second}} 都映射到它，写入时会丢失其一，读取时则会重复。请在任务中为其中一个另取名称。',
  ],
  'script.solr-map': [
    'The handler made a field {{name}}.KEY for each key of the map. List the keys that you need as fields, then remove the column from unsupported.',
    '处理器会为该 map 的每个键生成字段 {{name}}.KEY。请把需要的键逐一列为字段，再把该列从 unsupported 中删除。',
  ],
  'script.session-setting': [
    "A session setting that the transfer does not need. If a query needs it, add it to the Hive connection's URL.",
    '传输不需要此会话设置。查询所需的设置请写入 Hive 连接的 URL。',
  ],
  'script.no-jar': [
    'Forager needs no JAR on the cluster. If a query calls a function from it, keep that function installed.',
    'Forager 不需要在集群上安装 JAR。如果查询调用了其中的函数，请保留该函数。',
  ],
  'script.moves-nothing': ['This statement moves no data.', '此语句不传输数据。'],
  'script.not-imported': [
    'This statement cannot be converted to a job. Run it in Hive.',
    '没有任务能完成此语句的工作，请在 Hive 中执行它。',
  ],
  'script.needs-blocked': [
    'The job that fills this table is blocked, so the job that reads it is blocked too. Resolve and run the earlier job first.',
    '填充该表的任务已被阻止，因此读取该表的任务也被阻止。请先解决并运行前一个任务。',
  ],
  'script.needs-broken': [
    'This statement uses the table, whose definition could not be imported, so it was skipped too. Correct the definition, and import again.',
    '此语句用到了该表，而其定义未能导入，因此此语句也未导入。请修正后重新导入。',
  ],
  'script.unknown-handler': ['Forager does not support this storage handler.', 'Forager 不支持此存储处理器。'],
  'script.overwrite': [
    'The handler never truncated the target, so the job appends too. Set mode: replace to replace its rows.',
    '处理器从不清空目标，因此任务同样采用追加。如确需清空，请设置 mode: replace。',
  ],
  'script.matched-by-position': [
    "The job fills the existing table's columns by position, as Hive does.",
    '任务与 Hive 一样，按位置填充现有表的各列。',
  ],
  'script.column-count': [
    'byPosition needs one field for each column. The job has {{fieldCount}} fields, and the table has {{columnCount}} columns ({{columns}}). Correct the source, or remove byPosition to match by name.',
    'byPosition 要求每列对应一个字段。任务有 {{fieldCount}} 个字段，而表有 {{columnCount}} 列（{{columns}}）。请修正源，或去掉 byPosition 以按名称匹配。',
  ],
  'script.through-copy': [
    'The query does more than select columns, so one job copies the table to {{copy}}, and the next runs the query on the copy.',
    '该查询不只是选取列，因此先由一个任务把表复制到 {{copy}}，再由下一个任务在其上执行查询。',
  ],
  'import.command': ['Turn a storage-handler script into job files', '把存储处理器脚本转换为任务文件'],
  'import.argument': ['HiveQL file, or - for standard input', 'HiveQL 文件；- 表示标准输入'],
  'import.option.hive': ["Hive's JDBC URL, or a saved connection", 'Hive 的 JDBC URL 或已保存的连接'],
  'import.option.address': [
    "URL or saved connection to use in place of the script's",
    '用来替代脚本中地址的 URL 或已保存的连接',
  ],
  'import.option.out': ['output directory for the job files', '存放任务文件的目录'],
  'import.unreadable': ['The script {{file}} cannot be read: {{reason}}', '无法读取脚本 {{file}}：{{reason}}'],
  'import.unwritable': [
    'The directory {{folder}} cannot be written to: {{reason}}',
    '无法写入目录 {{folder}}：{{reason}}',
  ],
  'import.no-jobs': [
    'The script has no storage-handler table and no statement that moves data, so no job was written.',
    '脚本中没有存储处理器表，也没有传输数据的语句，因此没有生成任务。',
  ],
  'import.wrote': ['Wrote {{file}}', '已写入 {{file}}'],
  'import.needs-parameters': ['Run it with {{options}}', '运行时请加上 {{options}}'],
  'import.job-blocked': [
    'It is blocked until you resolve and remove its "unsupported" entries: {{entries}}',
    '在解决并删除其“unsupported”条目之前，该任务被阻止：{{entries}}',
  ],
  'import.broken': [
    'Line {{line}}: {{reason}} That statement was not imported.',
    '第 {{line}} 行：{{reason}}该语句未导入。',
  ],
  'import.skipped': [
    'Line {{line}} is not a statement, and was skipped: {{text}}',
    '第 {{line}} 行不是语句，已跳过：{{text}}',
  ],
  'menu.import': ['Import a script…', '导入脚本…'],
  'import.title': ['Import a storage-handler script', '导入存储处理器脚本'],
  'import.script': ['HiveQL', 'HiveQL'],
  'import.paste': ['Paste a script, or a whole page of notes that contains one.', '粘贴脚本，或包含脚本的整页笔记。'],
  'import.reading': ["Reading the table's definition…", '正在读取表定义…'],
  'import.from-file': ['Read a file…', '读取文件…'],
  'import.from-table': ['Import as a storage-handler table', '作为存储处理器表导入'],
  'import.own-address': ["The script's own address", '脚本中的地址'],
  'import.result': ['What the script becomes', '脚本的转换结果'],
  'import.empty': ['Its jobs appear here', '任务将显示在这里'],
  'import.dialects': [
    'Forager reads scripts for ES-Hadoop, the HBase handler and both Solr handlers.',
    'Forager 可读取 ES-Hadoop、HBase 处理器和两种 Solr 处理器的脚本。',
  ],
  'import.none': [
    'It has no storage-handler table, and no statement that moves data.',
    '其中没有存储处理器表，也没有传输数据的语句。',
  ],
  'import.jobs': ['Jobs, in the order to run them', '任务（按运行顺序）'],
  'import.query': ['query', '查询'],
  'import.blocked': ['blocked', '已阻止'],
  'import.report': ['Properties and statements', '属性与语句'],
  'import.column.line': ['Line', '行'],
  'import.column.status': ['Status', '状态'],
  'import.column.subject': ['Result', '处理结果'],
  'import.more': [
    'These are the first {{limit}}. The command line lists them all.',
    '仅显示前 {{limit}} 项，命令行可列出全部。',
  ],
  'import.skipped-text': ['Skipped text that is not a statement', '不是语句、已跳过的文本'],
  'import.runs-nothing': [
    'Importing runs no statement, and omits passwords.',
    '导入不会运行任何语句，也不会保留密码。',
  ],
  'import.needs-hive': ["Give Hive's address to save the jobs.", '请填写 Hive 的地址以保存任务。'],
  'import.save': ['Save and open', '保存并打开'],
  'import.status.used': ['used', '已使用'],
  'import.status.unneeded': ['not needed', '不需要'],
  'import.status.unsupported': ['unsupported', '不支持'],
  'import.status.misspelt': ['misspelt', '拼写有误'],
  'import.status.ignored': ['ignored', '已忽略'],
  'import.status.duplicate': ['duplicate', '重复'],
});
