import { resolve } from 'node:path';
import { type Command, type CommanderError, Option } from 'commander';
import { containsSecret, isConnectionUrl, detectUrlStore } from '#shared/connectors/connection-url.ts';
import { assertSupportedUrl } from '#shared/connectors/node-list.ts';
import { SERVER_STORE_KINDS } from '#shared/connectors/registry.ts';
import type { Connection, ConnectionReport } from '#shared/model/connection.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { StoreKind } from '#shared/model/store-kind.ts';
import { expandHomeDirectory } from '../net/os-account.ts';
import { serializeConnection, serializeConnectionReport, serializeRemoval } from './json-output/connections.ts';
import { EXIT_CODES, type Session } from './session.ts';
import type { Terminal } from './terminal.ts';

/** Each secret gets two flags, `--<flag>-env` and `--<flag>-file`. */
const SECRET_FLAGS = {
  password: 'password',
  apiKey: 'api-key',
  trustStorePassword: 'trust-store-password',
  keyPassword: 'key-password',
  sshPassword: 'ssh-password',
  proxyPassword: 'proxy-password',
} as const;

const SETTING_FLAGS = {
  user: '--user <name>',
  ca: '--ca <file>',
  clientCertificate: '--client-certificate <file>',
  clientKey: '--client-key <file>',
  kerberos: '--kerberos',
  principal: '--principal <name>',
  keytab: '--keytab <file>',
  awsRegion: '--aws-region <region>',
  awsService: '--aws-service <name>',
  proxy: '--proxy <url>',
  ssh: '--ssh <user@host:port>',
  sshKey: '--ssh-key <file>',
  sshHostKey: '--ssh-host-key <fingerprint>',
  staging: '--staging <route>',
  readOnly: '--read-only',
  production: '--production',
} as const;

type BooleanOption = 'kerberos' | 'readOnly' | 'production';
type SecretOption = `${keyof typeof SECRET_FLAGS}${'Env' | 'File'}`;
type AddOptions = Partial<
  Record<Exclude<keyof typeof SETTING_FLAGS, BooleanOption> | SecretOption, string> &
    Record<BooleanOption, boolean> & { store: StoreKind }
>;

const listEntries = <Table extends object>(flags: Table) =>
  Object.entries(flags) as [keyof Table, Table[keyof Table]][];

/**
 * Commander quotes an unknown option's value and excess arguments. Rethrows `error` without that text, which may be a
 * password.
 */
function throwWithoutValues(error: CommanderError): never {
  if (error.code === 'commander.unknownOption') error.message = error.message.replace(/'(--[\w-]*|-\w).*'/, "'$1'");
  if (error.code === 'commander.excessArguments') error.message = error.message.replace(/(but got \d+).*/s, '$1');
  throw error;
}

/** Throws if `name` is a URL or contains a secret. The error does not quote `name`. */
function parseConnectionName(name: string): string {
  if (name.includes('://') || containsSecret(name)) throw new ForagerError('usage', 'connection.urlAsName');
  return name;
}

export function addConnectionCommands(program: Command, { service, terminal, call }: Session): void {
  const { t } = terminal;
  const connections = program
    .command('connections')
    .description(t('cli.command.connections'))
    .exitOverride(throwWithoutValues);
  const addNamedCommand = (name: 'add' | 'test' | 'remove') =>
    connections
      .command(name)
      .description(t(`cli.command.${name}`))
      .argument('<name>', t('cli.argument.connection'), parseConnectionName);

  connections
    .command('list', { isDefault: true })
    .description(t('cli.command.list'))
    .action(async () => {
      const { connections: savedConnections, unreadable } = await service.listConnections();
      const { formatTable } = await import('./text-layout.ts');
      const rows = savedConnections.map(({ name, store, url, user = '', readOnly }) => [
        name,
        store,
        url,
        user,
        readOnly ? t('cli.readOnly') : '',
      ]);
      terminal.printResult(
        savedConnections.map(serializeConnection),
        rows.length > 0 ? formatTable(rows) : [t('cli.noConnections')],
      );
      terminal.printNotes(...unreadable.map(terminal.formatMessage));
    });

  const addCommand = addNamedCommand('add').argument('<url>', t('cli.argument.url'));
  addCommand.addOption(new Option('--store <kind>', t('cli.option.store')).choices(SERVER_STORE_KINDS));
  for (const [name, flag] of listEntries(SETTING_FLAGS)) addCommand.option(flag, t(`cli.option.${name}`));
  for (const [secret, flag] of listEntries(SECRET_FLAGS)) {
    addCommand.addOption(
      new Option(`--${flag}-env <variable>`, t('cli.option.secretEnv', { secret })).conflicts(`${secret}File`),
    );
    addCommand.option(`--${flag}-file <file>`, t('cli.option.secretFile', { secret }));
  }
  addCommand.action(async (name: string, url: string, options: AddOptions) => {
    const saved = await service.saveConnection(buildConnection(name, url, options), {});
    if (Object.values(saved.secrets ?? {}).includes('ask')) terminal.printNotes(t('cli.secretNotKept'));
    terminal.printResult(serializeConnection(saved), [t('cli.added', { name: saved.name })]);
  });

  addNamedCommand('test').action(async (name: string) => {
    const report = await service.testConnection(name, {}, call);
    call.signal.throwIfAborted();
    terminal.printResult(serializeConnectionReport(report, t), await formatReportLines(report, terminal));
    if (!report.ok) process.exitCode = EXIT_CODES.failed;
  });

  addNamedCommand('remove').action(async (name: string) => {
    await service.removeConnection(name);
    terminal.printResult(serializeRemoval(name), [t('cli.removed', { name })]);
  });
}

function buildConnection(name: string, url: string, options: AddOptions): Connection {
  const { user, proxy, staging, readOnly, production, principal, awsRegion, awsService } = options;
  assertSupportedUrl(url);
  const store = options.store ?? detectUrlStore(url);
  if (!store || !isConnectionUrl(url)) throw new ForagerError('usage', 'cli.unknownUrl');
  if (user?.includes(':')) throw new ForagerError('usage', 'connection.passwordInUser');
  // Paths are made absolute, because the connection will be used from other working directories.
  const resolvePath = (file: string | undefined) => file && resolve(expandHomeDirectory(file));
  const secrets: Connection['secrets'] = {};
  for (const [secret] of listEntries(SECRET_FLAGS)) {
    const [env, file] = [options[`${secret}Env`], resolvePath(options[`${secret}File`])];
    if (env) secrets[secret] = { env };
    else if (file) secrets[secret] = { file };
  }
  const keytab = resolvePath(options.keytab);
  return {
    ...{ name, store, url, user, secrets, proxy, staging, readOnly, production },
    ca: resolvePath(options.ca),
    clientCertificate: resolvePath(options.clientCertificate),
    clientKey: resolvePath(options.clientKey),
    kerberos: options.kerberos || principal || keytab ? { principal, keytab } : undefined,
    aws: awsRegion ? { region: awsRegion, service: awsService } : undefined,
    ssh: options.ssh
      ? { ...parseSshAddress(options.ssh), keyFile: resolvePath(options.sshKey), hostKey: options.sshHostKey }
      : undefined,
  };
}

function parseSshAddress(text: string): { user: string; host: string; port?: number } {
  const [, user, host, port] = /^([^:]+)@(\[.+\]|[^:@]+)(?::(\d+))?$/.exec(text) ?? [];
  if (!user || !host) throw new ForagerError('usage', 'cli.badSsh');
  return { user, host: host.replace(/^\[|\]$/g, ''), port: port ? Number(port) : undefined };
}

async function formatReportLines(
  { steps, suggestedStaging }: ConnectionReport,
  { t, formatMessage }: Terminal,
): Promise<string[]> {
  const { formatTable } = await import('./text-layout.ts');
  const rows = steps.map(({ step, status, note, error }) => {
    const message = error ?? note;
    return [t(`cli.step.${step}`), t(`cli.step.${status}`), message ? formatMessage(message) : ''];
  });
  const details = steps.flatMap(({ error }) => error?.detail ?? []);
  return [
    ...formatTable(rows),
    ...details,
    ...(suggestedStaging ? [t('cli.suggestedStaging', { staging: suggestedStaging })] : []),
  ];
}
