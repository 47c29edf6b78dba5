import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { runForager, createTempDirectory } from '../support/forager.ts';

/** Imports `script` with the real CLI. Returns the report, with the text of each job by file name in `texts`. */
export async function importScript(script, addresses) {
  const directory = createTempDirectory();
  const scriptPath = join(directory, 'script.hql');
  writeFileSync(scriptPath, script);
  const options = Object.entries(addresses).flatMap(([store, url]) => [`--${store}`, url]);
  const { code, json } = await runForager(['import', scriptPath, '--out', directory, ...options]);
  const texts = Object.fromEntries(json.jobs.map((path) => [basename(path, '.yaml'), readFileSync(path, 'utf8')]));
  return { ...json, code, texts };
}

/** Runs the imported jobs sequentially, in the order of the script's statements. */
export async function runJobs({ texts }, ...args) {
  for (const job of Object.values(texts)) {
    const { code, stdout, stderr } = await runForager(['run', ...args], { job });
    expect(code, job + stdout + stderr).toBe(0);
  }
}

/** Returns `script` as if pasted from a web page, with curly quotes, CRLF line endings, comments and prose. */
export const toPastedScript = (script) =>
  `\ufeff第一步：建表 (step one)\n${script}\nThat's all.`
    .replace(/'([\w.]+\.[\w.]+)' *= */g, '‘$1’\n  = ')
    .replace(/STORED BY /g, 'stored by')
    .replace(/PROPERTIES \(/g, "PROPERTIES ( -- 属性, don't touch;\n")
    .replaceAll('\n', '\r\n');
