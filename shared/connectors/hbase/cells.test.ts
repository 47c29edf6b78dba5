import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createColumn } from '#shared/model/batch.ts';
import { ByteWriter, decodeText, encodeText } from '#shared/values/bytes.ts';
import { InvalidValueError } from '#shared/values/cast.ts';
import { formatFloat32, formatFloat64 } from '#shared/values/numbers.ts';
import { parseHiveType } from '../hive/types.ts';
import { isUtf8, parseEscapedBytes, formatEscapedBytes } from './byte-text.ts';
import { toCellType } from './cell-types.ts';
import { createFieldDecoder } from './decode-cell.ts';
import { createCellEncoder } from './encode-cell.ts';
import { createRowKeyEncoder } from './row-key.ts';

const PROPERTY_OPTIONS = { seed: 7, numRuns: 300 };

const parseCellType = (name) => toCellType(parseHiveType(name));

function applyCast(cast, bytes) {
  const out = new ByteWriter();
  return cast(bytes, 0, bytes.length, out) ? out.getBytes() : null;
}

const encodeCell = (type, encoding, text) =>
  applyCast(createCellEncoder(parseCellType(type), encoding), encodeText(text));

function decodeCell(type, encoding, bytes, name = 'f:q') {
  const decoded = applyCast(createFieldDecoder(name, parseCellType(type), encoding, 'UTC'), bytes);
  return decoded && decodeText(decoded);
}

/** Returns the result of `callback`, or the reason code if it throws `InvalidValueError`. */
function getResultOrErrorCode(callback) {
  try {
    return callback();
  } catch (error) {
    if (error instanceof InvalidValueError) return error.reason.code;
    throw error;
  }
}

const createIntegerArbitrary = (bits) => fc.bigInt(-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n).map(String);
const decimals = fc.bigInt(1n - 10n ** 38n, 10n ** 38n - 1n).map((unscaled) => {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(11, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -10)}.${digits.slice(-10)}`;
});
const instants = fc
  .date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
  .map((date) =>
    date.toISOString().replace(/\.?0*Z$/, (suffix) => (suffix.startsWith('.') ? 'Z' : suffix.replace(/0/g, ''))),
  );

describe.each(['text', 'binary'])('%s encoding', (encoding) => {
  test.each([
    ['boolean', fc.boolean().map(String)],
    ['tinyint', createIntegerArbitrary(8)],
    ['smallint', createIntegerArbitrary(16)],
    ['int', createIntegerArbitrary(32)],
    ['bigint', createIntegerArbitrary(64)],
    ['decimal(38,10)', decimals],
    ['string', fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\\N'))],
    ['char(12)', fc.string({ unit: 'binary' }).map((text) => text.replace(/ +$/, ''))],
    ['binary', fc.uint8Array().map((bytes) => Buffer.from(bytes).toString('base64'))],
    ['timestamp with local time zone', instants],
  ])('round-trips every %s', async (type, values) => {
    const property = (text) => void expect(decodeCell(type, encoding, encodeCell(type, encoding, text))).toBe(text);
    await fc.assert(fc.property(values, property), PROPERTY_OPTIONS);
  });

  test.each([
    ['float', fc.float().map(formatFloat32)],
    ['double', fc.double().map(formatFloat64)],
  ])('round-trips every %s', async (type, values) => {
    const property = (text) =>
      void expect(Number(decodeCell(type, encoding, encodeCell(type, encoding, text)))).toBe(Number(text));
    await fc.assert(fc.property(values, property), PROPERTY_OPTIONS);
  });
});

test('formats floats as Java does', () => {
  const formatted = ['1', '0.001', '0.0001', '9999999', '10000000', '1.5e+300', '5e-324', '-0.0'].map((text) =>
    decodeText(encodeCell('double', 'text', text)),
  );
  expect(formatted).toEqual(['1.0', '0.001', '1.0E-4', '9999999.0', '1.0E7', '1.5E300', '4.9E-324', '-0.0']);
});

test('round-trips or rejects a nested value', async () => {
  const type = 'map<string,array<struct<a:string,b:array<int>>>>';
  const text = fc.string({ unit: fc.constantFrom('a', '\\', 'N', '"', '\x02', '\x05', '\x08', '北'), maxLength: 2 });
  const createShortArrayArbitrary = (values) => fc.option(fc.array(values, { maxLength: 2 }));
  const struct = fc.record({ a: fc.option(text), b: createShortArrayArbitrary(fc.option(fc.integer())) });
  let encodedCount = 0;
  const property = (value) => {
    const cell = getResultOrErrorCode(() => encodeCell(type, 'text', JSON.stringify(value)));
    if (typeof cell === 'string') return void expect(cell).toBe('hbase.ambiguousItem');
    const decoded = getResultOrErrorCode(() => decodeCell(type, 'text', cell));
    // The converter rejects a separator of any nesting level before the value reaches the encoder.
    if (decoded !== 'value.forbidden-character') expect(JSON.parse(decoded)).toEqual(value);
    encodedCount++;
  };
  await fc.assert(
    fc.property(fc.dictionary(text, createShortArrayArbitrary(fc.option(struct)), { maxKeys: 2 }), property),
    PROPERTY_OPTIONS,
  );
  expect(encodedCount).toBeGreaterThan(50);
});

test.each([
  ['int', 'binary', '00002a', 'hbase.notBinaryForm'],
  ['int', 'text', '0000002a', 'value.not-number'],
  ['int', 'text', '5c4e', null],
  ['boolean', 'binary', 'ff', 'true'],
  ['string', 'text', 'c328', 'hbase.notText'],
  ['struct<a:int>', 'text', '310232', 'hbase.extraItems'],
  ['decimal(4,1)', 'binary', '020165', 'value.too-precise'],
])('decoding type %s with %s encoding from the cell %s returns %s', (type, encoding, hex, expected) => {
  expect(getResultOrErrorCode(() => decodeCell(type, encoding, Buffer.from(hex, 'hex')))).toBe(expected);
});

test('decodes a timestamp with a zone name in that time zone', () => {
  const cell = encodeText('2024-03-01 08:30:00.0 Asia/Shanghai');
  expect(decodeCell('timestamp with local time zone', 'text', cell)).toBe('2024-03-01T00:30:00Z');
});

test('encodes distinct composite keys as distinct row keys', () => {
  const encodeKey = createRowKeyEncoder({ key: ['a', 'b'].map((from) => ({ from, type: parseCellType('string') })) });
  const texts = ['', 'a', '\x02', 'a\x02', '\x02a', 'aa'];
  const results = texts.flatMap((firstPart) =>
    texts.map((secondPart) => {
      const out = new ByteWriter();
      return getResultOrErrorCode(
        () =>
          encodeKey({ keyParts: [createColumn([firstPart]), createColumn([secondPart])] }, 0, out) ??
          decodeText(out.getBytes()),
      );
    }),
  );
  const validKeys = results.filter((key) => key !== 'hbase.ambiguousKey');
  expect([validKeys.length, new Set(validKeys).size]).toEqual([9, 9]);
});

test('round-trips any bytes through escaped text, and detects valid UTF-8', async () => {
  const strictDecoder = new TextDecoder('utf-8', { fatal: true });
  const boundaryBytes = fc.constantFrom(
    0,
    0x5c,
    0x78,
    0x41,
    0x80,
    0x8f,
    0x90,
    0x9f,
    0xa0,
    0xbf,
    0xc1,
    0xc2,
    0xe0,
    0xed,
    0xf0,
    0xf4,
  );
  const property = (numbers) => {
    const bytes = Uint8Array.from(numbers);
    expect([...parseEscapedBytes(formatEscapedBytes(bytes))]).toEqual(numbers);
    const decodeAssertion = expect(() => strictDecoder.decode(bytes));
    (isUtf8(bytes, 0, bytes.length) ? decodeAssertion.not : decodeAssertion).toThrow();
  };
  await fc.assert(fc.property(fc.array(boundaryBytes, { maxLength: 5 }), property), {
    ...PROPERTY_OPTIONS,
    numRuns: 2000,
  });
});

test('a STRING cell is marked as unchanged exactly if its decoder copies it', async () => {
  const decode = createFieldDecoder('f:q', parseCellType('string'), 'text', 'UTC');
  const cells = fc.oneof(fc.uint8Array({ maxLength: 6 }), fc.string({ unit: 'grapheme' }).map(encodeText));
  await fc.assert(
    fc.property(cells, (bytes) => {
      if (decode.isUnchanged(bytes, 0, bytes.length)) expect([...applyCast(decode, bytes)]).toEqual([...bytes]);
      else expect(() => applyCast(decode, bytes)).toThrow('hbase.notText');
    }),
    PROPERTY_OPTIONS,
  );
});

test.each(['char(5)', 'varchar(5)', 'int'])('a %s cell is never marked as unchanged', (type) => {
  expect(createFieldDecoder('f:q', parseCellType(type), 'text', 'UTC').isUnchanged).toBeUndefined();
});
