import { parseCellName } from '#shared/connectors/hbase/field-names.ts';
import { parseOrigins, serializeOrigins } from '#shared/formats/origins.ts';
import type { Member } from '#shared/model/logical-type.ts';
import type { Origins } from '#shared/model/origins.ts';
import type { Family } from './client/gateway.ts';

// A table that Forager creates stores the origins of its fields, including their types, in the configuration of its
// first family.

const ORIGINS_KEY = 'forager.origins';

/**
 * Returns the family configuration that stores `origins`. Dollar signs are escaped because Hadoop expands `${...}` in
 * configuration values.
 */
export const createOriginsConfiguration = (origins: Origins): Family['configuration'] => ({
  [ORIGINS_KEY]: serializeOrigins(origins).replaceAll('$', '\\u0024'),
});

export function readOrigins(families: Family[], table: string): Origins | undefined {
  const text = families.find((family) => family.configuration?.[ORIGINS_KEY])?.configuration?.[ORIGINS_KEY];
  return text === undefined ? undefined : parseOrigins(text, table);
}

/** Returns the name and type of each column recorded in `origins` by the run that created the table. */
export const listRecordedColumns = (origins: Origins | undefined): Member[] =>
  (origins?.links ?? []).flatMap(({ to: [name = ''], cellFormat }) =>
    cellFormat && parseCellName(name) ? { name, type: cellFormat.type } : [],
  );
