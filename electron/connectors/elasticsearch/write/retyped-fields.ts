import type { Properties } from '#shared/connectors/elasticsearch/field-types.ts';
import type { TargetSpec } from '#shared/model/job.ts';
import type { IndexBody } from '../index-info.ts';

type Spec = TargetSpec<'elasticsearch'>;

/** Only a `replace` creates a new mapping, so any other mode ignores `retype`. That includes the replay of a `replace`. */
export const listRetypedNames = ({ mode, retype = [] }: Spec): string[] => (mode === 'replace' ? retype : []);

function omitProperties(properties: Properties, names: string[], prefix = ''): Properties {
  return Object.fromEntries(
    Object.entries(properties).flatMap(([key, mapping]) => {
      if (names.includes(prefix + key)) return [];
      const members = mapping.properties && omitProperties(mapping.properties, names, `${prefix}${key}.`);
      return [[key, members ? { ...mapping, properties: members } : mapping]];
    }),
  );
}

/** Returns `body` without the mappings of the fields under `retype`, so that they are planned and declared as new. */
export function omitRetypedFields<Body extends IndexBody>(body: Body, spec: Spec): Body {
  const names = listRetypedNames(spec);
  const { properties } = body.mappings;
  if (names.length === 0 || !properties) return body;
  return { ...body, mappings: { ...body.mappings, properties: omitProperties(properties, names) } };
}
