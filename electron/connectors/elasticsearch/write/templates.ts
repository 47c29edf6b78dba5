import { matchesWildcard } from '#shared/mapping/names.ts';
import { UNAVAILABLE_STATUSES, ignoreStatus } from '../client/response-error.ts';
import type { SearchServer } from '../client/search-server.ts';
import { deepMerge, type IndexBody, parseIndexBody, type Mappings, type RawIndexBody } from '../index-info.ts';

interface ComposableTemplate {
  index_patterns: string[];
  priority?: number;
  composed_of?: string[];
  template?: RawIndexBody;
  data_stream?: object;
}

interface LegacyTemplate extends RawIndexBody {
  index_patterns: string[];
  order?: number;
}

/** The definition that the server's templates would apply to a new index of a given name. */
export interface ResolvedTemplate extends IndexBody {
  /** The names of the templates that apply. */
  names: string[];
  /** True if the name would be created as a data stream. */
  isDataStream: boolean;
}

export interface Templates {
  /** False if the account may not read the templates, which still apply. */
  isReadable: boolean;
  resolveTemplate(index: string): ResolvedTemplate;
}

const EMPTY_INDEX_BODY: IndexBody = { mappings: {}, settings: {}, aliases: {} };

/** Merges two mappings. A dynamic template in `override` replaces the one with the same name in `base`. */
function mergeMappings(base: Mappings, override: Mappings): Mappings {
  const rules = [...(base.dynamic_templates ?? []), ...(override.dynamic_templates ?? [])];
  const rulesByName = new Map(rules.map((rule) => [Object.keys(rule)[0], rule]));
  return {
    ...deepMerge(base, override),
    ...(rulesByName.size > 0 && { dynamic_templates: [...rulesByName.values()] }),
  };
}

function mergeTemplateLayers(layers: RawIndexBody[]): IndexBody {
  return layers
    .map(parseIndexBody)
    .reduce(
      (base, override) => ({ ...deepMerge(base, override), mappings: mergeMappings(base.mappings, override.mappings) }),
      EMPTY_INDEX_BODY,
    );
}

/**
 * Fetches the templates, to resolve them on the client. The simulate API needs administrator privileges, and does not
 * report whether a name is a data stream.
 */
export async function loadTemplates(server: SearchServer): Promise<Templates> {
  const [composables, components, legacy] = await Promise.all([
    ignoreStatus(
      UNAVAILABLE_STATUSES,
      server.requestJson<{ index_templates?: { name: string; index_template: ComposableTemplate }[] }>({
        path: '/_index_template',
      }),
    ),
    ignoreStatus(
      UNAVAILABLE_STATUSES,
      server.requestJson<{ component_templates?: { name: string; component_template: { template: RawIndexBody } }[] }>({
        path: '/_component_template',
      }),
    ),
    ignoreStatus(UNAVAILABLE_STATUSES, server.requestJson<Record<string, LegacyTemplate>>({ path: '/_template' })),
  ]);
  const componentsByName = new Map(
    components?.component_templates?.map((component) => [component.name, component.component_template.template]),
  );

  function resolveTemplate(index: string): ResolvedTemplate {
    const matchesIndex = ({ index_patterns }: ComposableTemplate | LegacyTemplate) =>
      index_patterns.some((pattern) => matchesWildcard(pattern, index));
    // Only the composable template with the highest priority applies. If none matches, all matching legacy templates
    // are merged.
    const [selectedTemplate] = (composables?.index_templates ?? [])
      .filter(({ index_template }) => matchesIndex(index_template))
      .sort((a, b) => (b.index_template.priority ?? 0) - (a.index_template.priority ?? 0));
    if (selectedTemplate) {
      const { composed_of = [], template = {}, data_stream } = selectedTemplate.index_template;
      const implicitLayer = data_stream ? { mappings: { properties: { '@timestamp': { type: 'date' } } } } : {};
      const layers = [implicitLayer, ...composed_of.map((name) => componentsByName.get(name) ?? {}), template];
      return {
        ...mergeTemplateLayers(layers),
        names: [selectedTemplate.name],
        isDataStream: data_stream !== undefined,
      };
    }
    const legacyMatches = Object.entries(legacy ?? {})
      .filter(([, template]) => matchesIndex(template))
      .sort(([, a], [, b]) => (a.order ?? 0) - (b.order ?? 0));
    return {
      ...mergeTemplateLayers(legacyMatches.map(([, template]) => template)),
      names: legacyMatches.map(([name]) => name),
      isDataStream: false,
    };
  }
  return { isReadable: legacy !== undefined, resolveTemplate };
}
