import { globSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type InputOptions, type Plugin } from 'rolldown';
import { collectLicences } from './licences.ts';
import { distDirectory, projectDirectory } from './project.ts';

/** Replaces Thrift's WebSocket transport, which Forager never uses, with an empty module. */
const unusedTransportsPlugin: Plugin = {
  name: 'without-unused-transports',
  load: { filter: { id: /[\\/]ws_connection\.js$/ }, handler: () => 'module.exports = {}' },
};

/** Gives yazl the CRC-32 of Node.js. Its own, in JavaScript, takes 5% of an export to a workbook. */
const nativeCrcPlugin: Plugin = {
  name: 'native-crc32',
  load: {
    filter: { id: /[\\/]node_modules[\\/]buffer-crc32[\\/]/ },
    handler: () => "module.exports = { unsigned: require('node:zlib').crc32 }",
  },
};

const HTTP_MODULE_ID = '\0builtin-http';

/** An `import` of `node:http` evaluates its `WebSocket` getter, which loads undici: a tenth of the startup time. */
const lazyHttpPlugin: Plugin = {
  name: 'http-without-undici',
  resolveId: {
    filter: { id: /^node:http$/ },
    handler: (_id, _importer, { kind }) => (kind === 'import-statement' ? HTTP_MODULE_ID : undefined),
  },
  load: (id) => (id === HTTP_MODULE_ID ? "export default process.getBuiltinModule('node:http');" : undefined),
};

const nodeInputOptions: InputOptions = {
  cwd: projectDirectory,
  platform: 'node',
  // Native modules cannot be bundled. Only koffi is shipped, because the other native modules are optional
  // optimizations.
  external: ['electron', 'koffi', 'cpu-features', /\.node$/],
  plugins: [unusedTransportsPlugin, nativeCrcPlugin, lazyHttpPlugin],
  // Inlining constants from other modules makes loops over bytes about 20% faster.
  optimization: { inlineConst: { mode: 'all' } },
};

// The GUI runs on the Node.js that Electron embeds, which is version 24 in the test runtime.
const nodeTarget = 'node24';

/**
 * Disables deprecation warnings. Node.js suppresses these warnings only for code inside node_modules, which excludes
 * bundled packages.
 */
const PRELUDE = 'process.noDeprecation = true;';

/**
 * Bundles `electron/<name>/<entryFile>` as an ES module. Each `import()` becomes a chunk, so a command loads only the
 * code that it uses.
 */
async function bundleProgram(name: string, entryFile = 'main.ts'): Promise<void> {
  for (const chunk of globSync(join(distDirectory, `${name}-*`))) await rm(chunk);
  const { output } = await build({
    ...nodeInputOptions,
    input: { [name]: `electron/${name}/${entryFile}` },
    transform: { target: nodeTarget, define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' } },
    output: { dir: distDirectory, chunkFileNames: `${name}-[name]-[hash].js`, intro: PRELUDE, comments: false },
  });
  const moduleIds = output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
  await writeFile(join(distDirectory, `${name}-licences.md`), await collectLicences(moduleIds));
}

/** Bundles the preload script as CommonJS, the only format that a sandboxed window can load. */
function bundlePreload(): Promise<unknown> {
  return build({
    ...nodeInputOptions,
    input: 'electron/preload/preload.ts',
    transform: { target: nodeTarget },
    output: { file: join(distDirectory, 'preload.cjs'), format: 'cjs' },
  });
}

async function bundleRenderer(): Promise<unknown> {
  const [vite, { default: react }] = await Promise.all([import('vite'), import('@vitejs/plugin-react')]);
  return vite.build({
    configFile: false,
    root: join(projectDirectory, 'renderer'),
    base: './',
    plugins: [react()],
    logLevel: 'warn',
    build: {
      outDir: join(distDirectory, 'renderer'),
      emptyOutDir: true,
      license: { fileName: 'licences.md' },
      // The content security policy forbids data: URLs. Asset size is irrelevant because the files load from the local
      // disk.
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: Infinity,
      reportCompressedSize: false,
    },
  });
}

const builders = {
  cli: () => bundleProgram('cli'),
  worker: () => bundleProgram('worker'),
  main: () => bundleProgram('main', 'bootstrap.ts'),
  preload: bundlePreload,
  renderer: bundleRenderer,
};

export type BundlePart = keyof typeof builders;

export const ALL_BUNDLE_PARTS = Object.keys(builders) as BundlePart[];

/** Builds `parts` into `dist`. If `parts` is empty, deletes `dist` and builds all parts. */
export async function buildBundles(parts: BundlePart[] = []): Promise<void> {
  if (parts.length === 0) await rm(distDirectory, { recursive: true, force: true });
  await Promise.all((parts.length > 0 ? parts : ALL_BUNDLE_PARTS).map((part) => builders[part]()));
}
