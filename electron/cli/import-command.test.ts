import { expect, test } from 'vitest';
import { createTranslator } from '#shared/i18n/translate.ts';
import { importScript } from '../storage-handlers/import/import-script.ts';
import { formatJobHints } from './import-command.ts';

test('each imported job is listed with its parameters and its blockers', () => {
  const script = "INSERT INTO a SELECT 1; INSERT INTO b SELECT '${day}'; MSCK REPAIR TABLE c; INSERT INTO c SELECT 1;";
  const { jobs } = importScript(script, { hive: 'warehouse' });
  expect(jobs.map((job) => formatJobHints(job, createTranslator('en')))).toEqual([
    [],
    ['  Run it with --param day=VALUE'],
    [expect.stringMatching(/blocked .*: MSCK$/)],
  ]);
});
