import { encodeIndexName, requireNonBlank } from '#shared/model/parameter-encoders.ts';
import type { ConnectorDefinition } from '../definition.ts';
import { elasticsearchDialect } from './dialect.ts';
import { elasticsearchLifecycleMessages } from './lifecycle-messages.ts';
import { elasticsearchMessages } from './messages.ts';
import { elasticsearchReadMessages } from './read-messages.ts';
import { elasticsearchSourceSchema, elasticsearchTargetSchema } from './settings.ts';

const messages = { ...elasticsearchLifecycleMessages, ...elasticsearchMessages, ...elasticsearchReadMessages };

/** The connector definition for Elasticsearch and OpenSearch. */
export const elasticsearchDefinition: ConnectorDefinition<
  'elasticsearch',
  { source: typeof elasticsearchSourceSchema; target: typeof elasticsearchTargetSchema; messages: typeof messages }
> = {
  dialect: elasticsearchDialect,
  icon: {
    // The SVG path of the Lucide icon `scan-search`.
    path: 'M3 7V5a2 2 0 0 1 2-2h2M17 3h2a2 2 0 0 1 2 2v2M21 17v2a2 2 0 0 1-2 2h-2M7 21H5a2 2 0 0 1-2-2v-2M9 12a3 3 0 0 0 6 0a3 3 0 0 0-6 0M16 16l-1.9-1.9',
    color: 'light-dark(#1f6fd4, #82b3fb)',
  },
  connection: {
    matchesUrl: (url) => /^https?:\/\//i.test(url),
    isFallbackMatch: true,
    defaultScheme: 'https',
    defaultPorts: [9200, 9243],
    exampleUrl: 'https://search.example.com:9200',
    authMethods: ['password', 'apiKey', 'aws', 'kerberos'],
  },
  dataset: {
    nameKey: 'index',
    nameLabel: 'editor.name.index',
    normalizeLocation(url, list = '') {
      const names = list.split(',').map((name) => name.trim());
      // The effect of an exclusion such as `-name` depends on the preceding names, so their order is preserved.
      return [url, ...new Set(names.some((name) => name.startsWith('-')) ? names : names.sort())];
    },
  },
  source: { settings: elasticsearchSourceSchema, queryKey: 'query', isCheapCountExact: true, summarizesFields: true },
  target: { settings: elasticsearchTargetSchema, retypeKey: 'retype', changesSettingsDuringLoad: true },
  parameterRules: [
    [/^(from|to)\.index$/, encodeIndexName],
    [/^to\.settings\./, requireNonBlank],
  ],
  messages,
};
