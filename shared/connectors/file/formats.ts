import type { LogicalType } from '#shared/model/logical-type.ts';

export const FORMAT_NAMES = ['csv', 'tsv', 'xlsx', 'jsonl', 'parquet'] as const;

export type FormatName = (typeof FORMAT_NAMES)[number];

/** The properties of a format that the mapping and the GUI need. They require no I/O. */
export interface FormatProperties {
  label: string;
  /** Lower case, without the dot. The first one is the default. */
  extensions: readonly string[];
  /** Whether a cell holds one scalar, so that objects are flattened and arrays are JSON text. */
  isFlat: boolean;
  /** Whether the file is a sequence of text records, which supports `append` and gzip compression. */
  isText: boolean;
  /** Whether the format has the `delimiter`, `bom` and `escapeFormulas` settings. */
  isDelimited?: boolean;
  /** Returns the type in which the format stores a scalar `type`, with the format's limits. The default is `type`. */
  adaptScalarType?(type: LogicalType): LogicalType;
}

export const FORMAT_PROPERTIES: Record<FormatName, FormatProperties> = {
  csv: { label: 'CSV', extensions: ['csv'], isFlat: true, isText: true, isDelimited: true },
  tsv: { label: 'TSV', extensions: ['tsv', 'tab'], isFlat: true, isText: true, isDelimited: true },
  xlsx: { label: 'Excel', extensions: ['xlsx'], isFlat: true, isText: false },
  jsonl: { label: 'JSON Lines', extensions: ['jsonl', 'ndjson', 'json'], isFlat: false, isText: true },
  parquet: {
    label: 'Parquet',
    extensions: ['parquet'],
    isFlat: false,
    isText: false,
    // A binary float does not preserve the digits of its text.
    adaptScalarType: (type) => (type.kind === 'float' ? { kind: 'float', bits: type.bits } : type),
  },
};

export const isGzipPath = (path: string): boolean => /\.gz$/i.test(path);

/** Returns the lower-case extension of `path`, ignoring `.gz`. It is empty if there is none. */
export const getExtension = (path: string): string => /\.(\w+?)(\.gz)?$/i.exec(path)?.[1]!.toLowerCase() ?? '';

/** Returns `format`, or else the format that the extension of `file` implies, or else undefined. */
export function findFormatName({ file, format }: { file: string; format?: FormatName }): FormatName | undefined {
  return format ?? FORMAT_NAMES.find((name) => FORMAT_PROPERTIES[name].extensions.includes(getExtension(file)));
}
