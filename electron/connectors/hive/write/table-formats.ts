import type { WriteMode } from '#shared/model/job.ts';
import type { HiveServer } from '../client/server-kind.ts';
import type { TableDescription } from '../describe-table.ts';
import { LAZY_SIMPLE_SERDE } from '#shared/connectors/hive/text-format.ts';

// The allow-list of table formats for which every reader returns the rows that an INSERT wrote.

const HIVE_PACKAGE = 'org.apache.hadoop.hive';

const FILE_FORMATS = [
  {
    inputFormat: `${HIVE_PACKAGE}.ql.io.orc.OrcInputFormat`,
    outputFormats: [`${HIVE_PACKAGE}.ql.io.orc.OrcOutputFormat`],
    serdes: [`${HIVE_PACKAGE}.ql.io.orc.OrcSerde`],
  },
  {
    inputFormat: `${HIVE_PACKAGE}.ql.io.parquet.MapredParquetInputFormat`,
    outputFormats: [`${HIVE_PACKAGE}.ql.io.parquet.MapredParquetOutputFormat`],
    serdes: [`${HIVE_PACKAGE}.ql.io.parquet.serde.ParquetHiveSerDe`],
  },
  {
    inputFormat: `${HIVE_PACKAGE}.ql.io.avro.AvroContainerInputFormat`,
    outputFormats: [`${HIVE_PACKAGE}.ql.io.avro.AvroContainerOutputFormat`],
    serdes: [`${HIVE_PACKAGE}.serde2.avro.AvroSerDe`],
  },
  {
    inputFormat: `${HIVE_PACKAGE}.ql.io.RCFileInputFormat`,
    outputFormats: [`${HIVE_PACKAGE}.ql.io.RCFileOutputFormat`],
    serdes: [
      `${HIVE_PACKAGE}.serde2.columnar.ColumnarSerDe`,
      `${HIVE_PACKAGE}.serde2.columnar.LazyBinaryColumnarSerDe`,
    ],
  },
  {
    inputFormat: 'org.apache.hadoop.mapred.SequenceFileInputFormat',
    outputFormats: [
      `${HIVE_PACKAGE}.ql.io.HiveSequenceFileOutputFormat`,
      'org.apache.hadoop.mapred.SequenceFileOutputFormat',
    ],
    serdes: [LAZY_SIMPLE_SERDE, `${HIVE_PACKAGE}.serde2.lazybinary.LazyBinarySerDe`],
  },
  {
    inputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
    outputFormats: [
      `${HIVE_PACKAGE}.ql.io.HiveIgnoreKeyTextOutputFormat`,
      `${HIVE_PACKAGE}.ql.io.IgnoreKeyTextOutputFormat`,
    ],
    serdes: [
      LAZY_SIMPLE_SERDE,
      `${HIVE_PACKAGE}.serde2.OpenCSVSerde`,
      `${HIVE_PACKAGE}.serde2.MultiDelimitSerDe`,
      `${HIVE_PACKAGE}.contrib.serde2.MultiDelimitSerDe`,
      `${HIVE_PACKAGE}.serde2.JsonSerDe`,
      'org.apache.hive.hcatalog.data.JsonSerDe',
      'org.openx.data.jsonserde.JsonSerDe',
    ],
  },
];

/** The supported values, in lower case, of properties that change how files are found or parsed. */
const SUPPORTED_PROPERTY_VALUES: Record<string, string[]> = {
  table_type: [],
  metadata_location: [],
  'spark.sql.sources.provider': ['hive'],
  'spark.sql.sources.schema.numBuckets': [],
  transactional_properties: ['default', 'insert_only'],
  'textinputformat.record.delimiter': ['\n'],
  'hive.serialization.decode.binary.as.base64': ['true'],
};

const ICEBERG_HANDLER = 'org.apache.iceberg.mr.hive.HiveIcebergStorageHandler';
const SPARK_FILE_PROVIDERS = ['orc', 'parquet'];
const SPARK_APPEND_PROVIDERS = ['delta', 'iceberg'];

/** Returns the first feature of `table` that is not on the allow-list for `mode`, or undefined if there is none. */
export function findUnsupportedFeature(
  table: TableDescription,
  server: HiveServer,
  mode: WriteMode,
): string | undefined {
  const { serde = '', inputFormat = '', outputFormat = '', provider = 'hive' } = table;
  const properties = { ...table.serdeProperties, ...table.properties };
  const handler = properties.storage_handler;
  if (handler) return handler === ICEBERG_HANDLER && mode === 'append' ? undefined : `storage_handler=${handler}`;
  if (server.sqlEngine === 'spark' && provider !== 'hive') {
    const providers = [...SPARK_FILE_PROVIDERS, ...(mode === 'append' ? SPARK_APPEND_PROVIDERS : [])];
    return providers.includes(provider.toLowerCase()) ? undefined : `USING ${provider}`;
  }

  for (const [name, supportedValues] of Object.entries(SUPPORTED_PROPERTY_VALUES)) {
    const value = properties[name];
    if (value !== undefined && !supportedValues.includes(value.toLowerCase())) return `${name}=${value}`;
  }
  const format = FILE_FORMATS.find((candidate) => candidate.inputFormat === inputFormat);
  if (!format) return `INPUTFORMAT ${inputFormat}`;
  if (!format.outputFormats.includes(outputFormat)) return `OUTPUTFORMAT ${outputFormat}`;
  return format.serdes.includes(serde) ? undefined : `SERDE ${serde}`;
}
