import { CommanderError } from 'commander';
import { ForagerError } from '#shared/model/errors.ts';
import { createProgram } from './program.ts';
import { EXIT_CODES, printFailure, Session } from './session.ts';
import { Terminal } from './terminal.ts';

/** Exits if no session can be created, as without a data directory. */
async function openSession(isJson: boolean): Promise<Session> {
  try {
    return new Session(isJson);
  } catch (error) {
    const terminal = new Terminal(isJson);
    printFailure(terminal, error);
    await terminal.flush();
    process.exit();
  }
}

const session = await openSession(process.argv.includes('--json'));

// Node's default handler would print no JSON result. A run in progress remains resumable.
process.on('uncaughtException', (error) => {
  session.reportFailure(error);
  process.exit();
});

// With SIGXFSZ ignored, a file size limit fails the write, like a full disk, and does not kill the process.
process.on('SIGXFSZ', () => undefined);

try {
  await createProgram(session).parseAsync(process.argv);
} catch (error) {
  if (!(error instanceof CommanderError)) session.reportFailure(error);
  else if (error.exitCode !== 0) {
    const problem = error.message.replace(/^error: /, '').replace(/\n/g, ' ');
    session.reportFailure(
      new ForagerError('usage', error.code === 'commander.help' ? 'cli.noCommand' : 'cli.usage', { problem }),
    );
  }
}
const isOutputComplete = await session.terminal.flush();
if (!isOutputComplete && (!process.exitCode || process.exitCode === EXIT_CODES.rejects))
  process.exitCode = EXIT_CODES.failed;
// Exits explicitly, because the socket to an unresponsive server may still be open.
process.exit();
