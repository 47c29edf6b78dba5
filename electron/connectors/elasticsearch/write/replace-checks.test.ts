import { expect, test } from 'vitest';
import { findSwapBlockers } from './replace-checks.ts';

const rolloverSettings = { 'index.lifecycle.rollover_alias': 'logs' };

test.each([
  ['the write index of a rollover alias', rolloverSettings, { logs: { is_write_index: true } }, true],
  ['an index of an ISM series', { 'index.plugins.index_state_management.rollover_alias': 'logs' }, { logs: {} }, true],
  ['a rolled-over index', { ...rolloverSettings, 'index.lifecycle.indexing_complete': 'true' }, {}, true],
  ['an index that lacks its rollover alias', rolloverSettings, { other: {} }, false],
  ['an index with a policy and no rollover', { 'index.lifecycle.name': 'expire' }, { logs: {} }, false],
])('replacing %s', (_, settings, aliases, isBlocked) => {
  const blockers = findSwapBlockers({}, { fields: [] }, 'logs-000001', { mappings: {}, settings, aliases });
  expect(blockers.map(({ code }) => code)).toEqual(isBlocked ? ['es.replace.rolloverIndex'] : []);
});
