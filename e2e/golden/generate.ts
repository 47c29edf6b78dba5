// node e2e/golden/generate.ts OUTPUT_DIRECTORY [PROGRAM]
// Records every stored and printed format of a release. PROGRAM is the command line's entry point inside a checkout of
// that release, and defaults to version 0.1.0.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { getServer } from '../servers/index.ts';
import { openScope } from '../servers/scope.ts';
import { startForager, createTempDirectory } from '../support/forager.ts';
import { describeTable, dropHBaseTables } from '../support/hbase.ts';
import { queryHive } from '../support/hive.ts';
import { callJson } from '../support/http.ts';
import { installReleasedProgram } from '../support/released-program.ts';
import { createScratchNames } from '../support/scratch.ts';
import { putDocuments } from '../support/search.ts';
import { GoldenRecorder } from './recorder.ts';

const ROW_COUNT = 6000;
const MAX_ROWS_PER_SECOND = 300;
const SCRIPT = `Create the table first
CREATE EXTERNAL TABLE es_orders (id STRING) STORED BY 'org.elasticsearch.hadoop.hive.EsStorageHandler'
TBLPROPERTIES ('es.resource'='orders', 'es.nodes'='search');
INSERT OVERWRITE TABLE es_orders SELECT id FROM orders;
CREATE EXTERNAL TABLE incomplete (id;
`;

const outputDirectory = process.argv[2]!;
const program = process.argv[3] ?? (await installReleasedProgram());
const recorder = new GoldenRecorder(outputDirectory, program);
const closeScope = openScope();
const [hive, search, solr, hbase] = await Promise.all([
  getServer('hive4'),
  getServer('es8'),
  getServer('solr'),
  getServer('hbase'),
]);
const names = createScratchNames({ hive, search, solr });
const source = { elasticsearch: search.url, index: names.getName('source') };
const copies = {
  hive: { hive: hive.url, table: names.getName('copy') },
  elasticsearch: { elasticsearch: search.url, index: names.getName('copy') },
  solr: { solr: solr.url, collection: names.getName('copy') },
  hbase: { hbase: hbase.url, table: names.getName('copy') },
};
const staging = pathToFileURL(createTempDirectory()).href;

function writeJson(name: string, value: unknown): void {
  function decodeBuffer(this: Record<string, unknown>, key: string, member: unknown) {
    return Buffer.isBuffer(this[key]) ? String(this[key]) : member;
  }
  recorder.writeFile(name, `${JSON.stringify(value, decodeBuffer, 2)}\n`);
}

async function loadSource(): Promise<void> {
  await callJson(search, 'PUT', `/${source.index}`, { settings: { max_result_window: 500 } });
  const createDocument = (n: number) => ({
    n,
    code: n === 1 ? 'one' : String(n),
    placedAt: '2024-03-01T00:30:00Z',
    tags: ['a', 'b'],
    customer: { fullName: `Customer ${n}`, score: 1.5 },
  });
  const documents = Array.from({ length: ROW_COUNT }, (_, n) => [n, createDocument(n)] as const);
  await putDocuments(search, source.index, Object.fromEntries(documents));
}

/** Copies the source into each store, and records the origins as that store's own API returns them. */
async function recordOrigins(): Promise<void> {
  await Promise.all(
    Object.entries(copies).map(async ([store, to]) => {
      const job = { from: source, to: store === 'hive' ? { ...to, staging } : to };
      const { home } = await recorder.recordCommand(`run-to-${store}`, ['run'], { job });
      recorder.copyDirectory(`completed-to-${store}`, home);
    }),
  );
  const name = names.getName('copy');
  const properties = await queryHive(hive, `SHOW TBLPROPERTIES ${name}`);
  writeJson('origins/hive.json', Object.fromEntries(properties.filter(([key]) => key!.startsWith('forager.'))));
  writeJson('origins/elasticsearch.json', await callJson(search, 'GET', `/${name}/_mapping?filter_path=*.*._meta`));
  writeJson('origins/solr.json', await callJson(solr, 'GET', `/${name}/config/overlay?omitHeader=true`));
  writeJson('origins/hbase.json', await describeTable(hbase, name));
}

/** Kills a run of `job` once it has saved a read position or written 60% of its rows, and records its directory. */
async function recordInterruptedRun(name: string, job: object, command: 'discard' | 'resume'): Promise<void> {
  const { child, home, finished } = startForager(['run'], {
    job: { ...job, maxRowsPerSecond: MAX_ROWS_PER_SECOND },
    program,
  });
  const hasProgress = (file: string) => {
    const text = readFileSync(file, 'utf8');
    return text.includes('"position"') || Number(/"written":(\d+)/.exec(text)![1]) > ROW_COUNT * 0.6;
  };
  while (!globSync(`${home}/runs/*/run.json`).some(hasProgress)) {
    if (child.exitCode !== null) throw new Error(`${name} ended before it was killed: ${(await finished).stderr}`);
    await sleep(100);
  }
  child.kill('SIGKILL');
  await finished;
  recorder.copyDirectory(`interrupted-${name}`, home);
  const [{ run }] = (await recorder.recordCommand(`runs-${name}`, ['runs'], { home })).json as [{ run: string }];
  await recorder.recordCommand(`${command}-${name}`, [command, run], { home });
}

async function recordCommands(): Promise<void> {
  const home = createTempDirectory();
  const recordCommand = (name: string, args: string[], job?: object, expectedCode?: number) =>
    recorder.recordCommand(name, args, { home, job }, expectedCode);
  const flags =
    `--user analyst --password-env PASSWORD --key-password-file /etc/forager/password --ca /etc/forager/ca.pem
    --client-certificate /etc/forager/client.pem --client-key /etc/forager/client.key --principal analyst@EXAMPLE.COM
    --keytab /etc/forager/analyst.keytab --aws-region eu-west-1 --aws-service es --proxy http://proxy.example:3128
    --ssh analyst@bastion.example:22 --ssh-key /etc/forager/id --ssh-host-key SHA256:abc --staging sql --read-only
    --production`.split(/\s+/);
  await recordCommand('connections-add', [
    'connections',
    'add',
    'Warehouse',
    'jdbc:hive2://warehouse.example',
    ...flags,
  ]);
  await recordCommand('connections-add-minimal', ['connections', 'add', 'Search', search.url]);
  await recordCommand('connections-list', ['connections', 'list']);
  await recordCommand('connections-test', ['connections', 'test', 'Search']);

  const transforms = [{ cast: 'integer' }];
  const job = {
    from: { elasticsearch: 'Search', index: source.index },
    to: { elasticsearch: 'Search', index: names.getName('rejects') },
    key: ['n'],
    fields: ['code', 'code_copy'].map((to) => ({ from: 'code', to, transforms })),
  };
  const smallJob = { ...job, from: { ...job.from, query: 'n:<4' } };
  await recordCommand('plan', ['plan'], smallJob);
  await recordCommand('preview', ['preview'], smallJob);
  await recordCommand('run-blocked', ['run'], { ...smallJob, key: ['missing'] }, 2);
  const { run } = (await recordCommand('run-rejects', ['run'], smallJob, 3)).json as { run: string };
  await recordCommand('show', ['show', run]);
  await recordCommand('replay', ['replay', run], undefined, 1);
  await recordCommand('verify', ['verify'], smallJob, 1);
  await recordCommand('export', ['export'], {
    from: { hive: hive.url, query: 'SELECT 1 AS n' },
    to: copies.elasticsearch,
  });
  await recordCommand('error', ['show', 'unknown'], undefined, 2);
  const script = join(createTempDirectory(), 'script.hql');
  writeFileSync(script, SCRIPT);
  recorder.writeFile('script.hql', SCRIPT);
  await recordCommand('import', ['import', script, '--hive', 'Warehouse', '--out', dirname(script)], undefined, 2);
  recorder.copyDirectory('completed-with-rejects', home);
  await recordCommand('connections-remove', ['connections', 'remove', 'Search']);
}

/**
 * Imports the release's modules directly, with a stub for Electron, to record the formats that no command writes.
 * The paths and member names are those of version 0.1.0.
 */
async function recordModules(): Promise<void> {
  const checkout = program.replace(/\/(dist|electron\/cli)\/[^/]+$/, '');
  const importModule = <Module>(path: string) => import(pathToFileURL(join(checkout, path)).href) as Promise<Module>;
  const stub = 'data:text/javascript,export const app = { getLocale: () => "en" }, nativeTheme = {}';
  registerHooks({
    resolve: (specifier, context, next) =>
      specifier === 'electron' ? { url: stub, shortCircuit: true } : next(specifier, context),
  });
  type Constructor = new (...args: unknown[]) => Record<string, (...args: unknown[]) => unknown>;
  const directory = createTempDirectory();
  const { Settings } = await importModule<Record<string, Constructor>>('electron/main/settings.ts');
  const settings = new Settings!(join(directory, 'window.json'));
  settings.setPreferences!({ theme: 'dark', language: 'zh-CN' });
  settings.rememberPlace!({ bounds: { x: 10, y: 20, width: 1280, height: 800 }, maximized: false });
  const { Keychain } = await importModule<Record<string, Constructor>>('electron/main/keychain.ts');
  const storage = {
    isEncryptionAvailable: () => true,
    getSelectedStorageBackend: () => 'stub',
    encryptString: () => Buffer.from('ciphertext'),
  };
  await new Keychain!(join(directory, 'secrets.json'), storage).keep!('Search', 'password', '');
  recorder.copyDirectory('window', directory);

  const { catalog } = await importModule<Record<string, Record<string, string[]>>>('shared/i18n/catalog.ts');
  const lines = Object.entries(catalog!).map(([code, [english]]) =>
    [code, ...new Set(english!.match(/(?<=\{\{)\w+/g)?.sort())].join(' '),
  );
  recorder.writeFile('message-codes.txt', `${lines.sort().join('\n')}\n`);
}

try {
  await recordModules();
  await loadSource();
  await recordOrigins();
  const replace = { mode: 'replace' };
  const createTableSpec = (label: string, stagingTransport: string) => ({
    hive: hive.url,
    table: names.getName(label),
    staging: stagingTransport,
  });
  const outcomes = await Promise.allSettled([
    recordCommands(),
    recordInterruptedRun('to-hive-files', { from: source, to: createTableSpec('files', staging) }, 'discard'),
    recordInterruptedRun('to-hive-sql', { from: copies.solr, to: createTableSpec('sql', 'sql') }, 'discard'),
    recordInterruptedRun(
      'to-elasticsearch',
      { from: copies.hive, to: { ...copies.elasticsearch, ...replace } },
      'discard',
    ),
    recordInterruptedRun('to-solr', { from: copies.hbase, to: { ...copies.solr, ...replace } }, 'discard'),
    recordInterruptedRun('to-hbase', { from: source, to: { ...copies.hbase, ...replace } }, 'resume'),
  ]);
  const errors = outcomes.flatMap((outcome): unknown[] => (outcome.status === 'rejected' ? [outcome.reason] : []));
  if (errors.length > 0) throw new AggregateError(errors, `${errors.length} recordings failed`);
} finally {
  await Promise.all([names.cleanUp(), dropHBaseTables(hbase, names.getName(''))]);
  await closeScope();
}
