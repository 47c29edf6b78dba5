import type { FilterCondition } from '#shared/model/filter.ts';
import { listOperators } from '#renderer/state/data/filter-conditions.ts';

/** The bounds are relative, so a saved job reads the current range on each run. */
export const TIME_PRESETS = [
  { id: 'lastHour', gte: 'now-1h', lt: 'now' },
  { id: 'last24Hours', gte: 'now-24h', lt: 'now' },
  { id: 'today', gte: 'today', lt: 'today+1d' },
  { id: 'yesterday', gte: 'yesterday', lt: 'today' },
  { id: 'last7Days', gte: 'today-7d', lt: 'today' },
  { id: 'last30Days', gte: 'today-30d', lt: 'today' },
  { id: 'last90Days', gte: 'today-90d', lt: 'today' },
  { id: 'last12Months', gte: 'today-12M', lt: 'today' },
] as const;

export const findTimePreset = (condition: FilterCondition) =>
  TIME_PRESETS.find(
    ({ gte, lt }) => condition.gte === gte && condition.lt === lt && listOperators(condition).length === 2,
  );
