import { homedir, userInfo } from 'node:os';
import { ForagerError } from '#shared/model/errors.ts';

/** Returns the operating system's user name, or undefined for a uid without a passwd entry, as in a container. */
export function findUserName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

/**
 * Expands a leading `~` in `file`. A path from the GUI, a job or a URL has not been expanded by a shell. Throws
 * `net.noHomeDirectory` if `HOME` is unset and the uid has no passwd entry.
 */
export function expandHomeDirectory(file: string): string {
  try {
    return file.replace(/^~(?=[\\/])/, () => homedir());
  } catch (error) {
    throw new ForagerError('usage', 'net.noHomeDirectory', { file }, (error as Error).message);
  }
}
