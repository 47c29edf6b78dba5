import type { Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import type { WriteSchema } from '#shared/model/write-schema.ts';
import {
  listAllFields,
  DEFAULT_DEFINITIONS,
  hasDefinition,
  listUsedDefinitions,
  hasTextField,
  isSameDefinition,
  getDefinitionName,
  listDefinitionReferences,
  getDefinitionSettings,
} from '../analysis.ts';
import type { Settings } from '../index-info.ts';

const getSourceSettings = ({ definitions = {} }: WriteSchema) => definitions as Settings;

/**
 * Returns the source's analysis settings that `addedProperties` need and `indexSettings` lacks. A default analyzer is
 * not copied if it would change a text field in `declaredProperties`.
 */
export function getAnalysisToCopy(
  writeSchema: WriteSchema,
  addedProperties: Properties,
  declaredProperties: Properties | undefined,
  indexSettings: Settings,
): Settings {
  const sourceSettings = getSourceSettings(writeSchema);
  const shouldCopyDefaults = !hasTextField(listAllFields(declaredProperties));
  const usedDefinitions = listUsedDefinitions(listAllFields(addedProperties), sourceSettings).filter(
    (definition) => shouldCopyDefaults || !DEFAULT_DEFINITIONS.includes(definition),
  );
  return getDefinitionSettings(usedDefinitions, sourceSettings, indexSettings);
}

/**
 * Removes references to definitions that `settings` lacks. An open index accepts no new definitions, and rejects a
 * field that references a missing definition.
 */
export function removeUndefinedAnalysis(
  writeSchema: WriteSchema,
  addedProperties: Properties,
  settings: Settings,
): Properties {
  const isUndefined = ([, definition]: [string, string]) =>
    hasDefinition(getSourceSettings(writeSchema), definition) && !hasDefinition(settings, definition);
  const properties = structuredClone(addedProperties);
  for (const field of listAllFields(properties)) {
    for (const [parameter] of listDefinitionReferences(field).filter(isUndefined)) delete field[parameter];
    // The server requires `search_analyzer` with `search_quote_analyzer`, and `analyzer` with `search_analyzer`.
    if (field.search_quote_analyzer) field.search_analyzer ??= field.analyzer;
    if (field.search_analyzer) field.analyzer ??= 'default';
  }
  return properties;
}

/**
 * Returns the names of the source's definitions that `addedProperties` use, grouped by whether `settings` has an
 * equivalent definition.
 */
export function compareAnalysis(writeSchema: WriteSchema, addedProperties: Properties, settings: Settings) {
  const sourceSettings = getSourceSettings(writeSchema);
  const usedDefinitions = listUsedDefinitions(listAllFields(addedProperties), sourceSettings);
  const listDefinitionNames = (isSame: boolean) =>
    usedDefinitions
      .filter((definition) => isSameDefinition(definition, sourceSettings, settings) === isSame)
      .map(getDefinitionName);
  return { same: listDefinitionNames(true), different: listDefinitionNames(false) };
}
