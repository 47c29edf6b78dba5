import { parseHiveType } from '#shared/connectors/hive/types.ts';
import { createUniqueName } from '#shared/mapping/names.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { Finding } from '#shared/model/finding.ts';
import { TEXT } from '#shared/model/logical-type.ts';
import type { SourceField, SourceSchema } from '#shared/model/schema.ts';
import type { DeclaredColumn } from '../describe-table.ts';
import { isReadable, type SelectedField } from './projection.ts';

export interface SourceFields {
  schema: SourceSchema;
  /** The fields that can be read exactly. */
  readableFields: SelectedField[];
}

type FieldDeclaration = Pick<SourceField, 'name' | 'declaredAs'>;

/**
 * Builds the source schema from `columns`. `configuredColumns` is the job's column list, which names the columns by
 * position.
 */
export function buildSourceFields(columns: DeclaredColumn[], configuredColumns?: string[]): SourceFields {
  const declarations: FieldDeclaration[] = configuredColumns
    ? parseConfiguredColumns(configuredColumns, columns)
    : columns;
  const names = deduplicateNames(declarations.map(({ name }) => name));
  const findings: Finding[] = [];
  const readableFields: SelectedField[] = [];
  const fields = columns.map((column, index): SourceField => {
    const field = names[index]!;
    const { name, declaredAs } = declarations[index]!;
    if (field !== name) {
      findings.push({ severity: 'note', field, message: { code: 'hive.read.renamed', params: { name, field } } });
    }
    const type = parseHiveType(column.type);
    if (type && isReadable(type)) readableFields.push({ name: field, sourceColumn: column.name, type });
    else
      findings.push(
        createSkippableFinding(field, { code: 'hive.read.unreadableType', params: { field, type: column.type } }),
      );
    return { name: field, type: type ?? TEXT, ...(declaredAs && { declaredAs }) };
  });
  return { schema: { store: 'hive', fields, findings }, readableFields };
}

function parseConfiguredColumns(configuredColumns: string[], columns: DeclaredColumn[]): FieldDeclaration[] {
  const columnListParams = { given: configuredColumns.join(', '), found: columns.map(({ name }) => name).join(', ') };
  if (configuredColumns.length !== columns.length)
    throw new ForagerError('usage', 'hive.read.columnCount', columnListParams);
  return configuredColumns.map((entry) => {
    const [, quotedName, unquotedName, type] = /^(?:`((?:[^`]|``)+)`|([^\s`]+))(?:\s+(.+))?$/s.exec(entry.trim()) ?? [];
    const name = quotedName?.replaceAll('``', '`') ?? unquotedName;
    const declaredAs = type ? parseHiveType(type) : undefined;
    if (!name || (type && !declaredAs))
      throw new ForagerError('usage', 'hive.read.badColumn', { entry, ...columnListParams });
    return { name, declaredAs };
  });
}

function deduplicateNames(names: string[]): string[] {
  const usedNames = new Set(names);
  const seenNames = new Set<string>();
  return names.map((name) => {
    const uniqueName = seenNames.has(name) ? createUniqueName(name, (candidate) => usedNames.has(candidate)) : name;
    seenNames.add(name);
    usedNames.add(uniqueName);
    return uniqueName;
  });
}

/** Creates a finding that blocks the plan until `field` is skipped. */
export function createSkippableFinding(field: string, message: Finding['message']): Finding {
  return {
    severity: 'blocked',
    field,
    message,
    fix: { label: { code: 'hive.read.skipField' }, field: { skip: true } },
  };
}
