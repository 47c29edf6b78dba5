import { expect, test } from 'vitest';
import { generateJobName } from './generate-job-name.ts';

test.each([
  [{ table: 'web.logs' }, 'web.logs → Elasticsearch'],
  [{ query: 'SELECT * FROM `shop`.`Orders` o\nJOIN 客户 c ON o.id = c.id' }, 'shop.orders, 客户 (SQL) → Elasticsearch'],
  [
    { query: 'with recent as (select * from orders) select * from (select * from recent) r' },
    'orders (SQL) → Elasticsearch',
  ],
  [{ query: "-- from Ann\nSELECT EXTRACT(year FROM day), 'from x' FROM sales" }, 'sales (SQL) → Elasticsearch'],
  [{ query: 'SELECT 1' }, 'Hive → totals'],
])('generates the name of a job that reads %j', (from, expectedName) => {
  expect(
    generateJobName({ from: { hive: 'warehouse', ...from }, to: { elasticsearch: 'search', index: 'totals' } }),
  ).toBe(expectedName);
});
