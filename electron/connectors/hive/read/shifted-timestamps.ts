import { quoteIdentifier, quoteLiteral, quoteTable, type TableName } from '#shared/connectors/hive/sql.ts';
import { type SourceBatch, VALUE } from '#shared/model/batch.ts';
import { decodeText } from '#shared/values/bytes.ts';
import { SECONDS_PER_DAY } from '#shared/values/calendar.ts';
import { findLocalTimeOffset, type TimeZone } from '#shared/values/time-zone.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { describeTable, type TableDescription } from '../describe-table.ts';
import { containsType } from '../nested-types.ts';
import { findDependencies } from './dependencies.ts';
import type { SelectedField } from './projection.ts';
import type { Relation } from './relation.ts';

// Hive 1 and 2 parse a text file's TIMESTAMP in the JVM's time zone, so `02:30` in a daylight-saving gap is read as
// `03:30`. A time in the hour after a gap is accepted only if a query confirms that its files have no time in the gap.

/** An hour in a daylight-saving gap, and the hour as which Hive reads it. Both have the form `yyyy-MM-dd HH`. */
export interface HourShift {
  storedHour: string;
  readHour: string;
}

const DATE_TIME = /(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)/g;
const TEXT_SERDE = /LazySimple|MultiDelimit|Json|Regex|\.ColumnarSerDe/i;
const PROBE_TABLE = 'forager_gap_probe';

const formatHour = (localSeconds: number) => new Date(localSeconds * 1000).toISOString().slice(0, 13).replace('T', ' ');

/** Returns a shift for each date-time in `text` that a time in a daylight-saving gap of `zone` would be read as. */
export function findHourShifts(zone: TimeZone, text: string): HourShift[] {
  return [...text.matchAll(DATE_TIME)].flatMap(([, date, time]) => {
    const seconds = Date.parse(`${date}T${time}Z`) / 1000;
    if (Number.isNaN(seconds)) return [];
    const gapSeconds = zone.getOffset(seconds + SECONDS_PER_DAY) - zone.getOffset(seconds - SECONDS_PER_DAY);
    if (gapSeconds <= 0 || findLocalTimeOffset(zone, seconds - gapSeconds) !== undefined) return [];
    return { storedHour: formatHour(seconds - gapSeconds), readHour: formatHour(seconds) };
  });
}

/** Returns the directories of the files in which `table` may have a TIMESTAMP in `readHour`. */
async function listDirectories(
  session: HiveSession,
  table: TableName,
  { columns }: TableDescription,
  readHour: string,
) {
  const conditions = columns
    .filter(({ type }) => type.includes('timestamp'))
    .map(({ name, type }) =>
      type === 'timestamp'
        ? `substr(CAST(${quoteIdentifier(name)} AS STRING), 1, 13) = ${quoteLiteral(readHour)}`
        : `${quoteIdentifier(name)} IS NOT NULL`,
    );
  if (conditions.length === 0) return [];
  const rows = await session.queryRows(
    `SELECT DISTINCT regexp_replace(INPUT__FILE__NAME, '/[^/]*$', '') FROM ${quoteTable(table)} WHERE ${conditions.join(' OR ')}`,
  );
  return rows.map(([directory]) => directory!);
}

/** Searches the lines of `directory` for `storedHour`, through a temporary external table. */
async function hasStoredHour(
  session: HiveSession,
  { inputFormat = '', outputFormat = '' }: TableDescription,
  directory: string,
  storedHour: string,
): Promise<boolean> {
  const pattern = `${storedHour.replace(/(?<=[- ])0/g, '0?').replace(' ', '[ T]')}:`;
  await session.execute(
    `CREATE TEMPORARY EXTERNAL TABLE ${PROBE_TABLE} (line STRING) ROW FORMAT DELIMITED ` +
      `STORED AS INPUTFORMAT ${quoteLiteral(inputFormat)} OUTPUTFORMAT ${quoteLiteral(outputFormat)} ` +
      `LOCATION ${quoteLiteral(directory)} TBLPROPERTIES ('serialization.last.column.takes.rest' = 'true')`,
  );
  try {
    const query = `SELECT 1 FROM ${PROBE_TABLE} WHERE line RLIKE ${quoteLiteral(pattern)} LIMIT 1`;
    return (await session.queryRows(query)).length > 0;
  } finally {
    await session.execute(`DROP TABLE ${PROBE_TABLE}`);
  }
}

/** Returns false only if no text table that `relation` reads has a time that `shift` changes. */
export async function mayHaveShiftedTimes(
  session: HiveSession,
  relation: Relation,
  shift: HourShift,
): Promise<boolean> {
  const dependencies = await findDependencies(session, relation);
  if (!dependencies) return true;
  const searchTables = async () => {
    for (const table of dependencies.tables.filter(({ isView }) => !isView)) {
      const description = await describeTable(session, table);
      if (!description || !TEXT_SERDE.test(description.serde ?? '')) continue;
      for (const directory of await listDirectories(session, table, description, shift.readHour))
        if (await hasStoredHour(session, description, directory, shift.storedHour)) return true;
    }
    return false;
  };
  return ignoreServerError(searchTables(), true);
}

/** Adds a problem for each TIMESTAMP that may have been shifted. The cell retains its value, for a job that accepts it. */
export async function* rejectShiftedTimestamps(
  batches: AsyncIterable<SourceBatch>,
  members: SelectedField[],
  zone: TimeZone,
  mayBeShifted: (shift: HourShift) => Promise<boolean>,
): AsyncGenerator<SourceBatch> {
  const code = 'hive.read.skippedHour';
  const timestampFields = members.filter(({ type }) => containsType(type, ({ kind }) => kind === 'timestamp'));
  for await (const batch of batches) {
    for (const { name: field } of timestampFields) {
      const { data, starts, ends, states } = batch.columns.get(field)!;
      for (let row = 0; row < batch.rowCount; row++) {
        if (states[row] !== VALUE) continue;
        for (const shift of findHourShifts(zone, decodeText(data, starts[row], ends[row]))) {
          if (!(await mayBeShifted(shift))) continue;
          const params = { storedHour: shift.storedHour, readHour: shift.readHour, zone: zone.name, loss: code };
          (batch.problems ??= []).push({ row, field, reason: { code, params } });
          break;
        }
      }
    }
    yield batch;
  }
}
