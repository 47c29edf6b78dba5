import { linkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '#shared/model/limits.ts';
import { listFiles } from './read/list-files.ts';
import { createWorkspace, readContent } from './workspace.fixture.ts';

const listNames = (count, prefix = 'c') => Array.from({ length: count }, (_, index) => prefix + index);

test.each([
  ['a.csv', 'a,b\n1,x\n2,"'],
  ['a.jsonl', '{"a":1}\n\n{"a":"'],
])('a record of %s that exceeds the size limit is an error with its line', { timeout: 60_000 }, async (name, start) => {
  const content = Buffer.alloc(LIMITS.rowBytes + 2 * 1024 * 1024, 'x');
  content.write(start);
  await expect(readContent(name, content)).rejects.toMatchObject({
    record: { class: 'usage', code: 'file.recordTooLarge', params: { line: 3, megabytes: 64 } },
  });
});

test('a glob matches at most 10,000 files', { timeout: 60_000 }, async () => {
  const { getPath } = createWorkspace({ 'a.txt': '' });
  for (const name of listNames(10_000)) linkSync(getPath('a.txt'), getPath(`${name}.csv`));
  expect(await listFiles(getPath('*.csv'))).toHaveLength(10_000);
  await expect(listFiles(getPath('*.{csv,txt}'))).rejects.toMatchObject({ record: { code: 'file.tooManyFiles' } });
});

test.each([
  ['a CSV file', '*.csv', (names) => ({ 'a.csv': names.join() })],
  ['a glob', '*.csv', ([first, ...others]) => ({ 'a.csv': first, 'b.csv': others.join() })],
  ['JSON Lines', '*.jsonl', (names) => ({ 'a.jsonl': `{${names.map((name) => `"${name}":1`)}}` })],
])('%s has at most 20,000 fields', { timeout: 60_000 }, async (_, glob, createFiles) => {
  const getSchema = (count) =>
    createWorkspace(createFiles(listNames(count)))
      .createSource(glob)
      .getSchema();
  expect((await getSchema(LIMITS.fields)).fields).toHaveLength(20_000);
  await expect(getSchema(LIMITS.fields + 1)).rejects.toMatchObject({ record: { code: 'file.tooManyColumns' } });
});

test('a deeply nested record is rejected', async () => {
  const content = `{"a":1}\n{"a":${'['.repeat(2000)}${']'.repeat(2000)}}`;
  expect((await readContent('a.jsonl', content)).rejects).toEqual([[2, 'value.too-deep']]);
});
