import type { SolrApi } from './client/solr-api.ts';
import { selectDocuments } from './read/cursor.ts';

/** Parameters that restrict a result whenever the handler's configuration sets them. */
const RESTRICTING_PARAMETER = /^(json(\.(filter|query|params.*))?|shards|_route_|collection|distrib)$/;

/**
 * Returns the parameters, as `name=value`, with which the `appends` or `invariants` of `/select` hide documents or
 * fields. Returns undefined if there are none. A request overrides the handler's `defaults`, but not its `appends` or
 * `invariants`.
 */
export async function findSelectRestrictions(api: SolrApi, collection: string): Promise<string | undefined> {
  const sent = { q: '{!lucene}*:*', fq: '', fl: '*,score', defType: 'lucene', start: '0', group: 'false' };
  const probe = { ...sent, rows: 0, echoParams: 'all' };
  // A `shards` parameter that selects the leaders would be echoed in place of the handler's own.
  const options = { allowsAnyReplica: true };
  const { echoedParameters } = await selectDocuments(api, collection, probe, options);
  const restrictions = new Set<string>();
  if (echoedParameters?.echoParams !== 'all') {
    // `echoParams` can itself be an invariant. The debug output of a single core still lists the filters.
    const { filterQueries = [] } = await selectDocuments(
      api,
      collection,
      { ...probe, debug: 'query', distrib: false },
      options,
    );
    for (const filter of filterQueries) if (filter) restrictions.add(`fq=${filter}`);
  }
  for (const [name, echoed] of Object.entries(echoedParameters ?? {})) {
    const values = [echoed].flat().map(String);
    let unexpected: string[] = [];
    if (name === 'fq') unexpected = values.filter((value) => !['', '*:*'].includes(value.trim()));
    else if (name === 'distrib') unexpected = values.filter((value) => value === 'false');
    else if (RESTRICTING_PARAMETER.test(name)) unexpected = values;
    else if (Object.hasOwn(sent, name) && values[0] !== sent[name as keyof typeof sent]) unexpected = values;
    for (const value of unexpected) restrictions.add(`${name}=${value}`);
  }
  return restrictions.size > 0 ? [...restrictions].join(', ') : undefined;
}
