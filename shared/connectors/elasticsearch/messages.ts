import { defineMessages } from '#shared/i18n/define-messages.ts';

export const elasticsearchMessages = defineMessages({
  'es.index.upperCase': [
    'The index name {{index}} has capital letters. Write it in lower case.',
    '索引名 {{index}} 含有大写字母，请改用小写。',
  ],
  'es.index.weekYear': [
    'In {{format}}, Y is the week-based year, so 30 December 2024 is formatted as 2025. Write y for the calendar year.',
    '{{format}} 中的 Y 表示该周所属的年份，2024 年 12 月 30 日会归入 2025 年。日历年份请用 y。',
  ],
  'es.fix.calendarYear': ['Use the calendar year', '改用日历年份'],
  'es.name.blank': [
    'The field name "{{name}}" has a blank segment. Dots separate object names.',
    '字段名“{{name}}”含有空白部分。点号用于分隔对象名称。',
  ],
  'es.name.reserved': [
    'The field name {{name}} is reserved by the server. Choose another name.',
    '{{name}} 是服务器的保留名称，请换一个。',
  ],
  'es.notSearchServer': [
    '{{address}} responded, but is not an Elasticsearch or OpenSearch server. Check the port and the path in the URL; Kibana and login pages have other addresses.',
    '{{address}} 有响应，但不是 Elasticsearch 或 OpenSearch。请检查 URL 中的端口和路径；Kibana 和登录页面的地址与此不同。',
  ],
  'es.refused': ['The search server rejected the request: {{reason}}', '搜索服务器拒绝了请求：{{reason}}'],
  'es.blocked': [
    'The index or the cluster is blocked. A nearly full disk makes indices read-only: free some space, or remove the block.',
    '索引或集群已被锁定。磁盘将满时索引会变为只读：请释放空间或解除锁定。',
  ],
  'es.index.missing': [
    'No open index, alias or data stream matches {{index}}. Check the name, and that this account may see it.',
    '没有与 {{index}} 匹配的已打开索引、别名或数据流。请检查名称，并确认此账号有权查看。',
  ],
  'es.index.tooMany': [
    'The pattern {{index}} resolves to more than {{limit}} indices, which is the limit for one run. Use a field with fewer values or a coarser date format, or move the rows in several runs.',
    '模式 {{index}} 产生的索引超过 {{limit}} 个，已达单次运行的上限。请改用取值更少的字段或更粗的日期格式，或分多次运行。',
  ],
  'es.index.stray': [
    'The row would be written to {{index}}, an index name that is reserved for the cluster or for Forager.',
    '该行会写入 {{index}}，而此名称为集群或 Forager 保留。',
  ],
  'es.test.listed': [
    'This account sees {{count}} indices, aliases and data streams',
    '此账号可见 {{count}} 个索引、别名和数据流',
  ],
  'es.test.listed_one': ['This account sees one index, alias or data stream', '此账号可见 1 个索引、别名或数据流'],
  'es.test.cannotList': [
    'This account may not list indices, so type their names',
    '此账号无权列出索引，请直接输入名称',
  ],

  'es.read.partial': [
    'Some shards of {{index}} failed or timed out, so the response was not accepted. Check the health of the cluster, then try again.',
    '{{index}} 的部分分片失败或超时，因此未接受该响应。请检查集群状态后重试。',
  ],
  'es.read.syntheticSource': [
    '{{index}} has a synthetic _source: the server rebuilds its documents from the indexed values and stores no original. They are read exactly as the server returns them.',
    '{{index}} 使用合成 _source：服务器根据已索引的值重建文档，不保存原始文档。读取结果与服务器返回的内容完全一致。',
  ],
  'es.plan.syntheticSource': [
    '{{index}} has a synthetic _source: the server rebuilds its documents from the indexed values. A row with a value that this would change is rejected.',
    '{{index}} 使用合成 _source：服务器根据已索引的值重建文档。若某行的值会因此改变，该行将被拒绝。',
  ],
  'es.plan.syntheticSourceLoss': [
    '{{index}} has a synthetic _source, which would sort or deduplicate the arrays, or round the decimals, in {{fields}}. Set synthetic_source_keep: all in the mapping of those fields, or write to another index.',
    '{{index}} 使用合成 _source，会对 {{fields}} 中的数组排序或去重，或对其中的小数进行舍入。请在这些字段的映射中设置 synthetic_source_keep: all，或写入其他索引。',
  ],
  'es.plan.analysisLost': [
    "{{index}} lacks the source's {{names}}, or defines it differently, so the new fields that use it will match different terms. To search as in the source, copy into a new index.",
    '{{index}} 没有源索引的 {{names}}，或其定义不同，因此使用它的新字段会匹配不同的词。要与源索引的搜索一致，请复制到新索引。',
  ],
  'es.action.analysis': [
    'Define {{names}} as the source does. The server needs any plug-in or word list that this uses.',
    '按源索引的方式定义 {{names}}。服务器上须有其用到的插件或词表。',
  ],

  'es.action.create': ['Create the index {{index}}.', '创建索引 {{index}}。'],
  'es.action.createStream': ['Create the data stream {{index}}.', '创建数据流 {{index}}。'],
  'es.action.pattern': [
    'Send each row to the index that {{index}} resolves to, in lower case, and create those that are missing.',
    '将每行写入 {{index}} 对应的索引（名称转为小写），并创建缺少的索引。',
  ],
  'es.action.patternExisting': [
    'Look up each row in the index that {{index}} resolves to, in lower case.',
    '在 {{index}} 对应的索引（名称转为小写）中查找每行。',
  ],
  'es.action.template': ['Take types and settings from the template {{names}}.', '采用模板 {{names}} 的类型和设置。'],
  'es.action.addFields': ['Add to the mapping of {{index}}: {{fields}}.', '向 {{index}} 的映射添加：{{fields}}。'],
  'es.action.retype': [
    'Map {{fields}} with the types in this plan, instead of the definitions in the old index.',
    '按本计划中的类型映射 {{fields}}，不沿用旧索引中的定义。',
  ],
  'es.action.existingIndices': [
    'Existing indices that change if a source row belongs to them ({{total}}): {{names}}.',
    '若有源数据行属于它们，则会被更改的现有索引（{{total}} 个）：{{names}}。',
  ],
  'es.action.append': ['Add each row as a new document.', '将每行作为新文档添加。'],
  'es.action.appendKeyed': [
    'Write each row as a document. An existing document with the same id is replaced entirely.',
    '将每行写为文档；id 相同的已有文档会被整体替换。',
  ],
  'es.action.addNew': ['Add the rows whose ids are new, and skip the others.', '添加 id 尚不存在的行，跳过其余行。'],
  'es.action.update': [
    'Change the mapped fields of existing documents, and skip the rows that match no document.',
    '修改已有文档中已映射的字段，跳过没有对应文档的行。',
  ],
  'es.action.upsert': [
    'Change the mapped fields of existing documents, and add the other rows.',
    '修改已有文档中已映射的字段，并添加其余行。',
  ],
  'es.action.delete': [
    'Delete the documents that have the ids of these rows from {{index}}.',
    '从 {{index}} 中删除与这些行 id 相同的文档。',
  ],
  'es.action.replace': [
    'Load a new index with the mapping, settings and aliases of {{index}}. Then, in one step, make {{index}} an alias of it and delete the old index.',
    '按 {{index}} 的映射、设置和别名加载新索引，然后一步完成：将 {{index}} 设为其别名并删除旧索引。',
  ],
  'es.action.replaceAlias': [
    'Load a new index with the mapping and settings of {{old}}. Then, in one step, move {{index}} and the other aliases to it. {{old}} is retained.',
    '按 {{old}} 的映射和设置加载新索引，然后一步将 {{index}} 及其他别名移到新索引。{{old}} 会保留。',
  ],
  'es.action.replaceNothing': [
    'Load a new index under a generated name, and make {{index}} its alias once it is complete.',
    '先以生成的名称加载新索引，完成后将 {{index}} 设为其别名。',
  ],
  'es.action.replaceEach': [
    'Replace each index that receives rows, in one atomic step. The other indices are unchanged.',
    '一步替换所有收到行的索引，其他索引保持不变。',
  ],
  'es.action.pipeline': [
    'Pass each document through the ingest pipeline {{pipeline}}.',
    '每个文档都经过摄取管道 {{pipeline}}。',
  ],

  'es.plan.readOnly': [
    '{{index}} is blocked for writing. Remove the block in its settings, or free disk space on the cluster.',
    '{{index}} 已禁止写入。请在其设置中解除锁定，或释放集群磁盘空间。',
  ],
  'es.plan.streamMode': [
    '{{index}} is a data stream, which only accepts new documents. Use append or create instead of {{mode}}.',
    '{{index}} 是数据流，只接受新文档。请将 {{mode}} 改为 append 或 create。',
  ],
  'es.plan.noWriteIndex': [
    'The alias {{index}} has no write index. Name one of its indices.',
    '别名 {{index}} 没有写索引。请指定其中一个索引。',
  ],
  'es.plan.aliasMode': [
    'The alias {{index}} covers several indices, so it does not support mode {{mode}}. Name an index, or use append or create.',
    '别名 {{index}} 覆盖多个索引，因此不支持 {{mode}} 模式。请指定索引，或改用 append 或 create。',
  ],
  'es.plan.filteredAlias': [
    'The alias {{index}} has a filter, so it cannot be replaced. Name the index.',
    '别名 {{index}} 带有过滤条件，无法替换。请指定索引。',
  ],
  'es.plan.rolloverAlias': [
    '{{index}} is a rollover alias, and could not roll over after a replace. Use append, or write to another name.',
    '{{index}} 是滚动别名，替换后将无法再滚动。请改用 append，或写入其他名称。',
  ],
  'es.plan.prunedSource': [
    'The _source mapping of {{index}} ({{rule}}) excludes written fields{{fields, optional}}, so their values could be searched but not read back. Keep them in _source or in a stored field, or write to another index.',
    '{{index}} 的 _source 映射（{{rule}}）排除了要写入的字段{{fields, optional}}，其值可以搜索但无法读回。请将其保留在 _source 或存储字段中，或写入其他索引。',
  ],
  'es.plan.updateErases': [
    '{{index}} excludes {{fields}} from _source, and {{mode}} would erase them from each document that it changes. Map those fields too, or use append with whole documents.',
    '{{index}} 的 {{fields}} 不在 _source 中，{{mode}} 会将它们从被修改的文档中清除。请同时映射这些字段，或改用 append 写入完整文档。',
  ],
  'es.plan.versionMode': [
    'An external version cannot be used with {{mode}} on {{index}}. It works with append, replace and delete on an index.',
    '对 {{index}} 使用 {{mode}} 时不能带外部版本。外部版本仅适用于索引的 append、replace 和 delete。',
  ],
  'es.plan.pipelineMode': [
    "The job's own pipeline cannot be used with the mode {{mode}}. Remove the pipeline, or use append.",
    '{{mode}} 模式下不能使用任务自己的管道。请移除管道，或改用 append。',
  ],
  'es.plan.noPipeline': ['There is no ingest pipeline named {{pipeline}}.', '不存在名为 {{pipeline}} 的摄取管道。'],
  'es.plan.needsRouting': [
    '{{index}} needs a routing value for each document. Set to.routing to the field that contains it.',
    '{{index}} 要求每个文档都有路由值。请在 routing 中指定字段。',
  ],
  'es.plan.routedDocuments': [
    '{{index}} has documents with custom routing. Without the routing value, a row may go to another shard and create a second document with the same id. Set to.routing to the field that contains it.',
    '{{index}} 中有按路由值存放的文档。缺少路由值时，行可能被写入其他分片，并新增一个 id 相同的文档。请在 routing 中指定字段。',
  ],
  'es.plan.needsTimestamp': [
    'The data stream {{index}} needs @timestamp. Map a time field to that name.',
    '数据流 {{index}} 需要 @timestamp。请将一个时间字段映射到该名称。',
  ],
  'es.plan.updateNeedsSource': [
    '{{index}} has _source disabled, which mode {{mode}} requires. Use append.',
    '{{index}} 未保存 _source，无法使用 {{mode}}。请改用 append。',
  ],
  'es.plan.dottedBesideDocument': [
    'When a field is mapped to _source, the names of other fields must not contain dots.',
    '当有字段映射到 _source 时，其他字段的名称不能含点号。',
  ],
  'es.plan.decimal': [
    '{{field}} keeps every digit in _source. The server indexes it as a double, so its sums and comparisons are approximate.',
    '{{field}} 在 _source 中保留全部位数。服务器按 double 建立索引，因此求和与比较是近似的。',
  ],
  'es.plan.decimalAsText': [
    'A value of {{field}} that has more digits than a double may be sent as a string, because an update or a pipeline would round it.',
    '{{field}} 中位数超过 double 的值可能以字符串发送，因为更新或管道会对其舍入。',
  ],
  'es.plan.map': [
    '{{field}} is mapped as a single field, regardless of its keys: flattened, or flat_object on OpenSearch. A server with neither stores it without indexing it.',
    '无论有多少键，{{field}} 都只占一个字段：flattened，OpenSearch 上为 flat_object。两者都不支持的服务器只存储而不索引。',
  ],
  'es.plan.analyzerKept': [
    '{{field}} is already in the index mapping, so its analyzer is unchanged.',
    '{{field}} 已经声明，将保留原有的分析器。',
  ],
  'es.plan.unknownAnalyzer': [
    'The server has no analyzer named {{analyzer}}, and the index does not define one. Correct the name, or install its plug-in.',
    '服务器没有名为 {{analyzer}} 的分词器，索引中也没有定义。请更正名称，或安装相应插件。',
  ],
  'es.fix.standardAnalyzer': ['Use the standard analyzer', '使用 standard 分词器'],
  'es.plan.analyzerNeedsText': [
    '{{field}} has an analyzer, which only a text field supports. Set its type to text, or remove the analyzer.',
    '{{field}} 设置了分析器，但只有 text 字段可用。请改为 text，或移除分析器。',
  ],
  'es.plan.settingsUnused': [
    'to.settings applies only to a new index, so the settings of {{index}} are unchanged.',
    'settings 仅用于新索引，{{index}} 的设置保持不变。',
  ],
  'es.plan.hiddenTemplates': [
    'This account may not read index templates. A matching template still determines the types of its fields.',
    '此账号无权读取索引模板。若有匹配的模板，其字段类型仍以模板为准。',
  ],
  'es.plan.dropsFields': [
    'Documents in {{index}} are replaced whole, so they lose the fields that this job does not fill: {{fields}}. Use upsert to keep them.',
    '{{index}} 中的文档会被整体替换，本任务未填充的字段将丢失：{{fields}}。如需保留请使用 upsert。',
  ],
  'es.plan.modeRequired': [
    'The job has a key and no mode. The default, append, replaces each existing document whole, which would erase {{fields}} in {{index}}. Set mode: upsert to keep those values, or mode: append to replace the documents.',
    '任务有键但未指定 mode。默认的 append 会整体替换已有文档，从而清除 {{index}} 中的 {{fields}}。设置 mode: upsert 可保留这些值，设置 mode: append 则替换文档。',
  ],
  'es.fix.upsert': ['Use upsert', '改用 upsert'],
  'es.plan.replaceErases': [
    '{{index}} excludes {{fields}} from _source and this job does not fill them, so replace would delete values that no copy of the documents contains. Map those fields, or write to another index.',
    '{{index}} 的 {{fields}} 不在 _source 中，本任务也不填充它们，因此 replace 会删除任何文档副本都不包含的值。请映射这些字段，或写入其他索引。',
  ],
  'es.plan.pipelineBypassed': [
    'pipeline: {{pipeline}} would run instead of {{defaultPipeline}}, the default pipeline of {{index}}. Remove pipeline from the job, or call {{defaultPipeline}} from it with a pipeline processor.',
    'pipeline: {{pipeline}} 会取代 {{index}} 的默认管道 {{defaultPipeline}}。请从任务中移除 pipeline，或在其中用 pipeline 处理器调用 {{defaultPipeline}}。',
  ],
  'es.plan.pipelineReprocesses': [
    '{{mode}} passes each merged document through the pipelines of {{index}} ({{pipelines}}), which may change the stored values of {{fields}} a second time. Map those fields too, or use append with whole documents.',
    '{{mode}} 会让每个合并后的文档经过 {{index}} 的管道（{{pipelines}}），可能再次改变 {{fields}} 的已存值。请同时映射这些字段，或改用 append 写入完整文档。',
  ],
  'es.plan.unsupportedFeatures': [
    '{{index}} has settings or mapping parameters whose effect on a write Forager does not handle: {{features}}. Write to another index.',
    '{{index}} 含有 Forager 无法处理其写入影响的设置或映射参数：{{features}}。请写入其他索引。',
  ],
  'es.plan.mappingConflict': [
    '{{field}} is written as {{planned}}, but is mapped as {{actual}} in {{index}}. Rows that would write it there are rejected. Write them with a job that names their index.',
    '{{field}} 按 {{planned}} 写入，但在 {{index}} 中映射为 {{actual}}。要向其写入该字段的行会被拒绝。请用指定该索引的任务写入这些行。',
  ],

  'es.row.mappingConflict': [
    '{{index}} maps {{field}} as {{actual}}, and would misread a value that is written as {{planned}}. Use a job that names this index.',
    '{{index}} 将 {{field}} 映射为 {{actual}}，会误读按 {{planned}} 写入的值。请使用指定该索引的任务。',
  ],
  'es.row.indexedValueDiffers': [
    '{{index}} keeps only the indexed form of {{field}}, which would round, normalize, sort or deduplicate this value. Retain the field in _source (synthetic_source_keep: all, if it is synthetic), or add {{loss}} to accept.',
    '{{index}} 只保留 {{field}} 的索引形式，会对此值进行舍入、规范化、排序或去重。请在 _source 中保留该字段（合成 _source 请设置 synthetic_source_keep: all），或将 {{loss}} 加入 accept。',
  ],
  'es.row.mergeIntoArray': [
    'The stored document has {{field}} inside an array of objects, so setting it would erase {{erased}}. Map the whole array.',
    '已存文档中的 {{field}} 位于对象数组内，设置它会清除 {{erased}}。请映射整个数组。',
  ],
  'es.row.pipelineReprocesses': [
    'The row has no value for {{field}}, and the pipelines ({{pipelines}}) may change its stored value a second time. Supply the field in the row.',
    '该行没有 {{field}} 的值，而管道（{{pipelines}}）可能再次改变其已存值。请在行中提供该字段。',
  ],
  'es.row.idInReadOnlyIndex': [
    'The read-only index {{index}} has a document with this id, which cannot be replaced. Remove the write block, or use create to skip the row.',
    '只读索引 {{index}} 中有此 id 的文档，无法替换。请解除写入锁定，或改用 create 跳过该行。',
  ],
  'es.row.modeRequired': [
    'The job has no mode, and replacing the document with this id would erase {{field}}. Set mode: upsert to keep that value, or mode: append to replace the document.',
    '任务未指定 mode，替换此 id 的文档会清除 {{field}}。设置 mode: upsert 可保留该值，设置 mode: append 则替换文档。',
  ],
  'es.row.idOutsideFilter': [
    'A document outside the filter of the alias {{index}} has this id, and the row would overwrite it. Use another key, or name the index.',
    '别名 {{index}} 过滤范围之外的文档已使用此 id，该行会覆盖它。请改用其他键，或直接指定索引。',
  ],
  'es.row.emptyId': ['The key is empty, and a document needs an id.', '键为空，而文档必须有 id。'],
  'es.row.longId': [
    'The key has {{bytes}} bytes, and the limit for an id is {{limit}}. Hash it, or choose a shorter key.',
    '键长 {{bytes}} 字节，而 id 最多 {{limit}} 字节。请对其取哈希，或选择更短的键。',
  ],
  'es.row.negativeVersion': ['An external version cannot be negative.', '外部版本不能为负数。'],
  'es.row.notDocument': ['The value for _source is not a JSON object.', '_source 的值不是 JSON 对象。'],
  'es.row.refused': ['The server rejected the document ({{type}}).', '服务器拒绝了该文档（{{type}}）。'],
  'es.row.failureStore': [
    'The data stream could not index the document, and put it in its failure store.',
    '数据流无法索引该文档，已将其放入失败存储。',
  ],

  'es.write.forbidden': [
    'This account may not write to {{index}}. Grant it the write privilege on that index.',
    '此账号无权写入 {{index}}。请授予该索引的 write 权限。',
  ],
  'es.write.miscounted': [
    'The bulk response has results for {{answered}} of {{sent}} documents. Check any proxy or gateway in front of the server.',
    '服务器只对 {{sent}} 个文档中的 {{answered}} 个作出了响应。请检查中间的网关。',
  ],
  'es.write.unknownState': [
    'This run was started by another version of Forager. Use that version to resume or discard it.',
    '此运行由其他版本的 Forager 启动。请用该版本继续或放弃它。',
  ],
  'es.write.stagingGone': [
    'The index {{index}}, which this run was loading, no longer exists. The old data is unchanged. Run the job again.',
    '本次运行正在加载的索引 {{index}} 已不存在。旧数据未受影响，请重新运行任务。',
  ],
  'es.write.oldIndexKept': [
    '{{alias}} now points to the new index. The old index, {{index}}, was retained: delete it when you no longer need it.',
    '{{alias}} 现已指向新索引。旧索引 {{index}} 已保留，不再需要时请自行删除。',
  ],
  'es.write.cannotRefresh': [
    'This account may not refresh {{index}}, so the documents appear at its next scheduled refresh.',
    '此账号无权刷新 {{index}}，文档将在下次定时刷新后可见。',
  ],
  'es.write.lookupNeedsRefresh': [
    'This account may not refresh {{index}}, and its refresh_interval exceeds one minute, so an id lookup would miss recent documents. Grant the maintenance privilege on it, or lower refresh_interval.',
    '此账号无权刷新 {{index}}，且其 refresh_interval 超过一分钟，按 id 查找会漏掉最近的文档。请授予该索引的 maintenance 权限，或调低 refresh_interval。',
  ],
  'es.write.ignoredAbove': [
    '{{count}} written values exceed ignore_above of {{field}}. They are in _source, and a search on that field does not match them.',
    '写入的值中有 {{count}} 个超过 {{field}} 的 ignore_above。它们保存在 _source 中，但在该字段上搜索不到。',
  ],
  'es.write.ignoredAbove_one': [
    'One written value exceeds ignore_above of {{field}}. It is in _source, and a search on that field does not match it.',
    '写入的值中有 1 个超过 {{field}} 的 ignore_above。它保存在 _source 中，但在该字段上搜索不到。',
  ],
  'es.write.ignoredMalformed': [
    '{{count}} documents of the target have a malformed value in {{field}} (ignore_malformed). The values are in _source, and a search on that field does not match them.',
    '目标中有 {{count}} 个文档的 {{field}} 值格式错误（ignore_malformed）。这些值保存在 _source 中，但在该字段上搜索不到。',
  ],
  'es.write.ignoredMalformed_one': [
    'One document of the target has a malformed value in {{field}} (ignore_malformed). The value is in _source, and a search on that field does not match it.',
    '目标中有 1 个文档的 {{field}} 值格式错误（ignore_malformed）。该值保存在 _source 中，但在该字段上搜索不到。',
  ],
  'es.write.handlerCannotRead': [
    '{{mode}} on {{index}} must read stored documents first, to run its pipelines, to keep the digits of fields that the job does not write, or to find an id in another shard or index. The storage handler cannot do that. Remove "engine: cluster".',
    '对 {{index}} 执行 {{mode}} 须先读取已存文档，以运行其管道、保留任务未写入字段的全部数字，或在其他分片、索引中查找 id。存储处理器无法做到。请去掉“engine: cluster”。',
  ],
  'es.write.unsearchable': [
    'This server has no flattened type, so these fields are stored but cannot be searched: {{fields}}.',
    '此服务器没有 flattened 类型，以下字段只存储而无法搜索：{{fields}}。',
  ],
});
