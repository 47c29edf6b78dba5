import { quoteLiteral } from '#shared/connectors/hive/sql.ts';

/**
 * Returns `zone` as an SQL literal. An offset gets the prefix `GMT`, because Hive does not recognize a bare offset and
 * treats an unknown zone as GMT.
 */
export const formatTimeZoneLiteral = (zone: string) => quoteLiteral(zone.replace(/^[+-]/, 'GMT$&'));

/** Matches the input of `textToTimestamp`: a date, an optional time with seconds, and an optional offset. */
export const TIMESTAMP_TEXT_PATTERN =
  '^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9:]{2,5})?)?$';
export const DATE_TEXT_PATTERN = '^[0-9]{4}-[0-9]{2}-[0-9]{2}$';

/**
 * SQL expressions that pass a time through ES-Hadoop as text. Its date conversion has only millisecond precision and
 * uses the time zone of the machine that runs the task. Export generates these expressions, and import recognizes the
 * same expressions.
 */
export const TIME_EXPRESSIONS = {
  timestampToText: {
    type: 'TIMESTAMP',
    toSql: (value: string, zone: string) =>
      `concat(regexp_replace(CAST(to_utc_timestamp(${value}, ${formatTimeZoneLiteral(zone)}) AS STRING), ' ', 'T'), 'Z')`,
  },
  dateToText: { type: 'DATE', toSql: (value: string) => `CAST(CAST(${value} AS DATE) AS STRING)` },
  textToTimestamp: {
    type: 'TIMESTAMP',
    toSql(value: string, zone: string) {
      const localDateTime = `CAST(regexp_replace(regexp_extract(${value}, '^.{10}([T ][0-9:.]+)?', 0), 'T', ' ') AS TIMESTAMP)`;
      const offset = `concat('GMT', regexp_extract(${value}, '^.{19}[0-9.]*([+-].*)', 1))`;
      return `from_utc_timestamp(to_utc_timestamp(${localDateTime}, ${offset}), ${formatTimeZoneLiteral(zone)})`;
    },
  },
  millisToTimestamp: {
    type: 'TIMESTAMP',
    toSql: (value: string, zone: string) =>
      `from_utc_timestamp(CAST(${value} AS BIGINT), ${formatTimeZoneLiteral(zone)})`,
  },
};

/** The name, or name prefix, of each handler column that only a row check reads. */
export const CHECK_COLUMN = 'forager_cell';
