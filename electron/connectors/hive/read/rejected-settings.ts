import type { MessageCode } from '#shared/i18n/message.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { callsFunction } from '#shared/sql/terms.ts';
import { type BaseSettingName, getBaseSettings, isHiveBefore, ROW_CAP_SETTING } from '../client/server-kind.ts';
import { type HiveSession, type StatementOptions, ignoreServerError } from '../client/session.ts';
import { containsType } from '../nested-types.ts';
import { runsAsFetchTask } from './fetch-task.ts';
import type { SelectedField } from './projection.ts';

interface PlannedRead {
  session: HiveSession;
  statement: string;
  options: StatementOptions;
  members: SelectedField[];
}

/**
 * The effect of a rejected setting. `optional`: the result is unchanged, or the read throws. `compensated`: the function
 * named in the rule's comment compensates.
 */
type RejectedSettingRule =
  | 'optional'
  | 'compensated'
  | {
      /** `serverValue` is undefined if the server hides the setting. `serverValue` never equals the requested value. */
      shouldBlock: (plannedRead: PlannedRead, serverValue?: string) => boolean | Promise<boolean>;
      code?: MessageCode;
    };

const VECTOR_SERDE = 'hive.vectorized.use.vector.serde.deserialize';

/** `quoteLiteral` escapes `$`, so only the user's SQL can contain a variable. */
const VARIABLE_RULE: RejectedSettingRule = { shouldBlock: ({ statement }) => statement.includes('${') };
const ALWAYS_BLOCK_RULE: RejectedSettingRule = { shouldBlock: () => true };

async function isVectorSerdeUsed({ session, statement, options, members }: PlannedRead): Promise<boolean> {
  const isAffected = members.some(({ type }) => containsType(type, ({ kind }) => /binary|array|map/.test(kind)));
  if (!isAffected || isHiveBefore(session.server, 2, 2)) return false;
  const plan = await ignoreServerError(session.queryRows(`EXPLAIN VECTORIZATION ${statement}`, options), undefined);
  return plan?.flat().join('').includes(`${VECTOR_SERDE} IS true`) ?? true;
}

/** Only a job writes a result file. As TextFile, it is empty on Hive 4, and before that a line break starts a row. */
async function isTextResultLossy({ session, statement, options, members }: PlannedRead, serverValue?: string) {
  // The default is SequenceFile from Hive 2.1 on.
  if (serverValue === undefined && !isHiveBefore(session.server, 2, 1)) return false;
  const mayHaveLineBreaks = members.some(({ type }) =>
    containsType(type, ({ kind }) => /string|binary|json/.test(kind)),
  );
  if (!mayHaveLineBreaks && isHiveBefore(session.server, 4, 0)) return false;
  return !(await runsAsFetchTask(session, statement, options));
}

/** The key type makes a base setting without a rule a compile error. */
const REJECTED_SETTING_RULES: Record<BaseSettingName, RejectedSettingRule> = {
  'hive.variable.substitute': VARIABLE_RULE,
  // `getResultColumns` strips the table prefix.
  'hive.resultset.use.unique.column.names': 'compensated',
  // `countRows` uses an aggregate that cannot be computed from statistics. The user's aggregates may return stale
  // values.
  'hive.compute.query.using.stats': {
    shouldBlock: ({ statement }) => callsFunction(statement, ['COUNT', 'MIN', 'MAX', 'SUM']),
  },
  // `readRows` adds a LIMIT to a sorted subquery.
  'hive.remove.orderby.in.subquery': 'compensated',
  // `decodeRowSet` throws on a serialized result.
  'hive.server2.thrift.resultset.serialize.in.tasks': 'optional',
  [VECTOR_SERDE]: { shouldBlock: isVectorSerdeUsed },
  'hive.query.result.fileformat': { shouldBlock: isTextResultLossy, code: 'hive.read.splitsLines' },
  // `readRows` keeps the server's size threshold for fetch tasks.
  'hive.fetch.task.caching': 'compensated',

  'spark.sql.variable.substitute': VARIABLE_RULE,
  'spark.sql.thriftServer.incrementalCollect': 'optional',
  'kyuubi.operation.incremental.collect': 'optional',
  // If the server hides the value, a row limit may still be set in the SQL engine's configuration.
  [ROW_CAP_SETTING]: { shouldBlock: (_, serverValue) => !(Number(serverValue) <= 0), code: 'hive.read.capped' },
  // A truncated type does not parse, which blocks its field.
  'spark.sql.debug.maxToStringFields': 'optional',
  'spark.sql.datetime.java8API.enabled': {
    shouldBlock: ({ members }) => members.some(({ type }) => type.kind === 'date' || type.kind === 'timestamp'),
  },
  'spark.sql.files.ignoreCorruptFiles': ALWAYS_BLOCK_RULE,
  'spark.sql.files.ignoreMissingFiles': ALWAYS_BLOCK_RULE,

  ABORT_ON_ERROR: ALWAYS_BLOCK_RULE,
};

/**
 * Throws if the server rejected a base setting and the server's value for that setting could change the result of
 * `plannedRead`.
 */
export async function assertRejectedSettingsAreSafe(plannedRead: PlannedRead): Promise<void> {
  const { session } = plannedRead;
  for (const setting of (await session.rejectedSettings) as BaseSettingName[]) {
    const rule = REJECTED_SETTING_RULES[setting];
    if (typeof rule === 'string') continue;
    const value = getBaseSettings(session.server)[setting]!;
    const serverValue = await session.getSetting(setting);
    if (serverValue?.toLowerCase() !== value.toLowerCase() && (await rule.shouldBlock(plannedRead, serverValue)))
      throw new ForagerError('fatal', rule.code ?? 'hive.read.settingRefused', { setting, value });
  }
}
