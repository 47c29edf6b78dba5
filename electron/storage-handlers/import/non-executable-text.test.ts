import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { importScript } from './import-script.ts';

const OVERWRITE_STATEMENT = 'INSERT OVERWRITE TABLE keep SELECT * FROM src';
const NEXT_STATEMENT = 'INSERT INTO other SELECT * FROM src;';
const listJobs = (script) =>
  importScript(script, { hive: 'warehouse' }).jobs.map(({ job }) =>
    [job.to.mode, job.to.table, ...(job.unsupported ?? [])].join(' '),
  );

test('the operand of EXPLAIN creates no job, regardless of the separator', async () => {
  const separator = fc.constantFrom(' ', '\n', '\r\n\n', ' -- why; not\n', ' /* ; */\n', '\n    > ');
  const options = fc.array(
    fc.tuple(fc.constantFrom('EXTENDED', 'vectorization', 'ONLY', 'ANALYZE', 'CBO'), separator),
    { maxLength: 3 },
  );
  const operand = fc.constantFrom(
    OVERWRITE_STATEMENT,
    'CREATE TABLE keep AS\nSELECT * FROM src',
    'DROP TABLE other',
    'WITH a AS (SELECT 1)\nINSERT OVERWRITE TABLE keep SELECT * FROM a',
    'FROM src\nINSERT OVERWRITE TABLE keep SELECT a\nINSERT INTO second SELECT b',
    'WITH a AS (SELECT (1)\nINSERT OVERWRITE TABLE keep SELECT * FROM a',
  );
  const property = (firstSeparator, optionTokens, statement) => {
    expect(listJobs(`explain${firstSeparator}${optionTokens.flat().join('')}${statement};\n${NEXT_STATEMENT}`)).toEqual(
      ['append other'],
    );
  };
  await fc.assert(fc.property(separator, options, operand, property), { seed: 16, numRuns: 300 });
});

test.each([
  ['a quoted EXPLAIN', `hive -e "EXPLAIN\n${OVERWRITE_STATEMENT};\n"`],
  ['an unknown EXPLAIN option', `EXPLAIN\nVERBOSE\n${OVERWRITE_STATEMENT};`],
  ['a variable that may contain EXPLAIN', `\${explain}\n${OVERWRITE_STATEMENT};`],
  ['the value of a SET', `SET hivevar:statement=\n${OVERWRITE_STATEMENT};`],
  ['a string literal', `SELECT 'text\n${OVERWRITE_STATEMENT}\n';`],
  ['a long comment', `/* ${'-'.repeat(70_000)}\n${OVERWRITE_STATEMENT};\n*/`],
  ['an unclosed comment', `/* disabled\n${OVERWRITE_STATEMENT};`],
  ['an unclosed comment in a statement', `SELECT 1 /* disabled\n${OVERWRITE_STATEMENT};`],
  ['the remainder of an unparsable WITH', `WITH src AS (SELECT (1)\n${OVERWRITE_STATEMENT};`],
  ['the text after an exit', `!quit\n${OVERWRITE_STATEMENT};`],
  ['a repeated CREATE', 'CREATE TABLE keep (a INT);\nCREATE TABLE IF NOT EXISTS keep AS SELECT 1;'],
])('%s creates no job', (_, script) => {
  expect(listJobs(`${NEXT_STATEMENT}\n${script}`)).toEqual(['append other']);
});

test.each([
  [`-- EXPLAIN\n${OVERWRITE_STATEMENT};`, 'replace keep'],
  [`EXPLAIN SELECT 1;\n${OVERWRITE_STATEMENT};`, 'replace keep'],
  [`Explain this to the team first.\n${OVERWRITE_STATEMENT};`, 'replace keep'],
  ["INSERT OVERWRITE TABLE keep PARTITION (dt = 'a') IF NOT EXISTS SELECT 1;", 'replace keep IF NOT EXISTS'],
  ['CREATE TABLE IF NOT EXISTS keep AS SELECT 1;', 'append keep IF NOT EXISTS'],
  [`CREATE TEMPORARY TABLE keep (a INT);\n${OVERWRITE_STATEMENT};`, 'replace keep TEMPORARY'],
  ['CREATE TEMPORARY TABLE keep (a INT); DROP TABLE keep; INSERT INTO keep SELECT 1;', 'append keep'],
  ["DROP TABLE keep; CREATE EXTERNAL TABLE keep (a INT) LOCATION '/x'; INSERT INTO keep SELECT 1;", 'append keep'],
])('imports %j as the job "%s"', (script, expected) => {
  expect(listJobs(script)).toEqual([expected]);
});
