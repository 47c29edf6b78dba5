import { defineMessages } from '../define-messages.ts';

export const driftMessages = defineMessages({
  'editor.drift': [
    '{{count, number}} source fields have changed since the last run.',
    '自上次运行以来，来源有 {{count, number}} 个字段发生了变化。',
  ],
  'editor.drift_one': [
    'One source field has changed since the last run.',
    '自上次运行以来，来源有 1 个字段发生了变化。',
  ],
  'drift.reported': ['The last run found these changes in the source.', '上次运行发现来源有以下变化。'],
  'drift.since': ['Source fields that changed since run {{run}}:', '自运行 {{run}} 以来发生变化的来源字段：'],
  'editor.drift.list': ['Changes in the source', '来源的变化'],
  'editor.drift.accept': ['Mark as seen', '标为已读'],
  'drift.review': ['Review in the job', '在任务中处理'],
  'drift.added': ['Added', '新增'],
  'drift.removed': ['Removed', '已移除'],
  'drift.retyped': ['New type', '类型变更'],
  'drift.line': ['{{kind}}: {{field}} ({{types}})', '{{kind}}：{{field}}（{{types}}）'],

  'drift.effect.skipped': ['The job does not write it.', '任务不写入此字段。'],
  'drift.effect.written': ['It is written to {{name}}.', '将写入 {{name}}。'],
  'drift.effect.writtenAs': ['It is written to {{name}} as {{type}}.', '将以 {{type}} 类型写入 {{name}}。'],
  'drift.effect.added': ['The run adds {{name}} to the target.', '运行会在目标中添加 {{name}}。'],
  'drift.effect.noColumn': ['The target has no column {{name}} for it.', '目标中没有对应的列 {{name}}。'],
  'drift.effect.listed': ['The job still maps it.', '任务仍在映射此字段。'],
  'drift.effect.unfilled': ['{{name}} in the target gets no value.', '目标中的 {{name}} 不会得到值。'],
  'drift.effect.refilled': ['Another field is written to {{name}}.', '{{name}} 改由其他字段写入。'],
  'drift.effect.keepsType': [
    '{{name}} stays {{type}} in the target, so a value that does not fit rejects its row.',
    '目标中的 {{name}} 仍为 {{type}}，放不下的值会使其所在行被拒绝。',
  ],

  'drift.fix.addColumn': ['Add the column', '添加该列'],
  'drift.fix.rename': ['Read it from {{name}}', '改从 {{name}} 读取'],
  'drift.fix.retype': ['Let Replace change it to {{type}}', '替换时改为 {{type}}'],
  'drift.fix.newField': ['Write it to {{name}}', '改为写入 {{name}}'],
  'drift.fix.keepType': ['Keep the type {{type}}', '保持 {{type}} 类型'],
  'drift.fix.lock': ['Lock the field list', '锁定字段列表'],
  'drift.fix.lock.hint': [
    'New fields are then skipped, and a missing one blocks the run.',
    '此后新增字段会被跳过，缺少字段则阻止运行。',
  ],
  'cli.fix.entries': ['Under "fields", add: {{line}}', '在“fields”下添加：{{line}}'],
});
