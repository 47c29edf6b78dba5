import { type FieldMapping, toLogicalType } from '#shared/connectors/elasticsearch/field-types.ts';
import type { WriteMode } from '#shared/model/job.ts';
import { isNested } from '#shared/model/logical-type.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import type { IndexBody } from '../index-info.ts';
import { isMergingMode } from './bulk-outcomes.ts';
import { isCoveredBy, listIndexedMappings, listMappedFields, listWrittenFields } from './mapped-fields.ts';

// Each list names the features whose effect on a write is known and handled. Any other feature blocks the plan.

const toSet = (names: string) => new Set(names.trim().split(/\s+/));

const ROOT_PARAMETERS = toSet(`
  properties dynamic dynamic_templates dynamic_date_formats date_detection numeric_detection enabled subobjects runtime
  derived composite _meta _source _routing _size _field_names _all _data_stream_timestamp`);

const SOURCE_PARAMETERS = toSet(`
  enabled includes excludes mode recovery_source_enabled recovery_source_includes recovery_source_excludes`);

const FIELD_PARAMETERS = toSet(`
  type fields copy_to meta index store doc_values norms boost similarity index_options index_prefixes index_phrases
  analyzer search_analyzer search_quote_analyzer normalizer normalizer_skip_store_original_value term_vector
  position_increment_gap fielddata fielddata_frequency_filter eager_global_ordinals split_queries_on_whitespace
  use_similarity null_value ignore_above ignore_malformed coerce format locale print_format scaling_factor value
  max_shingle_size enable_position_increments positive_score_impact time_series_dimension time_series_metric
  synthetic_source_keep skip_list script on_script_error inference_id search_inference_id model_settings
  chunking_settings disable_templating rules language country variant strength decomposition alternate case_level
  case_first numeric variable_top hiragana_quaternary_mode`);

/**
 * The first segment after `index.` in the names of the settings that do not change how a document is stored or
 * addressed.
 */
const SETTING_GROUPS = toSet(`
  allocation analysis analyze append_only archived auto_expand_replicas auto_force_merge blocks
  bloom_filter_for_id_field check_on_startup check_pending_flush codec composite_index compound_format context
  creation_date creation_date_string data_path default_pipeline dense_vector derived_source disk downsample
  fast_refresh fielddata final_pipeline flush_after_merge force_memory_term_dictionary format frozen gc_deletes hidden
  highlight history indexing indexing_slowlog knn lifecycle load_fixed_bitset_filters_eagerly logsdb look_ahead_time
  look_back_time mapper mapping merge merge_on_flush number_of_replicas number_of_routing_shards
  number_of_search_replicas number_of_shards opendistro optimize_auto_generated_id optimize_doc_id_lookup
  override_write_load_forecast percolator plugins priority provided_name queries query query_string recovery
  refresh_interval remote_store replication requests resize rollup routing routing_partition_size routing_path search
  searchable_snapshot segment_replication shard shard_limit shrink similarity soft_deletes sort store time_series
  top_metrics_max_size translog unassigned unreferenced_file_cleanup use_compound_file
  use_time_series_doc_values_format uuid verified_before_close verified_read_only version warmer write
  write_load_forecast xpack`);

/**
 * The supported values of each restricted setting. A time-series index is unsupported, because it derives its own ids
 * and routing.
 */
const SETTING_VALUES = new Map([
  ['index.mode', toSet('standard logsdb lookup')],
  ['index.mapping.source.mode', toSet('stored synthetic')],
  ['index.xpack.ccr.following_index', toSet('false')],
  ['index.source_only', toSet('false')],
]);

function listUnsupportedSettings({ settings }: IndexBody): string[] {
  return Object.entries(settings).flatMap(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    const values = SETTING_VALUES.get(name);
    if (values) return values.has(text.toLowerCase()) ? [] : `${name}=${text}`;
    const group = name.split('.')[1]!;
    return SETTING_GROUPS.has(group) || group.startsWith('max_') ? [] : name;
  });
}

const listUnknownKeys = (object: object, knownKeys: Set<string>, prefix: string) =>
  Object.keys(object).flatMap((key) => (knownKeys.has(key) ? [] : prefix + key));

/**
 * Returns the names of the settings and mapping parameters of an index that a write in `mode` does not handle. A
 * delete depends only on settings, an index request also on the written fields, and a merge on every field.
 */
export function listUnsupportedFeatures(mode: WriteMode, writeSchema: WriteSchema, body: IndexBody): string[] {
  const settings = listUnsupportedSettings(body);
  if (mode === 'delete') return settings;
  const { mappings } = body;
  const writtenNames = new Set(listWrittenFields(writeSchema).map(({ name }) => name));
  // An object-valued type, such as a vector or a shape, is stored verbatim whatever its parameters are.
  const isScalar = (mapping: FieldMapping) => !isNested(toLogicalType(mapping));
  const parameters = listMappedFields(mappings.properties)
    .filter(({ name }) => isMergingMode(mode) || isCoveredBy(writtenNames, name))
    .flatMap(({ name, mapping }) => listIndexedMappings(name, mapping))
    .flatMap(([name, mapping]) => (isScalar(mapping) ? listUnknownKeys(mapping, FIELD_PARAMETERS, `${name}.`) : []));
  return [
    ...settings,
    ...listUnknownKeys(mappings, ROOT_PARAMETERS, ''),
    ...listUnknownKeys(mappings._source ?? {}, SOURCE_PARAMETERS, '_source.'),
    ...(mappings._source?.mode === 'disabled' ? ['_source.mode=disabled'] : []),
    ...parameters,
  ];
}
