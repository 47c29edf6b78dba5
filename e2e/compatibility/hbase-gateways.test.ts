import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager } from '../support/forager.ts';
import { createTable, dropHBaseTables, putRows, scanRows } from '../support/hbase.ts';
import { createScratchNames } from '../support/scratch.ts';

const [hbase, httpGateway] = await Promise.all([getServer('hbase'), getServer('hbase-http')]);
const names = createScratchNames();
afterAll(() => dropHBaseTables(hbase, names.getName('')));

const source = names.getName('source');
const largeRows = Array.from({ length: 40 }, (_, rowIndex) => [`r${rowIndex}`, { 'g:text': 'x'.repeat(100_000) }]);
await createTable(hbase, source, ['f', 'g'], { splits: ['r2'] });
await putRows(hbase, source, [[Buffer.of(0, 0xff), { 'f:a': Buffer.of(0, 1, 0xfe), 'f:b': '' }], ...largeRows]);

test.each([
  ['http', httpGateway.url],
  ['framed', hbase.compactUrl],
])('a table with binary keys and cells, larger than a frame, is copied exactly over %s', async (label, url) => {
  const table = names.getName(label);
  const { json, stderr } = await runForager(['run'], {
    job: { from: { hbase: url, table: source }, to: { hbase: url, table } },
  });
  expect(json, stderr).toMatchObject({ status: 'done', written: 41, verified: true });
  expect(await scanRows(hbase, table, 'latin1')).toEqual(await scanRows(hbase, source, 'latin1'));
});
