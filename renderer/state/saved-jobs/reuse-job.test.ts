import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { buildReusedJobText, suggestTargetName } from './reuse-job.ts';

const toDataset = (store, name) => ({ store, connection: store === 'file' ? '' : 'other', name });

test.each([
  ['hive', 'web.orders', 'web.refunds', 'orders_v2', 'refunds_v2'],
  ['elasticsearch', 'logs-2026.03', 'logs-2026.04', 'old-logs-2026.03', 'old-logs-2026.04'],
  ['file', '/in/orders.csv.gz', '/in/refunds.csv', '/orders/orders.xlsx', '/orders/refunds.xlsx'],
  ['hive', 'orders', 'refunds', 'sales', ''],
  ['hive', 'web.orders', 'shop.orders', 'orders', ''],
  ['hive', '', 'refunds', 'orders', ''],
])('%s: %s to %s changes the target %s to "%s"', (store, oldName, newName, targetName, expected) => {
  const datasets = [targetName, oldName, newName].map((name) => toDataset(store, name));
  expect(suggestTargetName(...datasets)).toBe(expected);
});

test('a reused job keeps its rules and settings, and loses its query, its target name and its accepted losses', () => {
  const rules = [{ match: 'email', transforms: [{ hash: 'sha256' }] }];
  const text = `from: { hive: warehouse, query: SELECT 1 }
to: { elasticsearch: search, index: orders, mode: replace }
accept: [judge.ambiguous-join]
rules: ${JSON.stringify(rules)}
`;
  expect(parse(buildReusedJobText(text, toDataset('hive', 'refunds_${day}'), ''))).toEqual({
    from: { hive: 'other', table: 'refunds_${day}' },
    to: { elasticsearch: 'search', mode: 'replace' },
    rules,
  });
});
