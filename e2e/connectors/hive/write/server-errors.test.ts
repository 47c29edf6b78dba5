import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { createTempDirectory, runForager } from '#e2e/support/forager.ts';
import { queryHive } from '#e2e/support/hive.ts';
import { putDocuments } from '#e2e/support/search.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { withRewritingProxy } from '../read/reading-jobs.fixture.ts';
import { createWriteFixture } from './write.fixture.ts';

const { hive, search, sql, names, createJob, runJob, readIds } = await createWriteFixture();

const isPublishStatement = (text, table) => new RegExp(`(?<!EXPLAIN )INSERT \\w+ TABLE \`${table}\``).test(text);

test('an append that is refused a lock is sent again, and ignores the rows that the holder wrote', async () => {
  const [table, directory] = [names.getName('locked'), createTempDirectory()];
  const settings = 'hive.support.concurrency=true;hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager';
  const queryTransactional = (statement) =>
    queryHive(hive, ...settings.split(';').map((pair) => `SET ${pair}`), statement);
  await queryTransactional(`CREATE TRANSACTIONAL TABLE ${table} (id INT, dt STRING) STORED AS ORC`);
  // The overwrite holds an exclusive lock until its script finds the file `release`.
  const script = `cd ${directory}; cat > started; while [ -e started -a ! -e release ]; do sleep 0.1; done; echo 1`;
  writeFileSync(`${directory}/hold.sh`, script);
  let overwrite;
  const proxy = await startTcpProxy(hive, {
    async inspect({ bytes }) {
      const text = bytes.toString('latin1');
      if (text.includes('Error in acquiring locks')) writeFileSync(`${directory}/release`, '');
      if (overwrite || !isPublishStatement(text, table)) return;
      overwrite = queryTransactional(
        `INSERT OVERWRITE TABLE ${table} SELECT TRANSFORM('') USING 'sh ${directory}/hold.sh' AS (id INT, dt STRING)`,
      );
      await Promise.race([overwrite, vi.waitUntil(() => existsSync(`${directory}/started`), { timeout: 120_000 })]);
    },
  });
  const url = `${proxy.url}?${settings};hive.lock.numretries=1;hive.lock.sleep.between.retries=1s`;
  const { json, stderr } = await runJob({ hive: url, table }).finally(() => proxy.close());
  writeFileSync(`${directory}/release`, '');
  await overwrite;
  expect(json, stderr).toMatchObject({ status: 'done', written: 3 });
  expect(json.throttled).toBeGreaterThan(0);
  expect((await queryTransactional(`SELECT id FROM ${table}`)).flat().sort()).toEqual(['1', '2', '3', '4']);
});

test('an append that fails in one partition names the partition that has changed', async () => {
  const [table, index, directory] = [names.getName('partial'), names.getName('two_days'), createTempDirectory()];
  await putDocuments(search, index, { a: { id: 1, dt: 'a' }, b: { id: 2, dt: 'b' } });
  await sql.query(`CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (dt STRING) LOCATION 'file://${directory}'`);
  await sql.query(`ALTER TABLE ${table} ADD PARTITION (dt = 'a') PARTITION (dt = 'b')`);
  // Hive cannot move a file into a partition whose directory is a regular file.
  rmSync(`${directory}/dt=b`, { recursive: true });
  writeFileSync(`${directory}/dt=b`, '');
  const job = { ...createJob({ table }), from: { elasticsearch: search.url, index } };
  const { json } = await runForager(['run'], { job });
  expect(json.error).toMatchObject({ code: 'hive.write.partly-published' });
  expect(json.error.message).toContain(`(1 in all): ${table}/dt=a.`);
  expect(await readIds(table)).toBe('1');
});

test("a partition that is once reported as missing does not skip the check of the partition's format", async () => {
  const table = names.getName('flapping');
  await sql.query(`CREATE TABLE ${table} (id INT) PARTITIONED BY (dt STRING) STORED AS TEXTFILE`);
  await sql.query(`ALTER TABLE ${table} ADD PARTITION (dt = 'a')`);
  await sql.query(`ALTER TABLE ${table} SET FILEFORMAT ORC`);
  let lookupCount = 0;
  const renamePartitionOnce = (value) => (++lookupCount === 1 ? 'z' : value);
  const { json } = await withRewritingProxy(
    hive,
    'request',
    /(?<=DESCRIBE FORMATTED .* = ')a/,
    renamePartitionOnce,
    (url) => runJob({ hive: url, table }),
  );
  expect([json.error?.code, lookupCount]).toEqual(['hive.write.partition-format', 2]);
});

const HANDLER_SETTING = 'hive.default.storage.handler.class=org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler';

test("a new table has the job's format on a server with a default storage handler", async () => {
  const table = names.getName('unhandled');
  const { code, stderr } = await runJob({ hive: `${hive.url}?${HANDLER_SETTING}`, table });
  expect(code, stderr).toBe(0);
  const description = (await sql.query(`DESCRIBE FORMATTED ${table}`)).join();
  expect(description).toContain('OrcInputFormat');
  expect(description).not.toContain('storage_handler');
  expect(await readIds(table)).toBe('2,3,4');
});

test('the plan is blocked if the default storage handler cannot be cleared', async () => {
  // Hive rejects an unknown setting under `hive.`.
  const { json } = await withRewritingProxy(hive, 'request', 'handler.class=', 'handler.clas_=', (url) =>
    runJob({ hive: `${url}?${HANDLER_SETTING}`, table: names.getName('handled') }),
  );
  expect(JSON.stringify(json.blockers)).toContain('hive.target.default-handler');
});
