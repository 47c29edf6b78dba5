import { expect, test } from 'vitest';
import { createWriteFixture } from '../connectors/hive/write/write.fixture.ts';
import { createTempDirectory } from '../support/forager.ts';

const { sql, names, runJobThroughProxy, readIds } = await createWriteFixture('spark');

test.each([
  ['an unregistered partition', 'z', /SELECT count\(\*\).* FROM \(SELECT parcel/s],
  ['one of many partitions, before its first row', 'abcdefghijklmnopq', /SHOW PARTITIONS/],
  ['a partition whose file list the session has cached', 'a', /SELECT count\(\*\).* FROM \(SELECT parcel/s],
])('a replace on Spark keeps a file that was added to %s', async (_, registeredValues, trigger) => {
  const [table, directory] = [names.getName(`added_${registeredValues}`), createTempDirectory()];
  const clauses = [...registeredValues].map((dt) => `PARTITION (dt = '${dt}')`);
  await sql.query(
    `CREATE TABLE ${table} (id INT, dt STRING) USING parquet PARTITIONED BY (dt) LOCATION 'file://${directory}'`,
  );
  await sql.query(`ALTER TABLE ${table} ADD ${clauses.join(' ')}`);
  const to = { table, mode: 'replace', partition: '*' };
  let hasStagingTable = false;
  let isAdded = false;
  const { json } = await runJobThroughProxy(to, async (request) => {
    hasStagingTable ||= request.includes('CREATE EXTERNAL TABLE');
    if (isAdded || !hasStagingTable || !trigger.test(request)) return;
    isAdded = true;
    await sql.query(`INSERT OVERWRITE DIRECTORY 'file://${directory}/dt=a' USING parquet SELECT 9 AS id`);
  });
  expect(json.error?.code).toBe('hive.write.concurrent-change');
  expect(await readIds(`parquet.\`file://${directory}/dt=a\``)).toBe('9');

  const { code, stderr } = await runJobThroughProxy(to, () => undefined);
  expect(code, stderr).toBe(0);
  expect(await readIds(`parquet.\`file://${directory}/dt=a\``)).toBe('2,3,4');
});
