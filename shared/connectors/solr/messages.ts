import { defineMessages } from '#shared/i18n/define-messages.ts';

export const solrMessages = defineMessages({
  'solr.badField': [
    '"{{name}}" is not a valid name for a Solr field. Use letters, digits and underscores, and do not both start and end with an underscore.',
    '“{{name}}”不能用作 Solr 字段名。请使用字母、数字和下划线，且不要同时以下划线开头和结尾。',
  ],
  'solr.notSolr': [
    'The response is not from a Solr server. Check the URL, which usually ends in /solr.',
    '服务器的应答不是 Solr 的格式。请检查 URL，它通常以 /solr 结尾。',
  ],
  'solr.partial': [
    'Solr returned only part of a result. Check that every shard is up.',
    'Solr 只返回了部分结果。请确认所有分片都在运行。',
  ],
  'solr.collectionsSeen': ['Collections that this login can see: {{count}}.', '此登录可见的集合：{{count}} 个。'],
  'solr.cannotList': [
    "This login may not list collections. Type a collection's name.",
    '此登录无权列出集合。请直接输入集合名称。',
  ],
  'solr.noCollection': [
    'The Solr collection {{collection}} does not exist. Check its spelling and letter case.',
    'Solr 集合 {{collection}} 不存在。请检查拼写和大小写。',
  ],
  'solr.noUniqueKey': [
    '{{collection}} has no uniqueKey, which Forager needs to page, retry and check. Add one to its schema.',
    '{{collection}} 没有 uniqueKey，而 Forager 的分页、重试和校验都需要它。请在其 schema 中添加。',
  ],
  'solr.misspeltField': [
    'The query names the field "{{name}}", which the collection does not define. Did you mean: {{corrected}}',
    '查询使用了字段“{{name}}”，但集合中没有定义该字段。是否指：{{corrected}}',
  ],
  'solr.badQuery': [
    'Solr rejected the query {{query}} on {{collection}}. Check its syntax and field names.',
    'Solr 拒绝了对 {{collection}} 的查询 {{query}}。请检查语法和字段名。',
  ],
  'solr.unstored': [
    '{{name}} is indexed but not stored, so its values cannot be exported. Skip the field, or store it in Solr and reindex.',
    '{{name}} 已建立索引但未存储，其值无法导出。请跳过该字段，或在 Solr 中存储它并重新索引。',
  ],
  'solr.unordered': [
    '{{name}} is stored only as doc values, so Solr returns its values sorted, without duplicate strings.',
    '{{name}} 仅以 docValues 保存，因此 Solr 返回的值已排序，重复的字符串只出现一次。',
  ],
  'solr.approximate': [
    '{{name}} is not stored, so Solr returns only its sort value: truncated text, a collation key or a rounded point. Skip the field, or store it in Solr and reindex.',
    '{{name}} 未存储，Solr 只返回其排序值：截断的文本、排序键或舍入后的坐标。请跳过该字段，或在 Solr 中存储它并重新索引。',
  ],
  'solr.children': [
    'The query matches child documents of {{collection}}. Each would be exported as a separate row, without its link to its parent. Restrict the query to top-level documents.',
    '查询匹配到 {{collection}} 的子文档。每个子文档会导出为单独的一行，且不保留与父文档的关联。请将查询限定为顶层文档。',
  ],
  'solr.discards': [
    'The field {{name}} is not stored or indexed and has no doc values, so Solr would discard its values. Map them to another field, or skip them.',
    '字段 {{name}} 既不存储、不建索引，也没有 docValues，Solr 会丢弃它的值。请映射到其他字段，或跳过。',
  ],
  'solr.writeOnly': [
    '{{name}} is not stored, so Solr would index its values, but they could not be checked or read back from it. Map them to a stored field, or store the field in Solr.',
    '{{name}} 未存储，Solr 会为其值建立索引，但无法校验或从该字段读回。请映射到已存储的字段，或在 Solr 中存储该字段。',
  ],
  'solr.default': [
    '{{name}} has the default {{value}}, which Solr stores in a document that omits the field. A row with a NULL in it is rejected, unless the field has nulls: omit.',
    '{{name}} 的默认值为 {{value}}，Solr 会将其存入省略该字段的文档。该字段为 NULL 的行会被拒绝，除非为其设置 nulls: omit。',
  ],
  'solr.nullReplaced': [
    'Solr would store {{value}}, the default of {{name}}, instead of this NULL or empty array. Remove the default from the schema, or set nulls: omit on the field to use it.',
    'Solr 会存入 {{name}} 的默认值 {{value}}，而不是此 NULL 或空数组。请从 schema 中移除默认值，或为该字段设置 nulls: omit 以使用默认值。',
  ],
  'solr.copyTarget': [
    '{{name}} is a copyField target, so Solr adds the copies of other fields that the row does not already contain in it.',
    '{{name}} 是 copyField 的目标，Solr 会补入该行在此字段中尚未包含的其他字段的副本。',
  ],
  'solr.wideAlias': [
    '{{collection}} is an alias of several collections. Name the one to write to.',
    '{{collection}} 是多个集合的别名。请指定要写入的那个集合。',
  ],
  'solr.badName': [
    '"{{collection}}" is not a valid name for a collection. Use ASCII letters, digits, dots, _ and -.',
    '“{{collection}}”不能用作集合名。请使用 ASCII 字母、数字、点、_ 和 -。',
  ],
  'solr.cannotCreateCore': [
    'The core {{collection}} does not exist, and a standalone Solr cannot create one with a schema of its own over HTTP. Run bin/solr create -c {{collection}} on the server.',
    'core {{collection}} 不存在，且单机 Solr 无法通过 HTTP 创建拥有独立 schema 的 core。请在服务器上运行 bin/solr create -c {{collection}}。',
  ],
  'solr.reservedSetting': [
    'settings cannot contain {{name}}. Create the collection in Solr first, and then write to it.',
    'settings 中不能包含 {{name}}。请先在 Solr 中创建集合，再写入。',
  ],
  'solr.create': [
    'Create the collection {{collection}}, with a schema of its own and {{count}} typed fields.',
    '创建集合 {{collection}}，使用独立的 schema，含 {{count}} 个指定类型的字段。',
  ],
  'solr.addFields': [
    'Add fields to the schema of {{collection}}: {{count}}.',
    '向 {{collection}} 的 schema 添加 {{count}} 个字段。',
  ],
  'solr.unknownType': [
    'The schema of {{collection}} has no field type {{type}}.',
    '{{collection}} 的 schema 中没有字段类型 {{type}}。',
  ],
  'solr.frozen.shared': [
    '{{collection}} has no field {{name}}, and shares its schema with other collections, which adding one would change. Map it to a dynamic field, skip it, or add it in Solr.',
    '{{collection}} 没有字段 {{name}}，且与其他集合共用 schema，添加字段会影响它们。请映射到动态字段、跳过该字段，或在 Solr 中添加。',
  ],
  'solr.frozen.immutable': [
    '{{collection}} has no field {{name}}, and its schema cannot be changed over HTTP. Map it to a dynamic field, skip it, or add it to schema.xml.',
    '{{collection}} 没有字段 {{name}}，且其 schema 无法通过 HTTP 修改。请映射到动态字段、跳过该字段，或将其加入 schema.xml。',
  ],
  'solr.frozen.hidden': [
    '{{collection}} has no field {{name}}, and this login cannot see whether other collections share its schema. Map it to a dynamic field, skip it, or add it in Solr.',
    '{{collection}} 没有字段 {{name}}，且此登录无法确认其他集合是否共用其 schema。请映射到动态字段、跳过该字段，或在 Solr 中添加。',
  ],
  'solr.useDynamicField': ['Write it as {{name}}', '写为 {{name}}'],
  'solr.required': [
    'Solr requires the field {{name}}, and nothing is mapped to it.',
    'Solr 要求提供字段 {{name}}，但没有字段映射到它。',
  ],
  'solr.lostInUpdate': [
    '{{name}} is not stored, and has no doc values that act as stored, so Solr would drop it from every document that is partly updated. Map a field to it, or send whole documents with mode: append.',
    '{{name}} 未存储，也没有可当作存储值的 docValues，部分更新时 Solr 会从每个文档中丢弃它。请为其映射字段，或用 mode: append 发送完整文档。',
  ],
  'solr.uncheckedCopyTarget': [
    'A partial update makes Solr rebuild {{name}} from its copyField sources, and Forager cannot check every document for values that were sent to {{name}} directly. Accept this if only copyField rules fill it.',
    '部分更新会使 Solr 根据 copyField 源字段重建 {{name}}，而 Forager 无法逐个检查文档中是否有直接写入 {{name}} 的值。如果该字段仅由 copyField 规则填充，可以接受此项。',
  ],
  'solr.modeRequired': [
    'The job has a key and no mode. The default, append, replaces each existing document whole, which would erase {{fields}} in {{collection}}. Set mode: upsert to keep those values, or mode: append to replace the documents.',
    '任务有键但未指定 mode。默认的 append 会整体替换已有文档，从而清除 {{collection}} 中的 {{fields}}。设置 mode: upsert 可保留这些值，设置 mode: append 则替换文档。',
  ],
  'solr.childrenLost': [
    '{{collection}} has child documents and no _nest_path_ field, so Solr would delete the children of every document that is partly updated. Add that field to the schema and index them again.',
    '{{collection}} 含有子文档，但没有 _nest_path_ 字段，部分更新时 Solr 会删除被更新文档的子文档。请在 schema 中添加该字段并重新索引。',
  ],
  'solr.mode.append': [
    'Add documents to {{collection}}. One with the same id is replaced.',
    '向 {{collection}} 添加文档。id 相同的文档会被替换。',
  ],
  'solr.mode.create': [
    'Add the documents whose ids {{collection}} does not have.',
    '添加 {{collection}} 中尚无其 id 的文档。',
  ],
  'solr.mode.update': [
    'Set the mapped fields of the documents that {{collection}} has.',
    '设置 {{collection}} 中已有文档的已映射字段。',
  ],
  'solr.mode.upsert': [
    'Set the mapped fields of existing documents in {{collection}}, and add the others.',
    '设置 {{collection}} 中已有文档的已映射字段，并添加其余文档。',
  ],
  'solr.mode.delete': [
    'Delete the documents with these ids from {{collection}}.',
    '从 {{collection}} 中删除这些 id 对应的文档。',
  ],
  'solr.swap': [
    'Load and check a new collection, make {{collection}} its alias, and delete the collection {{old}}.',
    '填充并检查新集合，将 {{collection}} 设为其别名，然后删除集合 {{old}}。',
  ],
  'solr.swapAndKeep': [
    'Load and check a new collection, and point the alias {{collection}} to it. The collection {{old}} is retained.',
    '填充并检查新集合，再将别名 {{collection}} 指向它。集合 {{old}} 保留。',
  ],
  'solr.replaceInPlace': [
    'Write to {{collection}}, check the documents, and then delete all older ones.',
    '写入 {{collection}}，检查文档，然后删除所有旧文档。',
  ],
  'solr.cannotSwap': [
    '{{collection}} cannot be swapped, so readers may see old and new documents together until the run ends. A failed run restores the old documents.',
    '{{collection}} 无法交换，因此在运行结束前读取方可能同时看到新旧文档。运行失败时会恢复旧文档。',
  ],
  'solr.noVersionField': [
    '{{collection}} cannot be swapped, and has no _version_ field to distinguish old documents from new ones, so replace is not possible.',
    '{{collection}} 无法交换，也没有可区分新旧文档的 _version_ 字段，因此不能使用 replace。',
  ],
  'solr.chain.schemaless': [
    'The schemaless update chain of {{collection}} is bypassed, because it drops empty strings and guesses types.',
    '将跳过 {{collection}} 的无模式更新链，因为它会丢弃空字符串并猜测类型。',
  ],
  'solr.chain.custom': [
    '{{collection}} has a custom update chain, which runs on every document. The check omits the fields that it may change.',
    '{{collection}} 有自定义更新链，会处理每个文档。校验时不比较它可能修改的字段。',
  ],
  'solr.chain.unreadable': [
    'This login cannot read the update chain of {{collection}}, so the chain runs as configured. The run fails if a document that is read back differs from the one sent.',
    '此登录无法读取 {{collection}} 的更新链，因此该链按其配置运行。如果读回的文档与发送的不同，运行将失败。',
  ],
  'solr.selectRestricted': [
    'The /select handler of {{collection}} forces {{restrictions}}, which hides documents or fields from every search. Move the parameter to the defaults of the handler.',
    '{{collection}} 的 /select 处理器强制使用 {{restrictions}}，所有搜索都看不到部分文档或字段。请将该参数移到处理器的 defaults 中。',
  ],
  'solr.notVisible': [
    "{{collection}} ignores client commits, and searches did not show this run's changes within 60 seconds. They are stored, and become visible at the server's next commit. Check its autoSoftCommit setting.",
    '{{collection}} 会忽略客户端的提交，60 秒内搜索仍看不到本次运行的更改。更改已保存，将在服务器下次提交后可见。请检查其 autoSoftCommit 设置。',
  ],
  'solr.cannotCount': [
    'replace cannot count the documents of {{collection}}, because its /select handler forces {{restrictions}}. Move the parameter to the defaults of the handler.',
    '{{collection}} 的 /select 处理器强制使用 {{restrictions}}，replace 无法统计其文档数。请将该参数移到处理器的 defaults 中。',
  ],
  'solr.hiddenDocuments': [
    'The /select handler of {{collection}} forces {{restrictions}}, so Forager cannot find the child documents or copyField values that this mode would erase. Move the parameter to the defaults of the handler.',
    '{{collection}} 的 /select 处理器强制使用 {{restrictions}}，Forager 无法找出此模式会清除的子文档或 copyField 值。请将该参数移到处理器的 defaults 中。',
  ],
  'solr.readCount': [
    'Read {{read}} documents from {{split}}, but Solr counted {{expected}}. Run again when no client writes to it, or add solr.readCount to accept.',
    '从 {{split}} 读取了 {{read}} 个文档，但 Solr 统计为 {{expected}} 个。请在没有客户端写入时重新运行，或将 solr.readCount 加入 accept。',
  ],
  'solr.copyTargetValues': [
    'The copyField target {{name}} is not exported, but contains a value that is not a copy. List it under fields, or add solr.copyTargetValues to accept.',
    'copyField 目标 {{name}} 未被导出，但含有并非副本的值。请在 fields 中列出它，或将 solr.copyTargetValues 加入 accept。',
  ],
  'solr.copyTargetErased': [
    'The update would erase values of the copyField target {{name}} that cannot be distinguished from copies. Map a field to it, or add solr.copyTargetErased to accept.',
    '此更新会清除 copyField 目标 {{name}} 中无法与副本区分的值。请为其映射字段，或将 solr.copyTargetErased 加入 accept。',
  ],
  'solr.deletesChildren': [
    'The document with this id has child documents, which Solr would delete. Use mode: upsert to keep them, or add solr.deletesChildren to accept.',
    '此 id 的文档含有子文档，Solr 会将其删除。请用 mode: upsert 保留它们，或将 solr.deletesChildren 加入 accept。',
  ],
  'solr.childId': [
    'This id belongs to a child document, which Solr replaces or deletes only with its parent.',
    '此 id 属于子文档，Solr 只能随其父文档一起替换或删除它。',
  ],
  'solr.routeChanged': [
    'The document with this id has another value in the router field {{name}}, so Solr could store the id in two shards. Delete the document first, or use mode: replace.',
    '此 id 的文档在路由字段 {{name}} 中的值不同，Solr 可能会在两个分片中存储同一 id。请先删除该文档，或使用 mode: replace。',
  ],
  'solr.duplicateId': [
    'Several shards contain a document with this id. Delete the duplicates in Solr.',
    '多个分片中都有此 id 的文档。请在 Solr 中删除重复的文档。',
  ],
  'solr.routerFieldUnstored': [
    '{{collection}} is routed by {{name}}, which is not stored, so Forager cannot prevent duplicate ids. Store the field and reindex.',
    '{{collection}} 按 {{name}} 路由，但该字段未存储，Forager 无法防止 id 重复。请存储该字段并重新索引。',
  ],
  'solr.emptyString': [
    'The update chain may drop this empty string. Remove RemoveBlankFieldUpdateProcessorFactory from the chain, use a login with config-read, or add solr.emptyString to accept.',
    '更新链可能会丢弃此空字符串。请从链中移除 RemoveBlankFieldUpdateProcessorFactory、使用具有 config-read 权限的登录，或将 solr.emptyString 加入 accept。',
  ],
  'solr.unsupportedProcessor': [
    'The update chain of {{collection}} runs {{processors}}, which may drop incoming documents, or overwrite or delete stored data.',
    '{{collection}} 的更新链会运行 {{processors}}，它可能丢弃传入的文档，或覆盖、删除已存储的数据。',
  ],
  'solr.cannotRollBack': [
    '{{collection}} is replaced in place, and a failed run could not restore the overwritten documents exactly because of: {{features}}. Back up the collection first.',
    '{{collection}} 将被原地替换，由于 {{features}}，运行失败时无法完整恢复被覆盖的文档。请先备份该集合。',
  ],
  'solr.cannotSwapAlias': [
    'The alias {{collection}} cannot be moved from {{old}} to a new collection. To replace the documents of {{old}} in place, set to.collection to {{old}}.',
    '别名 {{collection}} 无法从 {{old}} 切换到新集合。如需原地替换 {{old}} 的文档，请将 to.collection 设为 {{old}}。',
  ],
  'solr.useCollection': ['Replace {{old}} in place', '原地替换 {{old}}'],
  'solr.updateSkipsChain': [
    'The update chain of {{collection}} would skip the values of a partial update. The job maps every field, so send whole documents with mode: append.',
    '{{collection}} 的更新链会跳过部分更新中的值。此任务已映射所有字段，请用 mode: append 发送完整文档。',
  ],
  'solr.useUpsert': ['Use mode: upsert', '使用 mode: upsert'],
  'solr.useAppend': ['Use mode: append', '使用 mode: append'],
  'solr.swapObstacle.permission': [
    'An authorization rule names the collection, and would not apply to a new one.',
    '有授权规则指定了该集合，而该规则不适用于新集合。',
  ],
  'solr.swapObstacle.unreadable': [
    'This login cannot read the authorization rules or the collection properties that a new collection would need.',
    '此登录无法读取新集合所需的授权规则或集合属性。',
  ],
  'solr.swapObstacle.feature': ['A new collection cannot reproduce: {{feature}}.', '新集合无法复现：{{feature}}。'],
  'solr.targetChanged': [
    'The documents or configuration of {{collection}} changed during the run, so it was not replaced. Stop the other writer and run again.',
    '{{collection}} 的文档或配置在运行期间发生了变化，因此未被替换。请停止其他写入方后重新运行。',
  ],
  'solr.deleteRefused': [
    'Solr rejected the deletion of the old documents of {{collection}}, so it was not replaced: {{reason}}',
    'Solr 拒绝删除 {{collection}} 的旧文档，因此未执行替换：{{reason}}',
  ],
  'solr.replicaInactive': [
    'The replica {{core}} of the new collection is not active, so the old collection was not replaced yet. Resume the run when it has recovered.',
    '新集合的副本 {{core}} 未处于活动状态，因此尚未替换旧集合。请在其恢复后继续运行。',
  ],
  'solr.oldCollectionUnchecked': [
    'The old collection {{old}} was kept, because its update log could not be read to confirm that it received no update during the swap. If no client was writing to it, delete it with followAliases=false.',
    '旧集合 {{old}} 已保留，因为无法读取其更新日志以确认切换期间没有收到更新。若当时没有客户端写入该集合，请使用 followAliases=false 将其删除。',
  ],
  'solr.oldCollectionKept': [
    'The old collection {{old}} received an update during the swap, so it was kept. Copy what you need from its cores, and then delete it.',
    '旧集合 {{old}} 在交换期间收到了更新，因此被保留。请从其 core 中复制所需内容，然后删除它。',
  ],
  'solr.vectorTypeDiffers': [
    '{{collection}} defines the field type {{type}} differently from the source. Add the field in Solr, or choose another type.',
    '{{collection}} 对字段类型 {{type}} 的定义与源不同。请在 Solr 中添加该字段，或选择其他类型。',
  ],
  'solr.refused': ['Solr rejected the document.', 'Solr 拒绝了该文档。'],
});
