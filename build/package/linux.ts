import { chmod, cp, mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runProgram } from '#e2e/servers/install/programs.ts';
import manifest from '#package.json' with { type: 'json' };

const DEPENDS = ['libgtk-3-0 | libgtk-3-0t64', 'libasound2 | libasound2t64', 'libnss3', 'libgbm1', 'libatomic1'];

/**
 * Builds a tar.gz and a deb from `appDirectory`, the output of electron-builder, and returns their paths.
 * electron-builder's targets for these formats download extra tools, while `tar` and `dpkg-deb` are sufficient.
 */
export async function buildLinuxPackages(appDirectory: string): Promise<string[]> {
  const outputDirectory = dirname(appDirectory);
  const packageRoot = join(outputDirectory, 'deb');
  const preparePath = async (path: string) => {
    await mkdir(dirname(join(packageRoot, path)), { recursive: true });
    return join(packageRoot, path);
  };
  await rename(appDirectory, await preparePath('opt/forager'));

  const basePath = join(outputDirectory, `forager-${manifest.version}-linux-${process.arch}`);
  await runProgram('tar', [
    '-czf',
    `${basePath}.tar.gz`,
    '--owner=0',
    '--group=0',
    '--mode=u=rwX,go=rX',
    '-C',
    join(packageRoot, 'opt'),
    'forager',
  ]);

  await symlink('/opt/forager/forager', await preparePath('usr/bin/forager'));
  await symlink('/opt/forager/forager-desktop', await preparePath('usr/bin/forager-desktop'));
  await cp(
    join(import.meta.dirname, 'linux/forager.desktop'),
    await preparePath('usr/share/applications/forager.desktop'),
  );
  await cp(
    join(import.meta.dirname, 'icon.png'),
    await preparePath('usr/share/icons/hicolor/512x512/apps/forager.png'),
  );
  await writeFile(await preparePath('DEBIAN/control'), await buildControlFile(packageRoot));
  await runProgram('chmod', ['-R', 'u=rwX,go=rX', packageRoot]);
  // Chromium's sandbox needs the setuid bit on systems that forbid unprivileged user namespaces.
  await chmod(join(packageRoot, 'opt/forager/chrome-sandbox'), 0o4755);
  await runProgram('dpkg-deb', ['--build', '--root-owner-group', '-Zgzip', packageRoot, `${basePath}.deb`]);

  await rm(packageRoot, { recursive: true });
  return [`${basePath}.tar.gz`, `${basePath}.deb`];
}

async function buildControlFile(packageRoot: string): Promise<string> {
  const fields = {
    Package: manifest.name,
    Version: manifest.version,
    Architecture: (await runProgram('dpkg', ['--print-architecture'])).trim(),
    Maintainer: 'The Forager project',
    'Installed-Size': parseInt(await runProgram('du', ['-sk', packageRoot])),
    Depends: DEPENDS.join(', '),
    Recommends: 'libsecret-1-0, libgssapi-krb5-2',
    Section: 'database',
    Priority: 'optional',
    Description: manifest.description,
  };
  return Object.entries(fields)
    .map(([name, value]) => `${name}: ${value}\n`)
    .join('');
}
