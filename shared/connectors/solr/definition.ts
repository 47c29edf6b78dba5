import { requireNonBlank } from '#shared/model/parameter-encoders.ts';
import type { ConnectorDefinition } from '../definition.ts';
import { solrDialect } from './dialect.ts';
import { solrMessages } from './messages.ts';
import { solrSourceSchema, solrTargetSchema } from './settings.ts';

export const solrDefinition: ConnectorDefinition<
  'solr',
  { source: typeof solrSourceSchema; target: typeof solrTargetSchema; messages: typeof solrMessages }
> = {
  dialect: solrDialect,
  icon: {
    // The SVG path of the Lucide icon `sun`.
    path: 'M8 12a4 4 0 0 0 8 0a4 4 0 0 0-8 0M12 2v2M12 20v2M4.93 4.93l1.41 1.41M17.66 17.66l1.41 1.41M2 12h2M20 12h2M6.34 17.66l-1.41 1.41M19.07 4.93l-1.41 1.41',
    color: 'light-dark(#d2491c, #fb9a70)',
  },
  connection: {
    matchesUrl: (url) => /^https?:\/\//i.test(url) && /\/solr(\/|\?|#|$)|:8983(\/|$)/i.test(url),
    defaultScheme: 'https',
    defaultPorts: [8983],
    exampleUrl: 'http://solr.example.com:8983/solr',
    authMethods: ['password', 'kerberos'],
  },
  dataset: { nameKey: 'collection', nameLabel: 'editor.name.collection' },
  source: { settings: solrSourceSchema, queryKey: 'query', isCheapCountExact: true, summarizesFields: true },
  target: { settings: solrTargetSchema },
  parameterRules: [[/^to\.settings\./, requireNonBlank]],
  messages: solrMessages,
};
