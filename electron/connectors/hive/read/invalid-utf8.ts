import { quoteIdentifier } from '#shared/connectors/hive/sql.ts';
import { type Column, NULL, type RowProblem, type SourceBatch, VALUE } from '#shared/model/batch.ts';
import type { LogicalType } from '#shared/model/logical-type.ts';
import { formatExcerpt } from '#shared/values/cast.ts';
import { type HiveSession, ignoreServerError } from '../client/session.ts';
import { containsType } from '../nested-types.ts';
import type { SelectedField } from './projection.ts';
import type { RowReadRequest } from './read-rows.ts';
import { buildExistsQuery, buildSelect } from './relation.ts';
import { isDeterministic } from './volatile-filter.ts';

// Hive's text types may contain arbitrary bytes, such as those of a GBK file. The server sends U+FFFD for each invalid
// UTF-8 sequence. A U+FFFD is accepted only if a query confirms that it was stored.

/** The origin of the U+FFFD characters in a field. */
type ReplacementOrigin = 'stored' | 'invalidBytes' | 'unknown';

/** A STRING inside a value, with the LATERAL VIEW clauses that expose it. */
interface StringLeaf {
  expression: string;
  views: string[];
}

const REPLACEMENT_CHARACTER = Buffer.from('\uFFFD');
/** Matches a function result of a type that contains text in Hive's plan, and any named function result in Spark's. */
const COMPUTED_TEXT = /(?:\)|END) (?:\(type: [^)]*(?:string|char)|AS )/;

const toBuffer = (data: Uint8Array) => Buffer.from(data.buffer, data.byteOffset, data.length);
const isText = ({ kind }: LogicalType) => kind === 'string';
/**
 * Returns true for CHAR and VARCHAR, which Hive decodes before any function is applied, and for UNIONTYPE, which has no
 * accessor.
 */
const hasInaccessibleBytes = (type: LogicalType) =>
  type.kind === 'json' || (type.kind === 'string' && type.maxChars !== undefined);

function listStringLeaves(expression: string, type: LogicalType, views: string[] = []): StringLeaf[] {
  const listElements = (array: string, elementType: LogicalType) => {
    const alias = `forager_element${views.length}`;
    return listStringLeaves(alias, elementType, [...views, `LATERAL VIEW explode(${array}) ${alias}_rows AS ${alias}`]);
  };
  switch (type.kind) {
    case 'array':
      return listElements(expression, type.element);
    case 'map': {
      // Hive 1 fails on the keys of a NULL map.
      const buildMapAccessor = (part: string) => `if(size(${expression}) > 0, map_${part}(${expression}), NULL)`;
      return [
        ...listElements(buildMapAccessor('keys'), type.key),
        ...listElements(buildMapAccessor('values'), type.value),
      ];
    }
    case 'struct':
      return type.members.flatMap((member) =>
        listStringLeaves(`${expression}.${quoteIdentifier(member.name)}`, member.type, views),
      );
    default:
      return isText(type) && !hasInaccessibleBytes(type) ? [{ expression, views }] : [];
  }
}

/** Scans the source for invalid bytes in `field`. `isDerived` is true for a query or a view. */
export async function findReplacementOrigin(
  session: HiveSession,
  { relation, limit }: RowReadRequest,
  field: SelectedField,
  isDerived: boolean,
): Promise<ReplacementOrigin> {
  const leaves = listStringLeaves(quoteIdentifier(field.sourceColumn ?? field.name), field.type);
  for (const [views, group] of Map.groupBy(leaves, (leaf) => leaf.views.join(' '))) {
    const condition = group
      .map(({ expression }) => `hex(CAST(${expression} AS BINARY)) <> hex(encode(${expression}, 'UTF-8'))`)
      .join(' OR ');
    const rows = await ignoreServerError(
      session.queryRows(buildExistsQuery(relation, { condition, views, limit })),
      undefined,
    );
    if (rows?.length !== 0) return rows ? 'invalidBytes' : 'unknown';
  }
  const statement = buildSelect(relation, {});
  if (containsType(field.type, hasInaccessibleBytes) || !isDeterministic(statement)) return 'unknown';
  if (!isDerived) return 'stored';
  // A function such as `upper` decodes its argument, so its result is valid UTF-8 regardless of the stored bytes.
  const plan = await ignoreServerError(session.queryRows(`EXPLAIN FORMATTED ${statement}`), undefined);
  return !plan || COMPUTED_TEXT.test(plan.flat().join('')) ? 'unknown' : 'stored';
}

/**
 * Adds a problem for each U+FFFD that was not provably stored. `findOrigin` is called once per field that contains a
 * U+FFFD.
 */
export async function* rejectInvalidUtf8(
  batches: AsyncIterable<SourceBatch>,
  members: SelectedField[],
  findOrigin: (member: SelectedField) => Promise<ReplacementOrigin>,
): AsyncGenerator<SourceBatch> {
  const textFields = new Set(members.filter(({ type }) => containsType(type, isText)));
  const origins = new Map<SelectedField, ReplacementOrigin>();
  for await (const batch of batches) {
    // Scalar columns share one reply buffer, which is searched once.
    const buffers = new Set([...textFields].map(({ name }) => batch.columns.get(name)!.data));
    const hasReplacement = [...buffers].some((data) => toBuffer(data).includes(REPLACEMENT_CHARACTER));
    for (const member of hasReplacement ? textFields : []) {
      const column = batch.columns.get(member.name)!;
      const rows = findRowsWithReplacement(column);
      if (rows.length === 0) continue;
      const origin = origins.get(member) ?? (await findOrigin(member));
      origins.set(member, origin);
      if (origin === 'stored') textFields.delete(member);
      else batch.problems = [...(batch.problems ?? []), ...rejectRows(column, member.name, rows, origin)];
    }
    yield batch;
  }
}

function findRowsWithReplacement({ data, starts, ends, states }: Column): number[] {
  const bytes = toBuffer(data);
  return [...states.keys()].filter(
    (row) => states[row] === VALUE && bytes.subarray(starts[row], ends[row]).includes(REPLACEMENT_CHARACTER),
  );
}

/** A cell of unknown origin retains its value, because the job may accept the loss. */
function rejectRows(column: Column, field: string, rows: number[], origin: ReplacementOrigin): RowProblem[] {
  const code = origin === 'unknown' ? 'hive.read.replacementCharacter' : 'hive.read.notUtf8';
  return rows.map((row) => {
    const params = {
      field,
      value: formatExcerpt(column.data, column.starts[row]!, column.ends[row]!),
      ...(origin === 'unknown' && { loss: code }),
    };
    if (origin === 'invalidBytes') column.states[row] = NULL;
    return { row, field, reason: { code, params } };
  });
}
