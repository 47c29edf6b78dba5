import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory } from '../support/forager.ts';
import { createScratchNames } from '../support/scratch.ts';

const [hive, search, bastion] = [
  await getServer('hive4-secure'),
  await getServer('es8-secure'),
  await getServer('sshd'),
];

test('a transfer works with a bastion, ZooKeeper, TLS and two passwords, and neither password is stored or printed', async () => {
  const [home, userHome] = [createTempDirectory(), createTempDirectory()];
  mkdirSync(join(userHome, '.ssh'));
  writeFileSync(join(userHome, '.ssh/known_hosts'), `[127.0.0.1]:${bastion.port} ${readFileSync(bastion.hostKeyFile)}`);
  const env = { HOME: userHome, WAREHOUSE: hive.password, SEARCH: search.password };
  const outputs = [];
  async function expectSuccess(args, job) {
    const { code, json, stdout, stderr } = await runForager(args, { job, home, env });
    expect(code, stderr).toBe(0);
    outputs.push(stdout, stderr);
    return json;
  }

  const tunnelFlags = ['--ssh', `${bastion.user}@127.0.0.1:${bastion.port}`, '--ssh-key', bastion.keyFile];
  const discoveryUrl = `jdbc:hive2://127.0.0.1:${hive.zooKeeperPort}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=${hive.zooKeeperNamespace}`;
  for (const [name, url, { user, ca }] of [
    ['warehouse', discoveryUrl, hive],
    ['search', search.url, search],
  ]) {
    await expectSuccess([
      'connections',
      'add',
      name,
      url,
      '--user',
      user,
      '--password-env',
      name.toUpperCase(),
      '--ca',
      ca,
      ...tunnelFlags,
    ]);
    expect(await expectSuccess(['connections', 'test', name])).toMatchObject({ ok: true });
  }

  const name = createScratchNames().getName('locked');
  const query = "SELECT posexplode(split(repeat('仓库 ', 4999), ' ')) AS (id, word)";
  const forwardJob = { from: { hive: 'warehouse', query }, to: { elasticsearch: 'search', index: name }, key: ['id'] };
  const reverseJob = { from: { elasticsearch: 'search', index: name }, to: { hive: 'warehouse', table: name } };
  for (const job of [forwardJob, reverseJob])
    expect(await expectSuccess(['run'], job)).toMatchObject({ written: 5000, verified: true });

  const fileContents = globSync('**/*.*', { cwd: home }).map((file) => readFileSync(join(home, file), 'utf8'));
  expect(fileContents.length).toBeGreaterThan(2);
  expect(
    [...fileContents, ...outputs].filter((text) => text.includes(hive.password) || text.includes(search.password)),
  ).toEqual([]);
});
