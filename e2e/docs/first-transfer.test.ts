import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { getServer } from '../servers/index.ts';
import { runForager, createTempDirectory, writeJob } from '../support/forager.ts';
import { queryHive } from '../support/hive.ts';
import { createScratchNames } from '../support/scratch.ts';
import { fetchDocuments } from '../support/search.ts';

const [hive, search] = await Promise.all([getServer('hive4'), getServer('es8')]);
const names = createScratchNames({ hive, search });
afterAll(names.cleanUp);

const orders = names.getName('orders');

const ROWS = ['1,Ana,19.90,2024-03-01 09:30:00', '2,李雷,250,2024-03-01 10:05:12', '3,Omar,7.25,2024-03-02 18:45:00'];

/** Creates an external table over a text file, which Hive can create and read without starting a job. */
async function createOrders() {
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'rows'), ROWS.join('\n'));
  await queryHive(
    hive,
    `CREATE EXTERNAL TABLE ${orders} (id BIGINT, customer STRING, total DECIMAL(10,2), placed_at TIMESTAMP)
     ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE LOCATION 'file://${directory}'`,
  );
}

/** The documentation page, with its servers and names replaced by those of the test. */
const page = readFileSync(new URL('../../docs/first-transfer.md', import.meta.url), 'utf8')
  .replace(/'?jdbc:hive2:\S+/g, hive.url)
  .replaceAll('https://search.example.com:9200', search.url)
  .replace(/shop\.orders|(?<=index: |search \/ )orders/g, orders);

const listCodeBlocks = (language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((match) => match[1]);
const extractJobYaml = (file) => /^```yaml\n(.*?)^```/ms.exec(page.slice(page.indexOf(`Save this as \`${file}\``)))[1];

test('the first transfer runs as documented, and prints the documented output', async () => {
  await createOrders();
  const options = { home: createTempDirectory(), json: false, env: { HIVE_PASSWORD: 'any-password' } };
  let output = '';
  for (const line of listCodeBlocks('sh').join('').trim().split('\n')) {
    const tokens = line.split(' ').slice(1);
    const args = tokens.map((token) => (token.endsWith('.yaml') ? writeJob(extractJobYaml(token)) : token));
    const { code, stdout, stderr } = await runForager(args, options);
    expect(code, `${line}\n${stderr}`).toBe(0);
    output += stdout;
  }
  for (const expectedOutput of listCodeBlocks('text')) expect(output).toContain(expectedOutput);

  expect((await fetchDocuments(search, orders))[2]).toMatchObject({
    customer: '李雷',
    placed_at: '2024-03-01T10:05:12Z',
  });
  const readTableContents = async (table) => ({
    columns: (await queryHive(hive, `DESCRIBE ${table}`)).map(([name, type]) => `${name} ${type}`),
    rows: (await queryHive(hive, `SELECT * FROM ${table}`)).sort(),
  });
  const [original, roundTripped] = await Promise.all([orders, `${orders}_back`].map(readTableContents));
  expect(roundTripped).toEqual(original);
  expect(roundTripped.rows).toHaveLength(3);
});
