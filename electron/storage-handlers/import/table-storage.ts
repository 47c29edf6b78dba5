import { LAZY_SIMPLE_SERDE } from '#shared/connectors/hive/text-format.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { CreateTable } from '../parse/statement.ts';
import { HIVE_INTERNAL_PROPERTY_PATTERN, isFreeFormProperty } from './handler-table.ts';

type StorageSettings = Pick<TargetSpec<'hive'>, 'format' | 'serdeProperties' | 'settings' | 'location'>;

const HIVE_IO = 'org.apache.hadoop.hive.ql.io';
/** The names and classes of each file format that a job can create. */
const FORMAT_NAMES = {
  orc: ['orc', 'orcfile', ...['InputFormat', 'OutputFormat', 'Serde'].map((name) => `${HIVE_IO}.orc.Orc${name}`)],
  parquet: [
    ...['parquet', 'parquetfile', `${HIVE_IO}.parquet.serde.ParquetHiveSerDe`],
    ...['Input', 'Output'].map((name) => `${HIVE_IO}.parquet.MapredParquet${name}Format`),
  ],
  avro: [
    ...['avro', 'avrofile', 'org.apache.hadoop.hive.serde2.avro.AvroSerDe'],
    ...['Input', 'Output'].map((name) => `${HIVE_IO}.avro.AvroContainer${name}Format`),
  ],
  text: [
    'textfile',
    LAZY_SIMPLE_SERDE,
    'org.apache.hadoop.mapred.TextInputFormat',
    `${HIVE_IO}.HiveIgnoreKeyTextOutputFormat`,
  ],
};
const TEXT_PROPERTY_PATTERN =
  /^((field|line|escape|collection|colelction|mapkey)\.delim|serialization\.(format|null\.format|escape\.crlf)|timestamp\.formats)$/;
/** The allow-list of table properties that a job passes to a new table. None changes the rows that the table returns. */
const TABLE_PROPERTY_PATTERN =
  /^(orc\.(compress|stripe|row\.index|create\.index|bloom).*|parquet\.(compression|block\.size|page\.size)|avro\.output\.codec|transactional(_properties)?|auto\.purge|comment)$/i;

function findFormat(name: string): StorageSettings['format'] {
  const isListed = (names: string[]) => names.some((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return (Object.keys(FORMAT_NAMES) as (keyof typeof FORMAT_NAMES)[]).find((format) => isListed(FORMAT_NAMES[format]));
}

const toRecord = (properties: { name: string; value: string }[]) =>
  Object.fromEntries(properties.map(({ name, value }) => [name, value]));

/**
 * Returns the target settings that create the table in `definition`, and the clauses and properties that they do not
 * reproduce.
 */
export function importTableStorage(definition: CreateTable): { storage: StorageSettings; unsupported: string[] } {
  const { storedAs, outputFormat, serde, location, modifiers, properties } = definition;
  const unsupported = [...definition.unsupportedClauses];
  const textProperties = properties.filter(({ name }) => TEXT_PROPERTY_PATTERN.test(name));
  // Other programs may read the files of such a table, so it gets Hive's default format and no additional escaping.
  const hasFixedFormat = textProperties.length > 0 || location !== undefined || serde !== undefined;
  const defaultFormat = hasFixedFormat ? 'text' : undefined;
  const format = storedAs === undefined ? defaultFormat : findFormat(storedAs);
  if ((storedAs !== undefined && !format) || (outputFormat !== undefined && findFormat(outputFormat) !== format))
    unsupported.push('STORED AS');
  if (serde !== undefined && (!format || findFormat(serde) !== format)) unsupported.push('ROW FORMAT SERDE');
  if (modifiers.includes('external') && location === undefined) unsupported.push('EXTERNAL');
  if (definition.like && definition.columns.length === 0) unsupported.push('LIKE');

  const tableProperties = properties.filter(({ name }) => TABLE_PROPERTY_PATTERN.test(name));
  if (modifiers.includes('transactional')) tableProperties.push({ name: 'transactional', value: 'true', offset: 0 });
  const isKnownProperty = (name: string) =>
    [TEXT_PROPERTY_PATTERN, TABLE_PROPERTY_PATTERN, HIVE_INTERNAL_PROPERTY_PATTERN].some((pattern) =>
      pattern.test(name),
    );
  for (const { name } of properties) if (!isKnownProperty(name) && !isFreeFormProperty(name)) unsupported.push(name);
  return {
    storage: {
      format,
      serdeProperties:
        format === 'text' && hasFixedFormat ? { 'serialization.format': '1', ...toRecord(textProperties) } : undefined,
      settings: tableProperties.length > 0 ? toRecord(tableProperties) : undefined,
      location,
    },
    unsupported,
  };
}
