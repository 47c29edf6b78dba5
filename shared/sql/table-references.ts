import { listSqlTerms } from './terms.ts';

/** The functions in whose arguments FROM does not introduce a table, as in `EXTRACT(year FROM day)`. */
const FUNCTIONS_WITH_FROM = new Set(['EXTRACT', 'SUBSTRING', 'TRIM']);

/** Returns the lower-case names after FROM and JOIN in `query`, except those that a WITH clause defines. */
export function listQueryTables(query: string): string[] {
  const terms = listSqlTerms(query);
  const [tableNames, cteNames] = [new Set<string>(), new Set<string>()];
  /** The term before each open parenthesis. */
  const parenthesisStack: string[] = [];
  for (const [index, { text, nameParts }] of terms.entries()) {
    const getText = (distance: number) => terms[index + distance]?.text ?? '';
    if (text === '(') parenthesisStack.push(getText(-1));
    if (text === ')') parenthesisStack.pop();
    if (nameParts.length === 0) continue;
    if (getText(1) === 'AS' && getText(2) === '(') cteNames.add(nameParts.join('.'));
    const isOperand = getText(-2) === 'DISTINCT' || FUNCTIONS_WITH_FROM.has(parenthesisStack.at(-1) ?? '');
    if (getText(-1) === 'JOIN' || (getText(-1) === 'FROM' && !isOperand)) tableNames.add(nameParts.join('.'));
  }
  return [...tableNames.difference(cteNames)];
}
