// Entry point of `npm run package -- [--allow-test-runtime]`. Builds the current platform's installers into `release`.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from 'commander';
import { build } from 'electron-builder';
import { buildBundles } from '../bundle.ts';
import { installOfficialRuntime, resolveElectronRuntime, getElectronVersion } from '../electron-runtime.ts';
import { projectDirectory } from '../project.ts';
import { appConfig } from './app-config.ts';
import { buildLinuxPackages } from './linux.ts';

const { allowTestRuntime } = new Command('npm run package --')
  .option('--allow-test-runtime', 'if Electron cannot be downloaded, package the older build from conda-forge')
  .parse()
  .opts<{ allowTestRuntime?: boolean }>();

function throwDownloadError(cause: unknown): never {
  throw new Error(
    'Electron could not be downloaded. Set ELECTRON_MIRROR, or pass --allow-test-runtime to package an older build for testing.',
    { cause },
  );
}

// `copyCommandLine` packages this Node.js executable. A distribution's or Homebrew's build needs libraries that users lack.
const [sharedOption] =
  Object.entries(process.config.variables).find(([name, value]) => name.startsWith('node_shared') && value === true) ??
  [];
if (sharedOption)
  throw new Error(`${process.execPath} was built with ${sharedOption}. Package with a Node.js from nodejs.org.`);

const outputDirectory = join(projectDirectory, 'release');
const runtime = await (allowTestRuntime
  ? resolveElectronRuntime()
  : installOfficialRuntime().catch(throwDownloadError));
await Promise.all([buildBundles(), rm(outputDirectory, { recursive: true, force: true })]);
const electronVersion = await getElectronVersion(runtime);

const files = await build({
  projectDir: projectDirectory,
  config: { ...appConfig, directories: { output: outputDirectory }, electronDist: runtime.directory, electronVersion },
});
const linuxDirectory = (await readdir(outputDirectory)).find((name) => /^linux.*-unpacked$/.test(name));
if (linuxDirectory) files.push(...(await buildLinuxPackages(join(outputDirectory, linuxDirectory))));
console.log([`Packaged with Electron ${electronVersion}:`, ...files].join('\n'));
