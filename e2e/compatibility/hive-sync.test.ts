import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { checkSyncRounds, createFileSource, SYNC_SEEDS } from '../faults/sync.fixture.ts';
import { getServer } from '../servers/index.ts';
import { createTempDirectory, runForager } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';

const hive = await getServer('hive4');
const names = createScratchNames();
const queryTransactional = (...statements) =>
  queryHive(
    hive,
    'SET hive.support.concurrency=true',
    'SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
    ...statements,
  );
afterAll(async () => {
  const tables = (await queryTransactional('SHOW TABLES')).flat().filter((name) => name.startsWith(names.getName('')));
  await queryTransactional(...tables.map((table) => `DROP TABLE ${table}`));
});

const TRANSACTIONAL = "STORED AS ORC TBLPROPERTIES ('transactional'='true')";
const createStaging = () => pathToFileURL(createTempDirectory()).href;

test.each(SYNC_SEEDS)('seed %i: a sync makes a transactional table equal to a file', async (seed) => {
  const table = names.getName(`target${seed}`);
  await queryTransactional(`CREATE TABLE ${table} (k BIGINT, name STRING, n BIGINT, note STRING) ${TRANSACTIONAL}`);
  const target = {
    server: hive,
    buildSpec: (url) => ({ hive: url, table, staging: createStaging() }),
    async readRecords() {
      const rows = await queryTransactional(`SELECT k, name, n, note, ROW__ID.writeid FROM ${table}`);
      expect(new Set(rows.map(([k]) => k)).size).toBe(rows.length);
      return Object.fromEntries(
        rows.map(([k, name, n, note, version]) => [k, { values: { name, n: Number(n) }, note, version }]),
      );
    },
    editRecords(edits) {
      const tuples = Object.entries(edits).flatMap(([k, fields]) =>
        fields ? `(${JSON.stringify([Number(k), fields.name, fields.n, fields.note]).slice(1, -1)})` : [],
      );
      return queryTransactional(
        `DELETE FROM ${table} WHERE k IN (${Object.keys(edits).join()})`,
        `INSERT INTO ${table} VALUES ${tuples.join()}`,
      );
    },
  };
  await checkSyncRounds({ seed, roundCount: 3, source: createFileSource(), target });
});

test('a sync of one partition adds a column, and leaves the same keys in other partitions', async () => {
  const table = names.getName('partitioned');
  await queryTransactional(
    `CREATE TABLE ${table} (k BIGINT, n BIGINT) PARTITIONED BY (dt STRING) ${TRANSACTIONAL}`,
    `INSERT INTO ${table} VALUES (1, 1, 'a'), (2, 2, 'a'), (3, 3, 'a'), (1, 1, 'b'), (2, 2, 'b'), (3, 3, 'b')`,
  );
  const source = createFileSource();
  source.writeRows([
    { k: 1, n: 1 },
    { k: 2, n: 20, name: 'new' },
  ]);
  const to = {
    hive: hive.url,
    table,
    mode: 'sync',
    partition: { dt: 'b' },
    addColumns: true,
    staging: createStaging(),
  };
  const { json, stdout } = await runForager(['run'], { job: { from: source.from, to, key: ['k'] } });
  expect(json, stdout).toMatchObject({ status: 'done', inserted: 0, updated: 1, deleted: 1, unchanged: 1 });
  const rows = await queryTransactional(`SELECT dt, k, n, name FROM ${table}`);
  expect(rows.map(String).sort()).toEqual(['a,1,1,', 'a,2,2,', 'a,3,3,', 'b,1,1,', 'b,2,20,new']);
});
