import type { FieldMapping, Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import type { Settings } from './index-info.ts';

// An index defines analyzers, normalizers and similarities in its settings, and its fields reference them by name. This
// module identifies each definition by the prefix of its setting names, such as `index.analysis.analyzer.custom.`.

const ANALYZER_PREFIX = 'index.analysis.analyzer.';
const SIMILARITY_PREFIX = 'index.similarity.';

/** Maps each mapping parameter that references a definition to the setting prefix of that definition. */
const PREFIX_BY_PARAMETER = {
  analyzer: ANALYZER_PREFIX,
  search_analyzer: ANALYZER_PREFIX,
  search_quote_analyzer: ANALYZER_PREFIX,
  normalizer: 'index.analysis.normalizer.',
  similarity: SIMILARITY_PREFIX,
};

/** The definitions that apply to a text field that references no definition explicitly. */
export const DEFAULT_DEFINITIONS = [
  ...['default', 'default_search', 'default_search_quoted'].map((name) => `${ANALYZER_PREFIX}${name}.`),
  `${SIMILARITY_PREFIX}default.`,
];

/** Unless these index settings are raised, the server rejects an n-gram or shingle filter with a wide size range. */
const ANALYSIS_LIMITS = ['index.max_ngram_diff', 'index.max_shingle_diff'];

/** Matches a setting that references the components of an analyzer or normalizer, or the filters nested in a filter. */
const COMPONENT_SETTING = /\.(tokenizer|char_filter|filter)s?$/;

export const getDefinitionName = (definition: string): string => definition.split('.').at(-2)!;

const listDefinitionSettings = (definition: string, settings: Settings) =>
  Object.entries(settings).filter(([name]) => name.startsWith(definition));

export const hasDefinition = (settings: Settings, definition: string): boolean =>
  Object.keys(settings).some((name) => name.startsWith(definition));

/** Returns every field in `properties`, including object members and multi-fields. */
export function listAllFields(properties: Properties = {}): FieldMapping[] {
  return Object.values(properties).flatMap((field) => [
    field,
    ...listAllFields(field.properties),
    ...listAllFields(field.fields as Properties | undefined),
  ]);
}

/** Returns each parameter of `field` that references a definition, paired with that definition. */
export const listDefinitionReferences = (field: FieldMapping): [parameter: string, definition: string][] =>
  Object.entries(PREFIX_BY_PARAMETER).flatMap(([parameter, prefix]) => {
    const name = field[parameter];
    return typeof name === 'string' ? [[parameter, `${prefix}${name}.`]] : [];
  });

export const hasTextField = (fields: FieldMapping[]): boolean =>
  fields.some(({ type = '' }) => /text$|^search_as_you_type$/.test(type));

/** Returns the definitions that `fields` use and that exist in `settings`. */
export function listUsedDefinitions(fields: FieldMapping[], settings: Settings): string[] {
  const referenced = fields.flatMap(listDefinitionReferences).map(([, definition]) => definition);
  return [...new Set([...referenced, ...(hasTextField(fields) ? DEFAULT_DEFINITIONS : [])])].filter((definition) =>
    hasDefinition(settings, definition),
  );
}

/** Returns the settings of `definition` and of each component that it transitively references. */
function collectComponents(definition: string, settings: Settings): Map<string, Settings> {
  const components = new Map<string, Settings>();
  const visitComponent = (component: string) => {
    const componentSettings = listDefinitionSettings(component, settings);
    if (componentSettings.length === 0 || components.has(component)) return;
    components.set(component, Object.fromEntries(componentSettings));
    for (const [setting, value] of componentSettings) {
      const kind = COMPONENT_SETTING.exec(setting)?.[1];
      const names = kind ? ([value].flat() as string[]).flatMap((list) => String(list).split(',')) : [];
      for (const name of names) visitComponent(`index.analysis.${kind}.${name.trim()}.`);
    }
  };
  visitComponent(definition);
  return components;
}

/** Returns whether `definition` is equivalent in the index settings `first` and `second`. */
export function isSameDefinition(definition: string, first: Settings, second: Settings): boolean {
  const serializeDefinition = (settings: Settings) =>
    [...collectComponents(definition, settings).values()]
      .flatMap((componentSettings) =>
        Object.entries(componentSettings).map(([name, value]) => JSON.stringify([name, [value].flat().map(String)])),
      )
      .sort()
      .join();
  return serializeDefinition(first) === serializeDefinition(second);
}

/** Returns the settings of `definitions`, excluding the components that `existingSettings` already defines. */
export function getDefinitionSettings(
  definitions: string[],
  settings: Settings,
  existingSettings: Settings = {},
): Settings {
  const components = definitions.flatMap((definition) =>
    hasDefinition(existingSettings, definition) ? [] : [...collectComponents(definition, settings)],
  );
  const limits = ANALYSIS_LIMITS.filter(
    (name) => components.length > 0 && name in settings && !(name in existingSettings),
  );
  return Object.fromEntries([
    ...components.flatMap(([component, componentSettings]) =>
      hasDefinition(existingSettings, component) ? [] : Object.entries(componentSettings),
    ),
    ...limits.map((name) => [name, settings[name]] as const),
  ]);
}
