import type { Translations } from '../define-messages.ts';
import type { MessageCode } from '../message.ts';

/** The GUI's text for the messages whose advice differs from the command line's by more than a control's name. */
export const GUI_VARIANTS: Partial<Record<MessageCode, Translations>> = {
  'job.loginKey': [
    '"{{key}}" at line {{line}} does not belong in a job file. Save the login with “Add a connection”, and choose that connection.',
    '第 {{line}} 行的“{{key}}”不应写在任务文件中。请用“添加连接”保存登录信息，再选择该连接。',
  ],
  'job.secret': [
    'The URL at line {{line}} contains a password or another secret, or text that is not part of a URL. A job file must not contain a secret. Save it with “Add a connection”, and choose that connection.',
    '第 {{line}} 行的 URL 含有密码、其他机密或不属于 URL 的文本，而任务文件不得包含机密。请用“添加连接”保存，再选择该连接。',
  ],
  'job.parameterMissing': [
    'The parameter "{{name}}" has no value. Enter it under “Parameters”.',
    '参数“{{name}}”没有值。请在“参数”中填写。',
  ],
  'export.needs-params': [
    'The job cannot be planned without its parameters. Enter them under “Parameters”: {{names}}.',
    '缺少参数，无法制定计划。请在“参数”中逐一填写：{{names}}。',
  ],
  'file.inferredSettings': [
    'The settings that read “Auto” above the mapping were inferred from the file.',
    '映射上方显示为“自动”的设置是根据文件推断的。',
  ],
  'connection.urlAsName': ['The name of a connection cannot be a URL.', '连接名称不能是 URL。'],
  'hbase.noUserName': [
    'HBase needs a user name, and the operating system has none for this user id. Enter a user in the connection.',
    'HBase 需要用户名，但操作系统中没有当前用户 ID 对应的名称。请在连接中填写用户。',
  ],
  'plan.repeats': [
    'Run {{run}} has sent these rows to this target, or is sending them. Running it again adds them a second time.',
    '运行 {{run}} 已将或正在将这些行发送到此目标。再次运行会重复添加。',
  ],
  'plan.confirmWith': ['To proceed, start it again and confirm this.', '如需继续，请重新开始并确认此项。'],
  'replay.jobMissing': [
    'The job file {{file}} has been moved or deleted. Choose the job to send the rejects through.',
    '任务文件 {{file}} 已被移动或删除。请选择用于重放拒绝行的任务。',
  ],
  'run.wouldShrink': [
    '{{name}} would shrink from {{before}} rows to {{after}}, so it was not replaced. Check the source, or select allowShrink in “Target settings”.',
    '{{name}} 将从 {{before}} 行缩减到 {{after}} 行，因此未被替换。请检查数据源，或在“目标设置”中勾选 allowShrink。',
  ],
  'run.remains.toResume': [
    'A resume will read the rest of the source, which is in {{count}} unfinished parts.',
    '续跑将读取数据源的剩余数据，共 {{count}} 个未完成的部分。',
  ],
  'run.remains.toResume_one': ['A resume will read the rest of the source.', '续跑将读取数据源的剩余数据。'],
  'mapping.entry-without-from': [
    'A field with no source needs a name and a “Constant” transform.',
    '没有来源的字段需要名称和“常量”转换。',
  ],
  'mapping.no-column': [
    'The target has no column {{name}}. Map the field to a column, skip it, or select addColumns in “Target settings”.',
    '目标中没有列 {{name}}。请把该字段映射到某一列、跳过它，或在“目标设置”中勾选 addColumns。',
  ],
  'incremental.needsKey': [
    'An incremental read sends the rows at the watermark again, so it needs a key. Select each field that identifies a row, and press K.',
    '增量读取会再次发送水位线处的行，因此需要键。请选中能唯一标识一行的字段，再按 K。',
  ],
  'mapping.needs-key': [
    'Writing to {{store}} in the mode {{mode}} needs a key. Select each field that identifies a row, and press K.',
    '以{{mode}}模式写入 {{store}} 需要键。请选中能唯一标识一行的字段，再按 K。',
  ],
  'mapping.two-keys': [
    "This field is mapped to the record's id, but other fields are the key. Keep one of the two.",
    '此字段被映射为记录的 ID，但键是其他字段。请只保留其一。',
  ],
  'mapping.document-emptied': [
    'A skipped field is also removed from the whole document, and the job skips every field. To copy only the document, include them again and set otherFields: skip.',
    '被跳过的字段也不会出现在完整文档中，而任务跳过了所有字段。若只想取完整文档，请重新包含它们并设置 otherFields: skip。',
  ],
  'value.several-values': [
    '{{value}} contains several values, and the plan expects one {{type}}. Choose a “Shape” for the field, such as “Array” or “Join into text”.',
    '{{value}} 含有多个值，而计划只预期一个 {{type}}。请为该字段选择“形式”，如“数组”或“拼接为文本”。',
  ],
  'value.unknown-field': [
    'This field is not in the plan. Add it in the “Job file” tab, or set otherFields: skip.',
    '计划中没有此字段。请在“任务文件”页中添加它，或设置 otherFields: skip。',
  ],
  'script.not-in-mapping': [
    'It is missing from the name mapping, so it was NULL unless a field has exactly this name. If the source has no such field, use “Read it from another field”.',
    '名称映射中没有它，除非存在同名字段，否则它一直是 NULL。若源中没有同名字段，请使用“改从其他字段读取”。',
  ],
  'handler.gap.setting': [
    'The storage handler cannot apply “{{setting, control}}” exactly.',
    '存储处理器无法精确应用“{{setting, control}}”。',
  ],
  'hive.plan.production-staging': [
    'Connection {{connection}} is marked as production, has no staging directory, and offers no usable WebHDFS. Rows would be sent inside SQL statements, which the server logs. Edit the connection, and under “Staging” set “Staging directory” to a WebHDFS or shared directory, or to sql to allow this.',
    '连接 {{connection}} 已标记为生产环境，未设置暂存目录，且没有可用的 WebHDFS。数据将随 SQL 语句发送，而服务器会记录这些语句。请编辑连接，在“暂存”下把“暂存目录”设为 WebHDFS 或共享目录，或设为 sql 以允许此行为。',
  ],
  'hive.plan.no-such-column': [
    'The table is to be partitioned by {{name}}, but no field becomes that column. Set the “Target field” of a field to {{name}}.',
    '表将按 {{name}} 分区，但没有字段映射到该列。请把某个字段的“目标字段”设为 {{name}}。',
  ],
  'hive.plan.name-partition': [
    '{{table}} is partitioned, so "partition" in “Target settings” must name the partitions to replace. Enter * for all partitions that receive rows.',
    '{{table}} 是分区表，请在“目标设置”的 partition 中指明要替换的分区。填 * 表示行所落入的所有分区。',
  ],
  'hive.plan.make-transactional': [
    'The mode {{mode}} needs a transactional table. Create {{table}} as one, with transactional=true under "settings", or use append or replace.',
    '{{mode}}模式需要事务表。请在 settings 中填写 transactional=true 来创建 {{table}}，或使用 append 或 replace。',
  ],
  'hive.write.garbled-name': [
    'The metastore could not store the column name {{column}}. Give it an ASCII name under “Target field”.',
    '元数据库无法保存列名 {{column}}。请在“目标字段”中为它指定 ASCII 名称。',
  ],
  'file.plan.escapeFormulas': [
    "Text that a spreadsheet would run as a formula gets a leading '. To write it unchanged, clear escapeFormulas in “Target settings”.",
    "会被电子表格当作公式执行的文本将加上前导 '。如需原样写入，请在“目标设置”中取消勾选 escapeFormulas。",
  ],
  'file.formulasEscaped': [
    "Cells that got a leading ' so that a spreadsheet does not run them: {{count}}.",
    "为避免被电子表格执行而加上前导 ' 的单元格：{{count}} 个。",
  ],
};
