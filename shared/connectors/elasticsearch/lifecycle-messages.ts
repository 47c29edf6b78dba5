import { defineMessages } from '#shared/i18n/define-messages.ts';

export const elasticsearchLifecycleMessages = defineMessages({
  'es.write.unavailable': [
    'A shard or node of the target is unavailable: {{reason}}',
    '目标的某个分片或节点不可用：{{reason}}',
  ],
  'es.write.shardCopies': [
    'Shard {{shard}} of the new index {{index}} has {{activeCount}} active copies, and needs {{requiredCount}}. Resume the run when the cluster has assigned them.',
    '新索引 {{index}} 的分片 {{shard}} 有 {{activeCount}} 个活动副本，需要 {{requiredCount}} 个。请在集群完成分配后继续运行。',
  ],
  'es.write.indexLost': [
    'The index {{index}} was deleted or replaced during the run, so the rows written before that are not in it. If it exists now, the server may have created it again with dynamically mapped types: check it, and run the job again.',
    '索引 {{index}} 在运行期间被删除或替换，此前写入的行已不在其中。如果它现在存在，可能是服务器按动态映射的类型重新创建的：请检查后重新运行任务。',
  ],
  'es.replace.targetChanged': [
    'Another client changed the documents, mappings or settings of {{index}} while its replacement was loading, so it was not replaced. Run the job again while nothing else writes to it.',
    '在加载替换数据期间，其他客户端修改了 {{index}} 的文档、映射或设置，因此未执行替换。请在没有其他写入时重新运行任务。',
  ],
  'es.replace.changesDiscarded': [
    'Another client changed the documents, mappings or settings of {{index}} while its replacement was loading. The job accepts es.replace.targetChanged, so those changes were discarded.',
    '在加载替换数据期间，其他客户端修改了 {{index}} 的文档、映射或设置。任务已接受 es.replace.targetChanged，因此这些写入已被丢弃。',
  ],
  'es.replace.routedAlias': [
    'The alias {{alias}} of {{index}} reads only the shard of its routing value, and would miss documents that are written without one. Set "routing" to the field that contains each document\'s routing value, or use the mode upsert on the alias.',
    '{{index}} 的别名 {{alias}} 只读取其路由值所在的分片，会漏掉未带路由值写入的文档。请将“routing”设为保存各文档路由值的字段，或对该别名使用 upsert 模式。',
  ],
  'es.replace.rolloverIndex': [
    '{{index}} cannot be replaced: it belongs to a rollover series, and its lifecycle policy would fail at the rollover step of a new index. Use upsert, or write to another index.',
    '无法替换 {{index}}：它属于一个滚动（rollover）序列，其生命周期策略会在新索引的滚动步骤失败。请使用 upsert，或写入其他索引。',
  ],
  'es.replace.policyNotCopied': [
    'The server did not attach the ISM policy {{policy}} of {{index}} to the new index, so {{index}} was not replaced. Grant the account permission to add ISM policies.',
    '服务器未能将 {{index}} 的 ISM 策略 {{policy}} 应用到新索引，因此未替换 {{index}}。请授予该账号添加 ISM 策略的权限。',
  ],
  'es.replace.policyDropped': [
    'The job accepts es.replace.policyNotCopied, so the index that replaced {{index}} lacks the ISM policy {{policy}}. Attach it to the new index.',
    '任务已接受 es.replace.policyNotCopied，因此替换 {{index}} 的新索引没有 ISM 策略 {{policy}}。请为新索引添加该策略。',
  ],
  'es.replace.policyUnreadable': [
    'This account may not read the ISM policy of {{index}}, so replace could not attach it to the new index. Grant cluster:admin/opendistro/ism/managedindex/explain, and indices:admin/opensearch/ism/managedindex on the index.',
    '此账号无权读取 {{index}} 的 ISM 策略，因此 replace 无法将其应用到新索引。请授予 cluster:admin/opendistro/ism/managedindex/explain 权限，以及该索引的 indices:admin/opensearch/ism/managedindex 权限。',
  ],
  'es.replace.followersUnreadable': [
    'This account may not read the statistics of {{index}}, which show whether another cluster replicates it. A follower would not follow the new index. Grant the monitor privilege on the index.',
    '此账号无权读取 {{index}} 的统计信息，无法确认是否有其他集群在复制它。跟随者不会跟随新索引。请授予该索引的 monitor 权限。',
  ],
  'es.replace.followedIndex': [
    '{{index}} cannot be replaced: another cluster replicates it, and would not follow a new index. Use the mode upsert, or stop the replication first.',
    '无法替换 {{index}}：另一个集群正在复制它，且不会跟随新索引。请使用 upsert 模式，或先停止复制。',
  ],
  'es.replace.boundIndex': [
    '{{index}} cannot be replaced: its setting {{setting}} ties it to replication, downsampling or a snapshot, which a new index would not inherit. Write to another index.',
    '无法替换 {{index}}：其设置 {{setting}} 将它与复制、降采样或快照关联，新索引无法继承这种关联。请写入其他索引。',
  ],
});
