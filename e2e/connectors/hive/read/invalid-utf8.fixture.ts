import { afterAll, beforeAll, expect, test } from 'vitest';
import { queryHive } from '#e2e/support/hive.ts';
import { createScratchNames } from '#e2e/support/scratch.ts';
import { createExporter, createLocation } from './reading-jobs.fixture.ts';

const GBK_BYTES = '\xd6\xd0';
const STORED_REPLACEMENT = '\xef\xbf\xbd';
const REPLACEMENT_CHARACTER_CODE = 'hive.read.replacementCharacter';

export function testInvalidUtf8(hive) {
  const names = createScratchNames({ hive });
  const table = names.getName('gbk');
  const exportRows = createExporter(hive);
  const listReasons = ({ rejects }) => rejects.map(({ field, code }) => [field, code]).sort();

  afterAll(names.cleanUp);
  beforeAll(() => {
    const rows = [
      [1, 'a', 'a', 'a', 'k\x03a\x04b', `a\x02${STORED_REPLACEMENT}`, 'a'],
      [2, GBK_BYTES, 'a', 'a', 'k\x03a\x04b', 'a', 'a'],
      [3, 'a', GBK_BYTES, 'a', 'k\x03a\x04b', 'a', 'a'],
      [4, 'a', 'a', `a\x02${GBK_BYTES}`, 'k\x03a\x04b', 'a', 'a'],
      [5, 'a', 'a', 'a', `k\x03a\x04${GBK_BYTES}`, 'a', 'a'],
      [6, 'a', 'a', 'a', 'k\x03a\x04b', 'a', GBK_BYTES],
    ];
    return queryHive(
      hive,
      `CREATE EXTERNAL TABLE ${table} (id INT, short VARCHAR(9), padded CHAR(9), tags ARRAY<STRING>,
        pairs MAP<STRING,STRUCT<a:STRING,b:STRING>>, stored_tags ARRAY<STRING>, note STRING)
        ${createLocation({ rows: rows.map((row) => `${row.join('\x01')}\n`).join('') })}`,
    );
  });

  test('bytes that are not UTF-8 reject their row in CHAR, VARCHAR and nested values', async () => {
    const result = await exportRows({ table });
    expect(result.ids).toEqual([1]);
    expect(result.documents[0].stored_tags).toEqual(['a', '\uFFFD']);
    expect(listReasons(result)).toEqual([
      ['note', 'hive.read.notUtf8'],
      ['padded', REPLACEMENT_CHARACTER_CODE],
      ['pairs', 'hive.read.notUtf8'],
      ['short', REPLACEMENT_CHARACTER_CODE],
      ['tags', 'hive.read.notUtf8'],
    ]);
  });

  test('U+FFFD in a function result rejects its row, unless the job accepts it', async () => {
    const query = `SELECT id, upper(note) AS note FROM ${table} WHERE id > 4`;
    const result = await exportRows({ query });
    expect(result.ids).toEqual([5]);
    expect(listReasons(result)).toEqual([['note', REPLACEMENT_CHARACTER_CODE]]);
    const { documents } = await exportRows({ query }, { accept: [REPLACEMENT_CHARACTER_CODE] });
    expect(documents.map(({ note }) => note)).toEqual(['A', '\uFFFD\uFFFD']);
  });
}
