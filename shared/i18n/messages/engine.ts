import { defineMessages } from '../define-messages.ts';

export const engineMessages = defineMessages({
  'store.newer': [
    '{{file}} was written by a newer Forager, and was not modified. Upgrade to use it.',
    '{{file}} 由更新版本的 Forager 写入，已保持原样。请升级后再使用。',
  ],
  'store.noDataDirectory': [
    'This user has no home directory in which to store connections and runs. Set FORAGER_HOME to a writable directory.',
    '当前用户没有可用于保存连接和运行记录的主目录。请把 FORAGER_HOME 设为可写的目录。',
  ],
  'store.damaged': [
    '{{file}} is damaged, and was not modified. Restore it from a backup, or delete it.',
    '{{file}} 已损坏，已保持原样。请从备份恢复，或将其删除。',
  ],
  'store.diskFull': [
    'The disk is full. Free some space, or set FORAGER_HOME to a directory on another disk.',
    '磁盘已满。请释放空间，或将 FORAGER_HOME 设为其他磁盘上的目录。',
  ],
  'store.fileFailed': [
    '{{path}} cannot be read or written. Check the path and its permissions.',
    '无法读写 {{path}}。请检查路径及其权限。',
  ],
  'store.jobUnreadable': [
    'The job file {{file}} cannot be read. Check its path and permissions.',
    '无法读取任务文件 {{file}}。请检查路径和权限。',
  ],

  'retention.badDays': [
    'The retention period must be a whole number of days from 1 to {{limit}}.',
    '保留期必须是 1 到 {{limit}} 之间的整数天数。',
  ],

  'connection.unknown': [
    'There is no saved connection named "{{name}}". Add it, or give a URL with its scheme.',
    '没有名为“{{name}}”的已保存连接。请先添加，或填写带协议的 URL。',
  ],
  'connection.exists': [
    'A connection named "{{name}}" exists already. Remove it, or choose another name.',
    '已存在名为“{{name}}”的连接。请先删除，或换一个名称。',
  ],
  'connection.badName': [
    'A connection needs a name of at most {{limit}} characters that is not a URL.',
    '连接名称不能为空，不能是 URL，且最多 {{limit}} 个字符。',
  ],
  'connection.otherStore': [
    '"{{name}}" is a connection to {{is}}, but the job uses it for {{wanted}}.',
    '“{{name}}”是 {{is}} 连接，但任务将其用作 {{wanted}}。',
  ],
  'connection.notATarget': [
    'The connection "{{name}}" is marked read-only, so it cannot be a target.',
    '连接“{{name}}”已标记为只读，不能用作目标。',
  ],
  'connection.secretInUrl': [
    'The address {{url}} contains a secret. Remove the secret, and store it in a saved connection.',
    '地址 {{url}} 中带有密码。请将密码移出，改存到已保存的连接中。',
  ],
  'connection.noVariable': [
    'The connection "{{name}}" reads a secret from the environment variable {{variable}}, which is not set.',
    '连接“{{name}}”从环境变量 {{variable}} 读取密码，但该变量未设置。',
  ],
  'connection.noSecret': [
    'The connection "{{name}}" needs its {{secret}}. Enter it when asked, or set {{variable}}.',
    '连接“{{name}}”需要 {{secret}}。请在提示时输入，或设置 {{variable}}。',
  ],

  'plan.targetGainedRows': [
    'The target {{name}} was empty or missing when the plan was shown, but now has rows that this run would replace or delete. Run the job again to review the new plan.',
    '显示计划时目标 {{name}} 为空或不存在，但现在已有会被本次运行替换或删除的行。请重新运行任务以查看新的计划。',
  ],
  'plan.blocked': [
    'The plan is blocked by {{count}} problems. Nothing was changed.',
    '计划因 {{count}} 个问题而受阻，未做任何更改。',
  ],
  'plan.blocked_one': [
    'The plan is blocked by one problem. Nothing was changed.',
    '计划因一个问题而受阻，未做任何更改。',
  ],
  'plan.repeats': [
    'Run {{run}} has sent these rows to this target, or is sending them, so this run would duplicate them. Use --again to append them again.',
    '运行 {{run}} 已将或正在将这些行发送到此目标，再次运行会使其重复。如确需再次添加，请使用 --again。',
  ],
  'plan.recordUnreadable': [
    'The record of run {{run}} ({{file}}) is unreadable, so its rows may be in the target and this run could duplicate them. Restore the file, or remove those rows first.',
    '运行 {{run}} 的记录（{{file}}）无法读取，其写入的行可能已在目标中，本次运行可能使其重复。请恢复该文件，或先删除这些行。',
  ],
  'plan.rejectsDelivered': [
    'Run {{deliveredBy}} has already sent the rows that run {{run}} rejected. A replay would duplicate them or overwrite newer values. If that run has rejects too, replay it instead.',
    '运行 {{deliveredBy}} 已发送过运行 {{run}} 的被拒行。重放会造成重复或覆盖较新的值。若该运行也有被拒行，请改为重放它。',
  ],
  'plan.serverChanged': [
    'Connection "{{name}}" now points to {{address}}. In run {{run}} it pointed to {{previousAddress}}.',
    '连接“{{name}}”现在指向 {{address}}，而在运行 {{run}} 中指向 {{previousAddress}}。',
  ],
  'plan.replayKeyChanged': [
    'The job has another key than in run {{run}}, so the replayed rows would get other ids than the rows that it wrote.',
    '任务的主键与运行 {{run}} 时不同，因此重放的行将获得与已写入行不同的 ID。',
  ],
  'plan.replayModeChanged': [
    'Run {{run}} used mode {{previousMode}}, but the job now has mode {{mode}}, which the replay would apply to the rejects.',
    '运行 {{run}} 使用的模式为 {{previousMode}}，但任务现在的模式为 {{mode}}，重放将对被拒行使用该模式。',
  ],
  'plan.replayTargetChanged': [
    'Run {{run}} wrote to {{previousTarget}}, but the replay would write to {{target}}.',
    '运行 {{run}} 写入的是 {{previousTarget}}，但重放将写入 {{target}}。',
  ],
  'plan.overwritesNewer': [
    'Run {{newerRun}} wrote to {{name}} after run {{run}} began. Continuing could overwrite its data, or mix older rows into it.',
    '运行 {{newerRun}} 在运行 {{run}} 开始之后写入了 {{name}}。继续执行可能覆盖其数据，或混入较旧的行。',
  ],
  'plan.confirmWith': ['To proceed, add {{flag}}.', '如需继续，请添加 {{flag}}。'],
  'plan.replayDoubles': [
    'Run {{run}} did not finish, and without a key its rejects would be duplicated when it is resumed or its job runs again. Run the corrected job instead or, if it was a replay, replay the first run again.',
    '运行 {{run}} 未完成；由于没有键，续跑或重新运行其任务时，被拒行会重复。请改为运行修正后的任务；若它本身是重放，请再次重放首次运行。',
  ],
  'run.neverRead': [
    'The first run could not read this value, so its rejects do not contain it. Skip the field, or run the whole job again.',
    '首次运行未能读取该值，因此被拒行中没有它。请跳过该字段，或重新运行整个任务。',
  ],
  'plan.notInRejects': [
    'The first run omitted {{field}} or a part of it, so its rejects do not contain that field. Skip it, or run the whole job again.',
    '首次运行未读取 {{field}} 或其一部分，因此被拒行中没有该字段。请跳过它，或重新运行整个任务。',
  ],
  'plan.resume.keyed': [
    'A resume cannot duplicate rows: each row is written to the record with its key.',
    '续跑不会产生重复行：每一行都写到与其键对应的记录上。',
  ],
  'plan.resume.madeUpIds': [
    'A resume cannot duplicate rows: each row gets a generated id, and a split that restarts first deletes the rows that it had written.',
    '续跑不会产生重复行：每一行都有生成的 ID，重新开始的分片会先删除已发送的行。',
  ],
  'plan.resume.staged': [
    'A resume cannot duplicate rows: they are staged, counted and then published in one step.',
    '续跑不会产生重复行：数据先暂存并计数，再一次性发布。',
  ],

  'run.status.running': ['Running', '运行中'],
  'run.status.done': ['Done', '已完成'],
  'run.status.failed': ['Failed', '已失败'],
  'run.status.cancelled': ['Cancelled', '已取消'],
  'run.status.interrupted': ['Interrupted', '已中断'],
  'run.phase.prepare': ['Prepare', '准备'],
  'run.phase.query': ['Query', '查询'],
  'run.phase.transfer': ['Transfer', '传输'],
  'run.phase.publish': ['Publish', '发布'],
  'run.phase.verify': ['Verify', '校验'],

  'run.unknown': ['There is no run {{run}} in the history.', '历史记录中没有运行 {{run}}。'],
  'run.busy': [
    'Run {{run}} is still running. Wait for it, or cancel it first.',
    '运行 {{run}} 仍在进行。请等待其结束，或先取消。',
  ],
  'run.alreadyDone': [
    'Run {{run}} is done, so there is nothing to resume or discard.',
    '运行 {{run}} 已完成，无需续跑或丢弃。',
  ],
  'run.notResumable': [
    'Run {{run}} cannot be resumed. Run its job again.',
    '运行 {{run}} 无法续跑。请重新运行其任务。',
  ],
  'run.notReplayable': [
    'Run {{run}} did not load its other rows, so its rejects cannot be sent alone. Resume it, or run the corrected job.',
    '运行 {{run}} 未写入其余的行，因此不能单独重放被拒行。请续跑，或运行修正后的任务。',
  ],
  'run.noRejects': [
    'Run {{run}} rejected no rows, so there is nothing to replay.',
    '运行 {{run}} 没有被拒行，无需重放。',
  ],
  'run.rejectsPruned': [
    'The rejects of run {{run}} were deleted at the end of the retention period. Run the job again.',
    '运行 {{run}} 的被拒行已在保留期结束时删除。请重新运行任务。',
  ],
  'run.rejectsIncomplete': [
    'The rejects file of run {{run}} has {{actualCount}} of its {{expectedCount}} rows. Restore the file, or run the job again.',
    '运行 {{run}} 的被拒行文件应有 {{expectedCount}} 行，实际只有 {{actualCount}} 行。请恢复该文件，或重新运行任务。',
  ],
  'run.settingsNotRestored': [
    'Run {{run}} may have left its load settings on {{name}}. Check index.refresh_interval and index.number_of_replicas there.',
    '运行 {{run}} 的加载设置可能仍留在 {{name}} 上。请检查其 index.refresh_interval 和 index.number_of_replicas。',
  ],
  'run.connectionMoved': [
    'The connection "{{name}}" pointed to {{url}} when the run began. Restore that URL first.',
    '运行开始时，连接“{{name}}”指向 {{url}}。请先将其改回该地址。',
  ],
  'run.sourceChanged': [
    'The type of {{field}} has changed since the run began, so it cannot be resumed. Run the job again.',
    '{{field}} 的类型在运行开始后已改变，无法续跑。请重新运行任务。',
  ],
  'run.processDied': ['The process ended unexpectedly, with code {{code}}.', '进程意外退出，退出码 {{code}}。'],
  'run.positionLost': [
    "The source's cursor is no longer valid, so the read cannot continue from its last position.",
    '数据源的游标已失效，无法从上次的位置继续读取。',
  ],
  'run.pushedBack': [
    'The target is overloaded, and throttled {{count}} rows on every retry. Resume the run when it has recovered, or lower maxRowsPerSecond.',
    '目标负载过高，{{count}} 行在每次重试时均被限流。请待其恢复后续跑，或调低 maxRowsPerSecond。',
  ],
  'run.rowTooLarge': ['The row is larger than the limit of {{limit}} MB.', '该行超过 {{limit}} MB 的上限。'],
  'run.rowRefusedAsLarge': [
    'The target rejects this row, of about {{bytes}} bytes, as too large even in a single-row request.',
    '该行约 {{bytes}} 字节，即使单独发送，目标也因过大而拒绝。',
  ],
  'run.tooManyRejects': [
    'Rejected rows reached {{count}}, and maxRejects allows {{limit}}. The rejects file says why.',
    '被拒行已达 {{count}} 行，而 maxRejects 只允许 {{limit}} 行。原因见被拒行文件。',
  ],
  'run.replaceWithRejects': [
    'The target was not replaced, because rows were rejected ({{count}}). Correct the job, or allow them with maxRejects.',
    '因有被拒行（{{count}} 行），目标未被替换。请修正任务，或用 maxRejects 允许这些行。',
  ],
  'run.hopeless': [
    'The first {{count}} rows were all rejected, so the run stopped early. The rejects file says why.',
    '前 {{count}} 行全部被拒，运行已提前停止。原因见被拒行文件。',
  ],
  'run.allRejected': [
    'Every row was rejected ({{count}}), so nothing was written. The rejects file says why.',
    '所有行都被拒（{{count}} 行），未写入任何数据。原因见被拒行文件。',
  ],
  'run.wouldShrink': [
    '{{name}} would shrink from {{before}} rows to {{after}}, so it was not replaced. Check the source, or set allowShrink.',
    '{{name}} 将从 {{before}} 行缩减到 {{after}} 行，因此未被替换。请检查数据源，或设置 allowShrink。',
  ],
  'run.removedLeftovers': [
    'The rows that the unfinished run {{run}} had written were removed first, so none is duplicated.',
    '已先删除未完成的运行 {{run}} 写入的行，因此不会重复。',
  ],
  'run.notCleanedUp': [
    "The cleanup failed, so the run's staged data and any target that it created may remain. Discard run {{run}} to try again.",
    '清理失败，本次运行的暂存数据及其创建的目标可能仍然存在。请丢弃运行 {{run}} 以重试。',
  ],

  'run.remains.unchanged': ["The target's data is unchanged.", '目标保留原有数据。'],
  'run.remains.written': [
    'Rows that were written before the stop ({{count}} were confirmed) may stay in the target.',
    '停止前写入的行（已确认 {{count}} 行）可能仍留在目标中。',
  ],
  'run.remains.published': [
    'The rows were published to the target, but they have not passed the check.',
    '数据已发布到目标，但尚未通过校验。',
  ],
  'run.remains.unknown': [
    'The run stopped while publishing, so its rows may or may not be in the target. Verify the job to find out.',
    '运行在发布时停止，数据可能已进入目标，也可能没有。请校验任务以确认。',
  ],
  'run.remains.toPublish': [
    'Every row has been sent. A resume will publish and check them.',
    '所有行均已发送。续跑将发布并校验这些行。',
  ],
  'run.remains.toResume': [
    'A resume will read the {{count}} unfinished splits of the source (ids: {{splits}}).',
    '续跑将读取数据源的 {{count}} 个未完成分片（ID：{{splits}}）。',
  ],
  'run.remains.toResume_one': [
    'A resume will read the one unfinished split of the source (id: "{{splits}}").',
    '续跑将读取数据源的 1 个未完成分片（ID：“{{splits}}”）。',
  ],

  'run.bottleneck.source': [
    'The source is the bottleneck. A narrower filter or fewer fields would help.',
    '速度受数据源限制。缩小筛选范围或减少字段会有帮助。',
  ],
  'run.bottleneck.converting': [
    'Conversion on the client is the bottleneck. Fewer fields or transforms would help.',
    '速度受本机的转换限制。减少字段或转换步骤会有帮助。',
  ],
  'run.bottleneck.target': [
    'The target is the bottleneck. Fewer fields would help, or more capacity there.',
    '速度受目标限制。减少字段或为目标扩容会有帮助。',
  ],
  'run.bottleneck.cap': [
    'A pause or the rate limit is the bottleneck. Raise maxRowsPerSecond to go faster.',
    '速度受暂停或限速控制。调高 maxRowsPerSecond 可加快速度。',
  ],
  'run.bottleneck.retrying': [
    'No rows are being transferred, because requests to a server are failing.',
    '由于对服务器的请求失败，当前没有传输任何行。',
  ],
  'run.waiting.source': [
    'The source has returned no rows for over 10 seconds. Forager is waiting for it.',
    '数据源已超过 10 秒没有返回任何行，Forager 正在等待。',
  ],
  'run.waiting.target': [
    'The target has acknowledged no rows for over 10 seconds. Forager is waiting for it.',
    '目标已超过 10 秒没有确认任何行，Forager 正在等待。',
  ],
  'run.retrying': ['Retrying after an error: {{cause}}', '出错后正在重试：{{cause}}'],
  'run.bottleneck.pushBack': [
    'A server is throttling requests or is partly unavailable, so Forager has slowed down.',
    '服务器正在限流或部分不可用，Forager 已自动减速。',
  ],

  'check.count': [
    'The check failed: the target counts {{held}} rows where there should be {{written}}. A proxy or the server may have dropped or duplicated a request.',
    '校验失败：目标中有 {{held}} 行，应为 {{written}} 行。可能是代理或服务器丢弃或重复了请求。',
  ],
  'check.missing': [
    'The check failed: {{count}} of {{lookedUp}} rows that the target had accepted are not in it, such as {{key}}. Another writer may have removed them, a later change may hide them, or a proxy may have lost a request.',
    '校验失败：目标已接受的 {{lookedUp}} 个抽查行中有 {{count}} 行不存在，例如 {{key}}。它们可能被其他写入方删除、被更晚的变更遮盖，或是途中的代理丢失了请求。',
  ],
  'check.different': [
    'The check failed: {{count}} of {{lookedUp}} rows read back with other values, such as {{key}} in {{fields}}. Verify the job to list them all.',
    '校验失败：{{lookedUp}} 个抽查行中有 {{count}} 行读回的值不同，例如 {{key}} 的 {{fields}}。请校验任务以列出全部差异。',
  ],
  'check.undeleted': [
    'The check failed: {{count}} of {{lookedUp}} deleted rows are still in the target, such as {{key}}.',
    '校验失败：{{lookedUp}} 个已删除的抽查行中有 {{count}} 行仍在目标中，例如 {{key}}。',
  ],
  'check.notFound': [
    'No written row was found under its id, so the run could not be checked. The target may change ids or send records elsewhere.',
    '按 ID 未找到任何已写入的行，因此无法校验本次运行。目标可能会修改 ID 或将记录写往别处。',
  ],
  'check.notCompared': [
    'The target changes records on ingest, or does not return their values, so the check found the rows but compared no values.',
    '目标会在写入时修改记录或不返回其内容，因此校验只确认了行存在，未比较值。',
  ],
  'check.skipsInDoubt': [
    'Rows were retried after an error, and none was applied twice. The skipped count includes those that the first attempt had already applied.',
    '部分行在故障后被重发，没有行被重复应用。跳过的行数包括首次发送时已生效的行。',
  ],
  'check.allNull': [
    'These {{count}} fields were NULL in every row: {{fields}}. Check their names and the source.',
    '以下 {{count}} 个字段在所有行中均为 NULL：{{fields}}。请检查字段名和数据源。',
  ],
  'check.allNull_one': [
    '{{fields}} was NULL in every row. Check its name and the source.',
    '{{fields}} 在所有行中均为 NULL。请检查字段名和数据源。',
  ],
  'verify.noTarget': [
    'The target {{name}} does not exist, so every row is missing. Run the job first.',
    '目标 {{name}} 不存在，所有行均缺失。请先运行任务。',
  ],

  'summary.title': ['{{status}}: run {{run}}', '{{status}}：运行 {{run}}'],
  'summary.counts': [
    '{{read}} read: {{written}} written, {{rejected}} rejected, {{skipped}} skipped',
    '读取 {{read}} 行：写入 {{written}}，被拒 {{rejected}}，跳过 {{skipped}}',
  ],
  'summary.deleteCounts': [
    '{{read}} read: {{written}} deleted, {{rejected}} rejected, {{skipped}} skipped',
    '读取 {{read}} 行：删除 {{written}}，被拒 {{rejected}}，跳过 {{skipped}}',
  ],
  'summary.sourceAddress': ['Source server: {{address}}', '源服务器：{{address}}'],
  'summary.targetAddress': ['Target server: {{address}}', '目标服务器：{{address}}'],
  'summary.filter': ['Source {{name}}: {{value}}', '源 {{name}}：{{value}}'],
  'summary.rejectsDelivered': ['Run {{run}} has sent the rejected rows since.', '运行 {{run}} 此后已发送这些被拒行。'],
  'summary.rejectsPruned': [
    'The rejected rows were deleted at the end of the retention period.',
    '被拒行已在保留期结束时删除。',
  ],
  'summary.dryRun': ['A dry run: the rows that would be written count as skipped.', '试运行：将要写入的行计为跳过。'],
  'summary.overwritten': [
    '{{rows}} of the written rows replaced a record with the same key.',
    '写入的行中有 {{rows}} 行替换了键相同的记录。',
  ],
  'summary.counted': [
    'Verified: the target counted {{counted}}. Rows read back: {{lookedUp}}; compared by value: {{compared}}.',
    '已校验：目标计数为 {{counted}}；读回 {{lookedUp}} 行，其中 {{compared}} 行逐值比较。',
  ],
  'summary.lookedUp': [
    'Verified by sampling rows from every request. Looked up: {{lookedUp}}; compared by value: {{compared}}.',
    '已校验：从每个请求中抽查，共查找 {{lookedUp}} 行，其中 {{compared}} 行逐值比较。',
  ],
  'summary.timezone': ['Time zone: {{timezone}}', '时区：{{timezone}}'],
  'summary.retries': [
    'Retries: {{retries}} ({{throttled}} because of throttling)',
    '重试：{{retries}} 次（其中 {{throttled}} 次因限流）',
  ],
  'summary.rejects': ['Rejects: {{file}}', '被拒行：{{file}}'],
  'summary.warning': ['Warning: {{text}}', '警告：{{text}}'],
});
