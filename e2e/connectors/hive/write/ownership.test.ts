import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runForager, createTempDirectory } from '#e2e/support/forager.ts';
import { startTcpProxy } from '#e2e/support/tcp-proxy.ts';
import { listStagingTables } from './hive-tables.ts';
import { createWriteFixture } from './write.fixture.ts';

const { hive, sql, names, createJob, runJob, readIds } = await createWriteFixture();

function writeForeignFile(directory, text = '1\n') {
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'theirs'), text);
}

describe('a partition directory that the metastore does not list', () => {
  async function createTable(label, text) {
    const [table, directory] = [names.getName(label), createTempDirectory()];
    await sql.query(
      `CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (dt STRING) LOCATION 'file://${directory}'`,
    );
    writeForeignFile(join(directory, 'dt=a'), text);
    return { table, partitionDirectory: join(directory, 'dt=a') };
  }

  test('retains its existing files on an append', async () => {
    const { table } = await createTable('append', '1\n');
    const { code, json, stderr } = await runJob({ table, partition: { dt: 'a' } });
    expect(code, stderr).toBe(0);
    expect(await readIds(table)).toBe('1,2,3,4');
    expect(await listStagingTables(sql, json)).toEqual([]);
  });

  test('counts for the shrink guard of a replace', async () => {
    const { table, partitionDirectory } = await createTable('replace', '1\n'.repeat(10));
    const to = { table, mode: 'replace', partition: { dt: 'a' } };
    expect((await runJob(to)).json.error?.code).toBe('run.wouldShrink');
    expect(readdirSync(partitionDirectory)).toEqual(['theirs']);
    expect(await sql.query(`SHOW PARTITIONS ${table}`)).toEqual([]);

    const { code, stderr } = await runJob({ ...to, allowShrink: true });
    expect(code, stderr).toBe(0);
    expect(await readIds(table)).toBe('2,3,4');
  });
});

describe("files in a new table's directory survive", () => {
  const PURGE_BY_DEFAULT = '?hive.external.table.purge.default=true';

  async function expectLocationInUse(to, directory) {
    writeForeignFile(directory);
    const { json } = await runJob(to);
    expect(readdirSync(directory)).toEqual(['theirs']);
    expect(json.error.code).toBe('hive.write.location-in-use');
    expect((await sql.query('SHOW TABLES')).flat()).not.toContain(to.table);
    expect(await listStagingTables(sql, json)).toEqual([]);
  }

  test('when the table would be transactional', async () => {
    const table = names.getName('leftover');
    await expectLocationInUse({ table, settings: { transactional: true } }, join(hive.directory, 'warehouse', table));
  });

  test('when external tables are purged by default', async () => {
    const directory = createTempDirectory();
    const to = { table: names.getName('purged'), location: `file://${directory}`, partitionBy: ['dt'] };
    await expectLocationInUse({ ...to, hive: hive.url + PURGE_BY_DEFAULT }, directory);
  });

  test('when a server that purges reports version 3.1', async () => {
    const proxy = await startTcpProxy(hive, {
      inspect({ bytes, direction }) {
        const offset = direction === 'reply' ? bytes.indexOf('\0\0\0\x054.0.1') : -1;
        if (offset >= 0) bytes.write('3.1.3', offset + 4);
        return undefined;
      },
    });
    const directory = createTempDirectory();
    const to = { hive: proxy.url + PURGE_BY_DEFAULT, table: names.getName('cdp'), location: `file://${directory}` };
    await expectLocationInUse(to, directory).finally(() => proxy.close());
  });

  test.each([
    ['unpartitioned', [], ''],
    ['partitioned', ['dt'], 'dt=a'],
  ])('when the server rejects the probe table (%s)', async (label, partitionBy, subdirectory) => {
    const table = names.getName(label);
    const proxy = await startTcpProxy(hive, {
      inspect({ bytes, direction }) {
        const offset = direction === 'request' ? bytes.indexOf('(line STRING)') : -1;
        if (offset >= 0) bytes.write('?', offset);
        return undefined;
      },
    });
    await expectLocationInUse(
      { hive: proxy.url, table, partitionBy, format: 'text' },
      join(hive.directory, 'warehouse', table, subdirectory),
    ).finally(() => proxy.close());
  });
});

test.each([
  [
    'symlink',
    `STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
     OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'`,
    'SymlinkTextInputFormat',
  ],
  ['hudi', "STORED AS PARQUET TBLPROPERTIES ('spark.sql.sources.provider' = 'hudi')", 'provider=hudi'],
  ['spark', "STORED AS SEQUENCEFILE TBLPROPERTIES ('spark.sql.sources.provider' = 'csv')", 'provider=csv'],
])('a %s table is not written to', async (label, storage, feature) => {
  const [table, directory] = [names.getName(label), createTempDirectory()];
  await sql.query(`CREATE EXTERNAL TABLE ${table} (id INT, dt STRING) ${storage}`);
  await sql.query(`ALTER TABLE ${table} SET LOCATION 'file://${directory}'`);
  const { code, stdout } = await runJob({ table });
  expect(readdirSync(directory)).toEqual([]);
  expect([code, stdout]).toEqual([2, expect.stringContaining(feature)]);
});

test('the plan of a partition replace lists the partitions and counts only their rows', async () => {
  const [table, directory] = [names.getName('planned'), createTempDirectory()];
  const partitions = ['dt=a/hr=1', 'dt=a/hr=2', 'dt=b/hr=1'];
  for (const partition of partitions) writeForeignFile(join(directory, partition));
  await sql.query(
    `CREATE EXTERNAL TABLE ${table} (id INT) PARTITIONED BY (dt STRING, hr INT) LOCATION 'file://${directory}'`,
  );
  await sql.query(`MSCK REPAIR TABLE ${table}`);
  const job = createJob({ table, mode: 'replace', partition: { dt: 'a' } });
  job.fields.push({ from: 'id' }, { from: 'id', to: 'hr' });
  const { json } = await runForager(['plan'], { job });
  expect(JSON.stringify(json.actions)).toContain('(2): dt=a/hr=1, dt=a/hr=2.');
  expect(json.existingRows).toBe(2);
});
