import { globSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { projectDirectory } from '../project.ts';

const FILE_PATTERNS = [
  'package.json',
  'dist/cli*',
  'node_modules/koffi/**/*.{js,cjs,json,txt}',
  'node_modules/@koromix/*',
];

/**
 * Copies the CLI and the running Node.js executable into `outputDirectory`. Node.js cannot read an asar archive, and
 * `extraResources` would remove package.json and koffi from the GUI's archive.
 */
export async function copyCommandLine(outputDirectory: string): Promise<void> {
  for (const path of globSync(FILE_PATTERNS, { cwd: projectDirectory }))
    await cp(join(projectDirectory, path), join(outputDirectory, path), { recursive: true });
  await cp(process.execPath, join(outputDirectory, process.platform === 'win32' ? 'node.exe' : 'node'));
}
