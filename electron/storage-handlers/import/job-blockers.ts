import { isWord, type Token } from '../parse/tokens.ts';

/** A statement or setting that the import does not reproduce. */
export interface Blocker {
  /** The entry for the `unsupported` list of each affected job. */
  name: string;
  offset: number;
  /** The keys of the affected tables. Undefined if every later job is affected. */
  tableKeys?: string[];
  /** A function whose calls are affected. */
  functionName?: string;
}

/** Determines which jobs depend on the statements that no job reproduces. */
export class JobBlockers {
  readonly #blockers: Blocker[] = [];

  addBlocker(blocker: Blocker): void {
    this.#blockers.push(blocker);
  }

  /** Returns the names of the blockers before `offset` that affect a job which uses `tableKeys` and runs `query`. */
  listBlockerNames(offset: number, tableKeys: string[], query: Token[]): string[] {
    const usedKeys = new Set(tableKeys);
    const calledNames = new Set(
      query.filter((_, index) => isWord(query[index + 1], '(')).map(({ value }) => value.toLowerCase()),
    );
    const affectsJob = (blocker: Blocker) =>
      (blocker.tableKeys?.some((key) => usedKeys.has(key)) ?? true) ||
      (blocker.functionName !== undefined && calledNames.has(blocker.functionName));
    return this.#blockers.filter((blocker) => blocker.offset < offset && affectsJob(blocker)).map(({ name }) => name);
  }
}
