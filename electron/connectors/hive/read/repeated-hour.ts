import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import type { HiveServer } from '../client/server-kind.ts';

// Spark's TIMESTAMP is an instant that is printed as a local date-time in the session time zone. When daylight saving
// ends, two instants have the same text, which Forager parses as the earlier instant. The later instant is rejected.

/**
 * Returns a predicate that is true if `expression` contains the later instant of a repeated hour, or undefined if
 * `type` contains no TIMESTAMP.
 */
export function buildRepeatedHourPredicate(
  server: HiveServer,
  expression: string,
  type: LogicalType,
  depth = 0,
): string | undefined {
  const buildElementPredicate = (array: string, elementType: LogicalType) => {
    const element = `forager_element${depth}`;
    const predicate = buildRepeatedHourPredicate(server, element, elementType, depth + 1);
    return predicate && `exists(${array}, ${element} -> ${predicate})`;
  };
  const joinPredicates = (predicates: (string | undefined)[]) => predicates.filter(Boolean).join(' OR ') || undefined;
  switch (type.kind) {
    case 'array':
      return buildElementPredicate(expression, type.element);
    case 'map':
      return joinPredicates([
        buildElementPredicate(`map_keys(${expression})`, type.key),
        buildElementPredicate(`map_values(${expression})`, type.value),
      ]);
    case 'struct':
      return joinPredicates(
        type.members.map((member) =>
          buildRepeatedHourPredicate(server, `${expression}.${quoteIdentifier(member.name)}`, member.type, depth),
        ),
      );
    default:
      if (type.native?.name !== 'TIMESTAMP') return undefined;
      // Spark 3 parses an ambiguous text as the earlier instant, and Spark 2 as the later instant.
      return server.major >= 3
        ? `CAST(CAST(${expression} AS STRING) AS TIMESTAMP) < ${expression}`
        : `CAST(${expression} - INTERVAL 1 HOUR AS STRING) = CAST(${expression} AS STRING)`;
  }
}
