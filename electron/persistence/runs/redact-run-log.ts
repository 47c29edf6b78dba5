import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';

const omitQuotedText = (key: string, value: unknown) => (key === 'params' || key === 'detail' ? undefined : value);

/**
 * Removes the parameters and details of the errors in a run's log, because they can quote any part of a URL that
 * contained a secret. Times, counts and error codes remain. A line that is not JSON is removed.
 */
export async function redactRunLog(file: string): Promise<void> {
  if (!existsSync(file)) return;
  const lines = (await readFile(file, 'utf8')).split('\n').map((line) => {
    try {
      return `${JSON.stringify(JSON.parse(line, omitQuotedText))}\n`;
    } catch {
      return '';
    }
  });
  await writeFile(file, lines.join(''), { flush: true });
}
