import type { Command } from 'commander';
import { serializeExport } from './json-output/scripts.ts';
import { EXIT_CODES, type ParamOptions, type Session } from './session.ts';

export function addExportCommand(program: Command, session: Session): void {
  const { service, terminal, call } = session;
  const { t } = terminal;
  session
    .withParams(program.command('export').description(t('export.command')).argument('<job>', t('cli.argument.job')))
    .action(async (file: string, options: ParamOptions) => {
      const { script, findings } = await service.exportJob(await session.readJob(file, options), call);
      const { formatFindingLines } = await import('./format-plan.ts');
      terminal.printResult(serializeExport(script, findings, t), script === undefined ? [] : [script.trimEnd()]);
      terminal.printNotes(
        ...formatFindingLines(
          findings.filter(({ severity }) => severity !== 'note'),
          t,
        ),
      );
      if (script === undefined) process.exitCode = EXIT_CODES.usage;
    });
}
