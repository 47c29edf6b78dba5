import { expect, test } from 'vitest';
import { importScript } from './import-script.ts';
import { createEsTable, importJobs, listBlockers } from './script.fixture.ts';

test.each([
  ['a second SET on a line', 'SET x=1;\nUSE d; SET x=2;', '${x}', '2'],
  ['a SET on the line of its use', 'SET x=1; SET x=2;', '${hiveconf:x}', '2'],
  ['a SET in a comment or a string', "SET x=1; SELECT '; SET x=2;'; -- a; SET x=3;\n", '${x}', '1'],
  [
    'a setting named like a variable',
    'SET hivevar:x=1;\nSET x=2;\n',
    '${hivevar:x} + ${x} + ${hiveconf:x}',
    '1 + 1 + 2',
  ],
  ['an environment variable', 'SET x=1;\n', '${env:x}', '${x}'],
  ['a value that is too long to substitute', `SET x=1;\nSET x=${'2'.repeat(1001)};\n`, '${x}', '${x}'],
])('%s gives a reference no other value than Hive does', (_, assignments, reference, expected) => {
  const [job] = importJobs(`${assignments} INSERT INTO t SELECT ${reference};`);
  expect(job.from.query).toBe(`SELECT ${expected}`);
});

test('a job that reads the target of a blocked job is blocked', () => {
  const script = `CREATE TABLE a STORED AS SEQUENCEFILE AS SELECT * FROM s;
    INSERT INTO b SELECT * FROM a;
    INSERT INTO c SELECT * FROM b;
    INSERT INTO d SELECT * FROM s;`;
  expect(listBlockers(script)).toEqual([['STORED AS'], ['FROM a'], ['FROM b'], []]);
});

test('a query is blocked if the copy of its handler table is', () => {
  const table = createEsTable('es', 'id INT', 'people', ", 'es.read.source.filter' = 'id'");
  expect(listBlockers(`${table}INSERT INTO t SELECT count(*) FROM es;`)).toEqual([
    ['es.read.source.filter'],
    ['FROM es'],
  ]);
});

test('an INSERT of a multi-insert is blocked if an earlier one changes its source', () => {
  const script = 'FROM t INSERT OVERWRITE TABLE t SELECT a WHERE a > 0 INSERT INTO u SELECT a WHERE a <= 0;';
  expect(listBlockers(script)).toEqual([[], ['FROM … INSERT']]);
});

test.each(['DISTRIBUTE BY a SORT BY a', 'CLUSTER BY a', 'GROUP BY a', 'LATERAL VIEW explode(b) e AS c'])(
  'a multi-insert has FROM before %s',
  (clause) => {
    const [job] = importJobs(`FROM t INSERT INTO u SELECT sort, rank() OVER (ORDER BY a) ${clause};`);
    expect(job.from.query).toBe(`SELECT sort, rank() OVER (ORDER BY a) FROM t ${clause}`);
  },
);

test('every node of es.nodes is imported', () => {
  const table = createEsTable('es', 'id INT', 'people', ", 'es.nodes' = 'a, b:9201,a', 'es.net.ssl' = 'true'");
  const [{ job }] = importScript(`${table}INSERT INTO es SELECT 1;`, { hive: 'warehouse' }).jobs;
  expect(job.to.connection).toBe('https://a:9200,https://b:9201');
});
