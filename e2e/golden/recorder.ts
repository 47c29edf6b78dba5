import { globSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cacheDirectory } from '../servers/install/cache.ts';
import { runForager, type ForagerOptions, type ForagerResult } from '../support/forager.ts';

/** Writes golden files to `outputDirectory`, with the local paths and host name replaced by fixed values. */
export class GoldenRecorder {
  readonly #outputDirectory: string;
  readonly #program: string;

  constructor(outputDirectory: string, program: string) {
    this.#outputDirectory = outputDirectory;
    this.#program = program;
  }

  writeFile(name: string, text: string): void {
    const file = join(this.#outputDirectory, name);
    const portableText = text
      .replaceAll(`"${tmpdir()}/forager-`, '"/run/forager-')
      .replace(new RegExp(`${RegExp.escape(cacheDirectory)}/[^/]+/[^/]+`, 'g'), '/data')
      .replaceAll(`"${hostname()}"`, '"workstation"');
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, portableText);
  }

  copyDirectory(name: string, directory: string): void {
    for (const file of globSync('**', { cwd: directory }))
      if (statSync(join(directory, file)).isFile())
        this.writeFile(join(name, file), readFileSync(join(directory, file), 'utf8'));
  }

  /** Runs a command and saves its `--json` output. Throws if its exit code is not `expectedCode`. */
  async recordCommand(name: string, args: string[], options: ForagerOptions, expectedCode = 0): Promise<ForagerResult> {
    const result = await runForager(args, { ...options, program: this.#program });
    if (result.code !== expectedCode) throw new Error(`${name} exited with ${result.code}: ${result.stderr}`);
    this.writeFile(`output/${name}.json`, result.stdout);
    return result;
  }
}
