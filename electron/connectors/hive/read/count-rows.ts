import { ForagerError } from '#shared/model/errors.ts';
import type { HiveSession } from '../client/session.ts';
import { type Relation, buildSelect } from './relation.ts';

/** Counts the rows of `relation` with a scan, never from statistics. */
export async function countRows(session: HiveSession, relation: Relation): Promise<number> {
  const usesStatistics = (await session.rejectedSettings).includes('hive.compute.query.using.stats');
  const [[countText] = []] = await session.queryRows(
    buildSelect(relation, { expressions: [usesStatistics ? 'count(rand())' : 'count(*)'] }),
  );
  if (!countText) throw new ForagerError('fatal', 'hive.read.noCount');
  return Number(countText);
}
