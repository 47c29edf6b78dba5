import type { Mismatch, VerifyReport } from '#shared/model/run.ts';
import { MAX_LISTED_MISMATCHES } from './match-rows.ts';
import type { PageListener } from './comparison-reader.ts';
import type { RowDiffer } from './row-differ.ts';

/** Runs the comparison and builds its report. A rejected row never reaches the target, so it counts as missing. */
export async function reportDifferences(differ: RowDiffer, extrasAreMismatches: boolean): Promise<VerifyReport> {
  const totals = { rejected: 0, repeated: 0, missing: 0, different: 0, extra: 0 };
  const mismatches: Mismatch[] = [];
  const addMismatch = (mismatch: Mismatch) =>
    totals[mismatch.kind]++ < MAX_LISTED_MISMATCHES && mismatches.push(mismatch);
  let splitStart = { splitIndex: -1, rejectedCount: 0 };
  const listener: PageListener = {
    addPage(_page, { splitIndex, batch, fingerprints }) {
      if (splitIndex !== splitStart.splitIndex) splitStart = { splitIndex, rejectedCount: totals.rejected };
      for (const row of new Set(batch.problems.map((problem) => problem.row))) {
        totals.rejected++;
        addMismatch({ kind: 'missing', key: fingerprints.getKey(row) });
      }
    },
    restartSplit(splitIndex) {
      if (splitIndex !== splitStart.splitIndex) return;
      totals.rejected = totals.missing = splitStart.rejectedCount;
      mismatches.splice(splitStart.rejectedCount);
    },
  };
  for await (const matchers of differ.listMatchers(listener)) {
    for (const matcher of matchers) {
      totals.repeated += matcher.overwrittenCount;
      for (const mismatch of matcher.listMismatches()) {
        if (mismatch.kind === 'extra' && !extrasAreMismatches) totals.extra++;
        else addMismatch({ ...mismatch, key: differ.keys.parseKey(mismatch.key).id });
      }
    }
  }
  const ok = totals.missing + totals.different + (extrasAreMismatches ? totals.extra : 0) === 0;
  return { ok, ...differ.progress, ...totals, keyed: differ.fingerprinter.isKeyed, extrasAreMismatches, mismatches };
}
