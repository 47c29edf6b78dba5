import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { StoredValue } from '#shared/formats/stored-object.ts';
import type { Message } from '#shared/i18n/message.ts';
import { createTranslator, getLocaleLanguage } from '#shared/i18n/translate.ts';
import { escapeControlCharacters } from './control-characters.ts';

const CLEAR_LINE = '\r\x1b[K';

const flushStream = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write('', resolve));

/** Writes the result, as one JSON value or as text lines, to stdout. All other output goes to stderr. */
export class Terminal {
  readonly language = getLocaleLanguage(
    process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale,
  );
  readonly t = createTranslator(this.language);
  readonly isJson: boolean;
  #status = '';
  #outputError: Error | undefined;

  constructor(isJson: boolean) {
    this.isJson = isJson;
    // A stream error never stops a run. A closed pipe, as in `forager runs | head`, is the reader's choice and no failure.
    process.stderr.on('error', () => undefined);
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') this.#outputError ??= error;
    });
  }

  readonly formatMessage = ({ code, params }: Message): string => this.t(code, params);

  printResult(value: StoredValue, lines: string[]): void {
    this.printStatus('');
    if (!this.isJson && lines.length === 0) return;
    process.stdout.write(this.isJson ? JSON.stringify(value, null, 2) : escapeControlCharacters(lines.join('\n')));
    // Node ignores a short write to a file, so only a further write reports that the disk became full.
    process.stdout.write('\n');
  }

  printNotes(...lines: string[]): void {
    this.printStatus('');
    if (lines.length > 0) process.stderr.write(`${escapeControlCharacters(lines.join('\n'))}\n`);
  }

  /** Prints a status line that the next status line overwrites. Does nothing unless stderr is a TTY. */
  printStatus(line: string): void {
    if (!process.stderr.isTTY || (!line && !this.#status)) return;
    this.#status = line;
    if (!line) return void process.stderr.write(CLEAR_LINE);
    void import('./text-layout.ts').then(({ truncateToWidth }) => {
      // Other output may have cleared the status while the module was loading.
      if (this.#status === line)
        process.stderr.write(CLEAR_LINE + truncateToWidth(line, (process.stderr.columns || 80) - 1));
    });
  }

  /** Waits for all output. Prints an error and returns false if stdout could not be written. */
  async flush(): Promise<boolean> {
    await flushStream(process.stdout);
    // A stream emits `error` after it has called the write's callback.
    await yieldToEventLoop();
    if (this.#outputError) this.printNotes(this.t('cli.outputFailed', { reason: this.#outputError.message }));
    await flushStream(process.stderr);
    return !this.#outputError;
  }
}
