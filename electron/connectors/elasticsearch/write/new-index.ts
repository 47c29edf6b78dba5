import type { Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import { serializeOrigins } from '#shared/formats/origins.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import { deepMerge, flattenSettings, type IndexBody, type Mappings, type Settings } from '../index-info.ts';
import { withIndexMarker } from '../index-marker.ts';
import { getAnalysisToCopy } from './copy-analyzers.ts';
import { isCoveredBy } from './mapped-fields.ts';
import { buildLimitSettings } from './mapping-builder.ts';

/** Matches the settings that are specific to one index instance, which a copy cannot or must not have. */
const NON_COPYABLE_SETTING =
  /^index\.(uuid|history\.uuid|creation_date|provided_name|version\.|resize\.|shrink\.|blocks\.|frozen|search\.throttled|verified_|routing\.allocation\.initial_recovery|lifecycle\.indexing_complete|remote_store\.|store\.snapshot\.)/;

export const getCopyableSettings = (settings: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => !NON_COPYABLE_SETTING.test(name)));

interface NewIndexOptions {
  spec: TargetSpec<'elasticsearch'>;
  /** The base definition: the resolved templates, or the index that is replaced. */
  base: IndexBody;
  /** The fields that `base` lacks. */
  addedProperties: Properties;
  writeSchema: WriteSchema;
  /** The id of the run that creates the index. Undefined for a plan. */
  runId?: string;
}

/** Returns whether `properties` has a value and a member under one name, such as `time` and `time.max`. */
function needsLiteralDots(properties: Properties): boolean {
  const names = new Set(Object.keys(properties));
  return names.values().some((name) => name.includes('.') && isCoveredBy(names, name.slice(0, name.lastIndexOf('.'))));
}

/**
 * Returns the body of the create-index request. The server applies templates itself, so an ordinary new index declares
 * only its additions. A staging index has a different name, so it declares everything explicitly.
 */
export function buildNewIndexBody({ spec, base, addedProperties, writeSchema, runId }: NewIndexOptions): {
  settings: Settings;
  mappings: Mappings;
} {
  const inheritsBase = spec.mode === 'replace';
  const properties = deepMerge(base.mappings.properties ?? {}, addedProperties);
  const marker = runId === undefined ? undefined : { runId, origins: serializeOrigins(writeSchema.origins) };
  const requestedSettings = flattenSettings(spec.settings);
  return {
    settings: {
      ...(inheritsBase && getCopyableSettings(base.settings)),
      ...buildLimitSettings(properties, base.settings),
      ...getAnalysisToCopy(writeSchema, addedProperties, base.mappings.properties, {
        ...base.settings,
        ...requestedSettings,
      }),
      ...requestedSettings,
    },
    mappings: {
      ...(needsLiteralDots(addedProperties) && { subobjects: false }),
      ...(inheritsBase && base.mappings),
      // In some versions this value replaces a template's `_meta`.
      _meta: marker && withIndexMarker(base.mappings, marker),
      properties: inheritsBase ? properties : addedProperties,
    },
  };
}
