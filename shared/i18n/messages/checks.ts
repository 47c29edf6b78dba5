import { defineMessages } from '../define-messages.ts';

export const checkMessages = defineMessages({
  'check.sourceCount': [
    'The check failed: the source counts {{sourceCount}} rows, but the read returned {{readCount}}. Either the source changed during the run, or the server limits its results. Run again while nothing writes to the source.',
    '校验失败：数据源统计为 {{sourceCount}} 行，但读取到 {{readCount}} 行。可能是数据源在运行期间发生了变化，或服务器限制了结果数量。请在没有写入时重新运行。',
  ],
  'check.keyCount': [
    'The check failed: the target acknowledged {{keyCount}} distinct keys, but counts only {{rowCount}} rows. The server or a proxy dropped rows without an error, or another client deleted them.',
    '校验失败：目标已确认 {{keyCount}} 个不同的主键，但只统计到 {{rowCount}} 行。可能是服务器或代理丢弃了行而未报错，或其他客户端删除了它们。',
  ],
  'summary.addedFields': ['Fields added to the target: {{fields}}.', '添加到目标的字段：{{fields}}。'],
  'summary.acceptedLoss': ['Accepted loss ({{code}}): {{text}}', '已接受的损失（{{code}}）：{{text}}'],
  'cli.acceptLoss': [
    'To run with this loss, add "accept: [{{code}}]" at the top of the job.',
    '如要接受此损失并运行，请在任务顶层添加“accept: [{{code}}]”。',
  ],
});
