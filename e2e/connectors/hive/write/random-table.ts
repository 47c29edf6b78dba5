import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { createTempDirectory } from '#e2e/support/forager.ts';
import type { HiveSession } from '#e2e/support/hive.ts';

/** A Hive type, and a generator of its values in the JSON SerDe's format. */
interface RandomType {
  ddl: string;
  json: fc.Arbitrary<string>;
}

interface ValueOptions {
  /** If true, excludes NaN and the infinities, which JSON cannot represent. */
  finite?: boolean;
  nanoseconds?: boolean;
}

export interface RandomTable {
  columns: string[];
  lines: string[];
}

const toJsonString = (text: fc.Arbitrary<string>) => text.map((value) => JSON.stringify(value));
const createIntegerType = (ddl: string, bits: bigint): RandomType => ({
  ddl,
  json: fc.bigInt({ min: -(2n ** (bits - 1n)), max: 2n ** (bits - 1n) - 1n }).map(String),
});
const formatFloat = (value: number) =>
  Object.is(value, -0) ? '-0.0' : Number.isFinite(value) ? String(value) : `"${value}"`;

const SPECIAL_STRINGS = [
  '\n',
  '\r\n',
  '\t',
  '\x01',
  '\x02',
  '\0',
  '\\',
  '\\N',
  '\\n',
  "'",
  '"',
  '${hiveconf:a}',
  '--',
  '仓库🚚',
];
const textArbitrary = fc.string({
  unit: fc.oneof(fc.constantFrom(...SPECIAL_STRINGS), fc.string({ unit: 'grapheme', maxLength: 2 })),
  maxLength: 4,
});

/**
 * Excludes October 1582, of which ten days do not exist in the calendar of Hive's files, and the last second before the
 * epoch.
 */
const dateArbitrary = fc
  .date({ min: new Date('0001-01-03'), max: new Date('9999-12-30'), noInvalidDate: true })
  .map((date) => date.toISOString())
  .filter((iso) => !iso.startsWith('1582-10') && !iso.startsWith('1969-12-31T23:59:59'));

function createScalarTypes({ finite, nanoseconds }: ValueOptions): RandomType[] {
  const floatConstraints = { noNaN: finite, noDefaultInfinity: finite };
  const decimal = fc.bigInt({ min: 1n - 10n ** 38n, max: 10n ** 38n - 1n }).map((unscaled) => {
    const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(11, '0');
    return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -10)}.${digits.slice(-10)}`;
  });
  const timestamp = fc
    .tuple(dateArbitrary, fc.nat(nanoseconds ? 999_999 : 0))
    .map(([iso, nanos]) => `${iso.slice(0, -1).replace('T', ' ')}${String(nanos).padStart(6, '0')}`);
  return [
    { ddl: 'STRING', json: toJsonString(textArbitrary) },
    { ddl: 'VARCHAR(200)', json: toJsonString(textArbitrary) },
    { ddl: 'BOOLEAN', json: fc.boolean().map(String) },
    createIntegerType('TINYINT', 8n),
    createIntegerType('INT', 32n),
    createIntegerType('BIGINT', 64n),
    { ddl: 'FLOAT', json: fc.float(floatConstraints).map(formatFloat) },
    { ddl: 'DOUBLE', json: fc.double(floatConstraints).map(formatFloat) },
    { ddl: 'DECIMAL(38,10)', json: toJsonString(decimal) },
    { ddl: 'BINARY', json: toJsonString(fc.base64String({ maxLength: 12 })) },
    { ddl: 'DATE', json: toJsonString(dateArbitrary.map((iso) => iso.slice(0, 10))) },
    { ddl: 'TIMESTAMP', json: toJsonString(timestamp) },
  ];
}

const toNullable = ({ json }: RandomType) => fc.option(json, { nil: 'null', freq: 5 });

const createArrayType = (element: RandomType): RandomType => ({
  ddl: `ARRAY<${element.ddl}>`,
  json: fc.array(toNullable(element), { maxLength: 3 }).map((elements) => `[${elements.join()}]`),
});

const MAP_KEY_TYPES = [
  // Elasticsearch rejects NUL in a key.
  { ddl: 'STRING', json: toJsonString(textArbitrary.filter((key) => !key.includes('\0'))) },
  { ddl: 'BIGINT', json: toJsonString(createIntegerType('BIGINT', 64n).json) },
  { ddl: 'DATE', json: toJsonString(dateArbitrary.map((iso) => iso.slice(0, 10))) },
];

const createMapType = (key: RandomType, value: RandomType): RandomType => ({
  ddl: `MAP<${key.ddl},${value.ddl}>`,
  json: fc
    .uniqueArray(fc.tuple(key.json, toNullable(value)), { maxLength: 3, selector: ([name]) => name })
    .map((entries) => `{${entries.map((entry) => entry.join(':')).join()}}`),
});

const createMembersArbitrary = (types: RandomType[], prefix: string) =>
  fc
    .tuple(...types.map(toNullable))
    .map((values) => values.map((value, index) => `"${prefix}${index}":${value}`).join());

const createStructType = (members: RandomType[]): RandomType => ({
  ddl: `STRUCT<${members.map(({ ddl }, index) => `m${index}:${ddl}`).join()}>`,
  json: createMembersArbitrary(members, 'm').map((membersJson) => `{${membersJson}}`),
});

/** Generates a table with a column of every scalar type, followed by columns of random nested types. */
export async function generateRandomTable(seed: number, options: ValueOptions): Promise<RandomTable> {
  const scalar = fc.constantFrom(...createScalarTypes(options));
  const createNestedTypes = (elementType: fc.Arbitrary<RandomType>) =>
    fc.oneof(
      elementType.map(createArrayType),
      fc.tuple(fc.constantFrom(...MAP_KEY_TYPES), elementType).map(([key, value]) => createMapType(key, value)),
      fc.array(elementType, { minLength: 1, maxLength: 3 }).map(createStructType),
    );
  const nested = createNestedTypes(fc.oneof(scalar, createNestedTypes(fc.oneof(scalar, createNestedTypes(scalar)))));
  const types = [...createScalarTypes(options), ...(await fc.sample(nested, { seed, numRuns: 14 }))];
  return {
    columns: ['id INT', ...types.map(({ ddl }, index) => `c${index} ${ddl}`)],
    lines: (await fc.sample(createMembersArbitrary(types, 'c'), { seed, numRuns: 150 })).map(
      (cells, id) => `{"id":${id},${cells}}`,
    ),
  };
}

/** Creates the external table `name` over a file of `lines`, without using Forager's code. */
export async function createJsonTable(sql: HiveSession, name: string, { columns, lines }: RandomTable): Promise<void> {
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'rows.json'), lines.join('\n'));
  await sql.query(
    `CREATE EXTERNAL TABLE ${name} (${columns.join()}) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'
     STORED AS TEXTFILE LOCATION 'file://${directory}'`,
  );
}
