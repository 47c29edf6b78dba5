import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { listMembers } from '#shared/mapping/source-tree.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { ColumnDefinition } from '../parse/statement.ts';
import { parseList, type HandlerSettings } from './handler-table.ts';

/** Returns a map from each Hive name in the setting `property` to its Elasticsearch field name. */
export function parseAliases(
  settings: HandlerSettings,
  columns: ColumnDefinition[],
  property: string,
): Map<string, string> {
  const aliases = new Map<string, string>();
  const types = columns.map(({ name, type }) => ({ name: name.toLowerCase(), type: parseHiveType(type)! }));
  const listNestedNames = (name: string, type: LogicalType): string[] => [
    name,
    ...listMembers(type).flatMap((member) => listNestedNames(member.name.toLowerCase(), member.type)),
  ];
  const declaredNames = new Set(types.flatMap(({ name, type }) => listNestedNames(name, type)));
  for (const pair of parseList(settings.getValue(property))) {
    const [, hiveName = pair, fieldName] = /^([^:]*):(.*)$/s.exec(pair)?.map((part) => part.trim()) ?? [];
    if (!fieldName || !declaredNames.has(hiveName.toLowerCase().split('.').at(-1)!))
      settings.addFinding(hiveName, 'misspelt', 'script.alias-without-column');
    else if (aliases.has(hiveName.toLowerCase())) settings.addFinding(hiveName, 'duplicate', 'script.set-twice');
    if (fieldName) aliases.set(hiveName.toLowerCase(), fieldName);
  }
  return aliases;
}

/**
 * Returns the Hive path and the Elasticsearch path of each aliased member of `type`. ES-Hadoop has one alias table for
 * all nesting levels.
 */
export function listAliasedMembers(
  type: LogicalType,
  hivePath: string,
  fieldPath: string,
  aliases: Map<string, string>,
): [hive: string, field: string][] {
  return listMembers(type).flatMap((member) => {
    const name = member.name.toLowerCase();
    const alias = (aliases.get(`${hivePath}.${name}`) ?? aliases.get(name))?.split('.').at(-1);
    const paths: [string, string] = [`${hivePath}.${name}`, `${fieldPath}.${alias ?? name}`];
    return [...(alias === undefined ? [] : [paths]), ...listAliasedMembers(member.type, ...paths, aliases)];
  });
}
