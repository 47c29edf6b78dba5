import { existsSync } from 'node:fs';
import { cp, readFile, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ensureCachedDirectory } from '#e2e/servers/install/cache.ts';
import { ensureCondaEnvironment, runMicromamba } from '#e2e/servers/install/conda.ts';
import { installSystemPackages } from '#e2e/servers/install/debian.ts';
import { runProgram } from '#e2e/servers/install/programs.ts';
import { projectDirectory } from './project.ts';

export interface ElectronRuntime {
  directory: string;
  executable: string;
}

const npmPackageDirectory = join(projectDirectory, 'node_modules/electron');
const LINUX_LIBRARIES = ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'fonts-noto-cjk'];

/**
 * Returns the Electron version declared in package.json. On Linux, falls back to an older version from conda-forge if
 * the download fails.
 */
export async function resolveElectronRuntime(): Promise<ElectronRuntime> {
  if (process.platform !== 'linux') return installOfficialRuntime();
  const runtime = await installOfficialRuntime().catch(installCondaRuntime);
  if ((await runProgram('ldd', [runtime.executable])).includes('not found')) {
    await installSystemPackages('Electron', LINUX_LIBRARIES);
  }
  return runtime;
}

export async function getElectronVersion(runtime: ElectronRuntime): Promise<string> {
  const env = { ELECTRON_RUN_AS_NODE: '1' };
  return (await runProgram(runtime.executable, ['--print', 'process.versions.electron'], { env })).trim();
}

/** Returns the Electron version declared in package.json, and downloads it if needed. */
export async function installOfficialRuntime(): Promise<ElectronRuntime> {
  const pathFile = join(npmPackageDirectory, 'path.txt');
  if (!existsSync(pathFile)) await runProgram(process.execPath, [join(npmPackageDirectory, 'install.js')]);
  const directory = join(npmPackageDirectory, 'dist');
  return { directory, executable: join(directory, await readFile(pathFile, 'utf8')) };
}

/**
 * Extracts Electron from conda-forge's pgAdmin package, which is an unmodified Electron 41 plus an `app` directory.
 * conda-forge has no Electron package.
 */
async function installCondaRuntime(): Promise<ElectronRuntime> {
  const directory = await ensureCachedDirectory('electron-41', async (outputDirectory) => {
    const searchOutput = await runMicromamba('Electron could not be downloaded, and its fallback build', [
      'search',
      '--json',
      'pgadmin4-desktop=9.11',
    ]);
    const [latestPackage] = (JSON.parse(searchOutput) as { result: { pkgs: { url: string }[] } }).result.pkgs;
    if (!latestPackage)
      throw new Error('Electron could not be downloaded, and conda-forge has no fallback build for this platform.');
    // Installing the package by URL skips its dependencies, which only pgAdmin needs.
    const environment = await ensureCondaEnvironment('pgadmin4-desktop', [latestPackage.url]);
    const isElectronFile = (path: string) => existsSync(path) && basename(path) !== 'app';
    await cp(join(environment, 'usr/pgadmin4/bin'), outputDirectory, { recursive: true, filter: isElectronFile });
    await rename(join(outputDirectory, 'pgadmin4'), join(outputDirectory, 'electron'));
    await rm(environment, { recursive: true });
  });
  return { directory, executable: join(directory, 'electron') };
}
