import { createReadStream, existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import type { Command } from 'commander';
import type { Translate } from '#shared/i18n/translate.ts';
import { listJobParameters } from '#shared/job/parse-job.ts';
import type { ImportedJob } from '#shared/model/script-import.ts';
import { ForagerError } from '#shared/model/errors.ts';
import { LIMITS } from '#shared/model/limits.ts';
import type { Addresses } from '../storage-handlers/import/importer.ts';
import { serializeImport } from './json-output/scripts.ts';
import { EXIT_CODES, type Session } from './session.ts';

const createErrorHandler =
  (code: 'import.unreadable' | 'import.unwritable', params: Record<string, string>) => (error: Error) => {
    throw new ForagerError('usage', code, { ...params, reason: error.message });
  };

/** Reads `input` as UTF-8. It stops past `LIMITS.scriptCharacters`, because a longer script is refused. */
async function readScript(input: Readable): Promise<string> {
  let script = '';
  for await (const chunk of input.setEncoding('utf8')) {
    if ((script += chunk as string).length > LIMITS.scriptCharacters) break;
  }
  return script;
}

/** Returns a line for each thing that the user must provide before the job can run. */
export function formatJobHints({ job, text }: ImportedJob, t: Translate): string[] {
  const options = listJobParameters(text).map((name) => `--param ${name}=VALUE`);
  return [
    ...(options.length > 0 ? [t('import.needs-parameters', { options: options.join(' ') })] : []),
    ...(job.unsupported ? [t('import.job-blocked', { entries: job.unsupported.join(', ') })] : []),
  ].map((line) => `  ${line}`);
}

export function addImportCommand(program: Command, { terminal }: Session): void {
  const { t } = terminal;
  program
    .command('import')
    .description(t('import.command'))
    .argument('<script>', t('import.argument'))
    .requiredOption('--hive <url>', t('import.option.hive'))
    .option('--out <directory>', t('import.option.out'), '.')
    .option('--elasticsearch <url>', t('import.option.address'))
    .option('--solr <url>', t('import.option.address'))
    .option('--hbase <url>', t('import.option.address'))
    .action(async (file: string, { out, ...addresses }: Addresses & { out: string }) => {
      const { importScript } = await import('../storage-handlers/import/import-script.ts');
      const script = await readScript(file === '-' ? process.stdin : createReadStream(file)).catch(
        createErrorHandler('import.unreadable', { file }),
      );
      const getJobPath = (name: string) => resolve(out, `${name}.yaml`);
      const result = importScript(script, addresses, (name) => existsSync(getJobPath(name)));
      const throwUnwritable = createErrorHandler('import.unwritable', { folder: out });
      for (const job of result.jobs) {
        await mkdir(out, { recursive: true }).catch(throwUnwritable);
        await writeFile(getJobPath(job.name), job.text, { flag: 'wx' }).catch(throwUnwritable);
      }

      const { formatTable } = await import('./text-layout.ts');
      const jobFiles = result.jobs.map(({ name }) => getJobPath(name));
      const { findings, invalidStatements } = result;
      terminal.printResult(serializeImport(result, jobFiles, t), [
        ...formatTable(
          findings.map(({ line, status, subject, message }) => [
            String(line),
            t(`import.status.${status}`),
            subject,
            terminal.formatMessage(message),
          ]),
        ),
        ...result.skippedText.map((skipped) => t('import.skipped', { line: skipped.line, text: skipped.text })),
        ...result.jobs.flatMap((job) => [t('import.wrote', { file: getJobPath(job.name) }), ...formatJobHints(job, t)]),
      ]);
      terminal.printNotes(
        ...invalidStatements.map(({ line, reason }) =>
          t('import.broken', { line, reason: terminal.formatMessage(reason) }),
        ),
      );
      if (jobFiles.length === 0 && invalidStatements.length === 0) terminal.printNotes(t('import.no-jobs'));
      if (jobFiles.length === 0 || invalidStatements.length > 0) process.exitCode = EXIT_CODES.usage;
    });
}
