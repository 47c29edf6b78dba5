import type { Message } from '#shared/i18n/message.ts';
import type { SourceSpec, TargetSpec, WriteMode } from '#shared/model/job.ts';
import { isNested, isTime, type LogicalType, mapLeaves, TEXT } from '#shared/model/logical-type.ts';
import type { Dialect, TypeContext } from '../dialect.ts';
import { findFormatName, FORMAT_NAMES, FORMAT_PROPERTIES, isGzipPath } from './formats.ts';
import { parseDelimiter } from './settings.ts';
import { parseFileType, removeStoreConstraints, TYPE_NAMES, withNativeName } from './types.ts';

const MODES: readonly WriteMode[] = ['append', 'replace'];

/** An unknown format blocks the plan, so the fallback only affects what the editor displays. */
const getFormatProperties = (spec: TargetSpec<'file'>) => FORMAT_PROPERTIES[findFormatName(spec) ?? 'csv'];

/** Returns the error in the settings that both sides have, or undefined if there is none. */
export function checkFileSettings(spec: SourceSpec<'file'> | TargetSpec<'file'>): Message | undefined {
  const { file, delimiter } = spec;
  const formatName = findFormatName(spec);
  if (!formatName) return { code: 'file.unknownFormat', params: { file, formats: FORMAT_NAMES.join(', ') } };
  const { label, isText } = FORMAT_PROPERTIES[formatName];
  if (!isText && isGzipPath(file)) return { code: 'file.gzipUnsupported', params: { file, format: label } };
  if (delimiter !== undefined && !parseDelimiter(delimiter))
    return { code: 'file.invalidDelimiter', params: { delimiter } };
  return undefined;
}

function proposeType(type: LogicalType, { spec }: TypeContext<'file'>): LogicalType {
  const properties = getFormatProperties(spec);
  const baseType = properties.isFlat && isNested(type) ? TEXT : removeStoreConstraints(type);
  if (isNested(baseType)) return withNativeName(baseType);
  if (baseType.kind === 'string' && properties.isDelimited && spec.escapeFormulas !== false)
    return withNativeName({ kind: 'string', escapesFormulas: true });
  return withNativeName(properties.adaptScalarType?.(baseType) ?? baseType);
}

export const fileDialect: Dialect<'file'> = {
  store: 'file',
  label: 'File',
  capabilities: {
    modes: MODES,
    idStrategy: 'none',
    storesKeyAsField: true,
    supportsNestedPaths: false,
    fieldOptions: ['nulls'],
    queryLanguage: 'none',
  },
  metadata: {},
  typeNames: TYPE_NAMES,

  shouldFlatten: (type, spec) => type.kind === 'struct' && getFormatProperties(spec).isFlat,
  proposePath: (sourcePath) => [sourcePath.join('.') || 'field'],
  proposeMemberName: (name) => name,
  parsePath: (text) => [text],
  checkPath: (path) => (path.join('').trim() === '' ? { code: 'file.blankName' } : undefined),
  foldName: (name) => name,

  proposeType,
  parseType(text, _proposedType, context) {
    const type = parseFileType(text);
    return (
      type &&
      proposeType(
        mapLeaves(type, (leaf) => proposeType(leaf, context)),
        context,
      )
    );
  },
  // A column of an existing text file accepts any type. Only its date pattern must be preserved.
  fitType: (declaredType, sourceType) => (isTime(declaredType) && declaredType.formats ? declaredType : sourceType),

  getMappingRequirements(spec) {
    const { mode } = spec;
    const message: Message | undefined = MODES.includes(mode)
      ? checkFileSettings(spec)
      : { code: 'file.unsupportedMode', params: { mode } };
    return { findings: message ? [{ severity: 'blocked', message }] : [] };
  },
};
