import type { FieldEntry } from '#shared/model/job.ts';
import type { SelectItem } from '../parse/select.ts';
import type { ColumnDefinition } from '../parse/statement.ts';
import type { HandlerTable } from './handler-table.ts';
import { isExactNumericType, isFractionalType } from './implicit-casts.ts';

type SourceImport = ReturnType<HandlerTable['buildSource']>;

/**
 * Returns the field entries for the select list `items` over a handler table, or undefined if an item references a
 * missing column. The items map by position to `targetColumns`, or to the columns in `targetNames`.
 */
export function mapSelectItems(
  columns: ColumnDefinition[],
  buildSource: () => SourceImport,
  items: SelectItem[],
  targetColumns?: ColumnDefinition[],
  targetNames?: string[],
): FieldEntry[] | undefined {
  const expandedItems = items.flatMap((item): SelectItem[] =>
    item.column === '*' ? columns.map(({ name }) => ({ column: name.toLowerCase() })) : [item],
  );
  const findColumn = (item: SelectItem) => columns.find(({ name }) => name.toLowerCase() === item.column);
  const isUsable = (item: SelectItem) =>
    item.constant !== undefined ||
    (item.separator === undefined ? findColumn(item) : findColumn(item)?.type.startsWith('ARRAY'));
  if (
    !expandedItems.every(isUsable) ||
    expandedItems.length !== ((targetColumns ?? targetNames)?.length ?? expandedItems.length)
  )
    return undefined;
  // A field has one type, so it cannot express a CAST followed by the conversion to another column type.
  const isConvertedTwice = ({ cast, timezone }: SelectItem, index: number) =>
    cast !== undefined && timezone === undefined && cast !== (targetColumns?.[index]!.type ?? cast);
  // A field's `type` rejects the fraction that Hive rounds or truncates.
  const dropsFraction = (item: SelectItem, index: number) => {
    const [sourceType = '', type = sourceType] = [findColumn(item)?.type, item.cast ?? targetColumns?.[index]!.type];
    return sourceType !== type && isFractionalType(sourceType) && isExactNumericType(type);
  };
  if (expandedItems.some((item, index) => isConvertedTwice(item, index) || dropsFraction(item, index)))
    return undefined;
  const { listFieldEntries } = buildSource();
  return expandedItems.flatMap((item, index): FieldEntry[] => {
    const isColumn = item.separator === undefined && item.cast === undefined;
    const to =
      targetColumns?.[index]!.name.toLowerCase() ??
      targetNames?.[index] ??
      item.alias ??
      ((isColumn && item.column) || `_c${index}`);
    if (item.constant !== undefined)
      return [{ to, type: targetColumns?.[index]!.type, transforms: [{ constant: item.constant }] }];
    const column = findColumn(item)!;
    const [columnEntry, ...memberEntries] = listFieldEntries(column);
    const type = targetColumns?.[index]!.type ?? item.cast ?? (item.separator === undefined ? column.type : 'STRING');
    const joinOptions = item.separator === undefined ? {} : ({ shape: 'join', separator: item.separator } as const);
    return columnEntry ? [{ from: columnEntry.from, to, type, ...columnEntry, ...joinOptions }, ...memberEntries] : [];
  });
}
