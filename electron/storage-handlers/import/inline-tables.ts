import type { TableName } from '#shared/connectors/hive/sql.ts';
import { TokenCounter } from '../parse/script-limits.ts';
import { listTableReferences, replaceTableReferences } from '../parse/select.ts';
import { createSyntheticToken, isAnyOf, isWord, type Token } from '../parse/tokens.ts';

/** The words that let a query return other rows on a second evaluation. */
const NONDETERMINISTIC_WORDS =
  'rand uuid limit tablesample row_number unix_timestamp current_timestamp current_date reflect java_method'.split(' ');

interface InlineTable {
  /** `TEMPORARY` for a temporary table, whose rows are fixed at its creation, or `CREATE VIEW`. */
  clause: 'TEMPORARY' | 'CREATE VIEW';
  query: Token[];
  /** The keys of the tables that `query` read at its creation. */
  tableKeys: string[];
  /** False once a subquery may return other rows than the table has. */
  isEquivalent: boolean;
  isDeterministic: boolean;
  /** The `unsupported` entries of the tables that were inlined into `query`. */
  unsupported: string[];
}

/** The temporary tables and views of a script. Each job has its own session, so it reads them as subqueries. */
export class InlineTables {
  readonly #tables = new Map<string, InlineTable>();
  readonly #tokenCounter = new TokenCounter();
  readonly #getTableKey: (name: TableName) => string;

  constructor(getTableKey: (name: TableName) => string) {
    this.#getTableKey = getTableKey;
  }

  defineTable(key: string, clause: InlineTable['clause'], definition: Token[]): void {
    const { query, unsupported } = this.expandQuery(definition);
    this.#tables.set(key, {
      clause,
      query,
      unsupported,
      tableKeys: this.#listTableKeys(query),
      // Hive allows no WITH clause in a subquery.
      isEquivalent: !isWord(query[0], 'with'),
      isDeterministic: !query.some((token) => isAnyOf(token, ...NONDETERMINISTIC_WORDS)),
    });
  }

  removeTable(key: string): void {
    this.#tables.delete(key);
  }

  /** Records a change to the rows of the tables that `isChanged` selects. */
  markChanged(isChanged: (key: string) => boolean): void {
    for (const [key, table] of this.#tables)
      if (table.clause === 'TEMPORARY' && [key, ...table.tableKeys].some(isChanged)) table.isEquivalent = false;
  }

  /** Returns `query` with a subquery for each inline table, and the clauses whose result a subquery may not reproduce. */
  expandQuery(query: Token[]): { query: Token[]; unsupported: string[] } {
    const unsupported = new Set<string>();
    const expandedQuery = replaceTableReferences(query, (name) => {
      const table = this.#tables.get(this.#getTableKey(name));
      if (!table) return undefined;
      this.#tokenCounter.addTokens(table.query.length);
      // After USE, an unqualified name in the subquery denotes another table.
      const hasSameSources = this.#listTableKeys(table.query).join() === table.tableKeys.join();
      if (!table.isEquivalent || !hasSameSources) unsupported.add(table.clause);
      for (const clause of table.unsupported) unsupported.add(clause);
      if (table.clause === 'TEMPORARY') table.isEquivalent &&= table.isDeterministic;
      const tokens = [createSyntheticToken('symbol', '(', ' ('), ...table.query, createSyntheticToken('symbol', ')')];
      return { tokens, needsAlias: true };
    });
    return { query: expandedQuery, unsupported: [...unsupported] };
  }

  #listTableKeys(query: Token[]): string[] {
    return listTableReferences(query).map(this.#getTableKey);
  }
}
