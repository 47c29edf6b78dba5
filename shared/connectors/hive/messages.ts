import { defineMessages } from '#shared/i18n/define-messages.ts';

export const hiveMessages = defineMessages({
  'hive.name-too-long': [
    'A Hive column name has at most {{limit}} characters. Choose a shorter one.',
    'Hive 列名最多 {{limit}} 个字符，请改用较短的名称。',
  ],
  'hive.bad-column-name': [
    '"{{name}}" is not a valid name for a Hive column. Remove dots, colons, commas, and leading or trailing spaces.',
    '“{{name}}”不能用作 Hive 列名。请去掉句点、冒号、逗号以及首尾的空格。',
  ],
  'hive.bad-table-name': [
    '"{{name}}" is not a Hive table name. Write it as table or database.table.',
    '“{{name}}”不是 Hive 表名。请写成 table 或 database.table。',
  ],
  'hive.table-or-query': [
    'A Hive source needs either "table" or "query", and not both.',
    'Hive 源需要 table 或 query，且只能二选一。',
  ],
  'hive.where-needs-table': [
    '"where" can only be used with "table". Put the condition into the query itself.',
    'where 只能与 table 一起使用。请把条件写进查询语句。',
  ],
  'hive.serde-needs-text': ['serdeProperties requires format: text.', 'serdeProperties 需要 format: text。'],
  'hive.impala-conflict': [
    '"impala" makes a Parquet table that is not transactional. Remove the other format or the transactional setting.',
    'impala 会创建非事务的 Parquet 表。请去掉其他格式或事务设置。',
  ],
  'hive.state-newer': [
    'This run was started by a newer Forager. Upgrade to resume or discard it.',
    '该运行由更新版本的 Forager 启动，请升级后再继续或丢弃。',
  ],
  'hive.action.create': ['Create the {{format}} table {{table}}.', '创建 {{format}} 表 {{table}}。'],
  'hive.action.add-columns': [
    'Add columns to {{table}}: {{columns}}. They are added just before the rows are published, and stay if that fails.',
    '向 {{table}} 添加列：{{columns}}。这些列在发布数据之前添加，即使发布失败也会保留。',
  ],
  'hive.action.append': ['Append the rows to {{table}}.', '把这些行追加到 {{table}} 的现有数据中。'],
  'hive.action.append-to': [
    'Add the rows to {{table}}, which already has {{count}} rows.',
    '把这些行追加到 {{table}}，该表已有 {{count}} 行。',
  ],
  'hive.action.append-to_one': [
    'Add the rows to {{table}}, which already has one row.',
    '把这些行追加到 {{table}}，该表已有 1 行。',
  ],
  'hive.action.replace': ['Replace all rows of {{table}}.', '替换 {{table}} 的所有行。'],
  'hive.action.replace-partition': [
    'Replace the partition {{partition}} of {{table}}.',
    '替换 {{table}} 的分区 {{partition}}。',
  ],
  'hive.action.write-partition': ['Write new rows to the partition {{partition}}.', '把新行写入分区 {{partition}}。'],
  'hive.action.write-partitions': [
    'Write each new row to the partition {{partition}} that matches its values, and create those that are missing.',
    '把每个新行写入与其值对应的分区（{{partition}}），并创建缺少的分区。',
  ],
  'hive.action.replace-touched': [
    'Replace each partition of {{table}} that receives rows.',
    '替换 {{table}} 中有行落入的每个分区。',
  ],
  'hive.action.replaced-partitions': [
    'Existing partitions that lose their rows ({{total}}): {{names}}.',
    '将失去现有数据的分区（{{total}} 个）：{{names}}。',
  ],
  'hive.action.replaceable-partitions': [
    'Existing partitions that lose their rows if a source row belongs to them ({{total}}): {{names}}.',
    '若有源数据行属于其中，将失去现有数据的分区（{{total}} 个）：{{names}}。',
  ],
  'hive.action.insert-new': [
    'Add the rows whose keys {{table}} lacks, with MERGE.',
    '用 MERGE 添加 {{table}} 中尚无其键的行。',
  ],
  'hive.action.update': [
    'Update the rows of {{table}} that have the same keys, with MERGE.',
    '用 MERGE 更新 {{table}} 中键相同的行。',
  ],
  'hive.action.upsert': [
    'Update the rows of {{table}} that have the same keys and add the rest, with MERGE.',
    '用 MERGE 更新 {{table}} 中键相同的行，并添加其余的行。',
  ],
  'hive.action.delete': [
    'Delete the rows of {{table}} that have the same keys, with MERGE.',
    '用 MERGE 删除 {{table}} 中键相同的行。',
  ],
  'hive.action.stage-files': [
    'Stage the rows in {{folder}}, and remove them afterwards.',
    '在 {{folder}} 中暂存数据，完成后删除。',
  ],
  'hive.fix.skip': ['Skip this field', '跳过此字段'],
  'hive.fix.any-partition': ['Replace the partitions that receive rows', '替换行所落入的分区'],
  'hive.fix.transactional': ['Create a transactional table', '创建事务表'],
  'hive.target.no-database': [
    'There is no database {{database}}. Check its name, or create it in Hive.',
    '数据库 {{database}} 不存在。请检查名称，或先在 Hive 中创建。',
  ],
  'hive.target.view': ['{{table}} is a view. Write to a table instead.', '{{table}} 是视图，请改为写入表。'],
  'hive.target.unknown-type': [
    'Forager cannot write the column {{column}}, whose type is {{type}}.',
    'Forager 无法写入类型为 {{type}} 的列 {{column}}。',
  ],
  'hive.target.skips-lines': [
    '{{table}} has {{property}} set, so Hive would skip rows of every file that it writes there. Load another table.',
    '{{table}} 设置了 {{property}}，Hive 写入的每个文件都会有行被隐藏。请改用其他表。',
  ],
  'hive.target.encoding': [
    '{{table}} stores text as {{encoding}}, and Hive replaces characters outside that encoding with question marks. Load a UTF-8 table.',
    '{{table}} 以 {{encoding}} 存储文本，Hive 会把其中没有的字符变成问号。请改用 UTF-8 表。',
  ],
  'hive.target.csv': [
    '{{table}} is a CSV table, in which Hive reads NULL back as empty text.',
    '{{table}} 是 CSV 表，Hive 会把 NULL 读成空文本。',
  ],
  'hive.plan.logged': [
    'The rows are sent in SQL statements, like any INSERT, and the server\'s statement logging applies to them. Set "staging" to a WebHDFS or shared directory to send files instead. A connection marked as production never uses statements by default.',
    '与任何 INSERT 一样，数据随 SQL 语句发送，服务器的语句日志同样适用于这些数据。把 staging 设为 WebHDFS 或共享目录即可改为发送文件。标记为生产环境的连接默认不使用语句发送数据。',
  ],
  'hive.plan.csv-nulls': [
    '{{table}} is a CSV table and cannot store NULL, so rows that contain one are rejected.',
    '{{table}} 是 CSV 表，无法存储 NULL，含 NULL 的行将被拒绝。',
  ],
  'hive.plan.production-staging': [
    'Connection {{connection}} is marked as production, has no staging setting, and offers no usable WebHDFS. Rows would be sent inside SQL statements, which the server logs. Set the connection\'s staging to a WebHDFS or shared directory, or to sql to allow this. In the window, edit the connection and fill in "Staging directory" under "Staging". On the command line, remove the connection and repeat "forager connections add" with "--staging sql".',
    '连接 {{connection}} 已标记为生产环境，未设置暂存方式，且没有可用的 WebHDFS。数据将随 SQL 语句发送，而服务器会记录这些语句。请把该连接的暂存方式设为 WebHDFS 或共享目录，或设为 sql 以允许此行为。在窗口中：编辑连接，在“暂存”下填写“暂存目录”。在命令行中：删除该连接，再带 --staging sql 重新运行 forager connections add。',
  ],
  'hive.plan.unsupported-table': [
    'Mode {{mode}} does not support {{table}}, which has {{feature}}. An INSERT could corrupt the table or write rows that its readers do not see. Write to a plain table, and load {{table}} from it with the engine that owns it.',
    '{{mode}} 模式不支持带有 {{feature}} 的表 {{table}}。INSERT 可能损坏该表，或写入其读取方看不到的行。请先写入普通表，再用管理 {{table}} 的引擎从中加载。',
  ],
  'hive.plan.bad-staging': [
    '"staging" must be sql, webhdfs://host:port/dir, swebhdfs://host:port/dir or file:///dir, with no password or query. Separate several NameNodes with commas: webhdfs://nn1:9870,nn2:9870/dir.',
    'staging 必须是 sql、webhdfs://host:port/dir、swebhdfs://host:port/dir 或 file:///dir，且不能带密码或查询串。多个 NameNode 用逗号分隔：webhdfs://nn1:9870,nn2:9870/dir。',
  ],
  'hive.plan.impala-server': [
    'Forager writes through HiveServer2, and this server is Impala. Connect to Hive, and set "impala: true" for a table that Impala reads.',
    'Forager 通过 HiveServer2 写入，而此服务器是 Impala。请连接 Hive，并设置 impala: true 以创建 Impala 可读的表。',
  ],
  'hive.plan.no-columns': [
    'A Hive table needs a column that is not a partition column. Include another field.',
    'Hive 表至少需要一个非分区列。请再包含一个字段。',
  ],
  'hive.plan.too-deep': [
    'The column {{column}} is nested more than {{limit}} levels deep. Write it as JSON text, or skip it.',
    '列 {{column}} 的嵌套超过 {{limit}} 层。请写为 JSON 文本或跳过。',
  ],
  'hive.plan.separator': [
    '{{table}} separates values with "{{separator}}", which the values of {{column}} may contain. Load another table, or skip the field.',
    '{{table}} 用“{{separator}}”分隔值，而 {{column}} 的值可能含有该字符。请改用其他表或跳过该字段。',
  ],
  'hive.plan.orc-zone': [
    'Hive cannot read back a TIMESTAMP WITH LOCAL TIME ZONE that it writes to ORC (HIVE-30020). Give {{column}} the type TIMESTAMP, or use a text table.',
    'Hive 无法读回它写入 ORC 的 TIMESTAMP WITH LOCAL TIME ZONE（HIVE-30020）。请把 {{column}} 的类型设为 TIMESTAMP，或改用文本表。',
  ],
  'hive.plan.parquet-zone': [
    'Hive cannot keep a time zone in Parquet. Give {{column}} the type TIMESTAMP.',
    'Hive 无法在 Parquet 中保存时区。请把 {{column}} 的类型设为 TIMESTAMP。',
  ],
  'hive.plan.spark-date-keys': [
    'In ORC, Spark keeps only one entry of a map whose keys are dates. Give the keys of {{column}} the type STRING.',
    '在 ORC 中，Spark 只会保留以日期为键的映射中的一个条目。请把 {{column}} 的键类型设为 STRING。',
  ],
  'hive.plan.no-such-column': [
    'The table is to be partitioned by {{name}}, but no field becomes that column. Add a field with "to: {{name}}".',
    '表将按 {{name}} 分区，但没有字段映射到该列。请添加一个带 to: {{name}} 的字段。',
  ],
  'hive.plan.not-a-partition': [
    '"partition" names {{name}}, which is not a partition column of {{table}}.',
    'partition 指定了 {{name}}，但它不是 {{table}} 的分区列。',
  ],
  'hive.plan.unfilled-partition': [
    'No field is mapped to {{name}}, a partition column of {{table}}. Map a field to it, or give its value under "partition".',
    '没有字段填充 {{table}} 的分区列 {{name}}。请为其映射字段，或在 partition 下给出其值。',
  ],
  'hive.plan.unfilled-default': [
    'No field is mapped to {{name}}, so new rows of {{table}} get its default, {{value}}.',
    '没有字段填充 {{name}}，因此 {{table}} 的新行将使用其默认值 {{value}}。',
  ],
  'hive.plan.unfilled-not-null': [
    'No field is mapped to {{name}}, which {{table}} declares NOT NULL. New rows get NULL there, or the run fails if Hive enforces the constraint. Map a field or a constant to it.',
    '没有字段填充 {{name}}，而 {{table}} 将其声明为 NOT NULL。新行的该列将为 NULL；若 Hive 强制执行该约束，运行将失败。请为其映射字段或常量。',
  ],
  'hive.plan.partition-type': [
    '{{name}} cannot be a partition column, because its type is {{type}}.',
    '{{name}} 的类型是 {{type}}，不能作为分区列。',
  ],
  'hive.plan.fine-partition': [
    '{{name}} is a TIMESTAMP, so every distinct time gets a partition of its own. Give it the type DATE for one partition per day.',
    '{{name}} 是 TIMESTAMP，每个不同的时间都会成为一个分区。把类型设为 DATE 即可按天分区。',
  ],
  'hive.plan.partition-value': [
    'The value that "partition" gives for {{name}} is empty, or is not a valid {{type}}.',
    'partition 为 {{name}} 给出的值为空，或不是有效的 {{type}}。',
  ],
  'hive.plan.name-partition': [
    "{{table}} is partitioned, so specify the partitions to replace: partition: { {{example}} }, or partition: '*' for all partitions that receive rows.",
    "{{table}} 是分区表，请指明可替换的范围：partition: { {{example}} }，或用 partition: '*' 表示行所落入的分区。",
  ],
  'hive.plan.no-transactions': [
    '{{table}} is transactional, and only Hive itself can write to it. Connect to HiveServer2.',
    '{{table}} 是事务表，只有 Hive 本身可以写入。请连接 HiveServer2。',
  ],
  'hive.plan.handler-table': [
    '{{table}} belongs to a storage handler, so Forager cannot determine what a replace would remove. Use append.',
    '{{table}} 由存储处理器管理，Forager 无法判断替换会删除哪些数据。请使用 append。',
  ],
  'hive.plan.missing-table': [
    'The mode {{mode}} changes rows that exist, and there is no table {{table}}.',
    '{{mode}} 模式修改已有的行，但表 {{table}} 不存在。',
  ],
  'hive.plan.no-merge': [
    'The mode {{mode}} needs MERGE, which {{server}} lacks. Use append or replace.',
    '{{mode}} 模式需要 MERGE，而 {{server}} 不支持。请使用 append 或 replace。',
  ],
  'hive.plan.not-transactional': [
    'The mode {{mode}} needs MERGE, and {{table}} is not a fully transactional table. Use append or replace.',
    '{{mode}} 模式需要 MERGE，而 {{table}} 不是完全事务表。请使用 append 或 replace。',
  ],
  'hive.plan.make-transactional': [
    'The mode {{mode}} needs a transactional table. Create {{table}} as one, with settings: { transactional: true }, or use append or replace.',
    '{{mode}} 模式需要事务表。请用 settings: { transactional: true } 创建 {{table}}，或使用 append 或 replace。',
  ],
  'hive.plan.key-columns': [
    'The mode {{mode}} needs a "key" whose fields are all plain columns of {{table}}.',
    '{{mode}} 模式需要 key，且其字段都必须是 {{table}} 的普通列。',
  ],
  'hive.plan.ignored': [
    '"{{setting}}" applies only to a new table. {{table}} already exists with a different definition, which is left unchanged.',
    '{{setting}} 仅用于新表。{{table}} 已存在且与之不同，将保持原样。',
  ],
  'hive.staging.unwritable': [
    'Cannot write to the staging directory {{folder}}: {{reason}}. Choose another directory under "staging", or sql.',
    '无法写入暂存目录 {{folder}}：{{reason}}。请在 staging 中改用其他目录或 sql。',
  ],
  'hive.staging.no-active-node': [
    'No active NameNode accepted the request at {{hosts}}. With high availability, list every NameNode under "staging", as in webhdfs://nn1:9870,nn2:9870/dir. Server message: {{reason}}',
    '{{hosts}} 中没有活动的 NameNode 接受请求。启用高可用时，请在 staging 中列出所有 NameNode，例如 webhdfs://nn1:9870,nn2:9870/dir。服务器消息：{{reason}}',
  ],
  'hive.staging.unseen': [
    'Hive cannot read the files in the staging directory {{folder}} (tried {{tried}}). Check that Hive\'s account{{users, optional}} can access its parent directories, set "stagingLocation" to its address on the cluster, or use "staging: sql".',
    'Hive 无法读取暂存目录 {{folder}} 中的文件（已尝试 {{tried}}）。请确认 Hive 的运行用户{{users, optional}}有权访问其上级目录，或把 stagingLocation 设为它在集群上的地址，或使用 staging: sql。',
  ],
  'hive.staging.no-acl': [
    'Hive cannot read the private staging directory in {{folder}} (tried {{tried}}), and no ACL could be set for {{users}}. Enable ACLs, or give {{folder}} Hive\'s group and mode 750 (2750 on a shared directory). If the path differs on the cluster, set "stagingLocation".',
    'Hive 无法读取 {{folder}} 中的私有暂存目录（已尝试 {{tried}}），且无法为 {{users}} 设置 ACL。请启用 ACL，或把 {{folder}} 的属组设为 Hive 的组、权限设为 750（共享目录为 2750）。若集群上的路径不同，请设置 stagingLocation。',
  ],
  'hive.staging.unmasked': [
    'This load needs a permanent staging table, which the column masks, row filters and permissions of {{table}} do not cover. Load through HiveServer2 without "engine: cluster", or set "stagingDatabase" to a database that only this login can read and list hive.staging.unmasked under "accept".',
    '本次加载需要永久暂存表，而 {{table}} 的列掩码、行过滤和权限不适用于该表。请通过 HiveServer2 加载且不使用 engine: cluster，或把 stagingDatabase 设为只有此账号可读的数据库，并在 accept 中列出 hive.staging.unmasked。',
  ],
  'hive.write.no-file-times': [
    'Spark rejected the query that lists the files in {{location}} through binaryFile, so a write during this load cannot be ruled out. No row was changed. Run MSCK REPAIR TABLE, and give the partition values under "partition".',
    'Spark 拒绝通过 binaryFile 列出 {{location}} 中的文件，因此无法排除加载期间的写入。未更改任何行。请运行 MSCK REPAIR TABLE，并在 partition 下给出分区值。',
  ],
  'hive.write.location-in-use': [
    '{{location}} already contains files, which would become rows of the new table. Move them, or choose another table name or "location".',
    '{{location}} 中已有文件，它们会成为新表的行。请移走它们，或改用其他表名或 location。',
  ],
  'hive.write.unsafe-drop': [
    'Table {{table}} was not dropped, because DROP would delete files in {{location}} that this run did not create. Move the files, then drop the table.',
    '未删除表 {{table}}，因为 DROP 会删除 {{location}} 中并非本次运行创建的文件。请先移走这些文件，再删除该表。',
  ],
  'hive.write.concurrent-change': [
    'Another writer changed {{name}} while this run was loading, so it was not overwritten. Run the job again when that writer has finished.',
    '本次运行加载期间，其他写入方更改了 {{name}}，因此未覆盖它。请等该写入方结束后重新运行任务。',
  ],
  'hive.write.unconfirmed': [
    'The response to the statement that writes {{table}} was lost, and the server that received it did not confirm that it has stopped. It may still take effect, so it was not sent again. When no HiveServer2 runs it, check the table with "forager verify" before you run the job again.',
    '写入 {{table}} 的语句丢失了响应，且接收它的服务器未确认该语句已停止。它仍可能生效，因此未重新发送。请在确认没有 HiveServer2 运行该语句后，先用 forager verify 检查该表，再重新运行任务。',
  ],
  'hive.write.retained-staging': [
    'A statement whose response was lost may still be queued on a HiveServer2, and could empty the table or write only some rows if its input were deleted. The staging tables and directory that start with {{name}} were retained. Discard the run when that server is reachable. If it was restarted or removed, delete those tables and that directory first.',
    '一条丢失了响应的语句可能仍在某个 HiveServer2 上排队，若其输入被删除，可能清空该表或只写入部分行。以 {{name}} 开头的暂存表和目录已保留。请在该服务器可访问时丢弃该运行。若它已重启或下线，请先删除这些表和目录。',
  ],
  'hive.write.garbled-name': [
    'The metastore could not store the column name {{column}}. Give the field an ASCII name with "to".',
    '元数据库无法保存列名 {{column}}。请用 to 为该字段指定 ASCII 名称。',
  ],
  'hive.write.vectorized': [
    'The server does not let Forager disable {{setting}}, and with it enabled Hive would change values of {{column}}. Request permission to change that setting, or write the field as text.',
    '服务器不允许 Forager 关闭 {{setting}}，而开启时 Hive 会改变 {{column}} 的值。请申请该权限，或把该字段写为文本。',
  ],
  'hive.write.session-zone': [
    'A TIMESTAMP WITH LOCAL TIME ZONE in {{table}} is exact only with {{setting}}=UTC. The server rejects that setting, or it would change a DEFAULT of the current date or time. Request permission to change that setting, or map a field to the column that has the DEFAULT.',
    '只有设置 {{setting}}=UTC，{{table}} 中的 TIMESTAMP WITH LOCAL TIME ZONE 才能保持精确。服务器拒绝了该设置，或该设置会改变取当前日期或时间的 DEFAULT。请申请该权限，或为带 DEFAULT 的列映射字段。',
  ],
  'hive.write.columns-stay': [
    'Publishing the rows failed. The columns that this run added to {{table}} remain, because Hive cannot safely drop a column: {{columns}}. Server message: {{reason}}',
    '发布数据失败。本次运行向 {{table}} 添加的列会保留，因为 Hive 无法安全地删除列：{{columns}}。服务器消息：{{reason}}',
  ],
  'hive.write.partly-published': [
    'Publishing the rows failed, and Hive does not undo the files that it has already moved. These have changed ({{total}} in all): {{names}}. Check them before you run the job again, because an append would duplicate their rows. Server message: {{reason}}',
    '发布数据失败，且 Hive 不会撤销已移动的文件。以下对象已改变（共 {{total}} 个）：{{names}}。再次运行任务前请先检查，因为追加会使其中的行重复。服务器消息：{{reason}}',
  ],
  'hive.write.partition-lookup': [
    'Hive reported {{name}} as missing, but the metastore lists it. The metastore may be failing, or another job has just added the partition.',
    'Hive 报告 {{name}} 不存在，但元存储中列有该分区。可能是元存储出错，或其他任务刚刚添加了该分区。',
  ],
  'hive.target.default-handler': [
    'The server gives every new table the storage handler {{handler}}, and refuses to clear {{setting}}, so Forager cannot create a staging table. Ask its administrator to allow that setting in sessions.',
    '服务器为每个新表使用存储处理器 {{handler}}，且拒绝清除 {{setting}}，因此 Forager 无法创建暂存表。请让管理员允许在会话中修改该设置。',
  ],
  'hive.write.overwrites-all': [
    'The server does not let Forager set {{setting}} to dynamic, so a replace would empty every partition of {{table}}. Request permission to change that setting, or use append.',
    '服务器不允许 Forager 把 {{setting}} 设为 dynamic，替换会清空 {{table}} 的所有分区。请申请该权限，或使用 append。',
  ],
  'hive.write.table-changed': [
    'The columns of {{table}} changed since this run began. Discard the run, and run the job again.',
    '自本次运行开始以来，{{table}} 的列已改变。请丢弃该运行并重新运行任务。',
  ],
  'hive.write.partition-format': [
    'The partition ({{partition}}) is stored in another format than {{table}} now has, so Hive could not read the rows that it would write there. No row was changed. Drop the partition with its files and load it again, or load another table.',
    '分区 ({{partition}}) 的存储格式与 {{table}} 现在的格式不同，Hive 将无法读取写入其中的行。未更改任何行。请连同文件删除该分区后重新加载，或加载到其他表。',
  ],
  'hive.write.partition-columns': [
    'The columns of {{table}} were changed without CASCADE, so the partition ({{partition}}) would not read {{columns}} as written. No row was changed. Repeat the change with ALTER TABLE {{table}} PARTITION ({{partition}}), and run the job again.',
    '{{table}} 的列在修改时未加 CASCADE，分区 ({{partition}}) 将无法按写入的值读出 {{columns}}。未更改任何行。请用 ALTER TABLE {{table}} PARTITION ({{partition}}) 重复该修改，然后重新运行任务。',
  ],
  'hive.write.miscounted': [
    '{{sent}} rows were staged, but Hive reads {{rows}}. {{table}} is unchanged. Run the job again.',
    '已暂存 {{sent}} 行，但 Hive 读到 {{rows}} 行。{{table}} 保持原样。请重新运行任务。',
  ],
  'hive.write.uncertain': [
    'Hive\'s response to the INSERT was lost, and {{table}} has since gained {{found}} rows where {{rows}} were staged. Nothing was sent again. Run "forager verify" to compare the table with the source.',
    'Hive 对 INSERT 的回复丢失；此后 {{table}} 增加了 {{found}} 行，而暂存的是 {{rows}} 行。未重新发送任何数据。请运行 forager verify 查看其内容。',
  ],
  'hive.write.would-move': [
    '{{count}} keys are in {{table}} with other values of {{columns}}. MERGE cannot change partition or bucket columns, so nothing was changed. Add them to the key, or delete those rows first.',
    '{{table}} 中有 {{count}} 个键的 {{columns}} 值不同。MERGE 不能修改分区列或分桶列，因此未做任何更改。请把这些列加入键，或先删除这些行。',
  ],
  'hive.write.left-staging': [
    'The rows are published, but the staging tables and directory that start with {{name}} could not all be removed: {{reason}}',
    '数据已发布，但未能完全删除以 {{name}} 开头的暂存表和目录：{{reason}}',
  ],
  'hive.value.no-partition': [
    'The partition column {{name}} would be NULL or empty.',
    '分区列 {{name}} 将为 NULL 或空。',
  ],
  'hive.value.outside-partition': [
    'The row belongs in the partition {{name}}={{value}}, and the job specifies {{wanted}}.',
    '该行属于分区 {{name}}={{value}}，而任务指定的是 {{wanted}}。',
  ],
  'hive.value.long-partition': [
    '"{{value}}" is too long to name the directory of a partition.',
    '“{{value}}”过长，不能用作分区目录名。',
  ],
  'hive.value.orc-1969': [
    'ORC would store "{{value}}" one second late, as it does for all times in the last second of 1969. Use Parquet or a STRING column.',
    'ORC 会把“{{value}}”存成晚一秒的时间（1969 年最后一秒内的时间都如此）。请改用 Parquet 或 STRING 列。',
  ],
  'hive.value.calendar-gap': [
    'This server would shift "{{value}}" by ten days, because 5 to 14 October 1582 do not exist in its Julian-Gregorian calendar. Use a STRING column.',
    '此服务器会把“{{value}}”移动十天（其儒略-格里高利混合历中不存在 1582 年 10 月 5 日至 14 日）。请改用 STRING 列。',
  ],
  'hive.value.zone-gap': [
    '"{{value}}" does not exist in the server\'s time zone (daylight-saving gap), so this table would store a later time. Use a STRING column, or ORC on Hive 3 or later.',
    '“{{value}}”在服务器时区中不存在（夏令时跳变），此表会存成更晚的时间。请改用 STRING 列，或在 Hive 3 及更高版本上使用 ORC。',
  ],
  'hive.value.csv-null': [
    'A CSV table would store this NULL as empty text. Give the field a default, or add hive.target.csv to "accept".',
    'CSV 表会把此 NULL 存为空文本。请为该字段设置默认值，或把 hive.target.csv 加入 accept。',
  ],
  'hive.value.nanoseconds': [
    'This server keeps six fractional-second digits, and "{{value}}" has more. Use a STRING column.',
    '此服务器只保留六位小数，而“{{value}}”位数更多。请改用 STRING 列。',
  ],
  'hive.value.line-break': [
    'Hive 1 cannot load a line break inside a nested value, as in {{value}}. Write the field as JSON text.',
    'Hive 1 无法加载嵌套值中的换行符，如 {{value}}。请把该字段写为 JSON 文本。',
  ],
  'hive.value.empty-is-null': [
    'This text table would read the empty value in "{{value}}" back as NULL.',
    '此文本表会把“{{value}}”中的空值读成 NULL。',
  ],
  'hive.value.ambiguous-in-text': [
    'A text table cannot store {{value}}, because it loses the element of a single-element collection if it is empty or NULL. Use ORC or Parquet.',
    '文本表无法保存 {{value}}，因为唯一的空元素或 NULL 元素会丢失。请改用 ORC 或 Parquet。',
  ],
  'hive.value.needs-json-serde': [
    '{{value}} has a collection whose only element is empty or NULL, which only Hive 3 and later can load. Write the field as JSON text.',
    '{{value}} 含有唯一的空元素或 NULL 元素，只有 Hive 3 及更高版本才能加载。请把该字段写为 JSON 文本。',
  ],
  'hive.value.json-serde': [
    'Hive 3 cannot load {{value}} in a row that also has a collection whose only element is empty or NULL. Write the field as JSON text.',
    '当同一行还含有唯一的空元素或 NULL 元素时，Hive 3 无法加载 {{value}}。请把该字段写为 JSON 文本。',
  ],
});
