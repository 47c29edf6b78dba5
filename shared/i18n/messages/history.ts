import { defineMessages } from '../define-messages.ts';

export const historyMessages = defineMessages({
  'history.none': ['No runs yet', '还没有运行记录'],
  'history.noneText': [
    'Every run is listed here with its receipt, whether it was started from the window or from the command line.',
    '无论从窗口还是命令行启动，每次运行及其回执都会列在这里。',
  ],
  'history.filter': ['Filter the runs', '筛选运行记录'],
  'history.column.status': ['Status', '状态'],
  'history.column.from': ['Source', '来源'],
  'history.column.to': ['Target', '目标'],
  'history.column.written': ['Written', '已写入'],
  'history.column.rejected': ['Rejected', '已拒绝'],
  'history.column.time': ['Time taken', '耗时'],
  'history.column.started': ['Started', '开始时间'],
  'history.column.job': ['Job', '任务'],
  'history.column.transfer': ['Source and target', '来源和目标'],
  'history.noJobFile': ['Unsaved job', '未保存的任务'],
  'history.status.blocked': ['Blocked', '已阻止'],
  'history.blocked.title': ['This attempt did not start', '此次尝试未能开始'],
  'history.blocked.text': ['Nothing was written.', '没有写入任何数据。'],

  'history.prune': ['Clean up…', '清理…'],
  'history.prune.title': ['Clean up the history', '清理历史'],
  'history.prune.age': ['Delete the entries that are', '删除以下记录'],
  'history.prune.olderThan': ['Older than {{count}} days', '早于 {{count}} 天'],
  'history.prune.anyAge': ['Of any age', '不限时间'],
  'history.prune.unfinished': [
    '{{count}} unfinished runs are kept, with their staging. Resume or discard them first.',
    '{{count}} 次未完成的运行及其暂存数据会保留。请先续跑或丢弃。',
  ],
  'history.prune.unfinished_one': [
    'One unfinished run is kept, with its staging. Resume or discard it first.',
    '1 次未完成的运行及其暂存数据会保留。请先续跑或丢弃。',
  ],
  'history.prune.rejects': [
    'Include runs with rejects that were not replayed ({{count}})',
    '包括拒绝行尚未重放的运行（{{count}}）',
  ],
  'history.prune.rejectsHint': [
    'Their rejected rows are deleted, and can no longer be replayed or saved.',
    '其拒绝行将被删除，无法再重放或保存。',
  ],
  'history.prune.baselines': [
    'Include entries that the next run is checked against ({{count}})',
    '包括下次运行时用于比对的记录（{{count}}）',
  ],
  'history.prune.baselinesHint': [
    'Without them, a job has no last status, and there is no warning before a repeated append or a changed server.',
    '删除后，任务将不再显示上次状态，重复追加或服务器变更时也不会再有提醒。',
  ],
  'history.prune.text': [
    'Receipts, logs and rejects are deleted from this computer. No data on a server is changed.',
    '回执、日志和拒绝行将从本机删除，服务器上的数据不受影响。',
  ],
  'history.prune.confirm': ['Delete {{count}} entries', '删除 {{count}} 条记录'],
  'history.prune.confirm_one': ['Delete 1 entry', '删除 1 条记录'],
});
