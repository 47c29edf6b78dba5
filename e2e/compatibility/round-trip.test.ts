import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { HiveSessionPool } from '#electron/connectors/hive/client/session-pool.ts';
import { toEndpoint } from '../connectors/hive/read/reading.fixture.ts';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';

/** For each column: its type, a SQL value, and the value expected in the search store. A second row is all NULL. */
const COLUMNS = {
  flag: ['BOOLEAN', 'true', true],
  tiny: ['TINYINT', '-128', -128],
  small: ['SMALLINT', '32767', 32_767],
  big: ['BIGINT', '9007199254740993L', 9_007_199_254_740_993n],
  single: ['FLOAT', "CAST('1.1' AS FLOAT)", 1.1],
  wide: ['DOUBLE', "CAST('-0.25' AS DOUBLE)", -0.25],
  amount: ['DECIMAL(20,4)', "CAST('1234567890123456.7891' AS DECIMAL(20,4))", '1234567890123456.7891'],
  words: [
    'STRING',
    String.raw`'仓库🚚 it\'s\n\001 C:\\new \044{hiveconf:a}'`,
    "仓库🚚 it's\n\u0001 C:\\new ${hiveconf:a}",
  ],
  code: ['CHAR(5)', "'ab'", 'ab'],
  label: ['VARCHAR(5)', "'abc'", 'abc'],
  bytes: ['BINARY', "unhex('00FF80')", 'AP+A'],
  day: ['DATE', "DATE '2024-02-29'", '2024-02-29'],
  seen: ['TIMESTAMP', "CAST('2024-03-01 00:30:00.123456' AS TIMESTAMP)", '2024-02-29T16:30:00.123456Z'],
  tags: ['ARRAY<STRING>', "array('a,b', '仓')", ['a,b', '仓']],
  counts: ['MAP<STRING,BIGINT>', "map('Key', 9007199254740993L)", { Key: 9_007_199_254_740_993n }],
  lines: ['ARRAY<STRUCT<sku:STRING,qty:INT>>', "array(named_struct('sku', 'x', 'qty', 2))", [{ sku: 'x', qty: 2 }]],
};
/** Hive 1 cannot load a line break, so such a row would be rejected. */
const SINGLE_LINE_COLUMNS = {
  words: ['STRING', String.raw`'仓库🚚 it\'s C:\\new \044{a}'`, "仓库🚚 it's C:\\new ${a}"],
};

afterEach(() => vi.unstubAllEnvs());

/**
 * Returns a function that runs SQL with the third-party driver, or with Forager's session under Kerberos, which that
 * driver does not support.
 */
function createSqlRunner(hive) {
  if (!hive.keytab) return (statement) => queryHive(hive, statement);
  vi.stubEnv('KRB5_CONFIG', hive.krb5Config);
  vi.stubEnv('KRB5_CLIENT_KTNAME', hive.keytab);
  vi.stubEnv('KRB5CCNAME', `FILE:${join(createTempDirectory(), 'tickets')}`);
  return async (statement) => {
    const sessions = new HiveSessionPool(toEndpoint(hive.url), { signal: new AbortController().signal });
    return sessions.queryRows(statement).finally(() => sessions.close());
  };
}

async function runJob(from, to) {
  const { code, json, stderr } = await runForager(['run'], {
    job: { from, to, ...(from.hive && { key: ['id'] }), timezone: 'Asia/Shanghai' },
  });
  expect({ code, ...json }, stderr.slice(0, 2000)).toMatchObject({ code: 0, read: 2, written: 2, verified: true });
}

const pairs = [];
for (const [hive, search] of [
  ['hive1', 'es6'],
  ['hive2', 'es7'],
  ['hive3', 'es6'],
  ['hive4', 'es8'],
  ['hive4-http', 'es8-no-root'],
  ['hive4-kerberos', 'es7'],
  ['hive4-kerberos-conf', 'es8'],
  ['spark', 'opensearch'],
]) {
  pairs.push([`${hive} and ${search}`, await getServer(hive), await getServer(search)]);
}

test.each(pairs)('every type round-trips between %s', async (pair, hive, search) => {
  const columns = Object.entries({ ...COLUMNS, ...(pair.startsWith('hive1') && SINGLE_LINE_COLUMNS) });
  const runSql = createSqlRunner(hive);
  const names = createScratchNames({ search });
  const [table, index, roundTripTable] = ['there', 'index', 'back'].map(names.getName);
  try {
    await runSql(
      `CREATE TABLE ${table} (id INT, ${columns.map(([name, [type]]) => `\`${name}\` ${type}`)}) STORED AS ORC`,
    );
    await runSql(`INSERT INTO ${table} SELECT id, ${columns.map(([, [, value]]) => `if(id = 1, ${value}, NULL)`)}
      FROM (SELECT explode(array(1, 2)) AS id) ids`);

    await runJob({ hive: hive.url, table }, { elasticsearch: search.url, index });
    expect(await fetchDocuments(search, index)).toEqual({
      1: { id: 1, ...Object.fromEntries(columns.map(([name, [, , expected]]) => [name, expected])) },
      2: { id: 2 },
    });

    await runJob({ elasticsearch: search.url, index }, { hive: hive.url, table: roundTripTable });
    const selectRows = async (name) => (await runSql(`SELECT * FROM ${name}`)).sort(([a], [b]) => a - b);
    expect(await runSql(`DESCRIBE ${roundTripTable}`)).toEqual(await runSql(`DESCRIBE ${table}`));
    expect(await selectRows(roundTripTable)).toEqual(await selectRows(table));
  } finally {
    await names.cleanUp();
    for (const name of [table, roundTripTable]) await runSql(`DROP TABLE IF EXISTS ${name}`);
  }
});
