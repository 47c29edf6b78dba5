import { defineMessages } from '#shared/i18n/define-messages.ts';

export const hiveSessionMessages = defineMessages({
  'hive.url.bad': [
    '"{{url}}" is not a Hive address. Write it as jdbc:hive2://host:10000/database.',
    '“{{url}}”不是有效的 Hive 地址。请写成 jdbc:hive2://host:10000/database。',
  ],
  'hive.url.unsupported': [
    "Forager does not support {{setting}} in a JDBC URL. Use a password or Kerberos, and the server's own address or serviceDiscoveryMode=zooKeeper.",
    'Forager 不支持 JDBC URL 中的 {{setting}}。请使用密码或 Kerberos 登录，并使用服务器自身的地址或 serviceDiscoveryMode=zooKeeper。',
  ],
  'hive.zookeeper.empty': [
    'ZooKeeper on {{host}} lists no HiveServer2 under {{path}}. Check zooKeeperNamespace, and that Hive is running.',
    '{{host}} 上的 ZooKeeper 在 {{path}} 下没有 HiveServer2。请检查 zooKeeperNamespace，并确认 Hive 正在运行。',
  ],

  'hive.transport.http': [
    '{{address}} uses HTTP. Add ;transportMode=http;httpPath=cliservice to the URL, or correct the port if that server is not Hive.',
    '{{address}} 使用 HTTP。请在 URL 中加上 ;transportMode=http;httpPath=cliservice；若该服务器不是 Hive，请更正端口。',
  ],
  'hive.transport.notHttp': [
    '{{address}} did not return an HTTP response. Remove transportMode=http from the URL, or add ssl=true if the server uses TLS.',
    '{{address}} 的响应不是 HTTP。请去掉 URL 中的 transportMode=http；如果服务器使用 TLS，请加上 ssl=true。',
  ],
  'hive.transport.httpPath': [
    '{{address}} has no HiveServer2 at {{path}}. Check httpPath in the URL: it is usually cliservice.',
    '{{address}} 的 {{path}} 上没有 HiveServer2。请检查 URL 中的 httpPath，通常为 cliservice。',
  ],
  'hive.transport.httpLogin': [
    '{{address}} rejected the login (HTTP 401). Check the user and password. If the server uses Kerberos, the URL needs its principal: ;principal=hive/_HOST@REALM.',
    '{{address}} 拒绝登录（HTTP 401）。请检查用户名和密码。如果服务器使用 Kerberos，URL 中需要其主体：;principal=hive/_HOST@REALM。',
  ],
  'hive.transport.tls': [
    '{{address}} uses TLS. Add ;ssl=true to the URL.',
    '{{address}} 使用 TLS。请在 URL 中加上 ;ssl=true。',
  ],
  'hive.transport.noSasl': [
    '{{address}} runs without SASL. Add ;auth=noSasl to the URL, or correct the port if that server is not Hive.',
    '{{address}} 未启用 SASL。请在 URL 中加上 ;auth=noSasl；若该服务器不是 Hive，请更正端口。',
  ],
  'hive.transport.sasl': [
    '{{address}} did not accept a connection without SASL. Remove auth=noSasl from the URL.',
    '{{address}} 不接受未使用 SASL 的连接。请去掉 URL 中的 auth=noSasl。',
  ],
  'hive.transport.kerberos': [
    "{{address}} does not accept passwords, and probably requires Kerberos. Add the server's principal to the URL: ;principal=hive/_HOST@REALM.",
    '{{address}} 不接受密码，很可能要求 Kerberos。请在 URL 中加上服务器主体：;principal=hive/_HOST@REALM。',
  ],
  'hive.transport.notKerberos': [
    '{{address}} does not use Kerberos. Remove the principal from the URL, and log in with a user and password.',
    '{{address}} 未使用 Kerberos。请去掉 URL 中的 principal，改用用户名和密码登录。',
  ],
  'hive.transport.otherStore': [
    '{{address}} does not respond as the HiveServer2 in the URL would, and its port is the default of {{store}}. Correct the port, or connect to it as {{store}}.',
    '{{address}} 的响应与 URL 所描述的 HiveServer2 不符，且该端口是 {{store}} 的默认端口。请更正端口，或按 {{store}} 连接。',
  ],
  'hive.transport.unknown': [
    '{{address}} closed the connection, or is not a HiveServer2. Check the port, and whether the URL needs ssl=true or transportMode=http.',
    '{{address}} 断开了连接，或者它不是 HiveServer2。请检查端口，以及 URL 是否需要 ssl=true 或 transportMode=http。',
  ],
  'hive.server.tooOld': [
    'The server at {{address}} is older than Hive 0.13, and cannot send exact values.',
    '{{address}} 的服务器早于 Hive 0.13，无法传送精确的值。',
  ],

  'hive.session.lost': [
    'Hive has ended the session, after a restart or an idle timeout. Try again. Server message: {{reason}}',
    'Hive 已结束会话，可能是因为重启或空闲超时。请重试。服务器消息：{{reason}}',
  ],
  'hive.session.denied': [
    'Hive denied permission. Request the privilege, or use another login. Server message: {{reason}}',
    'Hive 因权限不足而拒绝。请申请权限或更换账号。服务器消息：{{reason}}',
  ],
  'hive.session.notFound': [
    'Hive does not have that table or database. Check its name. Server message: {{reason}}',
    'Hive 中没有该表或数据库。请检查名称。服务器消息：{{reason}}',
  ],
  'hive.session.badStatement': ['Hive did not accept the statement: {{reason}}', 'Hive 不接受该语句：{{reason}}'],
  'hive.session.failed': ['A statement failed in Hive: {{reason}}', '语句在 Hive 中执行失败：{{reason}}'],
  'hive.session.busy': [
    'Hive is busy: a lock, a thread or a session is not available. Server message: {{reason}}',
    'Hive 正忙：锁、线程或会话暂不可用。服务器消息：{{reason}}',
  ],
  'hive.session.inactive': [
    'This HiveServer2 is passive or is stopping. List the other servers in the URL too. Server message: {{reason}}',
    '该 HiveServer2 处于备用状态或正在停止。请在 URL 中同时列出其他服务器。服务器消息：{{reason}}',
  ],
  'hive.session.unavailable': [
    'A statement failed in Hive because of a transient metastore, transaction or HDFS error. Server message: {{reason}}',
    '语句因元存储、事务或 HDFS 的暂时性错误而在 Hive 中失败。服务器消息：{{reason}}',
  ],
  'hive.session.strictMode': [
    "Hive's strict mode requires a filter on a partition column. Add one, or add ?hive.mapred.mode=nonstrict to the URL. If the server refuses that setting, ask its administrator to allow it. Server message: {{reason}}",
    'Hive 的严格模式要求对分区列进行过滤。请添加过滤条件，或在 URL 中加上 ?hive.mapred.mode=nonstrict。如果服务器拒绝该设置，请让管理员允许。服务器消息：{{reason}}',
  ],
  'hive.session.stopped': [
    'The statement was cancelled on the server, by an administrator or a timeout.',
    '语句在服务器上被管理员或超时限制终止。',
  ],
  'hive.result.notColumnar': [
    'Hive sent its rows in a form that Forager cannot read. Set hive.server2.thrift.resultset.serialize.in.tasks to false.',
    'Hive 返回的行格式无法读取。请将 hive.server2.thrift.resultset.serialize.in.tasks 设为 false。',
  ],
  'hive.read.compacted': [
    'A file of the transactional table was deleted during the read, as happens after a compaction.',
    '读取期间事务表的文件被删除，这通常发生在压缩（compaction）之后。',
  ],
  'hive.read.notSelect': [
    'The source query must be a SELECT. Forager runs no statement that could change a source.',
    '源查询必须是 SELECT。Forager 不会执行可能改动数据源的语句。',
  ],
  'hive.read.unbalanced': [
    'A bracket or quote in from.{{setting}} is not matched.',
    'from.{{setting}} 中有未配对的括号或引号。',
  ],
  'hive.read.severalStatements': [
    'from.{{setting}} contains more than one statement. Put session settings in the JDBC URL, after a question mark.',
    'from.{{setting}} 包含多条语句。会话设置请写在 JDBC URL 的问号之后。',
  ],
  'hive.read.badTableName': [
    '"{{table}}" is not a table name. Write it as table or database.table, or use query for a SELECT.',
    '“{{table}}”不是表名。请写成 table 或 database.table；SELECT 语句请使用 query。',
  ],
  'hive.read.noTable': [
    'Hive has no table {{table}}. Check its name and its database.',
    'Hive 中没有表 {{table}}。请检查表名和数据库。',
  ],
  'hive.read.noTableNear': [
    'Hive has no table {{table}}. Did you mean {{nearest}}?',
    'Hive 中没有表 {{table}}。是否是 {{nearest}}？',
  ],
  'hive.read.unknownNestedType': [
    'The server does not report the full type of {{field}}. Create a view of the query, and read that as a table.',
    '服务器未提供 {{field}} 的完整类型。请为该查询创建视图，再作为表读取。',
  ],
  'hive.read.capped': [
    'The server may truncate results silently, because it rejects {{setting}}=0. Ask its administrator to allow that setting, or to set it to 0.',
    '服务器拒绝 {{setting}}=0，因此可能在不提示的情况下截断结果。请让管理员允许该设置，或将其设为 0。',
  ],
  'hive.read.unreadableType': [
    'Hive cannot send {{field}} exactly, because its type is {{type}}. Skip it, or select its parts in a query.',
    'Hive 无法精确传送 {{field}}，其类型为 {{type}}。请跳过该字段，或在查询中选取其各部分。',
  ],
  'hive.read.columnCount': [
    "from.columns must name each of the source's columns, in order. It lists {{given}}, and the source has {{found}}.",
    'from.columns 必须按顺序列出数据源的每一列。它列出了 {{given}}，而数据源的列为 {{found}}。',
  ],
  'hive.read.badColumn': [
    '"{{entry}}" in from.columns is not a name, or a name and a Hive type. It lists {{given}}, and the source has {{found}}.',
    'from.columns 中的“{{entry}}”不是名称，也不是名称加 Hive 类型。它列出了 {{given}}，而数据源的列为 {{found}}。',
  ],
  'hive.read.splitsLines': [
    'The server rejects hive.query.result.fileformat=SequenceFile, and its own result format drops rows or splits them at line breaks. Ask its administrator to allow that setting in sessions.',
    '服务器拒绝 hive.query.result.fileformat=SequenceFile，而其自身的结果格式会丢失行或在换行处拆分行。请让管理员允许在会话中使用该设置。',
  ],
  'hive.read.settingRefused': [
    'The server rejects {{setting}}={{value}}, and without it this read could return wrong values or omit rows. Ask its administrator to allow that setting in sessions, or to make it the default.',
    '服务器拒绝 {{setting}}={{value}}，缺少该设置时本次读取可能返回错误的值或遗漏行。请让管理员允许在会话中使用该设置，或将其设为默认值。',
  ],
  'hive.read.capReached': [
    "The result has exactly {{rowCount}} rows, the limit that the server's {{setting}} imposes, so it may be truncated. Change that setting after a question mark in the JDBC URL, or read fewer rows with a filter.",
    '结果恰好有 {{rowCount}} 行，达到了服务器 {{setting}} 造成的上限，可能已被截断。请在 JDBC URL 的问号之后修改该设置，或用过滤条件减少行数。',
  ],
  'hive.read.noCount': [
    'Hive returned no row for a count of the source. Check that hive.query.result.fileformat may be set to SequenceFile.',
    'Hive 对数据源的计数没有返回任何行。请确认 hive.query.result.fileformat 可以设为 SequenceFile。',
  ],
  'hive.read.skipField': ['Skip this field', '跳过此字段'],
  'hive.read.sameName': [
    'The query has more than one column named {{name}}, so its nested values and timestamps with time zone cannot be read exactly. Give each column a unique name with AS.',
    '查询中有多个名为 {{name}} 的列，导致其嵌套值或带时区的值无法精确读取。请用 AS 为每列指定不同的名称。',
  ],
  'hive.read.misreadNull': [
    'Inside a query or view, Hive reads a NULL in the partition column {{column}} of {{table}} as {{value}}, so {{field}} may be wrong. Read the table itself, or exclude those rows with {{column}} IS NOT NULL.',
    '在查询或视图中，Hive 会把 {{table}} 的分区列 {{column}} 中的 NULL 读成 {{value}}，因此 {{field}} 可能有误。请直接读取该表，或用 {{column}} IS NOT NULL 排除这些行。',
  ],
  'hive.read.computedNull': [
    "The partition column {{column}} of {{table}} has a NULL value, which Hive does not treat as NULL in the conditions and expressions of a query or view. Exclude it with {{column}} <> '__HIVE_DEFAULT_PARTITION__' (IS NOT NULL for a BOOLEAN), or read the table with from.table and a from.where that has no subquery.",
    "{{table}} 的分区列 {{column}} 含有 NULL 值，而 Hive 在查询或视图的条件和表达式中不会把它当作 NULL。请用 {{column}} <> '__HIVE_DEFAULT_PARTITION__'（BOOLEAN 列用 IS NOT NULL）排除它，或用 from.table 加不含子查询的 from.where 读取该表。",
  ],
  'hive.read.repeatedHour': [
    '{{value}} has a time in the second occurrence of a repeated hour (end of daylight saving), which Spark prints like the first. Add ?spark.sql.session.timeZone=UTC to the JDBC URL to read it exactly, or list hive.read.repeatedHour under accept.',
    '{{value}} 含有处于重复小时（夏令时结束）第二遍的时间，Spark 对它的显示与第一遍相同。请在 JDBC URL 中加上 ?spark.sql.session.timeZone=UTC 以精确读取，或在 accept 中列出 hive.read.repeatedHour。',
  ],
  'hive.read.skippedHour': [
    'This Hive reads a time in the hour {{storedHour}}, which does not exist in {{zone}} (daylight-saving gap), as one in the hour {{readHour}}. The text files of this table have such a time, or could not be searched for one. Read the column through a table that declares it as STRING, or list hive.read.skippedHour under accept.',
    '此 Hive 会把 {{storedHour}} 时（在 {{zone}} 中因夏令时而不存在）的时间读作 {{readHour}} 时。该表的文本文件含有此类时间，或无法对其进行检查。请通过将该列声明为 STRING 的表读取，或在 accept 中列出 hive.read.skippedHour。',
  ],
  'hive.read.invalidDate': [
    'The name of this DATE partition is not a valid date, and Hive reads it as {{value}}. Rename the partition, skip the field, or list hive.read.invalidDate under accept.',
    '该 DATE 分区的名称不是有效日期，Hive 将其读作 {{value}}。请重命名该分区、跳过该字段，或在 accept 中列出 hive.read.invalidDate。',
  ],
  'hive.read.invalidDateInQuery': [
    'The partition {{partition}} of {{table}} is not a valid date, and Hive reads it as another date. Read the table itself, which rejects those rows, or exclude or rename the partition.',
    '{{table}} 的分区 {{partition}} 不是有效日期，Hive 会把它读作另一个日期。请直接读取该表（这些行会被拒绝），或排除、重命名该分区。',
  ],
  'hive.read.sameNameTimestamp': [
    'The query has two columns with one name, so its TIMESTAMP values cannot be checked for repeated hours. Give each column a unique name with AS.',
    '查询中有两个同名的列，因此无法检查其 TIMESTAMP 值是否处于重复小时。请用 AS 为每列指定不同的名称。',
  ],
  'hive.read.replacementCharacter': [
    '{{value}} contains U+FFFD, which Hive substitutes for bytes that are not UTF-8. Hive cannot return the original bytes of a CHAR, a VARCHAR, a UNIONTYPE, a function result, or rows that LIMIT or rand() picked. Read the data as an unmodified STRING column, or list hive.read.replacementCharacter under accept.',
    '{{value}} 含有 U+FFFD，Hive 用它替换不是 UTF-8 的字节。对于 CHAR、VARCHAR、UNIONTYPE、函数结果以及由 LIMIT 或 rand() 选出的行，Hive 无法返回原始字节。请以未经处理的 STRING 列读取，或在 accept 中列出 hive.read.replacementCharacter。',
  ],
  'hive.read.notUtf8': [
    "This column contains bytes that are not UTF-8, so Hive returns {{value}}. Read it in its own character set with a query, as in decode(CAST({{field}} AS BINARY), 'GBK'), or keep its bytes with CAST({{field}} AS BINARY).",
    "此列含有不是 UTF-8 的字节，因此 Hive 给出的是 {{value}}。请用查询按其原有字符集读取，例如 decode(CAST({{field}} AS BINARY), 'GBK')，或用 CAST({{field}} AS BINARY) 保留原始字节。",
  ],
  'hive.read.renamed': [
    'The query has more than one column named {{name}}, so this one is called {{field}}.',
    '查询中有多个名为 {{name}} 的列，因此这一列改名为 {{field}}。',
  ],
  'hive.read.badValue': [
    'Hive sent {{value}}, which Forager cannot represent: a year outside 0 to 9999, a NULL map key, or a value that does not fit its type.',
    'Hive 返回了 Forager 无法表示的值 {{value}}：年份超出 0 到 9999、映射键为 NULL，或值与其类型不符。',
  ],
  'hive.read.columnsChanged': [
    "The query's columns changed after it was planned. Run the job again.",
    '查询的列在生成计划后发生了变化。请重新运行任务。',
  ],

  'hive.test.tables': [
    'This login sees {{count}} tables in {{database}}',
    '此账号可以看到 {{database}} 中的 {{count}} 张表',
  ],
  'hive.test.tables_one': ['This login sees one table in {{database}}', '此账号可以看到 {{database}} 中的 1 张表'],
  'hive.activity.queued': ["Waiting in Hive's queue", '正在 Hive 队列中等待'],
  'hive.activity.running': ['Hive is running the statement', 'Hive 正在执行语句'],
});
