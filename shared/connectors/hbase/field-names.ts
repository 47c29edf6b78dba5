import { formatEscapedBytes, parseEscapedBytes } from './byte-text.ts';

export const ROW_KEY = ':key';
export const CELL_TIMESTAMP = ':timestamp';
export const DEFAULT_FAMILY = 'cf';

/**
 * The cells that a field denotes: the column `qualifier`, or with `isMap` all columns whose qualifier has that prefix.
 */
interface CellName {
  family: string;
  qualifier: string;
  isMap: boolean;
}

/**
 * Parses `family:qualifier`, `family:` or `family:prefix.*`. Returns undefined for metadata names, which have no
 * family.
 */
export function parseCellName(name: string): CellName | undefined {
  const colonIndex = name.indexOf(':');
  if (colonIndex <= 0) return undefined;
  const qualifier = name.slice(colonIndex + 1);
  const isMap = qualifier === '' || qualifier.endsWith('.*');
  return { family: name.slice(0, colonIndex), qualifier: isMap ? qualifier.slice(0, -2) : qualifier, isMap };
}

/** Returns the field name of one column. A trailing `.*` is escaped, because it would denote every qualifier with that prefix. */
export const formatColumnName = (family: string, qualifier: Uint8Array): string =>
  `${family}:${formatEscapedBytes(qualifier).replace(/\.\*$/, '.\\x2A')}`;

/** Returns `name` as a scan reports it. A byte of a qualifier can be written both literally and as an escape. */
export function normalizeCellName(name: string): string {
  const cell = /[\p{Cc}\\]/u.test(name) ? parseCellName(name) : undefined;
  if (!cell) return name;
  return formatColumnName(cell.family, parseEscapedBytes(cell.qualifier)) + (cell.isMap ? '.*' : '');
}

export const isMapField = (name: string): boolean => parseCellName(name)?.isMap ?? false;

/** Whether `family` is a valid name. HBase uses it as a directory name, which restricts its characters. */
export const isValidFamilyName = (family: string): boolean =>
  /^[^.\p{Cc}:\\/][^\p{Cc}:\\/]*$/u.test(family) && family !== 'recovered.edits';
