import { defineMessages } from '../define-messages.ts';

/** Warnings that no new run gets, and that the receipts stored by version 0.1.0 can contain. */
export const retiredMessages = defineMessages({
  'es.read.prunedSource': [
    '{{index}} stores only part of each document in _source ({{rule}}). The other fields arrive as NULL.',
    '{{index}} 的 _source 只保存了文档的一部分（{{rule}}），其余字段将为 NULL。',
  ],
  'es.plan.olderCopies': [
    '{{index}} covers several indices, and rows go to {{newest}}. A document with the same id in another of them stays, so readers see both.',
    '{{index}} 覆盖多个索引，行会写入 {{newest}}。其他索引中 id 相同的文档会保留，读取时两者都可见。',
  ],
  'es.plan.updateRounds': [
    'An update makes the server reserialize each document, which rounds numbers of more than 15 digits in {{fields}}. Map those fields too, so that they stay exact.',
    '更新会使服务器重新序列化整个文档，{{fields}} 中超过 15 位的数字会被舍入。请同时映射这些字段以保持精确。',
  ],
});
