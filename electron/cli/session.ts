import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { ErrorRecord } from '#shared/model/errors.ts';
import { ForagerError } from '#shared/model/errors.ts';
import type { JobBatch } from '#shared/model/job-batch.ts';
import type { JobInput } from '#shared/model/run.ts';
import { loadConnector } from '../connectors/registry.ts';
import { createLocalBatchLauncher, createLocalLauncher } from '../engine/local-launcher.ts';
import { sanitizeError } from '../engine/sanitize-error.ts';
import { getDataDirectory } from '../persistence/data-directory.ts';
import { createService } from '../service/create-service.ts';
import { formatErrorLines } from '../service/format-receipt.ts';
import type { CallContext, Service } from '../service/service.ts';
import { serializeFailure } from './json-output/messages.ts';
import { createPromptSecretStore } from './prompt-secret.ts';
import { Terminal } from './terminal.ts';

export const EXIT_CODES = { done: 0, failed: 1, usage: 2, rejects: 3, cancelled: 130 } as const;

export const getExitCode = ({ class: errorClass }: ErrorRecord): number =>
  errorClass === 'usage' || errorClass === 'cancelled' ? EXIT_CODES[errorClass] : EXIT_CODES.failed;

export interface ParamOptions {
  param?: string[];
}

export interface JobOptions extends ParamOptions {
  from?: string;
  to?: string;
  fullRefresh?: boolean;
}

export const collectOption = (value: string, values: string[] = []): string[] => [...values, value];

const parsePairs = (pairs: string[], errorCode: 'cli.badParam' | 'cli.badEach') =>
  pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new ForagerError('usage', errorCode, { text: pair });
    return [name, value!] as const;
  });

/** Parses the `name=value` arguments of `--param`. */
export const parseParams = (pairs: string[] = []): JobInput['params'] =>
  Object.fromEntries(parsePairs(pairs, 'cli.badParam'));

/** Parses the `name=values` arguments of `--each`. */
export function parseEach(pairs: string[]): JobBatch['each'] {
  const entries = parsePairs(pairs, 'cli.badEach');
  const repeatedEntry = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index);
  if (repeatedEntry) throw new ForagerError('usage', 'batch.repeatedParameter', { name: repeatedEntry[0] });
  return Object.fromEntries(entries);
}

/** The state that all commands share. Runs execute in the CLI's own process, which avoids starting another one. */
export class Session {
  readonly terminal: Terminal;
  readonly service: Service;
  /** The context of every service call. Its signal is aborted on SIGINT or SIGTERM. */
  readonly call: CallContext;

  constructor(isJson: boolean) {
    const terminal = (this.terminal = new Terminal(isJson));
    const interruptController = new AbortController();
    const cancel = () => {
      if (interruptController.signal.aborted) process.exit(EXIT_CODES.cancelled);
      terminal.printNotes(terminal.t('cli.cancelling'));
      interruptController.abort();
    };
    process.on('SIGINT', cancel).on('SIGTERM', cancel);
    this.call = {
      signal: interruptController.signal,
      onActivity: (activity) => terminal.printStatus(terminal.formatMessage(activity)),
    };
    this.service = createService({
      dataDirectory: getDataDirectory(),
      loadConnector,
      launchTask: createLocalLauncher(loadConnector),
      createBatchLauncher: () => createLocalBatchLauncher(loadConnector),
      secretStore: createPromptSecretStore(terminal, cancel, interruptController.signal),
      getLanguage: () => terminal.language,
    });
  }

  /** Adds `--param` to a command. */
  withParams(command: Command): Command {
    return command.option('--param <name=value>', this.terminal.t('cli.option.param'), collectOption);
  }

  /** Adds `--param`, `--from` and `--to` to a command. */
  withJobOptions(command: Command): Command {
    return this.withParams(command)
      .option('--from <name>', this.terminal.t('cli.option.from'))
      .option('--to <name>', this.terminal.t('cli.option.to'));
  }

  async readJob(file: string, { param, from, to, fullRefresh }: JobOptions): Promise<JobInput> {
    const job = {
      params: parseParams(param),
      text: await this.service.readJob(file),
      file: resolve(file),
      isFullRefresh: fullRefresh,
    };
    return (from ?? to) === undefined ? job : { ...job, connectionOverrides: { from, to } };
  }

  /** Reads a job for a single plan or run, with the time zone of its relative dates. */
  async loadJob(file: string, options: JobOptions): Promise<JobInput> {
    return this.service.detectDefaultTimezone(await this.readJob(file, options), this.call);
  }

  /** Deletes expired row data. An error is reported, and does not change the command's exit code. */
  async pruneRowData(): Promise<void> {
    await this.service
      .pruneRowData()
      .catch((error: unknown) => this.terminal.printNotes(...formatErrorLines(sanitizeError(error), this.terminal.t)));
  }

  reportFailure(cause: unknown): void {
    printFailure(this.terminal, cause);
  }
}

/** Prints `cause` as the command's result, and sets the exit code. */
export function printFailure(terminal: Terminal, cause: unknown): void {
  const error = sanitizeError(cause);
  terminal.printNotes(...formatErrorLines(error, terminal.t));
  terminal.printResult(serializeFailure(error, terminal.t), []);
  process.exitCode = getExitCode(error);
}
