import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestHarness, createNumberedRows } from './test-harness.fixture.ts';
import { computeRunDigests, hasCommonAddress, isSameServer } from './transfer-identity.ts';

test('a repeated append is detected under every equivalent form of its source and target', async () => {
  const harness = createTestHarness({ splits: [createNumberedRows(3)] });
  const getRunOutcome = async (hive, table, from = {}) => {
    const receipt = await harness.run({
      from: { hive: 'jdbc:hive2://fake', table: 's', ...from },
      to: { hive, table },
    });
    return receipt.blockers?.[0].message.code ?? receipt.status;
  };
  expect(await getRunOutcome('jdbc:hive2://host:10000', 'orders')).toBe('done');
  for (const args of [
    ['jdbc:hive2://host:10000', 'default.orders'],
    ['jdbc:hive2://host:10000/', 'ORDERS'],
    ['jdbc:hive2://HOST/default;user=me?tez.queue.name=q', '`orders`'],
    ['jdbc:hive2://host:10000/web', '`Default`.orders', { table: 'default.S', where: ' ' }],
  ])
    expect(await getRunOutcome(...args), String(args)).toBe('plan.repeats');
  expect(harness.records.size).toBe(3);
  for (const args of [
    ['jdbc:hive2://host:10000/web', 'orders'],
    ['jdbc:hive2://host:10001', 'orders'],
    ['jdbc:hive2://host:10000', 'orders', { where: 'id > 0' }],
  ])
    expect(await getRunOutcome(...args), String(args)).toBe('done');
});

test('the order of an index list does not affect the transfer digest, unless the list has an exclusion', () => {
  const getTransferDigest = (url, index) =>
    computeRunDigests({
      job: { from: { store: 'elasticsearch', index }, to: { store: 'hbase', table: 't' } },
      from: { connection: { url } },
      to: { connection: { url: 'thrift://host:9090' } },
    }).transferDigest;
  expect(getTransferDigest('http://Host:9200/', ['b', 'a'])).toBe(getTransferDigest('http://host:9200', 'a, b'));
  expect(getTransferDigest('http://host', 'a*,-ab')).not.toBe(getTransferDigest('http://host', '-ab,a*'));
});

test('the order and form of a node list affect neither the digests nor the server guards', () => {
  const spec = { store: 'solr', collection: 'c' };
  const getDigests = (url) =>
    computeRunDigests({ job: { from: spec, to: spec }, from: { connection: { url } }, to: { connection: { url } } });
  const url = 'http://a:1,b:2/solr';
  expect(getDigests('http://B:2/solr/,http://a:1/solr')).toEqual(getDigests(url));
  expect(getDigests('http://a:1,c:3/solr')).not.toEqual(getDigests(url));
  const compareWith = (other) => [
    isSameServer(spec, { url }, { url: other }),
    hasCommonAddress({ url }, { url: other }),
  ];
  expect(compareWith('http://b:2,a:1/solr')).toEqual([true, true]);
  expect(compareWith('http://b:2/solr')).toEqual([true, true]);
  expect(compareWith('http://c:3,d:4/solr')).toEqual([false, false]);
});

/** Saves the connections `eu` and `us`, which have one URL behind two SSH hosts. Returns a job for each. */
async function createTunnelJobs({ service }) {
  const jobs = [];
  for (const name of ['eu', 'us']) {
    const ssh = { host: `${name}.example`, user: 'me' };
    await service.saveConnection({ name, store: 'hive', url: 'jdbc:hive2://localhost', ssh }, {});
    jobs.push({ from: { hive: name } });
  }
  return jobs;
}

/** Removes the SSH suffix from the digest of a run, and the indexes, which version 0.1.0 did not have. */
function downgradeRun({ dataDirectory }, { run }) {
  const file = join(dataDirectory, 'runs', run, 'run.json');
  const record = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...record, transfer: record.transfer.slice(0, 32), aliases: undefined }));
  rmSync(join(dataDirectory, 'run-index'), { recursive: true });
}

test.each([false, true])('the guards distinguish SSH hosts (stored by 0.1.0: %s)', async (isLegacy) => {
  const harness = createTestHarness({ hasPositions: true, exists: true });
  const [euJob, usJob] = await createTunnelJobs(harness);
  harness.disconnectAtRequest(5);
  const stopped = await harness.run(euJob);
  harness.onWrite = undefined;
  if (isLegacy) downgradeRun(harness, stopped);
  const usReceipt = await harness.run(usJob);
  expect(usReceipt.status).toBe('done');
  expect(await harness.resume(stopped)).toMatchObject({ status: 'done', written: 1000 });
  expect(harness.records.size).toBe(2000);
  if (isLegacy) downgradeRun(harness, usReceipt);
  for (const job of [euJob, usJob])
    expect((await harness.run(job)).blockers).toMatchObject([{ message: { code: 'plan.repeats' } }]);
});

test('an SSH host is identified by its name in any case, and its port', () => {
  const spec = { store: 'solr', collection: 'c' };
  const getTargetDigest = (ssh) =>
    computeRunDigests({
      job: { from: spec, to: spec },
      from: { connection: { url: 'http://a' } },
      to: { connection: { url: 'http://a', ssh } },
    }).targetDigest;
  expect(getTargetDigest({ host: 'EU', port: 22 })).toBe(getTargetDigest({ host: 'eu' }));
  expect(new Set([undefined, { host: 'eu' }, { host: 'eu', port: 2222 }].map(getTargetDigest)).size).toBe(3);
});
