import { defineMessages } from '../define-messages.ts';

export const jobDocumentMessages = defineMessages({
  'ui.discardTitle': ['Discard what you entered?', '放弃已输入的内容？'],
  'ui.discardText': ['It has not been saved or applied.', '这些内容尚未保存或应用。'],

  'menu.nextJob': ['Next job', '下一个任务'],
  'menu.previousJob': ['Previous job', '上一个任务'],

  'jobs.neverSaved': [
    'The job has edits, and is not saved automatically because it has no target.',
    '任务有修改，但因尚未选定目标而未自动保存。',
  ],
  'jobs.unsavedTab': ['{{name}}, in another tab, has unsaved edits.', '另一个标签页中的 {{name}} 有未保存的修改。'],
  'jobs.openTabs': ['List the open jobs', '列出已打开的任务'],
  'jobs.actions': ['Job actions', '任务操作'],
  'jobs.open': ['Open', '打开'],
  'jobs.rename': ['Rename…', '重命名…'],
  'jobs.rename.title': ['Rename the job', '重命名任务'],
  'jobs.rename.name': ['Name', '名称'],
  'jobs.rename.hint': [
    'The file is renamed too, so update any scheduler that runs it. Its history is kept.',
    '文件也会随之改名，请同步更新调用它的调度任务。运行历史会保留。',
  ],
  'jobs.rename.confirm': ['Rename', '重命名'],
  'jobs.badName': ['A job name must have 1 to {{limit}} characters.', '任务名称须为 1 到 {{limit}} 个字符。'],
  'jobs.nameInUse': ['There is already a job named "{{name}}".', '已有名为“{{name}}”的任务。'],
  'jobs.notInDataDirectory': [
    "{{file}} is not a job in Forager's data directory.",
    '{{file}} 不是 Forager 数据目录中的任务。',
  ],
  'jobs.duplicate': ['Duplicate', '创建副本'],
  'jobs.copyName': ['{{name}} copy', '{{name}} 副本'],
  'jobs.reuse': ['Use for another source…', '用于其他来源…'],
  'jobs.reuse.title': ['Use {{name}} for another source', '将 {{name}} 用于其他来源'],
  'jobs.reuse.text': [
    "A new job gets this job's fields, rules, filter and settings. This job is not changed.",
    '新任务会沿用此任务的字段、规则、筛选条件和设置，此任务保持不变。',
  ],
  'jobs.reuse.sourceFile': ['Source file', '来源文件'],
  'jobs.reuse.chooseFile': ['Choose…', '选择…'],
  'jobs.reuse.confirm': ['Create the job', '创建任务'],
  'jobs.lastStatus': ['Last run: {{status}}, {{time}}', '上次运行：{{status}}，{{time}}'],
  'jobs.lastRun': ['Last run', '上次运行'],
  'jobs.lastRun.failed': ['The last run failed ({{time}}).', '上次运行失败（{{time}}）。'],
  'jobs.lastRun.blocked': ['The last attempt to run was blocked ({{time}}).', '上次尝试运行被阻止（{{time}}）。'],
  'jobs.lastRun.interrupted': ['The last run was interrupted ({{time}}).', '上次运行已中断（{{time}}）。'],
  'jobs.lastRun.notInSample': [
    'The sample shows no problem, but the last run did not complete.',
    '样本中未发现问题，但上次运行未能完成。',
  ],
  'jobs.lastRun.show': ['Show details', '查看详情'],
  'jobs.lastRun.dismiss': ['Dismiss', '不再提示'],

  'jobs.connection.missing': [
    'This job names the connection "{{name}}", which you do not have.',
    '此任务使用连接“{{name}}”，但你没有这个连接。',
  ],
  'jobs.connection.missingHint': [
    'Your choice applies to every job on this computer that names it. The job file is not changed.',
    '你的选择适用于本机上所有使用该名称的任务，任务文件不会被修改。',
  ],
  'jobs.connection.choose': ['Use one of your connections', '改用你的某个连接'],
  'jobs.connection.alias': [
    'On this computer, "{{alias}}" is your connection {{name}}.',
    '在本机上，“{{alias}}”指你的连接 {{name}}。',
  ],
  'jobs.connection.change': ['Choose another', '改选其他连接'],

  'catalog.actions': ['Catalog actions', '目录操作'],
  'catalog.newJob': ['Open as a new job', '作为新任务打开'],
  'catalog.reuseJob': ['Use the open job for this source…', '将当前任务用于此来源…'],
  'catalog.copyName': ['Copy the name', '复制名称'],

  'replay.jobMissing': [
    'The job file {{file}} has been moved or deleted. Give its new path after the run id, or pass --recorded-job to replay through the job as it ran.',
    '任务文件 {{file}} 已被移动或删除。请在运行编号后给出新路径，或使用 --recorded-job 按运行时的任务重放。',
  ],
  'replay.savedJob': ['Choose a saved job', '选择已保存的任务'],
  'replay.locateJob': ['Locate the file…', '查找文件…'],
  'replay.recordedJob': ['Use the job as it ran', '使用运行时的任务'],
  'cli.option.blocked': ['list the attempts that did not start, with their causes', '列出未能开始的尝试及其原因'],
  'cli.noBlockedAttempts': ['No attempt has been blocked.', '没有被阻止的尝试。'],
  'cli.option.recordedJob': [
    'replay through the job as it ran, not through its file',
    '按运行时的任务重放，而不读取任务文件',
  ],
});
