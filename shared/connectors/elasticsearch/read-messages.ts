import { defineMessages } from '#shared/i18n/define-messages.ts';

export const elasticsearchReadMessages = defineMessages({
  'es.index.illegal': [
    '"{{index}}" is not a valid name for an index. A name has at most 255 bytes, does not start with - _ or +, and contains no space and none of \\ / * ? " < > | , # : { }.',
    '“{{index}}”不能用作索引名。名称最长 255 字节，不能以 - _ + 开头，也不能包含空格或 \\ / * ? " < > | , # : { }。',
  ],
  'es.serverlessUnsupported': [
    'Amazon OpenSearch Serverless (the AWS service aoss) is not supported: it has no refresh or scroll API, so a run cannot be verified. Use an OpenSearch Service domain, with the service es.',
    '不支持 Amazon OpenSearch Serverless（AWS 服务 aoss）：它没有 refresh 和 scroll API，无法校验运行结果。请使用 OpenSearch Service 域，服务名为 es。',
  ],
  'es.read.tooManyExclusions': [
    'The exclusions in from.index take {{length}} characters in a URL, and the limit is {{limit}}. Combine them with wildcards, or list the indices to read.',
    'from.index 中的排除项在 URL 中占 {{length}} 个字符，上限为 {{limit}}。请用通配符合并它们，或直接列出要读取的索引。',
  ],
  'es.read.overlappingNames': [
    'from.index is too long for one URL, and several of its aliases or data streams include the index {{index}}. List only one of them, or list them next to each other.',
    'from.index 过长，无法放入一个 URL，且其中多个别名或数据流都包含索引 {{index}}。请只列出其中一个，或将它们相邻排列。',
  ],
  'es.query.notJson': ['The query is not valid JSON: {{reason}}', '查询不是有效的 JSON：{{reason}}'],
  'es.query.option': [
    'The query contains "{{option}}", which a transfer does not support. Keep only the query itself, and choose fields in the mapping.',
    '查询中含有“{{option}}”，传输无法支持。请只保留查询本身，并在映射中选择字段。',
  ],
  'es.query.unknownField': [
    'The query names the field "{{name}}", which no source index maps, so that clause matches nothing. Correct the name, or remove the clause.',
    '查询中的字段“{{name}}”不在任何源索引的映射中，该子句不会匹配任何文档。请更正名称或删除该子句。',
  ],
  'es.query.misspeltField': [
    'The query names the field "{{name}}", which no source index maps. Use: {{corrected}}',
    '查询中的字段“{{name}}”不在任何源索引的映射中。请改用：{{corrected}}',
  ],
  'es.query.nestedField': [
    'A query string cannot search "{{name}}", because "{{path}}" has the type nested. Use: {{corrected}}',
    '“{{path}}”是 nested 类型，查询字符串无法搜索“{{name}}”。请改用：{{corrected}}',
  ],
  'es.query.nestedFieldNeedsDsl': [
    'A query string cannot search "{{name}}", because "{{path}}" has the type nested. Write the query as DSL, with that clause in a nested query whose path is "{{path}}".',
    '“{{path}}”是 nested 类型，查询字符串无法搜索“{{name}}”。请改用 DSL，并将该子句放入 path 为“{{path}}”的 nested 查询中。',
  ],
  'es.read.expired': [
    'The server no longer has the search context (scroll or point in time), after a timeout or a restart. Resuming reads this split again.',
    '服务器上的搜索上下文（scroll 或 point in time）已因超时或重启而失效。继续运行会重新读取此分片。',
  ],
  'es.read.miscounted': [
    'The number of documents read from {{index}} differs from the total that the server reported. Check the health of the cluster, then try again.',
    '{{index}} 各页的文档数与服务器给出的总数不符。请检查集群状态后重试。',
  ],
  'es.read.conflict': [
    'The indices map {{field}} with different types: {{types}}. It is read as {{type}}, which can represent every value.',
    '各索引中 {{field}} 的类型不一致：{{types}}。将按能容纳所有值的 {{type}} 读取。',
  ],
  'es.read.closed': [
    '{{count}} matching indices are closed and cannot be read, such as {{index}}. Open them, or exclude each with -name under from.index.',
    '有 {{count}} 个匹配的索引已关闭，无法读取，例如 {{index}}。请打开它们，或在 from.index 中用 -名称 逐个排除。',
  ],
  'es.read.closed_one': [
    'The matching index {{index}} is closed and cannot be read. Open it, or add -{{index}} to from.index.',
    '匹配的索引 {{index}} 已关闭，无法读取。请打开它，或在 from.index 中加入 -{{index}}。',
  ],
  'es.read.noSource': [
    '{{index}} has _source disabled, so its documents cannot be read. Exclude it from the job.',
    '{{index}} 未保存 _source，无法读取其文档。请将其从任务中排除。',
  ],
  'es.read.documentWithoutSource': ['The server has no _source for this document.', '服务器上没有此文档的 _source。'],
  'es.read.unkeptField': [
    '{{index}} excludes this field from _source, and has no stored field or doc values with its exact values. Skip the field.',
    '{{index}} 将此字段排除在 _source 之外，也没有保存其精确值的存储字段或 doc values。请跳过此字段。',
  ],
  'es.read.skipField': ['Skip the field', '跳过此字段'],
  'es.read.docValueOrder': [
    'This field is excluded from _source, and its doc values keep neither the order nor the duplicates of an array. Skip the field, or add es.read.docValueOrder to accept.',
    '此字段不在 _source 中，而 doc values 不保留数组的顺序和重复项。请跳过此字段，或在 accept 中加入 es.read.docValueOrder。',
  ],
  'es.read.valueInObjectArray': [
    'This field is excluded from _source and its parent is not a single object, so its values cannot be assigned to elements. Skip the field.',
    '此字段不在 _source 中，且其父级不是单个对象，无法确定各值所属的元素。请跳过此字段。',
  ],
  'es.read.notRefreshed': [
    '{{index}} has refresh_interval {{interval}} and could not be refreshed, so a search would omit its latest documents. Grant the login the maintenance privilege on it, or reset refresh_interval.',
    '{{index}} 的 refresh_interval 为 {{interval}} 且无法刷新，搜索会遗漏最新的文档。请为该账号授予此索引的 maintenance 权限，或重置 refresh_interval。',
  ],
  'es.read.remoteCluster': [
    '"{{index}}" names indices of a remote cluster, whose mappings and settings cannot be read from this one. Remove it from from.index, and read it with a job that connects to that cluster.',
    '“{{index}}”指向远程集群的索引，无法从本集群读取其映射和设置。请将其从 from.index 中移除，改用直接连接该集群的任务读取。',
  ],
  'es.read.indexRemoved': [
    '{{expression}} no longer includes the index {{index}}, which it included when the run started. Run the job again.',
    '{{expression}} 已不再包含运行开始时的索引 {{index}}。请重新运行任务。',
  ],
  'es.read.analysisDiffers': [
    'The indices define {{names}} differently. A new target index uses the definition of the source index whose name sorts last.',
    '各索引对 {{names}} 的定义不一致。由这些行新建的索引将采用名称排在最后的索引的定义。',
  ],
  'es.read.analyzerDiffers': [
    'The indices use different analyzers for {{field}}. A new target index uses the analyzer of {{index}}.',
    '各索引对 {{field}} 的分析方式不同。由这些行新建的索引将与 {{index}} 一致。',
  ],
});
