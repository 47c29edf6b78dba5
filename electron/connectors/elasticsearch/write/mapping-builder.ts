import {
  getFieldMapping,
  type FieldMapping,
  isObjectMapping,
  type Properties,
} from '#shared/connectors/elasticsearch/field-types.ts';
import { getInnermostElementType, type Member } from '#shared/model/logical-type.ts';
import { formatPath, type Path } from '#shared/model/path.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { isResponseError } from '../client/response-error.ts';
import type { Settings } from '../index-info.ts';
import { findMapping } from './mapped-fields.ts';

const STORED_ONLY = { type: 'object', enabled: false };

/**
 * The fallbacks for each type that a server may lack, in order of preference. Each fallback stores the same `_source`.
 */
const FALLBACK_MAPPINGS = new Map<string, FieldMapping[]>([
  ['flattened', [{ type: 'flat_object' }, STORED_ONLY]],
  ['flat_object', [{ type: 'flattened' }, STORED_ONLY]],
  ['match_only_text', [{ type: 'text' }]],
  ['wildcard', [{ type: 'keyword' }]],
  ['constant_keyword', [{ type: 'keyword' }]],
]);

const UNKNOWN_TYPE_ERROR = /No handler for type \[(\w+)\]|mapper type \[(\w+)\] declared on field/;

const DEFAULT_LIMITS = { fields: 1000, depth: 20, nestedFields: 50 };

const isEnabledObject = (mapping: FieldMapping) => isObjectMapping(mapping) && mapping.enabled !== false;

/** Builds the mappings for a `WriteSchema`, using only types that the connected server supports. */
export class MappingBuilder {
  readonly #writeSchema: WriteSchema;
  readonly #analyzers: Map<string, string | undefined>;
  readonly #unsupportedTypes = new Set<string>();
  /** The fields that were mapped as stored but not searchable, because the server supports no better type. */
  readonly unsearchableFields = new Set<string>();

  constructor(writeSchema: WriteSchema) {
    this.#writeSchema = writeSchema;
    this.#analyzers = new Map(writeSchema.fields.map(({ path, analyzer }) => [formatPath(path), analyzer]));
  }

  /** Returns the mappings of the fields in the write schema that `existingProperties` lacks. */
  buildMissingProperties(existingProperties: Properties | undefined): Properties {
    return this.#buildProperties(this.#writeSchema.tree, existingProperties, []);
  }

  /**
   * Calls `sendRequest`, and retries with a fallback for each type that the server rejects. The supported types depend
   * on the server's distribution and plug-ins, and no API lists those types.
   */
  async sendWithFallback<Reply>(
    existingProperties: Properties | undefined,
    sendRequest: (missing: Properties) => Promise<Reply>,
  ): Promise<Reply> {
    for (;;) {
      try {
        return await sendRequest(this.buildMissingProperties(existingProperties));
      } catch (error) {
        const match = isResponseError(error, 400) ? UNKNOWN_TYPE_ERROR.exec(error.message) : null;
        const type = match?.[1] ?? match?.[2];
        if (type === undefined || !FALLBACK_MAPPINGS.has(type) || this.#unsupportedTypes.has(type)) throw error;
        this.#unsupportedTypes.add(type);
      }
    }
  }

  #buildProperties(members: Member[], existingProperties: Properties | undefined, parent: Path): Properties {
    return Object.fromEntries(
      members.flatMap(({ name, type }): [string, FieldMapping][] => {
        const path = [...parent, name];
        const element = getInnermostElementType(type);
        const existingMapping = findMapping(existingProperties, name);
        const mapping = existingMapping ?? this.#getSupportedMapping(getFieldMapping(type) ?? { type: 'object' }, path);
        const hasMembers = element.kind === 'struct' && isEnabledObject(mapping);
        const properties = hasMembers ? this.#buildProperties(element.members, existingMapping?.properties, path) : {};
        const { subobjects } = mapping;
        // The type of an existing object is repeated, or the server would interpret a `nested` object as a plain
        // object.
        if (Object.keys(properties).length > 0)
          return [
            [
              name,
              {
                ...(existingMapping
                  ? { type: mapping.type, ...(subobjects !== undefined && { subobjects }) }
                  : mapping),
                properties,
              },
            ],
          ];
        const analyzer = this.#analyzers.get(formatPath(path));
        return existingMapping ? [] : [[name, { ...mapping, ...(analyzer && { analyzer }) }]];
      }),
    );
  }

  #getSupportedMapping(mapping: FieldMapping, path: Path): FieldMapping {
    if (!this.#unsupportedTypes.has(mapping.type ?? '')) return mapping;
    const fallback = FALLBACK_MAPPINGS.get(mapping.type!)!.find(({ type }) => !this.#unsupportedTypes.has(type!))!;
    if (fallback === STORED_ONLY) this.unsearchableFields.add(formatPath(path));
    return fallback;
  }
}

export function countMappedFields(properties: Properties = {}): number {
  return Object.values(properties).reduce(
    (count, mapping) => count + 1 + countMappedFields(mapping.properties) + Object.keys(mapping.fields ?? {}).length,
    0,
  );
}

const getMappingDepth = (properties: Properties = {}): number =>
  Object.values(properties).reduce(
    (maxDepth, mapping) => Math.max(maxDepth, 1 + getMappingDepth(mapping.properties)),
    0,
  );

const countNestedFields = (properties: Properties = {}): number =>
  Object.values(properties).reduce(
    (count, mapping) => count + Number(mapping.type === 'nested') + countNestedFields(mapping.properties),
    0,
  );

/** Returns the settings that raise the limits on fields, depth and `nested` fields if `properties` reaches them. */
export function buildLimitSettings(properties: Properties, settings: Settings): Settings {
  const raiseLimit = (setting: string, size: number, limit: number) =>
    size >= Number(settings[setting] ?? limit) ? { [setting]: size + limit } : {};
  return {
    ...raiseLimit('index.mapping.total_fields.limit', countMappedFields(properties), DEFAULT_LIMITS.fields),
    ...raiseLimit('index.mapping.depth.limit', getMappingDepth(properties), DEFAULT_LIMITS.depth),
    ...raiseLimit('index.mapping.nested_fields.limit', countNestedFields(properties), DEFAULT_LIMITS.nestedFields),
  };
}
