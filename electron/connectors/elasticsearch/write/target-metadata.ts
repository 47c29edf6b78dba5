import {
  isObjectMapping,
  listMappingMembers,
  type Properties,
  toLogicalType,
} from '#shared/connectors/elasticsearch/field-types.ts';
import {
  replacePatternPlaceholders,
  parseIndexPattern,
  listPlaceholders,
} from '#shared/connectors/elasticsearch/index-pattern.ts';
import { isTime, type LogicalType, type Member } from '#shared/model/logical-type.ts';
import type { TargetSchema } from '#shared/model/schema.ts';
import { startsWithFormats } from '#shared/values/time-format.ts';
import type { SearchServer } from '../client/search-server.ts';
import type { IndexBody, Mappings } from '../index-info.ts';
import { type ExistingTarget, inspectTarget } from './inspect-target.ts';
import { findMapping } from './mapped-fields.ts';
import { findPatternTargets, listCoveringNames, readTargetBodies } from './pattern-targets.ts';
import type { ResolvedTemplate, Templates } from './templates.ts';

/** The server's metadata for a target name or index pattern. */
export interface TargetMetadata {
  isPattern: boolean;
  /** The target names that exist on the server. */
  names: string[];
  /** The subset of `names` that covers each of their indices once. */
  coveringNames: string[];
  /** The write index of each of `names`. It is empty for a pattern without fixed text. */
  indexBodies: (IndexBody & { name: string })[];
  /** The identity of the existing target. See `TargetSchema.datasetId`. */
  datasetId?: string;
  /** The named target, or the last existing target of the pattern. */
  existing?: ExistingTarget;
  /** The templates that would apply to a new index. Undefined if the target is a single name that exists. */
  resolvedTemplate?: ResolvedTemplate & { isReadable: boolean };
  /** The index definition that determines the field types. */
  base: IndexBody;
  isDataStream: boolean;
}

/** The logical type kinds that the server detects as each JSON type. */
const KINDS_BY_JSON_TYPE: Record<string, LogicalType['kind'][]> = {
  string: ['string'],
  long: ['integer'],
  double: ['float', 'decimal'],
  boolean: ['boolean'],
  date: ['date', 'timestamp', 'instant'],
};

/** Returns an example of the names that `pattern` produces, for resolving templates. */
function buildExampleName(pattern: string): string {
  const formatExampleDate = (format = 'x') =>
    format.replace(/[yYu]{4}/g, String(new Date().getFullYear())).replace(/[MdDHmsw]/g, '1');
  return parseIndexPattern(pattern)
    .map((part) => (typeof part === 'string' ? part : formatExampleDate(part.format)))
    .join('');
}

/** Returns the fields of both mappings. For a field that is in both mappings, `preferred` takes precedence. */
function mergeProperties(other: Properties = {}, preferred: Properties = {}): Properties {
  const merged = Object.entries(preferred).map(([name, mapping]) => {
    const members = Object.hasOwn(other, name) && isObjectMapping(mapping) ? other[name]!.properties : undefined;
    return [
      name,
      members ? { ...mapping, properties: mergeProperties(members, mapping.properties) } : mapping,
    ] as const;
  });
  return { ...other, ...Object.fromEntries(merged) };
}

const getCreationTime = ({ settings }: IndexBody) => Number(settings['index.creation_date']);
const getUuid = (body: IndexBody | undefined) => body?.settings['index.uuid'] as string | undefined;

export async function fetchTargetMetadata(
  server: SearchServer,
  index: string,
  getTemplates: () => Promise<Templates>,
): Promise<TargetMetadata> {
  const isPattern = listPlaceholders(index).length > 0;
  const targets = isPattern ? await findPatternTargets(server, index) : [];
  // A pattern with no fixed text matches every index, so none of its matches is relevant to this job.
  const relevantTargets = replacePatternPlaceholders(index, '') === '' ? [] : targets;
  const referenceName = isPattern ? relevantTargets.at(-1)?.name : index;
  const [existing, indexBodies] = await Promise.all([
    referenceName === undefined ? undefined : inspectTarget(server, referenceName),
    readTargetBodies(server, index, relevantTargets),
  ]);
  if (existing && !isPattern) {
    const isDataStream = existing.kind === 'stream';
    const datasetId = getUuid(existing);
    return {
      isPattern,
      names: [index],
      coveringNames: [index],
      indexBodies: [existing],
      datasetId,
      existing,
      base: existing,
      isDataStream,
    };
  }

  const templates = await getTemplates();
  const resolvedTemplate = {
    ...templates.resolveTemplate(referenceName ?? buildExampleName(index)),
    isReadable: templates.isReadable,
  };
  const properties = [...indexBodies, resolvedTemplate]
    .map(({ mappings }) => mappings.properties)
    .reduce((merged, indexProperties) => mergeProperties(merged, indexProperties));
  const base = existing ? { ...existing, mappings: { ...existing.mappings, properties } } : resolvedTemplate;
  const oldestUuid = indexBodies
    .toSorted((first, second) => getCreationTime(first) - getCreationTime(second))
    .map(getUuid)[0];
  return {
    isPattern,
    names: targets.map(({ name }) => name),
    coveringNames: listCoveringNames(targets),
    indexBodies,
    datasetId: oldestUuid && `${oldestUuid}/${index}`,
    existing,
    resolvedTemplate,
    base,
    isDataStream: existing ? existing.kind === 'stream' : resolvedTemplate.isDataStream,
  };
}

/** Returns the fields of the target, with `hasVaryingFormats` on each time that an index of a pattern parses differently. */
export function listTargetFields({ base, indexBodies }: Pick<TargetMetadata, 'base' | 'indexBodies'>): Member[] {
  const markMembers = (members: Member[], prefix: string): Member[] =>
    members.map(({ name, type }) => {
      if (type.kind === 'struct')
        return { name, type: { ...type, members: markMembers(type.members, `${prefix}${name}.`) } };
      if (!isTime(type)) return { name, type };
      const hasVaryingFormats = indexBodies.some(({ mappings }) => {
        const indexType = toLogicalType(findMapping(mappings.properties, prefix + name) ?? {});
        return isTime(indexType) && !startsWithFormats(indexType.formats!, type.formats!);
      });
      return { name, type: hasVaryingFormats ? { ...type, hasVaryingFormats } : type };
    });
  return markMembers(listMappingMembers(base.mappings.properties), '');
}

/**
 * Returns the dynamic templates that can be represented as a wildcard and type kinds. The server applies these
 * templates to new fields.
 */
export function listDynamicPatterns({ dynamic_templates = [] }: Mappings): NonNullable<TargetSchema['patterns']> {
  return dynamic_templates.flatMap((rule) => {
    const {
      mapping,
      match,
      path_match,
      match_mapping_type: jsonTypes = '*',
      ...otherConditions
    } = Object.values(rule)[0] ?? {};
    if (
      !mapping?.type ||
      /\{(name|dynamic_type)\}/.test(JSON.stringify(mapping)) ||
      Object.keys(otherConditions).length > 0
    )
      return [];
    const kinds = [jsonTypes]
      .flat()
      .flatMap((name) =>
        name === '*' ? Object.values(KINDS_BY_JSON_TYPE).flat() : (KINDS_BY_JSON_TYPE[name as string] ?? []),
      );
    const leaves = [match ?? '*'].flat() as string[];
    const names = path_match ? ([path_match].flat() as string[]) : leaves.flatMap((leaf) => [leaf, `*.${leaf}`]);
    const isRepresentable = kinds.length > 0 && !(path_match && match && match !== '*');
    return isRepresentable ? names.map((name) => ({ name, kinds, type: toLogicalType(mapping) })) : [];
  });
}
