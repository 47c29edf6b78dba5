import { applyAvroLimits } from '#shared/connectors/hive/avro-limits.ts';
import { type LogicalType, mapLeaves } from '#shared/model/logical-type.ts';
import type { TableDescription } from '../describe-table.ts';
import { findTableTextFormat } from './destination.ts';
import { applyTextLimits, parseTextFormat } from '#shared/connectors/hive/text-format.ts';

const withStringLimits = (type: LogicalType, limits: object) =>
  mapLeaves(type, (leaf) => (leaf.kind === 'string' ? { ...leaf, ...limits } : leaf));

/**
 * Returns `type` with the limits of the table's SerDe, so that the plan reports them and the converter rejects values
 * that violate the limits.
 */
export function applySerdeLimits(type: LogicalType, table: TableDescription): LogicalType {
  const { serde = '', inputFormat = '' } = table;
  const properties = { ...table.serdeProperties, ...table.properties };
  const textFormat = findTableTextFormat(table);
  if (textFormat) return applyTextLimits(type, textFormat);
  if (serde.endsWith('.AvroSerDe')) return applyAvroLimits(type);
  if (serde.endsWith('.ColumnarSerDe')) {
    // An RCFile serializes each value as delimited text, but needs no separators between rows or columns.
    const format = parseTextFormat(properties);
    return applyTextLimits(type, { ...format, separators: format.separators.with(0, ''), escapesLineBreaks: true });
  }
  if (serde.endsWith('.MultiDelimitSerDe')) {
    // On read, this SerDe replaces its multi-character delimiter with the default separator.
    const format = parseTextFormat({ ...properties, 'field.delim': '1' });
    return withStringLimits(applyTextLimits(type, format), { delimiter: properties['field.delim'] });
  }
  if (serde.includes('OpenCSV')) {
    // Without a custom escape character, this SerDe writes a backslash unescaped but reads it as an escape.
    const { escapeChar = '"' } = properties;
    return withStringLimits(type, { forbidden: escapeChar === '"' ? '\r\n\\' : '\r\n', nullIsEmpty: true });
  }
  // Every other text SerDe also ends a row at a line break, and only the JSON SerDes escape it.
  return inputFormat.endsWith('.TextInputFormat') && !/json/i.test(serde)
    ? withStringLimits(type, { forbidden: '\r\n' })
    : type;
}
