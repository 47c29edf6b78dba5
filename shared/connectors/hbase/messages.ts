import { defineMessages } from '#shared/i18n/define-messages.ts';

export const hbaseMessages = defineMessages({
  'hbase.badField': [
    '"{{name}}" is not an HBase field. Write family:qualifier, family:, :key or :timestamp.',
    '“{{name}}”不是 HBase 字段。请写成 family:qualifier、family:、:key 或 :timestamp。',
  ],
  'hbase.badFamily': [
    '"{{family}}" is not a valid name for a column family. Remove slashes, colons, control characters and a leading dot.',
    '“{{family}}”不能用作列族名。请去掉斜杠、冒号、控制字符和开头的点。',
  ],
  'hbase.badUrl': [
    '"{{url}}" is not an HBase address. Write it as hbase://zk1,zk2:2181/hbase, or as thrift://host:9090 for a Thrift gateway.',
    '“{{url}}”不是 HBase 地址。请写成 hbase://zk1,zk2:2181/hbase；Thrift 网关则写成 thrift://host:9090。',
  ],
  'hbase.badTable': [
    '"{{table}}" is not a valid name for an HBase table. Use letters, digits, _, - and dots, with a namespace before a colon.',
    '“{{table}}”不能用作 HBase 表名。请使用字母、数字、_、- 和点；命名空间写在冒号之前。',
  ],
  'hbase.noGateway': [
    '{{address}} does not respond as an HBase Thrift gateway. Check the port (usually 9090), and whether it needs Kerberos, thrifts:// or http://.',
    '{{address}} 的应答不像 HBase Thrift 网关。请检查端口（通常为 9090），以及是否需要 Kerberos、thrifts:// 或 http://。',
  ],
  'hbase.noCluster': [
    'ZooKeeper at {{address}} has no HBase cluster under {{path}}. End the URL with the value of zookeeper.znode.parent, such as /hbase, /hbase-unsecure or /hbase-secure.',
    '{{address}} 的 ZooKeeper 在 {{path}} 下没有 HBase 集群。请在 URL 末尾写上 zookeeper.znode.parent 的值，例如 /hbase、/hbase-unsecure 或 /hbase-secure。',
  ],
  'hbase.noUserName': [
    'HBase needs a user name, and the operating system has none for this user id. Save the connection with a user name.',
    'HBase 需要用户名，但操作系统中没有当前用户 ID 对应的名称。请保存连接并为其设置用户名。',
  ],
  'hbase.needsKerberos': [
    'HBase at {{address}} requires Kerberos. Use a connection with a Kerberos login.',
    '{{address}} 的 HBase 要求 Kerberos。请使用以 Kerberos 登录的连接。',
  ],
  'hbase.noKerberos': [
    'HBase at {{address}} does not use Kerberos. Remove the Kerberos login from the connection.',
    '{{address}} 的 HBase 未启用 Kerberos。请从连接中移除 Kerberos 登录。',
  ],
  'hbase.connectionRefused': [
    'HBase at {{address}} rejected the connection. Check that this login may connect to it.',
    '{{address}} 的 HBase 拒绝了连接。请检查此登录是否有权连接。',
  ],
  'hbase.invalidResponse': [
    "{{address}} did not respond with HBase's RPC protocol. Check that it runs HBase 2.0 or later, and whether it needs TLS (hbases://).",
    '{{address}} 的响应不是 HBase 的 RPC 协议。请确认其运行 HBase 2.0 或更高版本，并检查是否需要 TLS（hbases://）。',
  ],
  'hbase.oldThrift2': [
    'This Thrift2 gateway is older than HBase 2.2 and cannot describe tables. Use the Thrift1 gateway.',
    '该 Thrift2 网关早于 HBase 2.2，无法查询表结构。请改用 Thrift1 网关。',
  ],
  'hbase.tablesSeen': ['Tables that this login can see: {{count}}.', '此登录可见的表：{{count}} 个。'],
  'hbase.noTable': [
    'The HBase table {{table}} does not exist. Check its namespace and letter case.',
    'HBase 表 {{table}} 不存在。请检查命名空间和大小写。',
  ],
  'hbase.noNamespace': [
    'The namespace of {{table}} does not exist. Create it with create_namespace in the HBase shell.',
    '{{table}} 的命名空间不存在。请在 HBase shell 中用 create_namespace 创建。',
  ],
  'hbase.disabled': [
    'The HBase table {{table}} is disabled. Enable it in the HBase shell.',
    'HBase 表 {{table}} 已被禁用。请在 HBase shell 中启用。',
  ],
  'hbase.denied': [
    'HBase at {{address}} denied {{method}} on {{table}}. Ask for that permission.',
    '{{address}} 的 HBase 拒绝对 {{table}} 执行 {{method}}。请申请相应权限。',
  ],
  'hbase.refused': [
    'HBase at {{address}} rejected {{method}} on {{table}}.',
    '{{address}} 的 HBase 未能对 {{table}} 执行 {{method}}。',
  ],
  'hbase.busy': [
    'HBase at {{address}} is overloaded, and throttled a request to {{table}}.',
    '{{address}} 的 HBase 负载过高，对 {{table}} 的请求被限流。',
  ],
  'hbase.scannerMismatch': [
    'A scan of {{table}} was answered by another scanner than the one that it opened, as happens behind a load balancer. Connect to one gateway, or enable session affinity on the balancer.',
    '对 {{table}} 的扫描由另一个 scanner 作出了响应，这通常发生在负载均衡器之后。请直接连接单个网关，或在负载均衡器上启用会话保持。',
  ],
  'hbase.starting': [
    'The HBase cluster behind {{address}} is starting, or has no active master.',
    '{{address}} 后面的 HBase 集群正在启动，或没有活动的 master。',
  ],
  'hbase.unavailable': [
    'A region of {{table}} is unavailable through {{address}}. Check the region servers.',
    '无法通过 {{address}} 访问 {{table}} 的某个 region。请检查 RegionServer。',
  ],
  'hbase.notText': [
    "The cell (hex {{hex}}) is not UTF-8 text. Set encoding: binary, with the cell's actual type or the type binary.",
    '单元格（十六进制 {{hex}}）不是 UTF-8 文本。请设置 encoding: binary，并指定其实际类型或 binary。',
  ],
  'hbase.notBinaryForm': [
    'The cell (hex {{hex}}, {{length}} bytes) is not a binary {{type}}. Check the type, or set encoding: text.',
    '单元格（十六进制 {{hex}}，{{length}} 字节）不是二进制的 {{type}}。请检查类型，或设置 encoding: text。',
  ],
  'hbase.mixedEncoding': [
    'The cells of {{name}} all fit the binary form of its type, and some also read as text. Set encoding: binary or encoding: text on the field.',
    '{{name}} 的单元格都符合其类型的二进制形式，其中一些也能按文本读取。请为该字段设置 encoding: binary 或 encoding: text。',
  ],
  'hbase.readBinary': ['Read as binary', '按二进制读取'],
  'hbase.ambiguousCell': [
    'The cell is the text "{{value}}" and also a binary number, in a column whose sample is binary. Set encoding on the field.',
    '该列的样本是二进制，而此单元格既是文本“{{value}}”，也是一个二进制数。请为该字段设置 encoding。',
  ],
  'hbase.lateBinaryCell': [
    '{{name}} was read as text, but has a binary cell (hex {{hex}}) of the same length. Set encoding: binary or encoding: text on the field, and run the job again.',
    '{{name}} 按文本读取，但其中有一个长度相同的二进制单元格（十六进制 {{hex}}）。请为该字段设置 encoding: binary 或 encoding: text，然后重新运行任务。',
  ],
  'hbase.nullMapKey': [
    'A key of the map (hex {{hex}}) reads as NULL.',
    '映射的某个键（十六进制 {{hex}}）被读作 NULL。',
  ],
  'hbase.extraItems': [
    '"{{value}}" has more parts than the {{count}} members of its struct.',
    '“{{value}}”的组成部分多于结构体的 {{count}} 个成员。',
  ],
  'hbase.ambiguousItem': [
    "{{value}} would be read back as another value, because Hive's cell format has no escapes. Store the field with shape: json.",
    '{{value}} 读回时会变成另一个值，因为 Hive 的单元格格式不支持转义。请用 shape: json 存储该字段。',
  ],
  'hbase.ambiguousKey': [
    'The key part "{{value}}" contains the byte 0x02, which separates the parts of a row key.',
    '键的组成部分“{{value}}”含有字节 0x02，而该字节用于分隔行键的各部分。',
  ],
  'hbase.emptyKey': ['A row key cannot be empty.', '行键不能为空。'],
  'hbase.longKey': [
    "The row key has {{size}} bytes, and HBase's limit is {{limit}}.",
    '行键有 {{size}} 字节，而 HBase 最多接受 {{limit}} 字节。',
  ],
  'hbase.largeCell': [
    'The cell has {{size}} bytes, and the limit is {{limit}}.',
    '单元格有 {{size}} 字节，上限为 {{limit}} 字节。',
  ],
  'hbase.largeRow': [
    'The gateway closed the connection on a row of {{size}} bytes. Raise hbase.regionserver.thrift.framed.max_frame_size_in_mb, or use an unframed gateway.',
    '网关在收到 {{size}} 字节的行时断开了连接。请调大 hbase.regionserver.thrift.framed.max_frame_size_in_mb，或改用非 framed 网关。',
  ],
  'hbase.badTimestamp': [
    '{{value}} is not a cell timestamp, which is a non-negative integer in epoch milliseconds.',
    '{{value}} 不是有效的单元格时间戳：它应是自 1970 年起的整数毫秒。',
  ],
  'hbase.outsidePrefix': [
    'The map key {{key}} does not start with "{{prefix}}", so it would not be read back.',
    '映射键 {{key}} 不以“{{prefix}}”开头，写入后将无法读回。',
  ],
  'hbase.takenQualifier': [
    'The map key {{key}} is the qualifier of another field, and one value would overwrite the other. Give the map a separate column family.',
    '映射键 {{key}} 与另一个字段的单元格同名，两个值会互相覆盖。请为该映射使用单独的列族。',
  ],
  'hbase.noCells': [
    'Every value is NULL, so the row has no cells, and HBase cannot store a row without cells.',
    '所有值都是 NULL，该行没有单元格，而 HBase 无法保存没有单元格的行。',
  ],
  'hbase.emptyQualifier': [
    'A cell has an empty qualifier, which only a map can represent. List {{name}} under fields, or set otherFields: skip.',
    '某个单元格的列限定符为空，只有映射才能容纳。请在 fields 中列出 {{name}}，或设置 otherFields: skip。',
  ],
  'hbase.noDescriptor': [
    'This login may not read the descriptor of {{table}}, so its families come from the sample, and recorded field types are not used.',
    '此登录无权读取 {{table}} 的描述符，因此列族取自样本，且不使用已记录的字段类型。',
  ],
  'hbase.wideFamily': [
    '{{name}} is read as one map, because it has too many qualifiers, or an empty one.',
    '{{name}} 的列限定符过多或存在空限定符，因此整体读作一个映射。',
  ],
  'hbase.onlyKey': [
    'An HBase row needs at least one field besides its key.',
    '除行键外，HBase 的行至少还需要一个字段。',
  ],
  'hbase.notMap': [
    '{{name}} matches multiple cells, so its value must be a map. Name one qualifier instead.',
    '{{name}} 代表多个单元格，只能接收映射。请改为指定一个列限定符。',
  ],
  'hbase.joinedKeyIsText': [
    "A row key of several parts is always text, as in Hive's handler, so encoding: binary does not apply to it.",
    '与 Hive 的处理器一致，由多个部分组成的行键始终是文本，encoding: binary 对其无效。',
  ],
  'hbase.versionsByClock': [
    'Rows that share a key are stored as versions, up to {{versions}}, and a NULL adds none.',
    '键相同的行会保存为多个版本，最多 {{versions}} 个；NULL 不产生版本。',
  ],
  'hbase.noRecord': [
    'Thrift1 cannot record field types with the table. To read it back with types, set the types in the job or read into an existing target.',
    'Thrift1 无法随表记录字段类型。若要按类型读回，请在任务中指定类型，或读入已存在的目标。',
  ],
  'hbase.createTable': [
    'Create the table {{table}} with the families {{families}} (versions retained: {{versions}}).',
    '创建表 {{table}}，列族为 {{families}}（保留版本数：{{versions}}）。',
  ],
  'hbase.addFamily': ['Add the family {{family}} to {{table}}.', '为 {{table}} 添加列族 {{family}}。'],
  'hbase.cannotAddFamily': [
    '{{table}} has no family {{family}}, and Thrift1 cannot add one. Add it in the HBase shell, or set family.',
    '{{table}} 没有列族 {{family}}，且 Thrift1 无法添加。请在 HBase shell 中添加，或设置 family。',
  ],
  'hbase.chooseFamily': [
    '{{table}} has the families {{families}}. Set to.family to the one to write to.',
    '{{table}} 的列族有 {{families}}。请用 family 指定要写入哪一个。',
  ],
  'hbase.useFamily': ['Write to {{family}}', '写入 {{family}}'],
  'hbase.tooFewVersions': [
    'The family {{family}} has VERSIONS = {{kept}}, and the job asks for {{versions}}. Raise it in the HBase shell, or lower versions.',
    '列族 {{family}} 的 VERSIONS = {{kept}}，而任务要求 {{versions}}。请在 HBase shell 中调高，或降低 versions。',
  ],
  'hbase.mode.append': [
    'Write to {{table}}. Under an existing key, only the mapped cells change.',
    '写入 {{table}}。对已存在的键，只更改已映射的单元格。',
  ],
  'hbase.mode.upsert': [
    'Update the mapped cells of existing rows in {{table}}, and add the other rows.',
    '更新 {{table}} 中已有行的已映射单元格，并添加其余的行。',
  ],
  'hbase.mode.create': ['Add the rows whose keys {{table}} does not have.', '添加 {{table}} 中尚无其键的行。'],
  'hbase.mode.update': [
    'Update the mapped cells of the rows that {{table}} has.',
    '更新 {{table}} 中已有行的已映射单元格。',
  ],
  'hbase.mode.delete': [
    'Delete the rows with these keys from {{table}}, with all their cells.',
    '从 {{table}} 中删除这些键对应的行及其全部单元格。',
  ],
  'hbase.mode.replace': [
    'Load a staging table, check it, copy it into {{table}}, and delete every other cell there.',
    '先加载并检查暂存表，再复制到 {{table}}，并删除其中所有其他单元格。',
  ],
  'hbase.cannotSwap': [
    'HBase cannot swap tables, so readers see a mix of old and new rows while the checked rows are copied in.',
    'HBase 无法交换表，因此在复制已检查的行期间，读取方会同时看到新旧数据。',
  ],
  'hbase.futureCells': [
    'Row {{key}} of {{table}} has a cell or a delete marker with a timestamp in the future, which a replace could not overwrite. No row was changed. Write to a new table.',
    '{{table}} 的行 {{key}} 含有时间戳在未来的单元格或删除标记，replace 无法覆盖它。未修改任何行，请写入新表。',
  ],
  'hbase.timedReplace': [
    "replace cannot keep a mapped :timestamp in an existing table, because HBase's deletes would hide older cells. Write to a new table.",
    '对已存在的表，replace 无法保留映射的 :timestamp，因为 HBase 的删除会遮蔽较旧的单元格。请写入新表。',
  ],
  'hbase.nullClears': [
    'A NULL deletes the old cell under the same key. Set nulls: omit on a field to keep it.',
    'NULL 会删除同一键下的旧单元格。如需保留，请为字段设置 nulls: omit。',
  ],
  'hbase.nullKeepsVersions': [
    'The families {{families}} keep several versions, so a row with a NULL over an existing cell there is rejected, unless the field sets nulls.',
    '列族 {{families}} 保留多个版本，因此除非字段设置了 nulls，否则以 NULL 覆盖其中已有单元格的行会被拒绝。',
  ],
  'hbase.nullErasesVersions': [
    'This NULL would delete every stored version of {{column}}. Set nulls: omit on the field to keep them, or nulls: write to delete them.',
    '此 NULL 会删除 {{column}} 已存储的所有版本。请为该字段设置 nulls: omit 以保留，或设置 nulls: write 以删除。',
  ],
  'hbase.deletesFutureCell': [
    'The cell {{column}} has the future timestamp {{timestamp}}. A delete marker for it would hide every put to that column until then.',
    '单元格 {{column}} 的时间戳 {{timestamp}} 在未来。针对它的删除标记会遮蔽此前对该列的所有写入。',
  ],
  'hbase.hiddenMutation': [
    "HBase would not return the new value of {{column}}: a cell or delete marker has a higher timestamp, or the family's TTL has expired. The row is unchanged.",
    'HBase 不会返回 {{column}} 的新值：存在时间戳更大的单元格或删除标记，或已超过列族的 TTL。该行未更改。',
  ],
  'hbase.mutationNotVisible': [
    "The read-back of row {{key}} in {{table}} did not return the change to {{column}}, so the run stopped. Check the client's clock, the table's delete markers and its other writers, then run the job again.",
    '回读 {{table}} 的行 {{key}} 时未返回对 {{column}} 的更改，运行已停止。请检查本机时钟、该表的删除标记和其他写入方，然后重新运行任务。',
  ],
  'hbase.copyExpired': [
    'The copy into {{table}} did not finish within the TTL of the family {{family}} ({{ttlSeconds}} s). Run the job again.',
    '向 {{table}} 的复制未能在列族 {{family}} 的 TTL（{{ttlSeconds}} 秒）内完成。请重新运行任务。',
  ],
  'hbase.targetChanged': [
    'Another writer changed row {{key}} of {{table}} while this replace was loading. No row was replaced. Stop the other writer and run the job again.',
    '本次 replace 加载期间，其他写入方更改了 {{table}} 的行 {{key}}。未替换任何行。请停止该写入方后重新运行任务。',
  ],
  'hbase.targetGrew': [
    '{{table}} grew from {{before}} to {{after}} rows while this replace was loading. No row was replaced. Stop the other writer and run the job again.',
    '本次 replace 加载期间，{{table}} 从 {{before}} 行增至 {{after}} 行。未替换任何行。请停止其他写入方后重新运行任务。',
  ],
  'hbase.keptConcurrentRows': [
    'Another writer put cells into {{table}} during the copy. They were kept (rows: {{count}}).',
    '复制期间有其他写入方向 {{table}} 写入了单元格，这些单元格已保留（{{count}} 行）。',
  ],
  'hbase.futureCellsOnCluster': [
    'Row {{key}} of {{table}} has a cell or a delete marker with a future timestamp, which would hide a put by the storage handler. No row was written. Remove "engine: cluster".',
    '{{table}} 的行 {{key}} 含有时间戳在未来的单元格或删除标记，会遮蔽存储处理器的写入。未写入任何行。请去掉“engine: cluster”。',
  ],
  'hbase.resumeOnCluster': [
    '{{table}} keeps several versions, and resuming would repeat the INSERT and store its rows twice. Run the job again with mode: replace.',
    '{{table}} 保留多个版本，恢复运行会重复执行 INSERT，使各行被保存两次。请改用 mode: replace 重新运行任务。',
  ],
  'hbase.readOnly': [
    '{{table}} has READONLY = true. Change that in the HBase shell, or write to another table.',
    '{{table}} 设置了 READONLY = true。请在 HBase shell 中修改，或写入其他表。',
  ],
  'hbase.unknownCoprocessor': [
    "{{table}} has the coprocessors {{classes}}. Direct puts and deletes can bypass the encodings and indexes that a coprocessor such as Phoenix's maintains. Write through that system, or to another table.",
    '{{table}} 带有协处理器 {{classes}}。直接写入和删除可能绕过协处理器（如 Phoenix）维护的编码和索引。请通过该系统写入，或写入其他表。',
  ],
  'hbase.notAtomic': [
    "Thrift1 cannot check and write a row atomically, so mode {{mode}} could undo another writer's concurrent insert or delete in {{table}}. Use hbase:// or a Thrift2 gateway, or accept hbase.notAtomic if no other client writes these rows.",
    'Thrift1 无法原子地检查并写入一行，因此 {{mode}} 模式可能撤销其他写入方对 {{table}} 的并发插入或删除。请使用 hbase:// 或 Thrift2 网关；若没有其他客户端写入这些行，也可接受 hbase.notAtomic。',
  ],
  'hbase.clockUnreadable': [
    "The clock of the region servers of {{table}} could not be read, so mode create could overwrite another writer's concurrent cells. Grant read and write permission on the family {{family}}, or accept hbase.notAtomic if no other client writes these rows.",
    '无法读取 {{table}} 所在 RegionServer 的时钟，因此 create 模式可能覆盖其他写入方并发写入的单元格。请授予列族 {{family}} 的读写权限；若没有其他客户端写入这些行，也可接受 hbase.notAtomic。',
  ],
  'hbase.unknownAttribute': [
    '{{table}} has the attributes {{keys}}, whose effect on puts and deletes Forager does not know.',
    '{{table}} 带有属性 {{keys}}，Forager 无法确定它们对写入和删除的影响。',
  ],
  'hbase.cannotEncrypt': [
    '{{table}} is encrypted, or does not report its attributes, and this gateway cannot set ENCRYPTION on a staging table or a new family. Use hbase:// or an unframed Thrift2 gateway.',
    '{{table}} 已加密或未报告其属性，而此网关无法为暂存表或新列族设置 ENCRYPTION。请改用 hbase:// 或非 framed 的 Thrift2 网关。',
  ],
  'hbase.looksBinary': [
    'The stored cells of {{name}} are binary, and this job would write text among them. Set encoding: binary or encoding: text on the field.',
    '{{name}} 现有的单元格是二进制，而本任务会在其中写入文本。请为该字段设置 encoding: binary 或 encoding: text。',
  ],
  'hbase.writeBinary': ['Write binary', '按二进制写入'],
});
