import { globSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureCondaEnvironment } from '../install/conda.ts';
import type { Launch } from '../launch.ts';
import { waitForHive, type HiveServer } from './hive-settings.ts';
import { spawnJava } from './jvm.ts';

export async function startSpark(launch: Launch): Promise<HiveServer> {
  const environment = await ensureCondaEnvironment('spark-3.5', ['--no-deps', 'pyspark=3.5']);
  const [thriftServerJar] = globSync(join(environment, '**/spark-hive-thriftserver*.jar'));
  if (!thriftServerJar) throw new Error(`${environment} contains no Spark Thrift Server jar`);
  const port = await launch.allocatePort();
  const program = {
    heapMb: 2048,
    classPath: [join(dirname(thriftServerJar), '*')],
    properties: {
      'spark.master': 'local[2]',
      'spark.ui.enabled': false,
      'spark.sql.shuffle.partitions': 2,
      'derby.system.durability': 'test',
    },
    main: [
      'org.apache.spark.sql.hive.thriftserver.HiveThriftServer2',
      ...['--hiveconf', 'hive.server2.thrift.bind.host=127.0.0.1'],
      ...['--hiveconf', `hive.server2.thrift.port=${port}`],
      ...['--hiveconf', `hive.exec.scratchdir=${launch.resolvePath('scratch')}`],
    ],
  };
  await spawnJava(launch, program, { SPARK_LOCAL_IP: '127.0.0.1' });
  return waitForHive(launch, port);
}
