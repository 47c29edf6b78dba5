import { expect, test, vi } from 'vitest';
import { SCALARS } from '#shared/connectors/hive/types.ts';
import { createServerError } from '../client/server-error.ts';
import { ROW_CAP_SETTING } from '../client/server-kind.ts';
import { readRows } from './read-rows.ts';

const SPARK = { sqlEngine: 'spark', major: 3, minor: 5 };
const HIVE = { sqlEngine: 'hive', major: 4, minor: 0 };
const FILE_FORMAT = 'hive.query.result.fileformat';

test.each([
  [SPARK, ROW_CAP_SETTING, '1000', 'true', 'hive.read.capped'],
  [SPARK, ROW_CAP_SETTING, undefined, 'true', 'hive.read.capped'],
  [SPARK, ROW_CAP_SETTING, '-1', 'true', 'queried'],
  [SPARK, 'spark.sql.files.ignoreCorruptFiles', 'true', 'true', 'hive.read.settingRefused'],
  [SPARK, 'spark.sql.files.ignoreCorruptFiles', 'FALSE', 'true', 'queried'],
  [SPARK, 'spark.sql.datetime.java8API.enabled', 'false', 'true', 'hive.read.settingRefused'],
  [HIVE, FILE_FORMAT, 'TextFile', 'true', 'hive.read.splitsLines'],
  [HIVE, FILE_FORMAT, undefined, 'true', 'queried'],
  [{ ...HIVE, major: 1 }, FILE_FORMAT, undefined, 'true', 'queried'],
  [HIVE, 'hive.variable.substitute', 'true', "a = '${env:HOME}'", 'hive.read.settingRefused'],
  [HIVE, 'hive.variable.substitute', 'true', "a = '$'", 'queried'],
  [HIVE, 'hive.compute.query.using.stats', 'true', 'a = (SELECT max(a) FROM u)', 'hive.read.settingRefused'],
])(
  'server %j rejects %s and reports the value %s, with the filter %s: %s',
  async (server, setting, value, filter, expectedError) => {
    const session = {
      server,
      rejectedSettings: Promise.resolve([setting]),
      getSetting: async (name) => (name === setting ? value : undefined),
      queryRows: async () => [['"Stage-0" "Stage-1"']],
      startQuery: () => Promise.reject(new Error('queried')),
    };
    const sessions = { acquire: async () => session, release: () => undefined };
    const members = [{ name: 'day', type: SCALARS.DATE }];
    const rows = readRows(sessions, { relation: { table: 't', conditions: [filter] }, members });
    await expect(rows.next()).rejects.toThrow(expectedError);
  },
);

test.each([
  [{ isTransactional: false }, 'more', 'execution-failed'],
  [{ isTransactional: true }, 'more', 'cursor-expired'],
  [{ isTransactional: true, requiresJob: true }, 'none', 'cursor-expired'],
])('on Hive 3, %j uses the fetch conversion %s, and a deleted file is %s', async (flags, conversion, reason) => {
  const errorMessage = 'java.io.IOException: java.io.FileNotFoundException: File does not exist: /t/delta_1_1';
  const error = createServerError({ errorMessage }, { connection: {}, secrets: {} });
  const startQuery = vi.fn(async () => ({ fetchRows: () => Promise.reject(error), close: async () => undefined }));
  const session = {
    server: { ...HIVE, major: 3 },
    rejectedSettings: Promise.resolve([]),
    startQuery,
    close: () => undefined,
  };
  const sessions = { acquire: async () => session, release: () => undefined, context: { signal: {} } };
  const request = { relation: { table: 't', conditions: [] }, members: [], scanExtent: 'all', ...flags };
  await expect(readRows(sessions, request).next()).rejects.toMatchObject({ reason });
  expect(startQuery.mock.calls[0][1].statementSettings['hive.fetch.task.conversion']).toBe(conversion);
});
