import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getServer } from '#e2e/servers/index.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { listCatalog } from '#electron/connectors/hive/catalog.ts';
import { readAllRows, getBatchRows, withSource } from './reading.fixture.ts';

const hive = await getServer('hive4');
const names = createScratchNames({ hive });
const [table, view] = [names.getName('rows'), names.getName('view')];
const ROW_COUNT = 30_000;
const allFieldsRequest = { fields: [], skipped: [], includesUnknownFields: true };
const createExpectedError = (code, errorClass = 'usage') => ({ record: { code, class: errorClass } });

afterAll(names.cleanUp);
beforeAll(() =>
  queryHive(
    hive,
    `CREATE TABLE ${table} STORED AS ORC AS SELECT id, concat('仓库🚚', id, space(400)) AS words
      FROM (SELECT posexplode(split(space(${ROW_COUNT - 1}), ' ')) AS (id, blank)) ids`,
    `CREATE VIEW ${view} AS SELECT id FROM ${table} WHERE id < 3`,
  ),
);

/** Runs `action` through a proxy that records the client's requests and counts the response bytes. */
async function withRecordingProxy(action, faults = {}) {
  const traffic = { requests: '', replyBytes: 0 };
  const inspectChunk = (chunk) => {
    if (chunk.direction === 'request') traffic.requests += chunk.bytes.toString('latin1');
    else traffic.replyBytes += chunk.bytes.length;
    return faults.inspect?.(chunk);
  };
  const proxy = await startTcpProxy(hive, { ...faults, inspect: inspectChunk });
  try {
    await action(proxy.url, traffic);
  } finally {
    await proxy.close();
  }
}

test('the catalog lists databases, tables and views', () =>
  withSource(hive.url, { table }, async (_, sessions) => {
    expect(await listCatalog(sessions, [])).toContainEqual(
      expect.objectContaining({ label: 'default', kind: 'namespace' }),
    );
    const entries = await listCatalog(sessions, ['default']);
    expect(entries).toContainEqual({ path: ['default', table], label: table, kind: 'table', name: `default.${table}` });
    expect(entries).toContainEqual(expect.objectContaining({ label: view, kind: 'view' }));
  }));

test("a table reports its row count and the server's time zone, and a view is read like a table", async () => {
  await withSource(hive.url, { table }, async (source) => {
    expect((await source.getSchema()).timezone).toBe('UTC');
    expect(await source.countRows('cheap')).toBe(ROW_COUNT);
    expect((await source.readSample({ maxRows: 5, optionalFields: [] })).batches.flatMap(getBatchRows)).toHaveLength(5);
  });
  await withSource(hive.url, { table: view }, async (source) => {
    expect(await source.countRows('cheap')).toBeNull();
    expect(await readAllRows(source)).toEqual([{ id: '0' }, { id: '1' }, { id: '2' }]);
  });
});

test('a query runs once for its sample and its read', () =>
  withRecordingProxy((url, traffic) =>
    withSource(url, { query: `SELECT id, uuid() AS once FROM ${table} WHERE id < 3000` }, async (source) => {
      const sample = (await source.readSample({ maxRows: 150, optionalFields: [], willRead: true })).batches.flatMap(
        getBatchRows,
      );
      const rows = await readAllRows(source);
      expect(sample).toEqual(rows.slice(0, 150));
      expect(rows.map(({ id }) => Number(id))).toEqual([...Array(3000).keys()]);
      expect(
        traffic.requests.match(/(?<!EXPLAIN DEPENDENCY )SELECT id, uuid.{0,99}id < 3000(?! LIMIT 0)/g),
      ).toHaveLength(1);
    }),
  ));

test('a paused reader applies backpressure, and skipped columns are not transferred', () =>
  withRecordingProxy(async (url, traffic) => {
    await withSource(url, { table }, async (source) => {
      const [split] = await source.listSplits();
      const batches = source.read(split, allFieldsRequest)[Symbol.asyncIterator]();
      await batches.next();
      await sleep(500);
      expect(traffic.replyBytes).toBeLessThan((ROW_COUNT * 400) / 4);
      await batches.return();
    });
    traffic.replyBytes = 0;
    await withSource(url, { table }, async (source) =>
      expect(await readAllRows(source, ['id'])).toHaveLength(ROW_COUNT),
    );
    expect(traffic.replyBytes).toBeLessThan(ROW_COUNT * 10);
  }));

test('a response that arrives in 3-byte chunks keeps multi-byte characters intact', () =>
  withRecordingProxy(
    (url) =>
      withSource(url, { query: `SELECT id, trim(words) AS words FROM ${table} WHERE id < 20` }, async (source) => {
        expect((await readAllRows(source)).map(({ words }) => words)).toEqual(
          [...Array(20).keys()].map((id) => `仓库🚚${id}`),
        );
      }),
    { splitBytes: 3 },
  ));

test('a server that rejects every optional setting is still read exactly', () => {
  // Hive rejects an unknown setting under `hive.`.
  const inspectChunk = ({ bytes, direction }) => {
    if (direction === 'request') bytes.write(bytes.toString('latin1').replace(/(SET hive\.)\w/g, '$1_'), 'latin1');
  };
  return withRecordingProxy(
    (url) =>
      withSource(
        url,
        { query: `SELECT id, array('') AS tags FROM ${view} v WHERE id = 1` },
        async (source, sessions) => {
          expect(await sessions.withSession((session) => session.rejectedSettings)).toContain(
            'hive.resultset.use.unique.column.names',
          );
          expect(await readAllRows(source)).toEqual([{ id: '1', tags: '[""]' }]);
          expect(await source.countRows('exact')).toBe(1);
        },
      ),
    { inspect: inspectChunk },
  );
});

test('a connection reset fails the current read, and the next read reconnects', () => {
  const inspectChunk = ({ direction, connection, offset }) =>
    direction === 'reply' && connection === 0 && offset > 20_000 ? 'cut' : undefined;
  return withRecordingProxy(
    (url) =>
      withSource(url, { table }, async (source) => {
        await expect(readAllRows(source)).rejects.toMatchObject(createExpectedError('net.broken', 'connection'));
        expect(await readAllRows(source, ['id'])).toHaveLength(ROW_COUNT);
      }),
    { inspect: inspectChunk },
  );
});

test('cancelling stops a running query on the server', async () => {
  const query = `SELECT max(reflect('java.lang.Thread', 'sleep', CAST(id + 3000 AS BIGINT))) FROM ${view} WHERE id = 0`;
  const controller = new AbortController();
  const onActivity = ({ code }) => code === 'hive.activity.running' && controller.abort();
  await withRecordingProxy(async (url, traffic) => {
    const readPromise = withSource(url, { query }, (source) => readAllRows(source), {
      signal: controller.signal,
      onActivity,
    });
    await expect(readPromise).rejects.toMatchObject({ name: 'AbortError' });
    expect(traffic.requests).toMatch(/CancelOperation[^]*CloseOperation/);
  });
});

test('two columns with the same name are both read', () =>
  withSource(
    hive.url,
    { query: `SELECT a.id, b.id FROM ${view} a JOIN ${view} b ON a.id + 2 = b.id` },
    async (source) => {
      expect((await readAllRows(source)).map(Object.values)).toEqual([['0', '2']]);
    },
  ));

test('the first of two columns with the same name can be read alone, and the rows can be counted', () =>
  withSource(hive.url, { query: 'SELECT 1 AS id, 2 AS id' }, async (source) => {
    expect(await readAllRows(source, ['id'])).toEqual([{ id: '1' }]);
    expect(await source.countRows('exact')).toBe(1);
  }));

test('a column named like a deduplicated name, such as id_1, is read normally', () =>
  withSource(hive.url, { query: 'SELECT 1 AS id, array(2) AS id_1' }, async (source) => {
    expect(await readAllRows(source, ['id_1'])).toEqual([{ id_1: '[2]' }]);
  }));

test('a list of columns names them by position', () =>
  withSource(
    hive.url,
    { query: `SELECT id + 1, id FROM ${view} WHERE id = 0`, columns: ['id BIGINT', '`the rest`'] },
    async (source) => {
      expect((await source.getSchema()).fields[0]).toMatchObject({
        name: 'id',
        type: { bits: 32 },
        declaredAs: { bits: 64 },
      });
      expect(await readAllRows(source)).toEqual([{ id: '1', 'the rest': '0' }]);
      expect(await readAllRows(source, ['id'])).toEqual([{ id: '1' }]);
    },
  ));

test('a query keeps its ORDER BY and LIMIT when only some columns are read', () =>
  withSource(hive.url, { query: `SELECT id, words FROM ${table} ORDER BY id DESC LIMIT 3` }, async (source) => {
    const rows = [];
    for await (const batch of source.read((await source.listSplits())[0], {
      fields: [['id']],
      skipped: [['words']],
      includesUnknownFields: true,
    })) {
      rows.push(...getBatchRows(batch));
    }
    expect(rows).toEqual([{ id: '29999' }, { id: '29998' }, { id: '29997' }]);
  }));

test('a transactional table is read without its deleted rows', async () => {
  const acidTable = names.getName('acid');
  const transactionSettings = [
    'SET hive.support.concurrency=true',
    'SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
  ];
  await queryHive(
    hive,
    ...transactionSettings,
    `CREATE TABLE ${acidTable} STORED AS ORC TBLPROPERTIES ('transactional'='true') AS SELECT id FROM ${view}`,
    `DELETE FROM ${acidTable} WHERE id = 1`,
  );
  try {
    expect(await withSource(hive.url, { table: acidTable }, (source) => readAllRows(source))).toEqual([
      { id: '0' },
      { id: '2' },
    ]);
  } finally {
    await queryHive(hive, ...transactionSettings, `DROP TABLE ${acidTable}`);
  }
});

test('a year after 9999 rejects only its row', () =>
  withSource(hive.url, { query: `SELECT id, date_add(DATE '9999-12-30', id) AS due FROM ${view}` }, async (source) => {
    expect((await readAllRows(source)).map(({ due, problem }) => problem ?? due)).toEqual([
      '9999-12-30',
      '9999-12-31',
      true,
    ]);
  }));

test.each([
  ['a table name with a typo', { table: `${table}s` }, 'hive.read.noTableNear'],
  ['a missing database', { table: 'no_such_database.logs' }, 'hive.read.noTable'],
  ['a missing column', { table, where: 'nope = 1' }, 'hive.session.badStatement'],
  [
    'a union that a job would change',
    { query: `SELECT create_union(0, array('')) AS u FROM ${view} DISTRIBUTE BY rand()` },
    'hive.read.unreadableType',
  ],
  [
    'a nested column with two columns of the same name',
    { query: 'SELECT 1 AS id, 2 AS id, array(3) AS l' },
    'hive.read.sameName',
  ],
  ['too few columns', { table, columns: ['a'] }, 'hive.read.columnCount'],
  ['an unknown type', { table, columns: ['a', 'b TEXTT'] }, 'hive.read.badColumn'],
  ['a statement that would write', { query: `DROP TABLE ${table}` }, 'hive.read.notSelect'],
])('%s is a usage error', (_, spec, code) =>
  expect(withSource(hive.url, spec, (source) => readAllRows(source))).rejects.toMatchObject(createExpectedError(code)),
);
