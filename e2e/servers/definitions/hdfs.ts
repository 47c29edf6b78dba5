import { mkdir } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { ensureJars } from '../install/maven.ts';
import { runProgram } from '../install/programs.ts';
import type { Launch } from '../launch.ts';
import { prepareJavaCommand, spawnJava, writeSiteXml } from './jvm.ts';
import { fetchText } from './readiness-probes.ts';

export interface HdfsServer {
  /** `webhdfs://host:port`. Every user can write under `/tmp`. */
  url: string;
  /** The root of the REST API, to which a path is appended. */
  restUrl: string;
  /** `hdfs://host:port`, the address that Hive uses. */
  hdfsUrl: string;
  port: number;
  superuser: string;
}

export async function startHdfs(launch: Launch): Promise<HdfsServer> {
  const artifacts = ['hdfs', 'common', 'hdfs-client'].map((name) => `org.apache.hadoop:hadoop-${name}:3.3.6`);
  const jarDirectory = await ensureJars('hdfs-3.3.6', artifacts, ['org.slf4j:slf4j-log4j12']);
  const port = await launch.allocatePort();
  const allocateAddress = async () => `127.0.0.1:${await launch.allocatePort()}`;
  const hdfsUrl = `hdfs://${await allocateAddress()}`;
  writeSiteXml(launch, 'core', { 'fs.defaultFS': hdfsUrl, 'hadoop.tmp.dir': launch.resolvePath('data') });
  writeSiteXml(launch, 'hdfs', {
    'dfs.replication': 1,
    'dfs.namenode.http-address': `127.0.0.1:${port}`,
    'dfs.datanode.hostname': '127.0.0.1',
    'dfs.datanode.address': await allocateAddress(),
    'dfs.datanode.http.address': await allocateAddress(),
    'dfs.datanode.ipc.address': await allocateAddress(),
  });
  // The Maven jars omit the web applications, but each daemon requires their directories to exist.
  for (const name of ['hdfs', 'datanode', 'static'])
    await mkdir(launch.resolvePath(`conf/webapps/${name}`), { recursive: true });

  const createDaemonProgram = (name: string, ...args: string[]) => ({
    heapMb: 512,
    classPath: [join(jarDirectory, '*')],
    main: [`org.apache.hadoop.hdfs.server.${name.toLowerCase()}.${name}`, ...args],
  });
  await runProgram(...(await prepareJavaCommand(launch, createDaemonProgram('NameNode', '-format'))));
  await spawnJava(launch, createDaemonProgram('NameNode'));
  await spawnJava(launch, createDaemonProgram('DataNode'));

  const restUrl = `http://127.0.0.1:${port}/webhdfs/v1`;
  const superuser = userInfo().username;
  const sendPut = (pathAndQuery: string) => fetchText(`${restUrl}${pathAndQuery}&user.name=${superuser}`, 'PUT');
  // The NameNode can return an upload location only after the DataNode has registered.
  await launch.waitUntil(() => sendPut('/probe?op=CREATE&noredirect=true'));
  await launch.waitUntil(() => sendPut('/tmp?op=MKDIRS'));
  await sendPut('/tmp?op=SETPERMISSION&permission=1777');
  return { url: `webhdfs://127.0.0.1:${port}`, restUrl, hdfsUrl, port, superuser };
}
