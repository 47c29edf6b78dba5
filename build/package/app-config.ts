import { join } from 'node:path';
import type { Configuration } from 'electron-builder';
import { copyCommandLine } from './command-line.ts';

const resolveResourcePath = (name: string) => join(import.meta.dirname, name);

export const appConfig: Configuration = {
  appId: 'org.forager.desktop',
  icon: resolveResourcePath('icon.png'),
  artifactName: 'forager-${version}-${os}-${arch}.${ext}',
  publish: null,
  // Every package except koffi is bundled. Returning false excludes the rest of node_modules.
  beforeBuild: () => Promise.resolve(false),
  files: [
    'dist',
    '!dist/cli*',
    { from: 'node_modules/koffi', to: 'node_modules/koffi', filter: ['**/*.{js,cjs,json,txt}'] },
    { from: 'node_modules/@koromix', to: 'node_modules/@koromix' },
  ],
  afterPack: ({ packager, appOutDir }) => copyCommandLine(join(packager.getResourcesDir(appOutDir), 'cli')),
  asarUnpack: ['**/*.node'],
  electronLanguages: ['en-US', 'en', 'zh-CN', 'zh_CN'],
  electronFuses: {
    // With `runAsNode` enabled, any local program could run code with the app's identity and keychain access.
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    grantFileProtocolExtraPrivileges: false,
    resetAdHocDarwinSignature: true,
  },
  linux: {
    target: 'dir',
    executableName: 'forager-desktop',
    extraFiles: [
      { from: resolveResourcePath('linux/forager'), to: 'forager' },
      { from: resolveResourcePath('icon.png'), to: 'forager.png' },
    ],
  },
  // Neither the disk image nor the per-user installer requires administrator privileges.
  mac: {
    target: ['dmg', 'zip'],
    category: 'public.app-category.developer-tools',
    extraResources: [{ from: resolveResourcePath('mac/forager'), to: 'forager' }],
  },
  win: {
    target: ['nsis', 'zip'],
    extraFiles: [{ from: resolveResourcePath('windows/forager.cmd'), to: 'bin/forager.cmd' }],
  },
  nsis: { oneClick: true, perMachine: false },
};
