import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectDirectory } from '#build/project.ts';
import { importScript, runJobs } from '../storage-handlers/scripts.fixture.ts';
import { scanRows } from '../support/hbase.ts';
import { callJson } from '../support/http.ts';
import { fetchDocuments } from '../support/search.ts';
import { createHandlerFixture } from './handler-stores.fixture.ts';
import { createCorpus, HANDLER_FAULTS } from './import-corpus.fixture.ts';

const { hive, search, hbase, names, sql } = await createHandlerFixture();

const source = names.getName('source');
await sql.query(`CREATE TABLE ${source} AS SELECT inline(array(
  named_struct('id', 1, 'who', 'Ann', 'total', 25, 'seen', '2024-03-01T00:30:00.123Z', 'dt', 'd1'),
  named_struct('id', 2, 'who', 'bo', 'total', -7, 'seen', '2024-03-02T08:00:00Z', 'dt', 'd1'),
  named_struct('id', 3, 'who', 'cy', 'total', 4, 'seen', '2024-03-03T08:00:00Z', 'dt', 'd2')))`);

/** Returns the sorted rows of `table`. A map with text keys is parsed, because its entries have no order. */
const selectRows = async (table) =>
  (await sql.query(`SELECT * FROM ${table}`))
    .sort()
    .map((row) => row.map((cell) => (cell?.startsWith('{"') ? JSON.parse(cell) : cell)));

/** Returns the column types of `table`, and its SerDe, delimiter and NULL text if it does not have the default format. */
async function describeTable(table) {
  const definition = (await sql.query(`SHOW CREATE TABLE ${table}`)).flat().join('\n');
  const properties = [...definition.matchAll(/'(field\.delim|serialization\.null\.format)'='(.*?)'/g)];
  return {
    columns: (await sql.query(`DESCRIBE ${table}`)).map(([name, type]) => `${name} ${type}`),
    storage: {
      isAvro: definition.includes('AvroSerDe'),
      ...Object.fromEntries(properties.map(([, name, value]) => [name, value])),
    },
  };
}

async function fetchFieldTypes(index, fields) {
  const [{ mappings }] = Object.values(await callJson(search, 'GET', `/${index}/_mapping`));
  return Object.fromEntries(fields.map((field) => [field, mappings.properties[field].type]));
}

const flattenValue = (value, path) =>
  value !== null && typeof value === 'object'
    ? Object.entries(value).flatMap(([key, member]) => flattenValue(member, [...path, key]))
    : [[path.join('.'), value]];

/** Reads the targets of one run of `entry` with the stores' own APIs. Returns each value by its path. */
async function readTargets({ index, mappedFields, table, secondTable, hbaseTable }, name) {
  const targets = {
    ...(index !== undefined && { documents: await fetchDocuments(search, name + index) }),
    ...(mappedFields && { types: await fetchFieldTypes(name + index, mappedFields) }),
    ...(table && { rows: await selectRows(name + table), ...(await describeTable(name + table)) }),
    ...(secondTable && { secondRows: await selectRows(name + secondTable) }),
    ...(hbaseTable !== undefined && { cells: await scanRows(hbase, name + hbaseTable, 'hex') }),
  };
  return Object.fromEntries(flattenValue(targets, []));
}

test.each(createCorpus({ search, hbase }, source).map((entry, index) => [entry.title, entry, index]))(
  '%s differs from the handler only by its listed faults',
  async (_, entry, index) => {
    const { prepare, buildScript, expected, differences = {} } = entry;
    const [handlerName, foragerName] = ['handler', 'forager'].map((label) => names.getName(`${label}${index}`));
    for (const name of [handlerName, foragerName]) await prepare?.({ name, sql });
    for (const statement of buildScript(handlerName).split(/;$/m).slice(0, -1)) await sql.query(statement.trim());
    await runJobs(await importScript(buildScript(foragerName), { hive: hive.url, hbase: hbase.url }));

    const handlerValues = await readTargets(entry, handlerName);
    const foragerValues = await readTargets(entry, foragerName);
    const actualDifferences = Object.keys({ ...handlerValues, ...foragerValues })
      .filter((path) => handlerValues[path] !== foragerValues[path])
      .map((path) => [path, [handlerValues[path], foragerValues[path]]]);
    expect(Object.fromEntries(actualDifferences)).toEqual(
      Object.fromEntries(Object.entries(differences).map(([path, values]) => [path, values.slice(0, 2)])),
    );
    expect(Object.keys(expected).map((path) => foragerValues[path])).toEqual(Object.values(expected));
    const documentation = readFileSync(join(projectDirectory, 'docs/handlers.md'), 'utf8');
    for (const [, , fault] of Object.values(differences)) expect(documentation).toContain(`| ${HANDLER_FAULTS[fault]}`);
    expect(await sql.query(`SHOW TABLES LIKE '${foragerName}_tmp'`)).toEqual([]);
  },
);
