import { defineMessages } from '../define-messages.ts';

export const incrementalMessages = defineMessages({
  'incremental.needsKey': [
    'An incremental read sends the rows at the watermark again, so it needs a key. Set key to the fields that identify a row.',
    '增量读取会再次发送水位线处的行，因此需要键。请把 key 设为能唯一标识一行的字段。',
  ],
  'incremental.unsupportedMode': [
    'An incremental read cannot be combined with the mode {{mode}}, which would delete every row before the watermark.',
    '增量读取不能与 {{mode}} 模式同时使用，因为该模式会删除水位线之前的所有行。',
  ],
  'incremental.needsLocalEngine': [
    'An incremental read keeps its watermark on the client, so the job cannot run on the cluster or be exported as a script.',
    '增量读取的水位线保存在客户端，因此该任务不能在集群上运行，也不能导出为脚本。',
  ],
  'incremental.readsCurrentTime': [
    "The source's query uses the current time, so a later run could need rows that are already below the watermark. Move that condition to the filter, which accepts relative times such as today-7d.",
    '来源的查询使用了当前时间，之后的运行可能需要已低于水位线的行。请把该条件移到筛选条件中，筛选条件支持 today-7d 等相对时间。',
  ],
  'incremental.explode': [
    'An incremental append to this target compares whole source rows by key, so it cannot explode an array.',
    '向此目标增量追加时会按键比较整行，因此不能展开数组。',
  ],
  'incremental.unsupportedType': [
    'The incremental field "{{field}}" has the type {{type}}. Choose a time, an integer, a decimal or a text field.',
    '增量字段“{{field}}”的类型是 {{type}}。请选择时间、整数、定点小数或文本字段。',
  ],
  'incremental.lookback.time': [
    'The lookback "{{value}}" of the time field "{{field}}" is not a duration such as 30s, 10m, 2h, 1d or 1w.',
    '时间字段“{{field}}”的回溯量“{{value}}”不是 30s、10m、2h、1d 或 1w 这样的时长。',
  ],
  'incremental.lookback.number': [
    'The lookback "{{value}}" of the numeric field "{{field}}" is not a whole number in the units of that field, such as 1000.',
    '数值字段“{{field}}”的回溯量“{{value}}”不是以该字段为单位的非负整数，例如 1000。',
  ],
  'incremental.lookback.text': [
    'The lookback "{{value}}" cannot be subtracted from the text field "{{field}}". Remove it, or choose a time or a numeric field.',
    '无法从文本字段“{{field}}”中减去回溯量“{{value}}”。请删除回溯量，或选择时间或数值字段。',
  ],
  'incremental.concurrent': [
    'Run {{run}} of the same incremental transfer is in progress. Wait until it ends.',
    '同一增量传输的运行 {{run}} 正在进行。请等待其结束。',
  ],
  'incremental.nullValue': [
    'The incremental field is NULL, so the row cannot be compared with the watermark.',
    '增量字段为 NULL，无法将该行与水位线比较。',
  ],
  'incremental.changedRow': [
    'The target has a row with this key and other values, and an append cannot update it. Use the mode upsert with a transactional table.',
    '目标中已有键相同而值不同的行，追加无法更新它。请对事务表使用 upsert 模式。',
  ],
  'incremental.notSaved': [
    'The watermark was not saved, so the next run reads the same range again.',
    '水位线未能保存，下次运行会再次读取同一范围。',
  ],
  'incremental.notIncremental': [
    'The source of this job is not read incrementally, so it has no watermark.',
    '此任务的数据源未启用增量读取，因此没有水位线。',
  ],
  'incremental.range.all': ['{{field}} from the beginning', '{{field}} 从头开始'],
  'incremental.range.lookback': ['lookback {{lookback}}', '回溯 {{lookback}}'],
  'incremental.range.highest': ['read up to {{value}}', '已读至 {{value}}'],
  'incremental.restart.full-refresh': ['full refresh', '全量刷新'],
  'incremental.restart.new-target': ['the target was re-created or emptied', '目标已重建或已清空'],
  'incremental.restart.new-source': ['the source no longer has the row at the watermark', '数据源中已没有水位线处的行'],
  'incremental.restart.changed-comparison': [
    "the field's type, the time zone, a relative time in the filter or the job has changed",
    '字段类型、时区、筛选条件中的相对时间或任务已改变',
  ],
  'incremental.noWatermark': ['none', '无'],
  'summary.incrementalRange': ['Incremental range: {{range}}', '增量范围：{{range}}'],
  'summary.watermark': ['Watermark: {{value}}', '水位线：{{value}}'],

  'incremental.label': ['Incremental read', '增量读取'],
  'incremental.field.hint': [
    'Each run reads only the rows from its last highest value.',
    '每次运行只读取从上次最大值开始的行。',
  ],
  'incremental.lookback': ['Lookback', '回溯量'],
  'incremental.lookback.hint': [
    'Rows this far before the watermark are read again.',
    '水位线之前这一范围内的行会再次读取。',
  ],
  'incremental.range': ['Incremental range', '增量范围'],
  'incremental.watermark': ['Watermark', '水位线'],
  'incremental.chip': ['from {{value}}', '自 {{value}}'],
  'incremental.chip.noWatermark': ['from the beginning', '从头开始'],
  'incremental.remove': ['Turn off the incremental read', '关闭增量读取'],
  'incremental.reset': ['Reset', '重置'],
  'incremental.reset.title': ['Reset the watermark?', '重置水位线？'],
  'incremental.reset.text': [
    'The watermark {{value}} will be deleted, and the next run will read every row. The target is not changed now.',
    '将删除水位线 {{value}}，下次运行会读取所有行。目标现在不会改变。',
  ],
  'incremental.fullRefresh': ['Full refresh…', '全量刷新…'],

  'cli.option.fullRefresh': ['read an incremental source from the beginning', '从头读取增量数据源'],
  'cli.command.watermarks': ['List and reset the watermarks of incremental jobs', '列出和重置增量任务的水位线'],
  'cli.command.watermarks.list': ['List the watermarks', '列出水位线'],
  'cli.command.watermarks.reset': [
    'Delete a watermark, so that the next run reads from the beginning',
    '删除水位线，使下次运行从头读取',
  ],
  'cli.argument.watermark': ["a job file, or a watermark's id", '任务文件或水位线 ID'],
  'cli.watermarkValue': ['{{field}} = {{value}} (run {{run}})', '{{field}} = {{value}}（运行 {{run}}）'],
  'cli.noWatermarks': ['No watermarks.', '没有水位线。'],
  'cli.noWatermark': ['This job has no watermark with these parameters.', '此任务在这些参数下没有水位线。'],
  'cli.unknownWatermark': ['There is no watermark with the id {{id}}.', '没有 ID 为 {{id}} 的水位线。'],
  'cli.watermarkReset': [
    'The watermark was reset. The next run reads from the beginning.',
    '水位线已重置。下次运行将从头读取。',
  ],
});
