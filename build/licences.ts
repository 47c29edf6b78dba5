import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * Returns the licence texts of the packages that contain `bundledFiles`. Most licences require distribution with the
 * code.
 */
export async function collectLicences(bundledFiles: string[]): Promise<string> {
  const packageDirectories = new Set(
    bundledFiles.flatMap((file) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file) ?? []),
  );
  const sections = [...packageDirectories].sort().map(async (directory) => {
    const readPackageFile = (name: string) => readFile(join(directory, name), 'utf8');
    const { name, version, license } = JSON.parse(await readPackageFile('package.json')) as Record<string, string>;
    const noticeFiles = (await readdir(directory)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `## ${name} ${version} (${license ?? 'see below'})`,
      ...(await Promise.all(noticeFiles.map(readPackageFile))),
    ].join('\n\n');
  });
  return (await Promise.all(sections)).join('\n\n');
}
