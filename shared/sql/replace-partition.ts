import { listSqlTerms, type SqlTerm } from './terms.ts';

/** Splits `terms` at each top-level AND. Returns undefined if a top-level OR makes that change the meaning. */
function splitConjuncts(terms: SqlTerm[]): SqlTerm[][] | undefined {
  const conjuncts: SqlTerm[][] = [[]];
  let depth = 0;
  let isInBetween = false;
  for (const term of terms) {
    const { text } = term;
    if (text === '(' || text === 'CASE') depth++;
    else if (text === ')' || text === 'END') depth--;
    if (depth === 0 && text === 'OR') return undefined;
    if (depth === 0 && text === 'AND' && !isInBetween) conjuncts.push([]);
    else conjuncts.at(-1)!.push(term);
    if (depth === 0 && (text === 'BETWEEN' || text === 'AND')) isInBetween = text === 'BETWEEN';
  }
  return conjuncts.filter((conjunct) => conjunct.length > 0);
}

/** Returns whether `terms` only compare columns of `partitionColumns` with a literal or NULL, as the picker's do. */
function isPartitionEquality(terms: SqlTerm[], partitionColumns: string[]): boolean {
  const pattern = terms
    .map(({ text, nameParts }) => {
      if (nameParts.length === 1 && partitionColumns.includes(nameParts[0]!)) return 'column';
      return /^(['"\d]|\$\{)/.test(text) ? 'literal' : text;
    })
    .join(' ');
  return /^(column (= literal|IS NULL)|\( column IS NULL OR column = literal \))$/.test(pattern);
}

/** Returns `where` with `partitionFilter` in place of its partition equalities. Every other condition is preserved. */
export function replacePartitionFilter(where: string, partitionFilter: string, partitionColumns: string[]): string {
  const terms = listSqlTerms(where);
  const conjuncts = splitConjuncts(terms);
  // A closing parenthesis on the line of a trailing comment would be a part of that comment.
  if (!conjuncts) return `${partitionFilter} AND (${where.trim()}${where.includes('--') ? '\n' : ''})`;
  const columns = partitionColumns.map((name) => name.toLowerCase());
  const otherConjuncts = conjuncts.filter((conjunct) => !isPartitionEquality(conjunct, columns));
  const getText = (conjunct: SqlTerm[]) => where.slice(conjunct[0]!.start, conjunct.at(-1)!.end);
  const trailingComment = where.slice(terms.at(-1)?.end ?? 0).trim();
  const condition = [partitionFilter, ...otherConjuncts.map(getText)].join(' AND ');
  return trailingComment ? `${condition} ${trailingComment}` : condition;
}
