import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { runForager } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { createExporter, createLocation, withRewritingProxy } from './reading-jobs.fixture.ts';
import { getBatchRows, withSource } from './reading.fixture.ts';

const hive = await getServer('hive4');
const names = createScratchNames({ hive });
const [datesTable, daysTable, versionsTable] = ['dates', 'days', 'versions'].map(names.getName);
const exportRows = createExporter(hive);

afterAll(names.cleanUp);
beforeAll(() => {
  const location = createLocation({
    'd=2024-01-01/rows': '1\n',
    'd=2024-01-02/rows': '2\n',
    'd=0000-00-00/rows': '3\n',
  });
  return queryHive(
    hive,
    `CREATE EXTERNAL TABLE ${datesTable} (id INT) PARTITIONED BY (d DATE) ${location}`,
    `MSCK REPAIR TABLE ${datesTable}`,
    `CREATE EXTERNAL TABLE ${daysTable} (id INT) PARTITIONED BY (d STRING) ${location}`,
    `MSCK REPAIR TABLE ${daysTable}`,
    `CREATE EXTERNAL TABLE ${versionsTable} (id INT, version INT, payload BINARY)
      ${createLocation({ rows: '1\x013\x01YQ==\n1\x011\x01YQ==\n1\x012\x01YQ==\n' })}`,
  );
});

/**
 * Hive rejects an unknown setting under `hive.`, so the proxy changes the last letter of `name` to make it reject the
 * setting.
 */
const withRejectedSetting = (name, action) =>
  withRewritingProxy(hive, 'request', `SET ${name}=`, `SET ${name.slice(0, -1)}_=`, action);

test('a DATE partition whose name is not a valid date is read', async () => {
  expect(await exportRows({ table: datesTable })).toMatchObject({ code: 0, ids: [1, 2, 3] });
});

test('rows whose partition value differs from the listed one, as under a column mask, are read', () =>
  withRewritingProxy(hive, 'reply', 'd=2024-01-01', 'd=1999-01-01', async (url) => {
    expect(await exportRows({ hive: url, table: daysTable })).toMatchObject({ code: 0, ids: [1, 2, 3] });
  }));

test('a resumed run evaluates the current time in a filter as the first process did', async () => {
  // The two zones are 26 hours apart, so the second process always sees an earlier date.
  const [firstZone, secondZone] = ['Pacific/Kiritimati', 'Etc/GMT+12'];
  const today = new Date().toLocaleDateString('en-CA', { timeZone: firstZone });
  const where = `current_date >= DATE '${today}' OR d = '0000-00-00'`;
  const getUrl = (zone) => `${hive.url}?hive.local.time.zone=${encodeURIComponent(zone)}`;
  const splits = await withSource(getUrl(firstZone), { table: daysTable, where }, async (source) => {
    const createdSplits = await source.listSplits();
    expect(await source.auditRowCount()).toBe(3);
    return JSON.parse(JSON.stringify(createdSplits));
  });
  expect(splits).toHaveLength(3);
  await withSource(getUrl(secondZone), { table: daysTable, where }, async (source) => {
    const request = { fields: [['id']], skipped: [], includesUnknownFields: false };
    const ids = [];
    for (const split of splits)
      for await (const batch of source.read(split, request)) ids.push(...getBatchRows(batch).map(({ id }) => id));
    expect(ids.sort()).toEqual(['1', '2', '3']);
    expect(await source.auditRowCount()).toBeNull();
    expect(await source.listSplits()).toHaveLength(1);
  });
});

test('a nondeterministic source has one split, and is not counted', async () => {
  for (const spec of [{ table: daysTable, where: 'rand() < 0.5' }, { query: `SELECT * FROM ${daysTable}` }]) {
    await withSource(hive.url, spec, async (source) => {
      expect(await source.listSplits()).toHaveLength(1);
      expect(await source.auditRowCount()).toBeNull();
    });
  }
});

test("verify fails if the read returns fewer rows than the table's row count", async () => {
  const to = { hive: hive.url, table: versionsTable };
  // The proxy changes the condition of one split, so that it matches no partition.
  await withRewritingProxy(hive, 'request', "IN ('2024-01-01')", "IN ('1999-01-01')", async (url) => {
    const job = { from: { hive: url, table: daysTable }, to, otherFields: 'skip', fields: [{ from: 'id' }] };
    const { code, stdout } = await runForager(['verify'], { job });
    expect(stdout).toContain('check.sourceCount');
    expect(code).not.toBe(0);
  });
});

test('a sorted query is read where the result format is TextFile', async () => {
  const query = `SELECT id FROM ${daysTable} ORDER BY id`;
  const result = await exportRows({ hive: `${hive.url}?hive.query.result.fileformat=TextFile`, query });
  expect(result).toMatchObject({ code: 0, ids: [1, 2, 3] });
});

test('a read fails if the server enforces the result format TextFile', () =>
  withRejectedSetting('hive.query.result.fileformat', async (url) => {
    const query = `SELECT id FROM ${daysTable} ORDER BY id`;
    const { receipt } = await exportRows({ hive: `${url}?hive.query.result.fileformat=TextFile`, query });
    expect(receipt.error.code).toBe('hive.read.splitsLines');
  }));

test('the last row of a sorted query takes precedence for its key if hive.remove.orderby.in.subquery is rejected', () =>
  withRejectedSetting('hive.remove.orderby.in.subquery', async (url) => {
    const query = `SELECT id, version, array(version) AS history FROM ${versionsTable} ORDER BY version`;
    const { documents } = await exportRows({ hive: url, query }, { key: ['id'] });
    expect(documents.map(({ version }) => Number(version))).toEqual([3]);
  }));

test('BINARY in a text table is not read by a vectorized job if vectorization cannot be disabled', () =>
  withRejectedSetting('hive.vectorized.use.vector.serde.deserialize', async (url) => {
    const { receipt } = await exportRows({ hive: url, query: `SELECT id, payload FROM ${versionsTable} ORDER BY id` });
    expect(receipt.error?.code).toBe('hive.read.settingRefused');
    const { documents } = await exportRows({ hive: url, table: versionsTable });
    expect(documents.map(({ payload }) => payload)).toEqual(['YQ==', 'YQ==', 'YQ==']);
  }));
